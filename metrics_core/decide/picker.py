"""The threshold with the lowest expected cost, which is seldom the cheapest one on the file."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray
from metrics_core.decide.fit import Fit, Scale
from metrics_core.policy import EVERYTHING, NOTHING
from metrics_core.sweep import Sweep, locate

BEYOND = 40.0
# A fitted threshold gives way when the file shows it to be this many standard errors too dear.
OVERRULED_AT = 3.0
ABOUT_AS_GOOD = 0.05


@dataclass(frozen=True)
class Prices:
    """What one false alarm and one miss on the file stand for."""

    false_alarm: float
    miss: float

    def curve(self, sweep: Sweep) -> FloatArray:
        """The cost at each threshold, and last that of flagging nothing."""
        costs = self.false_alarm * sweep.fp + self.miss * sweep.fn
        nothing = self.miss * (sweep.tp[:1] + sweep.fn[:1]).sum()
        return np.append(costs, nothing).astype(np.float64)

    def noise(self, sweep: Sweep, index: int) -> FloatArray:
        """The standard error of each entry of `curve` less its entry at `index`.

        It is the larger of that observed and that expected were the two equally costly.
        """
        tp, fp = np.append(sweep.tp, 0), np.append(sweep.fp, 0)
        positives, negatives = abs(tp - tp[index]), abs(fp - fp[index])
        observed = self.miss**2 * positives + self.false_alarm**2 * negatives
        expected = self.miss * self.false_alarm * (positives + negatives)
        return np.asarray(np.sqrt(np.maximum(observed, expected)))


def middle_of(chosen: BoolArray) -> int:
    ties = np.flatnonzero(chosen)
    return int(ties[len(ties) // 2])


def _estimates(fit: Fit, prices: Prices) -> tuple[float, float]:
    """In x: the threshold from calibration, and the lowest point of the smoothed cost."""
    cost = prices.miss * fit.misses + prices.false_alarm * fit.alarms
    lowest = middle_of(cost == cost.min())
    smoothed = float(fit.x[lowest])
    everything, nothing = prices.false_alarm * fit.negatives, prices.miss * fit.positives
    if min(everything, nothing) <= cost[lowest]:
        smoothed = -BEYOND if everything < nothing else BEYOND
    return float(fit.calibrated(prices.false_alarm / prices.miss)), smoothed


def between(sweep: Sweep, index: int) -> float:
    """The threshold half-way to the score below, which gives the counts at `index`."""
    if index == len(sweep.thresholds):
        return NOTHING
    if index == 0:
        return EVERYTHING
    low, high = sweep.thresholds[index - 1 : index + 1]
    middle = low / 2 + high / 2
    return float(middle if middle > low else high)


def position(sweep: Sweep, threshold: float) -> int:
    return int(locate(sweep.thresholds, True, threshold)[0])


def pick_scored(sweep: Sweep, scale: Scale, fit: Fit | None, prices: Prices) -> float:
    """Average two smooth estimates of the best threshold, unless the file refutes them."""
    curve = prices.curve(sweep)
    cheapest = middle_of(curve == curve.min())
    if fit and prices.miss and prices.false_alarm:
        calibrated, smoothed = _estimates(fit, prices)
        plausible = curve - curve[cheapest] <= OVERRULED_AT * prices.noise(sweep, cheapest)
        for x in ((calibrated + smoothed) / 2, smoothed):
            if plausible[position(sweep, scale.score(x))]:
                return scale.score(x)
    elif len(curve) > 3 and not sweep.fp[0] and prices.miss:
        return EVERYTHING
    return between(sweep, cheapest)


def pick_lowest(sweep: Sweep, loss: FloatArray) -> float:
    """The middle of the thresholds with the lowest loss."""
    return between(sweep, middle_of(loss == loss.min()))


def run_around(inside: BoolArray, index: int) -> tuple[int, int]:
    """The first and last positions of the unbroken run of True that holds `index`."""
    outside = np.flatnonzero(~inside)
    first = outside[outside < index].max(initial=-1) + 1
    return int(first), int(outside[outside > index].min(initial=len(inside)) - 1)


def good_range(sweep: Sweep, prices: Prices, threshold: float) -> tuple[float, float]:
    """The neighbouring thresholds that cost at most 5%, or one standard error, more."""
    curve, index = prices.curve(sweep), position(sweep, threshold)
    allowed = np.maximum(ABOUT_AS_GOOD * curve[index], prices.noise(sweep, index))
    first, last = run_around((curve - curve[index] <= allowed)[:-1], index)
    low = between(sweep, first) if first else float(sweep.thresholds[0])
    return min(low, threshold), max(float(sweep.thresholds[last]), threshold)
