"""An object's outline, as polygons or as COCO run-length encoding (RLE)."""

from typing import Any

import numpy as np
from hotcoco import mask as rle_tools

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.study.masks.resizing import nearest

Size = tuple[int, int]  # width, height
Polygons = tuple[FloatArray, ...]  # each is x, y, x, y, ...
Rle = dict[str, Any]
Outline = Polygons | Rle


def box_polygons(box: FloatArray) -> Polygons:
    left, top, width, height = box
    right, bottom = left + width, top + height
    return (np.array([left, top, right, top, right, bottom, left, bottom]),)


def bounding_box(outline: Outline) -> tuple[float, float, float, float]:
    """Left, top, width and height."""
    if isinstance(outline, dict):
        left, top, width, height = rle_tools.to_bbox(outline).tolist()
        return left, top, width, height
    points = np.concatenate(outline).reshape(-1, 2)
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right - left, bottom - top


def to_rle(outline: Outline, size: Size) -> Rle:
    """Fill polygons as COCO does. RLE of another size is resized to the nearest pixel."""
    width, height = size
    if not isinstance(outline, dict):
        parts = [rle_tools.fr_poly(polygon.tolist(), height, width) for polygon in outline]
        return parts[0] if len(parts) == 1 else rle_tools.merge(parts)
    if outline["size"] == [height, width]:
        return outline
    return from_pixels(nearest(to_pixels(outline), (height, width)))


def to_pixels(rle: Rle) -> BoolArray:
    return rle_tools.decode(rle).view(np.bool_)


def from_pixels(pixels: BoolArray) -> Rle:
    rle: Rle = rle_tools.encode(np.asfortranarray(pixels))
    return rle


def traced(outline: Outline) -> tuple[tuple[float, ...], ...]:
    """Closed lines of x, y, x, y, ... to draw."""
    lines = _contours(outline) if isinstance(outline, dict) else outline
    return tuple(tuple(np.round(line, 2).tolist()) for line in lines)


def _contours(rle: Rle) -> Polygons:
    from skimage.measure import find_contours

    left, top, width, height = (int(value) for value in bounding_box(rle))
    if not width or not height:
        return ()
    framed = np.pad(to_pixels(rle)[top : top + height, left : left + width], 1)
    corner = np.array([left - 0.5, top - 0.5])
    return tuple((_corners(line)[:, ::-1] + corner).ravel() for line in find_contours(framed, 0.5))


def _corners(ring: FloatArray) -> FloatArray:
    """The points of a closed line at which it turns."""
    steps = np.diff(ring, axis=0)
    return np.asarray(ring[:-1][(steps != np.roll(steps, 1, axis=0)).any(axis=1)])
