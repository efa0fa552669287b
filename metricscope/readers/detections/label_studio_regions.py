"""One Label Studio region, whose coordinates are percentages, as an object in fractions."""

from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray
from metricscope.readers.detections.annotations import Entry
from metricscope.readers.detections.figures import ellipse, rectangle, turned
from metricscope.readers.detections.geometry import checked_polygons, number
from metricscope.study.detections.outlines import Size, bounding_box, from_pixels

_RGBA = 4


def region_entry(value: dict[str, Any], size: Size | None) -> Entry | None:
    """With no label or score yet. None for a point, a tag or anything else with no area."""

    def fractions(*names: str) -> list[float]:
        return [number(value.get(name), name) / 100 for name in names]

    if "rle" in value:
        if size is None:
            raise ValueError("a brush mask has no original_width and original_height")
        rle = from_pixels(_brush(value["rle"], size))
        return Entry("", np.divide(bounding_box(rle), size * 2).tolist(), rle)
    if "points" in value:
        outline = checked_polygons(polygon / 100 for polygon in checked_polygons([value["points"]]))
        return Entry("", bounding_box(outline), outline) if outline else None
    angle = number(value.get("rotation") or 0, "rotation") % 360
    if "radiusX" in value:
        x, y, across, down = fractions("x", "y", "radiusX", "radiusY")
        points = ellipse(x, y, across, down)
    elif "height" in value:
        x, y, across, down = fractions("x", "y", "width", "height")
        points = rectangle(x, y, x + across, y + down)
        if not angle:
            return Entry("", bounding_box((points.ravel(),)))
    else:
        return None
    if angle:
        if size is None:
            raise ValueError("a turned region has no original_width and original_height")
        # A rectangle turns about its first corner, and an ellipse about its centre.
        points = turned(points * size, np.multiply((x, y), size), angle) / size
    outline = checked_polygons([points])
    return Entry("", bounding_box(outline), outline)


def _brush(encoded: Any, size: Size) -> BoolArray:
    """A stream of bits that gives RGBA values by runs. What is half opaque or more is painted."""
    width, height = size
    fault = ValueError(f"a brush mask's runs do not describe {width} x {height} pixels")
    if not isinstance(encoded, list) or set(map(type, encoded)) != {int}:
        raise fault
    bits, at = "".join(f"{byte:08b}" for byte in bytes(encoded)), 0

    def take(count: int) -> int:
        nonlocal at
        at += count
        if at > len(bits):
            raise fault
        return int(bits[at - count : at], 2)

    total, value_bits = take(32), take(5) + 1
    length_bits = [take(4) + 1 for _ in range(4)]
    if total != _RGBA * width * height:
        raise fault
    painted, done = np.zeros(width * height, dtype=bool), 0
    while done < total:
        repeats = take(1)
        length = take(length_bits[take(2)]) + 1
        for run in [length] if repeats else [1] * length:
            # Alpha comes last, so a run holds the alpha of each pixel that ends within it.
            if take(value_bits) >= 128:
                painted[done // _RGBA : (done + run) // _RGBA] = True
            done += run
    return painted.reshape(height, width)
