"""95% limits for rates and totals, with rows that are independent or come in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.confusion import Counts

RISK = 0.05
TAIL = RISK / 2
Z = float(special.ndtri(1 - TAIL))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    def covering(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value, min(self.low, other.low), max(self.high, other.high))


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class Share:
    """`hits` out of `trials`. In clusters, both are shrunk to their worth in independent trials."""

    hits: FloatArray
    trials: FloatArray

    @classmethod
    def of(cls, hits: ArrayLike, trials: ArrayLike) -> "Share":
        return cls(np.asarray(hits, dtype=np.float64), np.asarray(trials, dtype=np.float64))

    @classmethod
    def clustered(
        cls, hits: FloatArray, trials: FloatArray, products: Sequence[FloatArray]
    ) -> "Share":
        """`products` are the sums over clusters of hits², hits × trials and trials².

        The design effect is the observed variance over the binomial one, after adding one cluster
        of typical size that is wholly wrong: a file with no errors then counts one trial a cluster.
        """
        hits_hits, hits_trials, trials_trials = products
        rate, size = ratio(hits, trials), ratio(trials_trials, trials)
        scatter = np.maximum(hits_hits - 2 * rate * hits_trials + rate**2 * trials_trials, 0)
        effect = np.clip((scatter + size**2) / (trials * rate * (1 - rate) + size), 1, size)
        return cls.of(np.nan_to_num(hits / effect), np.nan_to_num(trials / effect))

    @classmethod
    def of_clusters(cls, hits: ArrayLike, trials: ArrayLike) -> "Share":
        """The same from tables with a row for each cluster."""
        each = cls.of(hits, trials)
        pairs = ((each.hits, each.hits), (each.hits, each.trials), (each.trials, each.trials))
        products = [np.einsum("ij,ij->j", first, second) for first, second in pairs]
        return cls.clustered(each.hits.sum(axis=0), each.trials.sum(axis=0), products)

    def limits(self) -> tuple[FloatArray, FloatArray]:
        """Two-sided Clopper-Pearson limits; NaN with no trials."""
        hits, others = self.hits, self.trials - self.hits
        low = np.where(hits > 0, special.betaincinv(hits, others + 1, TAIL), 0.0)
        high = np.where(others > 0, special.betaincinv(hits + 1, others, 1 - TAIL), 1.0)
        return np.where(self.trials > 0, low, np.nan), np.where(self.trials > 0, high, np.nan)

    def doubt(self, target: float) -> FloatArray:
        """The chance of this many hits or more, were the true rate only `target`."""
        chance = special.betainc(self.hits, self.trials - self.hits + 1, target)
        return np.where(self.hits > 0, chance, 1.0)


class Rates(NamedTuple):
    precision: Share
    recall: Share


def independent_rates(counts: Counts) -> Rates:
    return Rates(Share.of(counts.tp, counts.predicted), Share.of(counts.tp, counts.positives))


def weighted_counts(weights: ArrayLike, counts: ArrayLike, trials: ArrayLike) -> Estimate:
    """A weighted sum of binomial counts, whose exact limits are added in quadrature."""
    weight, share = np.asarray(weights, dtype=np.float64), Share.of(counts, trials)
    moves = np.nan_to_num([weight * (end * share.trials - share.hits) for end in share.limits()])
    total = float(weight @ share.hits)
    down, up = np.linalg.norm(moves.min(axis=0)), np.linalg.norm(moves.max(axis=0))
    return Estimate(total, total - float(down), total + float(up))


def _cluster_variance(values: FloatArray, sizes: IntArray) -> float:
    """The variance of the total, widened as Student's t widens it for few clusters."""
    clusters = len(values)
    residuals = values - values.sum() * sizes / sizes.sum()
    widening = (special.stdtrit(clusters - 1, 1 - TAIL) / Z) ** 2
    return float(np.sum(residuals**2) * clusters / (clusters - 1) * widening)


def cluster_cost(values: FloatArray, sizes: IntArray, step: float) -> Estimate:
    """Gamma limits for a total of skewed costs. The upper one allows for one more bad cluster.

    `step` is the cost of one mistake, the least that such a cluster would add.
    """
    total, variance = float(values.sum()), _cluster_variance(values, sizes)
    extra = max(step, float(values.max()))

    def quantile(mean: float, spread: float, level: float) -> float:
        if not (mean and spread):
            return mean
        return float(special.gammaincinv(mean**2 / spread, level) * spread / mean)

    high = quantile(total + extra, variance + extra**2, 1 - TAIL)
    return Estimate(total, quantile(total, variance, TAIL), high)


def cluster_difference(values: FloatArray, sizes: IntArray, step: float) -> Estimate:
    """Student's limits for a total of signed values, at least two mistakes wide."""
    total = float(values.sum())
    margin = Z * float(np.sqrt(_cluster_variance(values, sizes) + step**2))
    return Estimate(total, total - margin, total + margin)
