"""The smooth picture of a sweep. No price plays a part, so one serves any number of them.

Sweeps on one grid are fitted together, a row each, as most of a fit's time is NumPy's overhead.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from metrics_core.arrays import FloatArray
from metrics_core.sweep import Sweep

CLIP = 30.0
BINS = 768
PSEUDO_ROWS = 4
# Both are under the textbook values (1.06, and Platt's 1), which did worse in simulation.
BANDWIDTH, LABEL_SMOOTHING = 0.85, 0.15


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
        centre, variance = map(float, _moments(scores / size, rows))
        x = (scores / size - centre) / variance**0.5
        return cls(np.clip(x, -CLIP, CLIP), centre * size, variance**0.5 * size)

    def score(self, x: float) -> float:
        return float(special.expit(x)) if self.spread is None else self.centre + x * self.spread

    def around(self, score: float, step: float = 0.05) -> tuple[float, float]:
        """The scores that are too near this one for the difference to matter."""
        x = special.logit(score) if self.spread is None else (score - self.centre) / self.spread
        return self.score(x - step), self.score(x + step)


def _moments(x: FloatArray, rows: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and the variance, along the last axis."""
    total = rows.sum(axis=-1)
    mean = rows @ x / total
    return mean, ((x - mean[..., None]) ** 2 * rows).sum(axis=-1) / total


def _softplus(z: FloatArray) -> FloatArray:
    """`np.logaddexp(0, z)`, several times quicker."""
    return np.asarray(np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))))


def _logistic(features: FloatArray, hits: FloatArray, rows: FloatArray) -> FloatArray:
    """Weighted logistic regressions by Newton's method, halving any step that overshoots.

    `features` is fits by terms by points. A term that is 0 throughout keeps a weight of 0.
    """

    def judged(weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        z = (weights[:, None] @ features)[:, 0]
        soft = _softplus(z)
        return (rows * soft - hits * z).sum(axis=1), np.exp(z - soft)

    weights = np.zeros(features.shape[:2])
    weights[:, 0] = special.logit(hits.sum(axis=1) / rows.sum(axis=1))
    (loss, chance), ridge = judged(weights), 1e-9 * np.eye(features.shape[1])
    for _ in range(50):
        expected = rows * chance
        slope = features @ (expected - hits)[..., None]
        curvature = (features * (expected * (1 - chance))[:, None]) @ features.swapaxes(1, 2)
        step = np.linalg.solve(curvature + ridge, slope)[..., 0]
        settled = (slope[..., 0] * step).sum(axis=1) < 1e-4
        if settled.all():
            break
        step[settled] = 0
        for _ in range(40):
            trial, chance = judged(weights - step)
            if (better := trial <= loss).all():
                break
            step[~better] /= 2
        weights, loss = weights - step, trial
    return weights


def _beta_features(x: FloatArray) -> FloatArray:
    return np.stack([np.ones_like(x), -_softplus(-x), _softplus(x)], axis=-2)


_SEARCH = np.linspace(-CLIP - 1, CLIP + 1, 1241)
_SEARCH_FEATURES = _beta_features(_SEARCH)


def _calibration(x: FloatArray, positive: FloatArray, negative: FloatArray) -> FloatArray:
    """Beta calibration's weights. A fit that would fall anywhere loses the term at fault."""
    doubt = [
        LABEL_SMOOTHING / (rows.sum(axis=1, keepdims=True) + 2 * LABEL_SMOOTHING)
        for rows in (positive, negative)
    ]
    hits: FloatArray = positive * (1 - doubt[0]) + negative * doubt[1]
    rows: FloatArray = positive + negative
    # Each fit's filled bins go first, so that most of the empty ones can be left off.
    used = np.argsort(rows == 0, axis=1, kind="stable")[:, : np.count_nonzero(rows, axis=1).max()]
    x, hits, rows = (np.take_along_axis(each, used, axis=1) for each in (x, hits, rows))
    features = _beta_features(x)
    weights = _logistic(features, hits, rows)
    while len(falling := np.flatnonzero((weights[:, 1:] < 0).any(axis=1))):
        features[falling, 1 + weights[falling, 1:].argmin(axis=1)] = 0
        weights[falling] = _logistic(features[falling], hits[falling], rows[falling])
    return weights


def _blurred_below(rows: FloatArray, width: float) -> FloatArray:
    """The rows below each bin, once each is blurred by a normal curve `width` bins wide."""
    reach = min(len(rows), int(8 * width) + 1)
    kernel = special.ndtr(np.arange(-reach, reach + 1) / width)
    near = np.convolve(rows, kernel)[reach:-reach]
    far = np.concatenate([np.zeros(reach + 1), np.cumsum(rows)])[: len(rows)]
    return np.asarray(near + far)


def _bandwidths(x: FloatArray, classes: FloatArray) -> FloatArray:
    """`classes` is fits by the two classes by thresholds."""
    sizes, variances = classes.sum(axis=2), _moments(x, classes)[1]
    pooled = (sizes * variances).sum(axis=1, keepdims=True) / sizes.sum(axis=1, keepdims=True)
    shrunk = (sizes * variances + PSEUDO_ROWS * pooled) / (sizes + PSEUDO_ROWS)
    return np.asarray(np.maximum(BANDWIDTH * np.sqrt(shrunk) * sizes**-0.2, 1e-3))


@dataclass(frozen=True, eq=False)
class Fit:
    """The blurred `misses` and `alarms` of a threshold at each `x`, and a calibration."""

    x: FloatArray
    misses: FloatArray
    alarms: FloatArray
    positives: float
    negatives: float
    weights: FloatArray

    def calibrated(self, odds: ArrayLike) -> FloatArray:
        """In x: where the odds of being positive are these."""
        return np.asarray(np.interp(np.log(odds), self.weights @ _SEARCH_FEATURES, _SEARCH))


def _fitted(sweeps: Sequence[Sweep], scale: Scale) -> list[Fit]:
    classes = -np.diff(np.array([(each.tp, each.fp) for each in sweeps], np.float64), append=0)
    widths = _bandwidths(scale.x, classes)
    margins = 3 * widths.max(axis=1)
    x, steps = np.linspace(scale.x[0] - margins, scale.x[-1] + margins, BINS, retstep=True, axis=1)
    bins = np.rint((scale.x - x[:, :1]) / steps[:, None]).astype(np.int64)
    cells = bins[:, None] + BINS * np.arange(widths.size).reshape(-1, 2, 1)
    binned = np.bincount(cells.ravel(), classes.ravel(), BINS * widths.size).reshape(-1, 2, BINS)
    positive, negative = binned.astype(np.float64).swapaxes(0, 1)
    weights, widths = _calibration(x, positive, negative), widths / steps[:, None]
    return [
        Fit(
            x[at],
            _blurred_below(positive[at], widths[at, 0]),
            _blurred_below(negative[at, ::-1], widths[at, 1])[::-1],
            float(sweep.tp[0]),
            float(sweep.fp[0]),
            weights[at],
        )
        for at, sweep in enumerate(sweeps)
    ]


def fits(sweeps: Sequence[Sweep], scale: Scale) -> list[Fit | None]:
    """Of sweeps on the scale's grid. None for one that lacks a class, or has under three scores."""
    able = [each for each in sweeps if len(scale.x) >= 3 and each.tp[0] and each.fp[0]]
    found = dict(zip(map(id, able), _fitted(able, scale), strict=True)) if able else {}
    return [found.get(id(each)) for each in sweeps]
