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
