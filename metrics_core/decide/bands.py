"""One label's band at every price of a review.

The bands are nested around the label's threshold. So a row has a **worth**: the highest price at
which it would be sent to a person.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from metrics_core.arrays import BoolArray, FloatArray, as_written, flag, in_precision
from metrics_core.decide.evidence import FOLDS, Evidence, roundings
from metrics_core.decide.fit import Scale
from metrics_core.decide.picker import BEYOND, OVERRULED_AT, Prices, between
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metrics_core.sweep import locate

Folds = NDArray[np.uint8]
# The prices at which an end is fitted, as shares of the price at which that end closes.
_RUNGS = np.append(special.expit(np.linspace(-9, 4, 27)), 1.0)
# How far in log-odds an end may move to be easier to read.
_NEGLIGIBLE = 0.05


def pick_each(
    evidence: Evidence, fold: int | None, false_alarm: FloatArray, miss: FloatArray
) -> FloatArray:
    """`pick_scored` for many pairs of prices, all above 0, without one fold."""
    sweep, scale = evidence.training(fold), evidence.scale
    tp, fp, prices = np.append(sweep.tp, 0), np.append(sweep.fp, 0), np.c_[false_alarm, miss]
    # The cheapest threshold is at a positive's score, or above them all.
    corners = np.flatnonzero(np.diff(tp, append=-1))
    cheapest = corners[(prices @ np.array([fp[corners], -tp[corners]], float)).argmin(axis=1)]
    picks = np.full(len(miss), np.nan)
    if fit := evidence.fit(fold):
        costs = prices @ np.array([fit.alarms, fit.misses])
        first, last = costs.argmin(axis=1), len(fit.x) - costs[:, ::-1].argmin(axis=1)
        least, smoothed = costs.min(axis=1), fit.x[(first + last) // 2]
        everything, nothing = false_alarm * fit.negatives, miss * fit.positives
        trivial = np.where(everything < nothing, -BEYOND, BEYOND)
        smoothed = np.where(np.minimum(everything, nothing) <= least, trivial, smoothed)
        for x in (smoothed, (fit.calibrated(false_alarm / miss) + smoothed) / 2):
            scores = special.expit(x) if scale.spread is None else scale.centre + x * scale.spread
            at = locate(sweep.thresholds, True, scores)[0]
            positives, negatives = abs(tp[at] - tp[cheapest]), abs(fp[at] - fp[cheapest])
            observed = miss**2 * positives + false_alarm**2 * negatives
            noise = np.sqrt(np.maximum(observed, miss * false_alarm * (positives + negatives)))
            dearer = false_alarm * (fp[at] - fp[cheapest]) - miss * (tp[at] - tp[cheapest])
            plausible = dearer <= OVERRULED_AT * noise
            picks[plausible] = scores[plausible]
    for index in np.flatnonzero(np.isnan(picks)):
        picks[index] = between(sweep, cheapest[index])
    return picks


@dataclass(frozen=True, eq=False)
class End:
    """One end of the band: `scores[fold]` ascend, and are where it stands at each of the `prices`.

    Each fold's are fitted without that fold, and the last on all the rows.
    """

    prices: FloatArray
    scores: FloatArray

    def worth(self, scores: FloatArray, fold: int) -> FloatArray:
        closes_upwards = self.prices[0] < self.prices[-1]
        beyond = {"left": 0.0} if closes_upwards else {"right": 0.0}
        return np.asarray(np.interp(scores, self.scores[fold], self.prices, **beyond))

    def at(self, price: float) -> float:
        order = np.argsort(self.prices)
        return float(np.interp(price, self.prices[order], self.scores[FOLDS][order]))


@dataclass(frozen=True, eq=False)
class Ladder:
    """An end is None where it cannot open. `scale` is of the label's scores, which are `graded`
    unless they take only two values.
    """

    low: End | None
    high: End | None
    scale: Scale
    graded: bool = False

    @classmethod
    def fit(
        cls, evidence: Evidence, costs: Prices, weights: tuple[float, float], accuracy: float
    ) -> "Ladder":
        """Each end is a lowest-cost threshold: between ignoring and reviewing, or reviewing and
        acting. `weights` are the live rows that a positive and a negative stand for.
        """
        scale, slip = replace(evidence.scale, x=np.empty(0)), 1 - accuracy
        size = max(costs.false_alarm, costs.miss)
        if not min(costs.false_alarm, costs.miss):
            return cls(None, None, scale)
        false_alarm, miss = costs.false_alarm / size, costs.miss / size
        low, high = accuracy * miss * _RUNGS, accuracy * false_alarm * _RUNGS[::-1]
        alarms = np.concatenate([low[:-1] + slip * false_alarm, high[0] - high[1:]]) * weights[1]
        misses = np.concatenate([low[-1] - low[:-1], high[1:] + slip * miss]) * weights[0]
        picks = np.array(
            [pick_each(evidence, fold, alarms, misses) for fold in (*range(FOLDS), None)]
        )
        bottom, top = float(evidence.grid[0]), np.nextafter(float(evidence.grid[-1]), np.inf)
        lows, highs = (np.sort(end) for end in np.split(np.clip(picks, bottom, top), 2, axis=1))
        return cls(
            End(low * size, np.pad(lows, ((0, 0), (0, 1)), constant_values=top)),
            End(high * size, np.pad(highs, ((0, 0), (1, 0)), constant_values=bottom)),
            scale,
            len(evidence.grid) > 2,
        )


def passes(scores: FloatArray, thresholds: FloatArray, folds: Folds | None) -> BoolArray:
    """Each score against its fold's threshold or, with no `folds`, against the last."""
    if folds is None:
        return flag(scores, thresholds[FOLDS])
    return np.asarray(scores >= in_precision(thresholds, scores.dtype)[folds])


@dataclass(frozen=True, eq=False)
class Bands:
    """What a label could send. `lows` and `highs` have an entry for each fold, and last for all
    the rows. Rows between them are sent at any price, and a `ladder` adds others.
    """

    lows: FloatArray
    highs: FloatArray
    ladder: Ladder | None = None

    def worth(self, scores: FloatArray, folds: Folds | None = None) -> FloatArray:
        """Held out if `folds` are given. A missing score is worth 0."""
        flagged, reached = (passes(scores, ends, folds) for ends in (self.highs, self.lows))
        worth = np.where(reached & ~flagged, np.inf, 0.0)
        if self.ladder is None:
            return worth
        for end, side in ((self.ladder.low, ~reached), (self.ladder.high, flagged)):
            if end is None:
                continue
            rows = np.flatnonzero(side & (scores >= end.scores.min()))
            if folds is None:
                worth[rows] = end.worth(scores[rows], FOLDS)
                continue
            own = folds[rows]
            by_fold = np.split(rows[np.argsort(own, kind="stable")], np.bincount(own).cumsum()[:-1])
            for fold, some in enumerate(by_fold):
                worth[some] = end.worth(scores[some], fold)
        return worth

    def policy(self, scores: FloatArray, price: float) -> Policy:
        """The band that sends exactly those of these rows that are worth `price`.

        An end opens even where it passes none of them, as new rows will fall there.
        """
        low = high = threshold = float(self.highs[FOLDS])
        if (ladder := self.ladder) is None or np.isinf(price):
            return Policy(high, float(self.lows[FOLDS]))
        scores = scores[~np.isnan(scores)]
        sent, flagged = self.worth(scores) >= price, flag(scores, threshold)
        if ladder.low:
            near, reached = ladder.low.at(price), sent | flagged
            if (sent & ~flagged).any() or (ladder.graded and near < threshold and flagged.any()):
                low = min(low, _parting(ladder, near, scores[~reached], scores[reached]))
        if ladder.high:
            near, acted = ladder.high.at(price), flagged & ~sent
            if (sent & flagged).any() or (ladder.graded and near > threshold and not flagged.all()):
                high = max(high, _parting(ladder, near, scores[~acted], scores[acted]))
        return Policy(high, low)


def _parting(ladder: Ladder, near: float, below: FloatArray, above: FloatArray) -> float:
    """A short number, `near` if possible, that the scores `above` pass and those `below` do not."""
    if not len(below) or not len(above):
        return NOTHING if len(below) else EVERYTHING
    sides = np.array([below.max(), above.min()])
    options = roundings(near, *ladder.scale.around(near, _NEGLIGIBLE))
    parts = (cut for cut in options if flag(sides, cut).tolist() == [False, True])
    return next(parts, as_written(sides[1]))
