"""Matching scored detections to true objects as COCO does, and counting them at any threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.sweep import Sweep, score_sweep

UNMATCHED = -1


@dataclass(frozen=True, eq=False)
class Candidates:
    """The pairs of a detection and a true object that overlap enough to match."""

    detection: IntArray
    truth: IntArray
    iou: FloatArray


@dataclass(frozen=True, eq=False)
class Matches:
    """For each detection: its true object or UNMATCHED, their IoU, and whether it is a hit.

    A detection that is matched but no hit lies on an ignored object, and counts for nothing.
    """

    truth: IntArray
    iou: FloatArray
    hit: BoolArray


def match_detections(
    pairs: Candidates, scores: FloatArray, crowd: BoolArray, ignored: BoolArray
) -> Matches:
    """From the highest score down, each detection takes the free object that it overlaps most.

    Objects that are not `ignored` go first, and a `crowd` is never used up. Of equal scores the
    earlier detection chooses first; of equal overlaps it takes the later object. Since no choice
    depends on a lower score, one matching holds at every threshold.
    """
    order = np.lexsort(
        (-pairs.truth, -pairs.iou, ignored[pairs.truth], pairs.detection, -scores[pairs.detection])
    )
    reusable, used = crowd.tolist(), set()
    chosen, previous = [], UNMATCHED
    for pair, detection, truth in zip(
        order.tolist(), pairs.detection[order].tolist(), pairs.truth[order].tolist(), strict=True
    ):
        if detection != previous and (reusable[truth] or truth not in used):
            used.add(truth)
            chosen.append(pair)
            previous = detection
    matched = pairs.detection[chosen]
    partner, iou = np.full(len(scores), UNMATCHED, dtype=np.int64), np.zeros(len(scores))
    hit = np.zeros(len(scores), dtype=bool)
    partner[matched], iou[matched] = pairs.truth[chosen], pairs.iou[chosen]
    hit[matched] = ~ignored[pairs.truth[chosen]]
    return Matches(partner, iou, hit)


def first_choices(
    overlap: FloatArray, least: float, crowd: BoolArray, ignored: BoolArray
) -> tuple[IntArray, IntArray]:
    """The rows and columns that `match_detections` would pair, without listing every candidate.

    Rows are detections, the surest first, and columns true objects. `least` is 0.5 or more.
    """
    # Quartering is exact, and puts every ignored object behind all the others.
    merit = np.where(overlap >= least, overlap * np.where(ignored, 0.25, 1), 0)
    free, last = np.ones(len(crowd)), len(crowd) - 1
    chosen = []
    for row in np.flatnonzero(merit.any(axis=1)).tolist():
        open_merit = merit[row] * free
        column = last - int(open_merit[::-1].argmax())
        if open_merit[column]:
            free[column] = crowd[column]
            chosen.append((row, column))
    rows, columns = np.array(chosen, dtype=np.int64).reshape(-1, 2).T
    return rows, columns


def paired_iou(found: FloatArray, true: FloatArray, crowd: BoolArray) -> FloatArray:
    """Row by row, of boxes as left, top, width and height. In a crowd, the share that is inside."""
    ends = np.minimum(found[:, :2] + found[:, 2:], true[:, :2] + true[:, 2:])
    sides = np.maximum(ends - np.maximum(found[:, :2], true[:, :2]), 0)
    shared, area = sides[:, 0] * sides[:, 1], found[:, 2] * found[:, 3]
    union = np.where(crowd, area, area + true[:, 2] * true[:, 3] - shared)
    return np.asarray(np.divide(shared, union, out=np.zeros(len(shared)), where=shared > 0))


def detection_sweep(hit: BoolArray, scores: FloatArray, true_objects: int) -> Sweep:
    """The counts at every distinct score. Objects that nothing hits are missed throughout."""
    if len(scores):
        ranked = score_sweep(hit, scores)
        tp, fp, thresholds = ranked.tp, ranked.fp, ranked.thresholds
    else:
        tp = fp = np.zeros(1, dtype=np.int64)
        thresholds = np.zeros(1)
    return Sweep(tp, fp, true_objects - tp, thresholds=thresholds)


def totals_by_image(
    image: IntArray, level: IntArray, shape: tuple[int, int], weights: FloatArray | None = None
) -> NDArray[Any]:
    """Images by thresholds: how many detections, or how much weight, has a level above each."""
    images, thresholds = shape
    shown = level > 0
    cell = image[shown] * thresholds + level[shown] - 1
    totals = np.bincount(cell, None if weights is None else weights[shown], images * thresholds)
    descending = totals.reshape(shape)[:, ::-1]
    np.cumsum(descending, axis=1, out=descending)
    return totals.reshape(shape)
