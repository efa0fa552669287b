"""What the four numbers of a box in pixels mean."""

from dataclasses import replace
from functools import partial

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.errors import Guess, InputError
from metricscope.readers.detections.annotations import Annotations, Rival
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.reading import Reading

BOX_LAYOUT, LAYOUT_TITLE = "box-layout", "What the numbers of an object mean"
XYWH, XYXY, CXCYWH, YXYX = "xywh", "xyxy", "cxcywh", "yxyx"
_WORDS = {
    XYWH: "left, top, width and height",
    XYXY: "left, top, right and bottom",
    CXCYWH: "the centre, width and height",
    YXYX: "top, left, bottom and right",
}


def could_be_corners(values: FloatArray) -> bool:
    return bool((values[:, 2] >= values[:, 0]).all() and (values[:, 3] >= values[:, 1]).all())


def laid_out(
    found: Annotations, usual: str, why: str, reading: Reading, source: str
) -> Annotations:
    """`found` holds each box's numbers as they were written."""
    guess = Guess(BOX_LAYOUT, LAYOUT_TITLE, usual, tuple(_WORDS), why)
    layout, _ = choose_for_source(reading, guess, source, found.origin)
    boxes = _boxes(found.boxes, layout)
    if len(negative := np.flatnonzero(np.minimum(boxes[:, 2], boxes[:, 3]) < 0)):
        cause = f"read as {_WORDS[layout]}, a box has a negative width or height"
        fix = f"Correct that box, or set --{BOX_LAYOUT}."
        raise InputError(
            found.origin, cause, fix, f"image {found.images[found.image[negative[0]]]}"
        )
    guess = reading.guesses[f"{BOX_LAYOUT}:{source}"]
    rivals = tuple(
        Rival(guess, other, f"with each box as {words}", partial(_reread, layout, other))
        for other, words in _WORDS.items()
        if other != layout
    )
    return replace(found, boxes=boxes, rivals=(*found.rivals, *rivals))


def _boxes(values: FloatArray, layout: str) -> FloatArray:
    if layout == XYWH:
        return values
    first, second = values[:, :2], values[:, 2:]
    if layout == CXCYWH:
        return np.hstack([first - second / 2, second])
    boxes = np.hstack([first, second - first])
    return boxes if layout == XYXY else boxes[:, [1, 0, 3, 2]]


def _as_written(boxes: FloatArray, layout: str) -> FloatArray:
    corner, size = np.hsplit(boxes[:, [1, 0, 3, 2]] if layout == YXYX else boxes, 2)
    if layout == CXCYWH:
        return np.hstack([corner + size / 2, size])
    return boxes if layout == XYWH else np.hstack([corner, corner + size])


def _reread(layout: str, other: str, part: Annotations) -> Annotations | None:
    boxes = _boxes(_as_written(part.boxes, layout), other)
    return None if (boxes[:, 2:] < -1e-6).any() else replace(part, boxes=boxes)
