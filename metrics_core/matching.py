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


def judge(ids: Ids, n: int, predicted_ids: Ids, m: int, rules: ObjectRules) -> Verdicts:
    blob, truth, pixels = overlaps(predicted_ids, ids)
    area = areas(predicted_ids, m)
    best = first_best(blob, pixels)
    claims, shared = np.zeros((2, m + 1), dtype=np.int64)
    claims[blob[best]], shared[blob[best]] = truth[best], pixels[best]
    claims[totals(blob, pixels, m + 1) * CLAIM_SHARE < area] = 0
    matched = pixels / (area[blob] + areas(ids, n)[truth] - pixels) >= rules.iou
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
