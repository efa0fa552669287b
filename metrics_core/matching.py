"""Judge one set of predicted objects against the true ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.object_rules import CLAIM_SHARE, ObjectRules
from metrics_core.regions import Ids, areas, first_best, overlaps, totals


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For predicted objects 1 to m: the true id each claims (or 0) and the pixels they share."""

    claims: IntArray
    shared: IntArray
    outlined: int

    @property
    def found(self) -> int:
        return int(np.count_nonzero(np.bincount(self.claims)[1:]))


def judge(ids: Ids, n: int, predicted_ids: Ids, m: int, rules: ObjectRules) -> Verdicts:
    sizes = areas(predicted_ids, m), areas(ids, n)
    return judge_overlaps(*overlaps(predicted_ids, ids), *sizes, rules)


def judge_overlaps(
    blob: IntArray,
    truth: IntArray,
    pixels: IntArray,
    area: IntArray,
    true_area: IntArray,
    rules: ObjectRules,
) -> Verdicts:
    """Predicted `blob[i]` shares `pixels[i]` with `truth[i]`. Pairs ascend; areas go by id."""
    best = first_best(blob, pixels)
    claims, shared = np.zeros((2, len(area)), dtype=np.int64)
    claims[blob[best]], shared[blob[best]] = truth[best], pixels[best]
    claims[totals(blob, pixels, len(area)) * CLAIM_SHARE < area] = 0
    matched = pixels / (area[blob] + true_area[truth] - pixels) >= rules.iou
    # Only an object cut in exact halves has two matches, and each half then has no other.
    _, one_per_blob = np.unique(blob[matched], return_index=True)
    return Verdicts(claims[1:], shared[1:], len(np.unique(truth[matched][one_per_blob])))


def mistakes(n: int, claims: NDArray[Any], shared: NDArray[Any]) -> tuple[BoolArray, BoolArray]:
    """Which true ids (0 to n) are missed, and which of the predicted objects are spurious.

    Of several that claim one true object, the one that shares most with it is the finder.
    """
    missed = np.bincount(claims, minlength=n + 1) == 0
    missed[0] = False
    spurious = np.ones(len(claims), dtype=bool)
    spurious[first_best(claims, shared)] = False
    return missed, spurious | (claims == 0)
