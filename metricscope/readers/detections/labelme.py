"""LabelMe JSON: one file for each image."""

import base64
import math
from collections import Counter
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import Annotations, Entry, Page, read_pages
from metricscope.readers.detections.geometry import (
    checked_polygons,
    confidence,
    number,
    stated_size,
)
from metricscope.readers.detections.text import as_name, read_json
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.decode import read_photo
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import (
    Outline,
    Rle,
    Size,
    bounding_box,
    box_polygons,
    from_pixels,
    to_pixels,
    to_rle,
)

LABELME = "LabelMe"
_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_CIRCLE = np.exp(2j * np.pi * np.arange(128) / 128)
LabelmeShape = dict[str, Any]


def read_labelme(files: Files, reading: Reading) -> Annotations:
    skipped: Counter[str] = Counter()
    found = read_pages(LABELME, files, lambda file: _page(file, skipped), reading)
    if skipped:
        reading.note(
            f"Left out {plural(skipped.total(), 'LabelMe shape')} with no area (points and lines) "
            f"in {listed(skipped)}."
        )
    return found


def _page(file: InputFile, skipped: Counter[str]) -> Page:
    document = read_json(file)
    shapes = document.get("shapes") if isinstance(document, dict) else None
    if not isinstance(shapes, list) or not all(isinstance(shape, dict) for shape in shapes):
        raise InputError(file.name, "has no list of shapes", "Save it again from LabelMe.")
    place = "image size"
    groups: dict[object, list[Entry]] = {}
    try:
        size = stated_size(file.name, document.get("imageWidth"), document.get("imageHeight"))
        for index, shape in enumerate(shapes, 1):
            place = f"shape {index}"
            if (entry := _entry(file, shape, size)) is None:
                skipped[file.name] += 1
                continue
            group = shape.get("group_id")
            key = index if group is None else (entry.label, str(group))
            groups.setdefault(key, []).append(entry)
    except ValueError as error:
        raise InputError(file.name, str(error), "Correct it in LabelMe.", place) from error
    return Page(file.name, size, [_joined(parts, size) for parts in groups.values()])


def _entry(file: InputFile, shape: LabelmeShape, size: Size | None) -> Entry | None:
    kind = str(shape.get("shape_type") or "polygon").strip().lower()
    if kind in _WITHOUT_AREA:
        return None
    label = as_name(shape.get("label"), "the label")
    score = confidence(shape.get("score"))
    points = _points(shape.get("points"))
    outline: Outline
    if kind == "rectangle":
        return Entry(label, bounding_box((points.ravel(),)), None, score)
    if kind == "mask":
        outline = _bitmap(file, shape.get("mask"), points, size)
    elif kind == "circle":
        ring = complex(*points[0]) + math.dist(points[0], points[1]) * _CIRCLE
        outline = checked_polygons([np.column_stack([ring.real, ring.imag])])
    elif kind in ("polygon", "rotation", "oriented_rectangle"):
        outline = checked_polygons([points])
    else:
        raise ValueError(f"the shape_type {kind!r:.40} is not known")
    return Entry(label, bounding_box(outline), outline, score) if outline else None


def _points(stated: Any) -> FloatArray:
    is_list = isinstance(stated, list) and len(stated) >= 2
    if not is_list or not all(isinstance(point, list) and len(point) == 2 for point in stated):
        raise ValueError("the points are not two or more pairs of x and y")
    points = np.array([[number(value, "a coordinate") for value in point] for point in stated])
    checked_polygons([points])
    return points


def _bitmap(file: InputFile, encoded: Any, corners: FloatArray, size: Size | None) -> Rle:
    """A PNG in base 64, whose top left is at the first corner."""
    if size is None or not isinstance(encoded, str):
        raise ValueError("a mask needs its pixels, imageWidth and imageHeight")
    patch = read_photo(InputFile(file.name, base64.b64decode(encoded))).max(axis=2) > 0
    left, top = corners.min(axis=0).astype(int)
    pixels = np.zeros(size[::-1], dtype=bool)
    patch = patch[max(-top, 0) :, max(-left, 0) :]
    window = pixels[max(top, 0) :, max(left, 0) :][: patch.shape[0], : patch.shape[1]]
    window[:] = patch[: window.shape[0], : window.shape[1]]
    return from_pixels(pixels)


def _joined(parts: list[Entry], size: Size | None) -> Entry:
    """Shapes that share a label and a group are one object."""
    if len(parts) == 1:
        return parts[0]
    outlines: list[Any] = [part.outline or box_polygons(np.array(part.box)) for part in parts]
    outline: Outline
    if size and any(isinstance(each, dict) for each in outlines):
        outline = from_pixels(np.any([to_pixels(to_rle(each, size)) for each in outlines], axis=0))
    else:
        outline = sum(outlines, ())
    return parts[0]._replace(box=bounding_box(outline), outline=outline)
