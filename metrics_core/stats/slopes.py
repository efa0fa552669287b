"""How far a measure of scores moves with one more case, from which its intervals follow."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metrics_core.arrays import FloatArray, ratio

if TYPE_CHECKING:
    from metrics_core.scores import Scores
    from metrics_core.sweep import Sweep


class Slopes(NamedTuple):
    """For a positive and a negative at each of a sweep's scores, and a positive with no score."""

    positive: FloatArray
    negative: FloatArray
    unscored: float = 0.0


def average_precision(scores: "Scores", sweep: "Sweep") -> Slopes:
    precision, ap = np.nan_to_num(sweep.precision), sweep.average_precision
    weight = np.nan_to_num(ratio(-np.diff(sweep.tp, append=0), sweep.predicted))
    hit, alarm = precision + np.cumsum(weight * (1 - precision)), -np.cumsum(weight * precision)
    share = ratio(1, sweep.positives[0])
    return Slopes((hit - ap) * share, alarm * share, -ap * share)
