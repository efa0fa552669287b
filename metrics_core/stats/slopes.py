"""How far a measure of scores moves with one more case, from which its intervals follow."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metrics_core.arrays import FloatArray, ratio
from metrics_core.stats.calibration import bins_of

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


def roc_auc(scores: "Scores", sweep: "Sweep") -> Slopes:
    assert sweep.tn is not None
    gained, tied = -np.diff(sweep.tp, append=0), -np.diff(sweep.fp, append=0)
    positives, negatives = sweep.positives[0], sweep.fp[0] + sweep.tn[0]
    beats, beaten = (sweep.tn + tied / 2) / negatives, (sweep.tp - gained / 2) / positives
    auc = gained @ beats / positives
    return Slopes((beats - auc) / positives, (beaten - auc) / negatives)


def brier(scores: "Scores", sweep: "Sweep") -> Slopes:
    bins, score = scores.calibration, sweep.thresholds.astype(np.float64)
    assert bins is not None
    return Slopes(
        ((1 - score) ** 2 - bins.brier) / bins.cases, (score**2 - bins.brier) / bins.cases
    )


def calibration_error(scores: "Scores", sweep: "Sweep") -> Slopes:
    bins, score = scores.calibration, sweep.thresholds.astype(np.float64)
    assert bins is not None
    side = np.where(bins.total < bins.hits, -1, 1)[bins_of(sweep.thresholds)]
    hit, alarm = side * (score - 1) - bins.error, side * score - bins.error
    return Slopes(hit / bins.cases, alarm / bins.cases)
