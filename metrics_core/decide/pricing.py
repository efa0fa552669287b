"""What a choice is expected to cost and to save, with 95% limits."""

from dataclasses import dataclass, replace

from metrics_core.arrays import FloatArray
from metrics_core.confusion import Confusion, Counts
from metrics_core.cost import Costs
from metrics_core.decide.evidence import Evidence
from metrics_core.decide.picker import Prices
from metrics_core.policy import NOTHING, Policy
from metrics_core.stats.intervals import (
    Estimate,
    cluster_cost,
    cluster_difference,
    weighted_counts,
)


def class_weights(counts: Confusion, prevalence: float | None) -> tuple[float, float]:
    """The live items that one positive and one negative on the file stand for."""
    if prevalence is None or counts.tn is None:
        return 1.0, 1.0
    positives, negatives = counts.positives, counts.fp + counts.tn
    if not (positives and negatives):
        return 1.0, 1.0
    rows = positives + negatives
    return prevalence * rows / positives, (1 - prevalence) * rows / negatives


def live_prices(costs: Costs, counts: Confusion, prevalence: float | None) -> Prices:
    """Of one false alarm and one miss on the file, with the classes at their live rate."""
    positive, negative = class_weights(counts, prevalence)
    return Prices(costs.false_alarm * negative, costs.miss * positive)


@dataclass(frozen=True, eq=False)
class Pricing:
    """Costs on the scale of the file, with each class reweighted to a live prevalence if given."""

    evidence: Evidence
    prices: Prices
    reweighted: bool

    @classmethod
    def of(cls, evidence: Evidence, costs: Costs, prevalence: float | None) -> "Pricing":
        prices = live_prices(costs, evidence.at(NOTHING), prevalence)
        return cls(evidence, prices, prevalence is not None)

    def by_unit(self, counts: Counts) -> FloatArray:
        return counts.fp * float(self.prices.false_alarm) + counts.fn * float(self.prices.miss)

    def baseline(self) -> float:
        """The cheaper of the choices that need no model."""
        curve = self.prices.curve(self.evidence.training())
        return min(self.evidence.trivial, key=lambda choice: curve[-1 if choice > 0 else 0])

    def pays(self, counts: Counts) -> bool:
        """Whether these counts cost less than the baseline, by more than a rounding error."""
        before = self.by_unit(self.evidence.fixed(self.baseline())).sum()
        return bool(self.by_unit(counts).sum() < before * (1 - 1e-12))

    def cost(self, counts: Counts, policy: Policy) -> Estimate[float]:
        """The range allows only for mistakes that the policy can make."""
        total = counts.total()
        prices = Prices(*policy.at_stake(self.prices.false_alarm, self.prices.miss, total))
        possible = replace(self, prices=prices)
        value, low, high = possible._as_independent(total, total.fp, total.fn)
        if (sizes := self.evidence.sizes) is not None:
            clustered = cluster_cost(self.by_unit(counts), sizes, possible.step)
            low, high = min(low, clustered.low), max(high, clustered.high)
        if total.tn is not None:
            high = min(high, possible.step * (total.positives + total.fp + total.tn))
        return Estimate(value, max(low, 0.0), high)

    def saving(self, counts: Counts, baseline: float) -> Estimate[float]:
        before = self.evidence.fixed(baseline)
        if (sizes := self.evidence.sizes) is not None:
            saved = self.by_unit(before) - self.by_unit(counts)
            return cluster_difference(saved, sizes, self.step)
        total = counts.total()
        if baseline == NOTHING:
            return self._as_independent(total, total.fp, total.tp, signs=(-1, 1))
        return self._as_independent(total, total.tn or 0, total.fn, signs=(1, -1))

    @property
    def step(self) -> float:
        """The price of the dearer mistake."""
        return max(self.prices.false_alarm, self.prices.miss)

    def _as_independent(
        self, total: Confusion, negatives: int, positives: int, signs: tuple[int, int] = (1, 1)
    ) -> Estimate[float]:
        """The price of so many of each class, were every row, pixel or object independent."""
        if total.tn is None:
            # Objects have no fixed number of trials; this many makes the limits Poisson's.
            trials = [1000 * (negatives + positives + 1)] * 2
        elif self.reweighted:
            trials = [total.fp + total.tn, total.positives]
        else:
            trials = [self.evidence.items] * 2
        weights = [signs[0] * self.prices.false_alarm, signs[1] * self.prices.miss]
        return weighted_counts(weights, [negatives, positives], trials)
