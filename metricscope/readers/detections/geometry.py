"""Sizes, polygons and run lengths from a file, checked before anything is built from them.

A fault is a ValueError whose text is the cause; the reader adds the file and the place.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hotcoco import mask as rle_tools

from metrics_core.arrays import FloatArray, IntArray
from metricscope.readers.limits import MAX_PIXELS, check_pixels
from metricscope.study.detections.outlines import (
    Outline,
    Polygons,
    Rle,
    Size,
    from_pixels,
    to_pixels,
    to_rle,
)

MAX_COORDINATE = 1_000_000
# Detectors let a box overhang the image, but not by more than this.
LARGEST_FRACTION = 1.5
# Filling a polygon takes memory in proportion to the length of its edge.
MAX_PERIMETER = 5_000_000
_BLANKS = ("", "none", "null", "nan", "na", "n/a")


@dataclass(frozen=True, eq=False)
class Runs:
    """Kaggle's runs of pixels, from 0 and apart, which mean nothing until the size is known."""

    starts: IntArray
    ends: IntArray
    by_rows: bool = False

    def to_rle(self, size: Size) -> Rle:
        width, height = size
        if self.ends[-1] > width * height:
            raise ValueError(
                f"a run ends at pixel {self.ends[-1]:,}, outside an image of {width} x {height}"
            )
        edges = np.column_stack([self.starts, self.ends]).ravel()
        counts = np.trim_zeros(np.diff(edges, prepend=0, append=width * height), "b").tolist()
        if not self.by_rows:
            return _compressed(counts, height, width)
        return from_pixels(to_pixels(_compressed(counts, width, height)).T)


def number(value: Any, what: str) -> float:
    """A finite number, which may be written as text with a decimal comma."""
    try:
        result = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise ValueError(f"{what} is {'missing' if value is None else f'{value!r:.60}'}")
    return result


def confidence(value: Any) -> float:
    """NaN where there is none."""
    return math.nan if str(value).strip().lower() in _BLANKS else number(value, "the score")


def stated_size(file_name: str, width: Any, height: Any) -> Size | None:
    """None where the file leaves the size out or gives 0."""
    if width in (None, "") or height in (None, ""):
        return None
    across, down = number(width, "the width"), number(height, "the height")
    if min(across, down) < 0 or across % 1 or down % 1:
        raise ValueError(f"the size is {across:g} x {down:g}")
    check_pixels(file_name, int(across), int(down))
    return (int(across), int(down)) if across and down else None


def checked_polygons(parts: Any) -> Polygons:
    """Lists of x, y, x, y, ... or of x, y pairs. A part of under three points has no inside."""
    try:
        polygons = [np.array(part, dtype=np.float64).ravel() for part in parts]
    except (TypeError, ValueError, OverflowError):
        raise ValueError("a polygon is not a list of numbers") from None
    for polygon in polygons:
        if len(polygon) % 2:
            raise ValueError("a polygon has an x without a y")
        reach = np.abs(polygon).max(initial=0)
        if not reach <= MAX_COORDINATE:
            raise ValueError(f"a polygon has the coordinate {reach:g}")
        if 2 * reach * len(polygon) > MAX_PERIMETER and _perimeter(polygon) > MAX_PERIMETER:
            raise ValueError(f"a polygon's edge is over the limit of {MAX_PERIMETER:,} pixels")
    return tuple(polygon for polygon in polygons if len(polygon) >= 6)


def _perimeter(polygon: FloatArray) -> float:
    return float(np.abs(polygon[2:] - polygon[:-2]).sum())


def checked_rle(file_name: str, rle: dict[str, Any]) -> Rle:
    """COCO's RLE, compressed or not, whose runs cover its image exactly."""
    stated, counts, size = rle.get("size"), rle.get("counts"), None
    if isinstance(stated, list) and len(stated) == 2:
        size = stated_size(file_name, stated[1], stated[0])
    if size is None:
        raise ValueError("an RLE mask has no size")
    width, height = size
    try:
        checked = _compressed(counts, height, width)
        rle_tools.area(checked)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"an RLE mask's counts do not describe {width} x {height}") from None
    if _fits(checked["counts"], width * height - 1):
        raise ValueError(f"an RLE mask's counts stop short of {width} x {height} pixels")
    return checked


def parse_runs(text: str) -> IntArray | None:
    """Pairs of start and length, as they are written; None for an empty mask."""
    words = text.strip("[]() ").replace(",", " ").split()
    if " ".join(words).lower() in (*_BLANKS, "-1"):
        return None
    try:
        values = np.array(words, dtype=np.int64)
    except (ValueError, OverflowError):
        raise ValueError(f"the runs are not whole numbers: {text!r:.60}") from None
    if len(values) % 2:
        raise ValueError("a run has a start but no length")
    if values.min() < 0 or values.max() > MAX_PIXELS:
        raise ValueError("a run's start or length is negative or larger than any image")
    return values.reshape(-1, 2) if values[1::2].any() else None


def rle_at(shape: Outline | Runs, size: Size, scale: Sequence[float]) -> Rle:
    """The shape's pixels in an image of this size. `scale` stretches a polygon's x and y."""
    if isinstance(shape, Runs):
        return shape.to_rle(size)
    return to_rle(stretched(shape, scale), size)


def stretched(outline: Outline, scale: Sequence[float]) -> Outline:
    """Polygons are checked again, since they may have grown past the limits."""
    if isinstance(outline, dict):
        return outline
    return checked_polygons(polygon.reshape(-1, 2) * scale for polygon in outline)


def _compressed(counts: Any, height: int, width: int) -> Rle:
    rle = {"size": [height, width], "counts": counts}
    return rle if isinstance(counts, str) else rle_tools.fr_py_objects(rle, height, width)


def _fits(counts: Any, pixels: int) -> bool:
    """The library refuses runs that are too long, but pads those that are too short."""
    try:
        rle_tools.area({"size": [pixels, 1], "counts": counts})
    except ValueError:
        return False
    return True
