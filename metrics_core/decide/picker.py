"""The threshold with the lowest expected cost, which is seldom the cheapest one on the file."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from metrics_core.arrays import BoolArray, FloatArray
from metrics_core.policy import EVERYTHING, NOTHING
from metrics_core.sweep import Sweep, locate

CLIP, BEYOND = 30.0, 40.0
BINS = 768
PSEUDO_ROWS = 4
# Both are under the textbook values (1.06, and Platt's 1), which did worse in simulation.
BANDWIDTH, LABEL_SMOOTHING = 0.85, 0.15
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


@dataclass(frozen=True, eq=False)
class Scale:
    """A grid's scores as `x`: log-odds for probabilities, otherwise standard deviations."""

    x: FloatArray
    centre: float = 0.0
    spread: float | None = None

    @classmethod
    def of(cls, sweep: Sweep) -> "Scale":
        scores = sweep.thresholds.astype(np.float64)
        if len(scores) < 3:
            return cls(scores, 0.0, 1.0)
        if scores[0] >= 0 and scores[-1] <= 1:
            inner = scores[(scores > 0) & (scores < 1)]
            moved = np.clip(scores, inner[0] / 2, (1 + inner[-1]) / 2)
            return cls(np.clip(special.logit(moved), -CLIP, CLIP))
        size = float(np.abs(scores).max())
        rows = np.abs(np.diff(sweep.predicted, append=0)) + 1e-9
        centre, variance = _moments(scores / size, rows)
        x = (scores / size - centre) / variance**0.5
        return cls(np.clip(x, -CLIP, CLIP), centre * size, variance**0.5 * size)

    def score(self, x: float) -> float:
        return float(special.expit(x)) if self.spread is None else self.centre + x * self.spread

    def around(self, score: float, step: float = 0.05) -> tuple[float, float]:
        """The scores that are too near this one for the difference to matter."""
        x = special.logit(score) if self.spread is None else (score - self.centre) / self.spread
        return self.score(x - step), self.score(x + step)


def _moments(x: FloatArray, rows: FloatArray) -> tuple[float, float]:
    mean = float(x @ rows / rows.sum())
    return mean, float((x - mean) ** 2 @ rows / rows.sum())


def _logistic(features: FloatArray, hits: FloatArray, rows: FloatArray) -> FloatArray:
    """Weighted logistic regression by Newton's method, halving any step that overshoots."""

    def loss(z: FloatArray) -> float:
        return float(rows @ np.logaddexp(0, z) - hits @ z)

    weights = np.zeros(len(features))
    weights[0] = special.logit(hits.sum() / rows.sum())
    z = weights @ features
    current, ridge = loss(z), 1e-9 * np.eye(len(features))
    for _ in range(50):
        chance = special.expit(z)
        slope = features @ (rows * chance - hits)
        step = np.linalg.solve(
            (features * (rows * chance * (1 - chance))) @ features.T + ridge, slope
        )
        if slope @ step < 1e-4:
            break
        for _ in range(40):
            z = (weights - step) @ features
            if (trial := loss(z)) <= current:
                break
            step /= 2
        weights, current = weights - step, trial
    return weights


def _beta_features(x: FloatArray) -> FloatArray:
    return np.stack([np.ones_like(x), -np.logaddexp(0, -x), np.logaddexp(0, x)])


_SEARCH = np.linspace(-CLIP - 1, CLIP + 1, 1241)
_SEARCH_FEATURES = _beta_features(_SEARCH)


def _calibrated(x: FloatArray, positive: FloatArray, negative: FloatArray, odds: float) -> float:
    """Where beta calibration puts the odds of being positive at `odds`."""
    doubt = [LABEL_SMOOTHING / (rows.sum() + 2 * LABEL_SMOOTHING) for rows in (positive, negative)]
    used = positive + negative > 0
    hits = (positive * (1 - doubt[0]) + negative * doubt[1])[used]
    features, terms = _beta_features(x[used]), [0, 1, 2]
    while True:
        weights = _logistic(features[terms], hits, (positive + negative)[used])
        if (weights[1:] >= 0).all():
            return float(np.interp(np.log(odds), weights @ _SEARCH_FEATURES[terms], _SEARCH))
        del terms[1 + int(np.argmin(weights[1:]))]


def _blurred_below(rows: FloatArray, width: float) -> FloatArray:
    """The rows below each bin, once each is blurred by a normal curve `width` bins wide."""
    reach = min(len(rows), int(8 * width) + 1)
    kernel = special.ndtr(np.arange(-reach, reach + 1) / width)
    near = np.convolve(rows, kernel)[reach:-reach]
    far = np.concatenate([np.zeros(reach + 1), np.cumsum(rows)])[: len(rows)]
    return np.asarray(near + far)


def _bandwidths(x: FloatArray, classes: tuple[FloatArray, FloatArray]) -> FloatArray:
    sizes = np.array([rows.sum() for rows in classes])
    variances = np.array([_moments(x, rows)[1] for rows in classes])
    pooled = sizes @ variances / sizes.sum()
    shrunk = (sizes * variances + PSEUDO_ROWS * pooled) / (sizes + PSEUDO_ROWS)
    return np.asarray(np.maximum(BANDWIDTH * np.sqrt(shrunk) * sizes**-0.2, 1e-3))


def middle_of(chosen: BoolArray) -> int:
    ties = np.flatnonzero(chosen)
    return int(ties[len(ties) // 2])


def _fitted(sweep: Sweep, scale: Scale, prices: Prices) -> tuple[float, float]:
    """In x: the threshold from calibration, and the lowest point of the smoothed cost."""
    classes = (
        -np.diff(sweep.tp, append=0).astype(np.float64),
        -np.diff(sweep.fp, append=0).astype(np.float64),
    )
    widths = _bandwidths(scale.x, classes)
    margin = 3 * widths.max()
    x, step = np.linspace(scale.x[0] - margin, scale.x[-1] + margin, BINS, retstep=True)
    bins = np.rint((scale.x - x[0]) / step).astype(np.int64)
    positive, negative = (np.bincount(bins, rows, BINS).astype(np.float64) for rows in classes)
    misses = _blurred_below(positive, widths[0] / step)
    alarms = _blurred_below(negative[::-1], widths[1] / step)[::-1]
    cost = prices.miss * misses + prices.false_alarm * alarms
    lowest = middle_of(cost == cost.min())
    smoothed = float(x[lowest])
    everything, nothing = prices.false_alarm * negative.sum(), prices.miss * positive.sum()
    if min(everything, nothing) <= cost[lowest]:
        smoothed = -BEYOND if everything < nothing else BEYOND
    return _calibrated(x, positive, negative, prices.false_alarm / prices.miss), smoothed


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


def pick_scored(sweep: Sweep, scale: Scale, prices: Prices) -> float:
    """Average two smooth estimates of the best threshold, unless the file refutes them."""
    curve = prices.curve(sweep)
    cheapest = middle_of(curve == curve.min())
    if len(curve) > 3 and sweep.tp[0] and sweep.fp[0] and prices.miss and prices.false_alarm:
        calibrated, smoothed = _fitted(sweep, scale, prices)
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
