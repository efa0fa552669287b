"""95% limits for rates and totals, with rows that are independent or come in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.confusion import Counts, Rate
from metrics_core.measures import PRECISION, RECALL

RISK = 0.05
TAIL = RISK / 2
Z = float(special.ndtri(1 - TAIL))


class Estimate(NamedTuple, Generic[Rate]):
    """A figure with its 95% limits, or arrays of them. Limits are NaN where none can be given."""

    value: Rate
    low: Rate
    high: Rate


@dataclass(frozen=True, eq=False)
class Share:
    """`hits` out of `trials`. In clusters, both are shrunk to their worth in independent trials."""

    hits: FloatArray
    trials: FloatArray

    @classmethod
    def of(cls, hits: ArrayLike, trials: ArrayLike) -> "Share":
        return cls(np.asarray(hits, dtype=np.float64), np.asarray(trials, dtype=np.float64))

    @classmethod
    def worth(cls, rate: FloatArray, variance: FloatArray, step: FloatArray, most: Any) -> "Share":
        """As many independent trials, up to `most`, as would give a rate this `variance`.

        One cluster that is wholly wrong is added first, with the typical share `step` of the
        trials. So a file with no errors counts one trial a cluster, and none counts fewer.
        """
        trials = np.clip(ratio(rate * (1 - rate) + step, variance + step**2), ratio(1, step), most)
        return cls.of(np.nan_to_num(rate * trials), np.nan_to_num(trials))

    @classmethod
    def clustered(
        cls, hits: FloatArray, trials: FloatArray, products: Sequence[FloatArray]
    ) -> "Share":
        """`products` are the sums over clusters of hits², hits × trials and trials²."""
        hits_hits, hits_trials, trials_trials = products
        rate = ratio(hits, trials)
        scatter = np.maximum(hits_hits - 2 * rate * hits_trials + rate**2 * trials_trials, 0)
        return cls.worth(rate, ratio(scatter, trials**2), ratio(trials_trials, trials**2), trials)

    @classmethod
    def of_clusters(cls, hits: ArrayLike, trials: ArrayLike) -> "Share":
        """The same from tables with a row for each cluster."""
        each = cls.of(hits, trials)
        pairs = ((each.hits, each.hits), (each.hits, each.trials), (each.trials, each.trials))
        products = [np.einsum("ij,ij->j", first, second) for first, second in pairs]
        return cls.clustered(each.hits.sum(axis=0), each.trials.sum(axis=0), products)

    def limits(self, tail: float = TAIL) -> tuple[FloatArray, FloatArray]:
        """Two-sided Clopper-Pearson limits; NaN with no trials."""
        hits, others = self.hits, self.trials - self.hits
        low = np.where(hits > 0, special.betaincinv(hits, others + 1, tail), 0.0)
        high = np.where(others > 0, special.betaincinv(hits + 1, others, 1 - tail), 1.0)
        return np.where(self.trials > 0, low, np.nan), np.where(self.trials > 0, high, np.nan)

    def doubt(self, target: float) -> FloatArray:
        """The chance of this many hits or more, were the true rate only `target`."""
        chance = special.betainc(self.hits, self.trials - self.hits + 1, target)
        return np.where(self.hits > 0, chance, 1.0)


class Rates(NamedTuple):
    precision: Share
    recall: Share


def independent_rates(counts: Counts) -> Rates:
    return Rates(Share.of(*PRECISION.parts(counts)), Share.of(*RECALL.parts(counts)))


def weighted_counts(weights: ArrayLike, counts: ArrayLike, trials: ArrayLike) -> Estimate[float]:
    """A weighted sum of binomial counts, whose exact limits are added in quadrature."""
    weight, share = np.asarray(weights, dtype=np.float64), Share.of(counts, trials)
    moves = np.nan_to_num([weight * (end * share.trials - share.hits) for end in share.limits()])
    total = float(weight @ share.hits)
    down, up = np.linalg.norm(moves.min(axis=0)), np.linalg.norm(moves.max(axis=0))
    return Estimate(total, total - float(down), total + float(up))


def student(units: Any) -> Any:
    """How many standard errors make 95% with so few units; NaN with under two."""
    return special.stdtrit(np.where(units > 1, units - 1, np.nan), 1 - TAIL)


def widened(squares: Any, units: Any) -> Any:
    """A variance from the units' squared residuals, widened as Student's t does for few units."""
    return squares * ratio(units, units - 1) * (student(units) / Z) ** 2


def gamma_limits(total: Any, variance: Any, extra: Any, tail: float = TAIL) -> tuple[Any, Any]:
    """For a sum of skewed amounts. The upper limit allows for one more unit that adds `extra`."""

    def quantile(mean: Any, spread: Any, level: float) -> Any:
        gamma = special.gammaincinv(ratio(mean**2, spread), level) * ratio(spread, mean)
        return np.where((mean == 0) | (spread <= 1e-18 * mean**2), mean, gamma)

    return quantile(total, variance, tail), quantile(total + extra, variance + extra**2, 1 - tail)


def cluster_variance(values: FloatArray, sizes: IntArray | FloatArray) -> float:
    residuals = values - values.sum() * sizes / sizes.sum()
    # Not `@`, whose threads cost more to wake than they save.
    return float(widened(np.einsum("i,i", residuals, residuals), len(values)))


def cluster_cost(values: FloatArray, sizes: IntArray, step: float) -> Estimate[float]:
    """`step` is the cost of one mistake, the least that one more bad cluster would add."""
    total, extra = float(values.sum()), max(step, float(values.max()))
    return Estimate(total, *map(float, gamma_limits(total, cluster_variance(values, sizes), extra)))


def cluster_difference(values: FloatArray, sizes: IntArray, step: float) -> Estimate[float]:
    """Student's limits for a total of signed values, at least two mistakes wide."""
    total = float(values.sum())
    margin = Z * float(np.sqrt(cluster_variance(values, sizes) + step**2))
    return Estimate(total, total - margin, total + margin)
