"""Judge one set of predicted objects against the true ones."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.confusion import Count, Rate
from metrics_core.measures import MATCH_TWENTIETHS
from metrics_core.object_rules import CLAIM_SHARE, ObjectRules
from metrics_core.regions import Ids, areas, first_best, overlaps, totals

# IoUs are added up as whole numbers of 1 / IOU_UNIT, so their sum is the same in any order.
IOU_UNIT = 2**30


@dataclass(frozen=True, eq=False)
class ObjectFigures(Generic[Count, Rate]):
    """What is counted of one image's objects: for a hard prediction, or at each stop of a sweep.

    `merged` are the missed objects with at least half their pixels in predicted objects, and
    `split` the spurious ones that claim a true object already claimed. `matches` adds up the
    one-to-one matches at each of `MATCH_TWENTIETHS`, and `iou_sum` the IoUs that are over 0.5.
    """

    predicted: Count
    found: Count
    outlined: Count
    merged: Count
    split: Count
    matches: Count
    iou_sum: Rate


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For predicted objects 1 to m: the true id each claims (or 0) and the pixels they share.

    `seen` says, for the true ids 0 to n, which have at least half their pixels predicted.
    """

    claims: IntArray
    shared: IntArray
    seen: BoolArray
    figures: ObjectFigures[int, float]


def judge(ids: Ids, n: int, predicted_ids: Ids, m: int, rules: ObjectRules) -> Verdicts:
    area, true_area = areas(predicted_ids, m), areas(ids, n)
    blob, truth, pixels = overlaps(predicted_ids, ids)
    best = first_best(blob, pixels)
    claims, shared = np.zeros((2, len(area)), dtype=np.int64)
    claims[blob[best]], shared[blob[best]] = truth[best], pixels[best]
    claims[totals(blob, pixels, len(area)) * CLAIM_SHARE < area] = 0
    claimers = np.bincount(claims, minlength=len(true_area))[1:]
    found = int(np.count_nonzero(claimers))
    seen = 2 * totals(truth, pixels, len(true_area)) >= np.maximum(true_area, 1)

    union = area[blob] + true_area[truth] - pixels
    iou, half, over_half = pixels / union, 2 * pixels >= union, 2 * pixels > union
    outlined = iou >= rules.iou
    twentieths = np.minimum(20 * pixels[over_half] // union[over_half], MATCH_TWENTIETHS[-1])
    figures = ObjectFigures(
        predicted=int(np.count_nonzero(area[1:])),
        found=found,
        outlined=_one_to_one(blob[outlined], truth[outlined]),
        merged=int(np.count_nonzero(seen[1:] & (claimers == 0))),
        split=int(claimers.sum()) - found,
        matches=_one_to_one(blob[half], truth[half]) + int(np.sum(twentieths - 10)),
        iou_sum=int((iou[over_half] * IOU_UNIT).astype(np.int64).sum()) / IOU_UNIT,
    )
    return Verdicts(claims[1:], shared[1:], seen, figures)


def _one_to_one(blob: IntArray, truth: IntArray) -> int:
    """How many of these ascending pairs, each with an IoU of 0.5 or more, can match at once."""
    # Only an object cut in exact halves has two matches, and each half then has no other.
    one_per_blob = np.diff(blob, prepend=0) > 0
    return int(np.count_nonzero(np.bincount(truth[one_per_blob])))


def mistakes(n: int, claims: NDArray[Any], shared: NDArray[Any]) -> tuple[BoolArray, BoolArray]:
    """Which true ids (0 to n) are missed, and which of the predicted objects are spurious.

    Of several that claim one true object, the one that shares most with it is the finder.
    """
    missed = np.bincount(claims, minlength=n + 1) == 0
    missed[0] = False
    spurious = np.ones(len(claims), dtype=bool)
    spurious[first_best(claims, shared)] = False
    return missed, spurious | (claims == 0)
