"""Which true objects the predictions lie on, whatever their class: evidence of how to read them."""

from collections import Counter

import numpy as np
from hotcoco import mask as rle_tools

from metrics_core.arrays import FloatArray, IntArray
from metricscope.readers.detections.annotations import Annotations
from metricscope.readers.images.pairing import pair_names
from metricscope.study.detections.outlines import Size

_SAMPLE_IMAGES = 1000
_SAMPLE_OBJECTS = 500

# How often a predicted class (first) lies on a true class (second).
Overlaps = Counter[tuple[str, str]]


def class_overlaps(truth: Annotations, predicted: Annotations) -> Overlaps:
    """For each true object in a sample of images, the surest prediction at IoU 0.5 or more."""
    true_rows, predicted_rows = _rows_by_image(truth), _rows_by_image(predicted)
    pairs = list(pair_names(true_rows, predicted_rows).pairs.items())
    true_sizes, predicted_sizes = (
        dict(zip(side.images, side.sizes, strict=True)) for side in (truth, predicted)
    )
    found: Overlaps = Counter()
    for ours, theirs in pairs[:: 1 + len(pairs) // _SAMPLE_IMAGES]:
        size = true_sizes[ours] or predicted_sizes[theirs]
        rows, others = true_rows[ours][:_SAMPLE_OBJECTS], predicted_rows[theirs][:_SAMPLE_OBJECTS]
        if not len(rows) or not len(others):
            continue
        boxes = _in_pixels(predicted, others, size), _in_pixels(truth, rows, size)
        hits = rle_tools.bbox_iou(*boxes, [False] * len(rows)) >= 0.5
        covered = hits.any(axis=0)
        labels = predicted.label[others[hits.argmax(axis=0)[covered]]], truth.label[rows[covered]]
        found.update(
            (predicted.classes[given], truth.classes[true])
            for given, true in zip(*labels, strict=True)
        )
    return found


def misnamed(overlaps: Overlaps) -> list[tuple[str, str]]:
    """Predicted classes that plainly stand for another true class, the best attested first.

    A model confuses classes now and then. A wrong name does so nearly every time, both ways.
    """
    given: Counter[str] = Counter()
    true: Counter[str] = Counter()
    for (ours, theirs), count in overlaps.items():
        given[ours] += count
        true[theirs] += count
    swaps = {
        (ours, theirs): count
        for (ours, theirs), count in overlaps.most_common()
        if ours != theirs and count >= 0.75 * given[ours] and count > 0.5 * true[theirs]
    }
    total = sum(swaps.values())
    is_plain = max(swaps.values(), default=0) >= 10 or total >= max(2, overlaps.total() / 5)
    return list(swaps) if is_plain else []


def _rows_by_image(side: Annotations) -> dict[str, IntArray]:
    """Each image's objects, the surest first."""
    doubt = np.zeros(len(side.image)) if side.scores is None else -side.scores
    order = np.lexsort((doubt, side.image))
    ends = np.searchsorted(side.image[order], np.arange(len(side.images) + 1)).tolist()
    return {name: order[ends[i] : ends[i + 1]] for i, name in enumerate(side.images)}


def _in_pixels(side: Annotations, rows: IntArray, size: Size | None) -> FloatArray:
    boxes = np.nan_to_num(side.boxes[rows])
    return boxes * (size * 2) if side.normalised and size else boxes
