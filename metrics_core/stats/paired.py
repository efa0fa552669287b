"""Paired differences between models that were measured on the same items."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.confusion import Counts
from metrics_core.stats.intervals import TAIL, Estimate
from metrics_core.sweep import Sweep, score_sweep


@dataclass(frozen=True, eq=False)
class Measured:
    """A figure, and each item's `pull` on it: how far it would move were the item counted twice.

    `step` is what one mistake is worth. It keeps a handful of them from looking decisive.
    """

    value: float
    pull: FloatArray
    step: float = 0.0

    def times(self, factor: float) -> "Measured":
        return Measured(self.value * factor, self.pull * factor, self.step * factor)


def measured_ratio(top: ArrayLike, bottom: ArrayLike, step: float = 1.0) -> Measured:
    """The ratio of two sums over the items. `step` is in the units of `top`."""
    above, below = np.asarray(top, dtype=np.float64), np.asarray(bottom, dtype=np.float64)
    value, share = ratio(above.sum(), below.sum()), ratio(1, below.sum())
    return Measured(value, (above - value * below) * share, step * share)


def _ap_slopes(sweep: Sweep) -> tuple[FloatArray, FloatArray]:
    """What one more TP, and one more FP, at each threshold alone adds to AP × positives."""
    precision, gained = np.nan_to_num(sweep.precision), -np.diff(sweep.tp, append=0)
    weight = np.nan_to_num(ratio(gained, sweep.predicted))
    return np.diff(precision, prepend=0) + weight * (1 - precision), -weight * precision


def _measured_ap(sweep: Sweep, gains: FloatArray, positives: ArrayLike) -> Measured:
    value, share = sweep.average_precision, ratio(1, np.sum(positives))
    return Measured(value, (gains - value * np.asarray(positives)) * share, share)


def row_ap(truth: BoolArray, scores: FloatArray) -> Measured:
    sweep = score_sweep(truth, scores)
    level = np.unique(scores, return_inverse=True)[1]
    for_hit, for_alarm = (np.cumsum(slopes)[level] for slopes in _ap_slopes(sweep))
    return _measured_ap(sweep, np.where(truth, for_hit, for_alarm), truth)


def image_ap(counts: Counts, thresholds: FloatArray) -> Measured:
    """From counts of images by thresholds."""
    sweep = Sweep(**vars(counts.sum()), thresholds=thresholds)
    for_hit, for_alarm = _ap_slopes(sweep)
    gains = counts.tp @ for_hit + counts.fp @ for_alarm
    return _measured_ap(sweep, gains, counts.tp[:, 0] + counts.fn[:, 0])


def added(first: Measured, second: Measured) -> Measured:
    return Measured(
        first.value + second.value, first.pull + second.pull, max(first.step, second.step)
    )


def difference(first: Measured, second: Measured, units: IntArray) -> Estimate:
    """`first` less `second`, with 95% limits. `units` numbers each item's unit, or is -1."""
    gap, used = first.value - second.value, units >= 0
    pulls = np.bincount(units[used], (first.pull - second.pull)[used])
    if (count := len(pulls)) < 2:
        return Estimate(gap, math.nan, math.nan)
    variance = pulls @ pulls * count / (count - 1) + max(first.step, second.step) ** 2
    margin = float(special.stdtrit(count - 1, 1 - TAIL) * np.sqrt(variance))
    return Estimate(gap, gap - margin, gap + margin)
