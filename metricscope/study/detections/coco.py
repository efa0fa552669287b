"""Average precision by COCO's protocol, from the hotcoco library."""

import math
from typing import Any

import numpy as np
from hotcoco import COCO, COCOeval

from metrics_core.arrays import FloatArray, IntArray
from metricscope.study.detections.objects import Detector, Objects

# COCO scores only this many detections of each class in each image.
COCO_CAP = 100
# COCO ignores an object whose area is out of range, which is how difficult ones are passed in.
_LARGEST_AREA = 1e20
_IOUS = {"ap": slice(None), "ap50": slice(0, 1), "ap75": slice(5, 6)}


def coco_scores(truth: Objects, detector: Detector) -> dict[str, float]:
    """AP over IoU 0.5 to 0.95, at 0.5 and at 0.75; NaN with no true objects."""
    labels = np.unique(truth.label[detector.known[truth.image] & ~truth.ignored])
    if not len(labels):
        return dict.fromkeys(_IOUS, math.nan)
    found = detector.objects
    true_rows, found_rows = (
        np.flatnonzero(detector.known[side.image] & np.isin(side.label, labels))
        for side in (truth, found)
    )
    found_rows = _within_cap(found, found_rows)
    true_set = COCO.from_arrays(
        [{"id": i, "width": w, "height": h} for i, (w, h) in enumerate(truth.canvases)],
        [{"id": label, "name": str(label)} for label in labels.tolist()],
        truth.image[true_rows],
        truth.label[true_rows],
        truth.boxes[true_rows],
        area=np.where(truth.ignored & ~truth.crowd, 2 * _LARGEST_AREA, 1)[true_rows],
        iscrowd=truth.crowd[true_rows],
        segmentation=_masks(truth, true_rows, detector),
    )
    table = np.column_stack([found.image, found.boxes, found.scores, found.label])[found_rows]
    found_set = true_set.load_res(table, segmentation=_masks(found, found_rows, detector))
    precision = _precision(COCOeval(true_set, found_set, "segm" if detector.by_outline else "bbox"))
    return {name: float(precision[ious].mean()) for name, ious in _IOUS.items()}


def _within_cap(found: Objects, rows: IntArray) -> IntArray:
    """The library would compare every detection with the truth before it applied the cap."""
    if np.unique(found.groups[rows], return_counts=True)[1].max(initial=0) <= COCO_CAP:
        return rows
    rows = found.surest_first(rows)
    groups = found.groups[rows]
    return np.sort(rows[np.arange(len(rows)) - np.searchsorted(groups, groups) < COCO_CAP])


def _masks(side: Objects, rows: IntArray, detector: Detector) -> list[Any] | None:
    return [side.masks[row] for row in rows.tolist()] if detector.by_outline else None


def _precision(evaluation: COCOeval) -> FloatArray:
    """Precision by IoU (0.5, 0.55, ...), recall and class, for objects of every size."""
    evaluation.params.area_rng = [[0, _LARGEST_AREA]]
    evaluation.params.area_rng_lbl = ["all"]
    evaluation.params.max_dets = [COCO_CAP]
    evaluation.evaluate()
    evaluation.accumulate()
    assert evaluation.eval is not None
    return np.asarray(evaluation.eval["precision"])
