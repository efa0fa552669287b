"""LabelMe JSON: one file for each image."""

import base64
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import Annotations, Entry, Page, read_pages
from metricscope.readers.detections.geometry import (
    Runs,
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
IGNORE, BACKGROUND = _NOT_CLASSES = ("__ignore__", "_background_")
_WITHOUT_AREA = ("point", "points", "line", "linestrip")
_CIRCLE = np.exp(2j * np.pi * np.arange(128) / 128)
LabelmeShape = dict[str, Any]


def read_labelme(files: Files, reading: Reading, source: str) -> Annotations:
    skipped: Counter[str] = Counter()
    found = read_pages(LABELME, files, lambda file: _page(file, skipped), reading)
    if skipped:
        reading.note(
            f"Left out {plural(skipped.total(), 'LabelMe shape')} with no area (points and lines) "
            f"in {listed(skipped)}."
        )
    return _ignored_as_crowds(found, source, reading) if IGNORE in found.classes else found


def _ignored_as_crowds(found: Annotations, source: str, reading: Reading) -> Annotations:
    """In the truth, a region to ignore is a crowd of every class. In a prediction it is nothing."""
    ignore = found.classes.index(IGNORE)
    classes = [name for name in found.classes if name != IGNORE]
    marks = found.label == ignore
    copies = len(classes) if source == "truth" else 0
    reading.note(f"In {source}, {plural(int(marks.sum()), f'{IGNORE} region')} left pixels out.")
    rows = np.repeat(np.arange(len(marks)), np.where(marks, copies, 1))
    label = (found.label - (found.label > ignore))[rows]
    label[marks[rows]] = np.tile(np.arange(copies), marks.sum())
    return replace(
        found,
        classes=classes,
        image=found.image[rows],
        label=label,
        boxes=found.boxes[rows],
        outlines=[found.outlines[row] for row in rows.tolist()],
        scores=None if found.scores is None else found.scores[rows],
        crowd=marks[rows],
        difficult=found.difficult[rows],
    )


def _page(file: InputFile, skipped: Counter[str]) -> Page:
    document = read_json(file)
    shapes = document.get("shapes") if isinstance(document, dict) else None
    if not isinstance(shapes, list) or not all(isinstance(shape, dict) for shape in shapes):
        raise InputError(file.name, "has no list of shapes", "Save it again from LabelMe.")
    place = "image size"
    erases = any(shape.get("label") in _NOT_CLASSES for shape in shapes)
    drawn: list[tuple[object, Entry]] = []
    try:
        size = stated_size(file.name, document.get("imageWidth"), document.get("imageHeight"))
        for index, shape in enumerate(shapes, 1):
            place = f"shape {index}"
            if (entry := _entry(file, shape, size)) is None:
                skipped[file.name] += 1
                continue
            group = shape.get("group_id")
            key = index if group is None else (entry.label, str(group))
            if erases:
                drawn = list(_painted_over(drawn, entry, size))
            if entry.label != BACKGROUND:
                drawn.append((key, entry))
    except ValueError as error:
        raise InputError(file.name, str(error), "Correct it in LabelMe.", place) from error
    groups: dict[object, list[Entry]] = {}
    for owner, part in drawn:
        groups.setdefault(owner, []).append(part)
    return Page(file.name, size, [_joined(parts, size) for parts in groups.values()])


def _painted_over(
    drawn: list[tuple[object, Entry]], top: Entry, size: Size | None
) -> Iterator[tuple[object, Entry]]:
    """LabelMe paints in order: what is not a class erases a shape, or is erased by one."""
    for key, entry in drawn:
        if {entry.label, top.label}.isdisjoint(_NOT_CLASSES) or not _touch(entry.box, top.box):
            yield key, entry
            continue
        if size is None:
            raise ValueError(f"{IGNORE} and {BACKGROUND} need imageWidth and imageHeight")
        under, over = (to_pixels(to_rle(_outline(each), size)) for each in (entry, top))
        if not (under & over).any():
            yield key, entry
        elif (left := under & ~over).any():
            rle = from_pixels(left)
            yield key, entry._replace(box=bounding_box(rle), outline=rle)


def _touch(box: Sequence[float], other: Sequence[float]) -> bool:
    return all(
        box[k] <= other[k] + other[k + 2] and other[k] <= box[k] + box[k + 2] for k in (0, 1)
    )


def _outline(entry: Entry) -> Outline:
    assert not isinstance(entry.outline, Runs)
    return entry.outline or box_polygons(np.array(entry.box))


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
    outlines: list[Any] = [_outline(part) for part in parts]
    outline: Outline
    if size and any(isinstance(each, dict) for each in outlines):
        outline = from_pixels(np.any([to_pixels(to_rle(each, size)) for each in outlines], axis=0))
    else:
        outline = sum(outlines, ())
    return parts[0]._replace(box=bounding_box(outline), outline=outline)
