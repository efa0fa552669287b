"""One contender on one label, at the threshold that is best for each measure, cross-validated."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from metrics_core import Costs
from metrics_core.arrays import BoolArray, FloatArray
from metrics_core.confusion import Boundaries, ItemCounts
from metrics_core.decide import goals
from metrics_core.decide.advice import pursue, settle
from metrics_core.decide.evidence import FOLDS, Evidence
from metrics_core.decide.images import ImageEvidence
from metrics_core.decide.pricing import Pricing, class_weights
from metrics_core.measures import COST, CountMeasure, Measure
from metrics_core.policy import EVERYTHING, NOTHING
from metrics_core.scores import Scores
from metricscope.project.settings import Settings
from metricscope.study.base import Study, Unit

# A threshold, and the one that stands in for it on each held-out fold.
Tuned = tuple[float, FloatArray]


@dataclass(frozen=True, eq=False)
class Trial:
    """Only the `shared` items are used. With a `fixed` threshold, nothing is tuned."""

    study: Study
    model: str
    label: str
    settings: Settings
    shared: BoolArray
    fixed: float | None
    _evidence: dict[Unit, Evidence] = field(default_factory=dict)
    _taken: dict[tuple[Unit, object], tuple[Tuned, ItemCounts]] = field(default_factory=dict)

    def evidence(self, unit: Unit) -> Evidence:
        if unit not in self._evidence:
            self._evidence[unit] = self.study.evidence(self.model, self.label, unit, self.shared)
        return self._evidence[unit]

    @property
    def _rate(self) -> float | None:
        return self.study.live_rate(self.settings.label(self.label).prevalence)

    @cached_property
    def _pricing(self) -> Pricing:
        evidence = self.evidence(self.study.unit_for(COST, self.settings.unit))
        return Pricing.of(evidence, self.settings.costs(self.label), self._rate)

    @cached_property
    def _under_goal(self) -> Tuned | None:
        """As it would be recommended; None if it cannot meet the label's goal."""
        goal, pricing = self.settings.label(self.label).goal, self._pricing
        if goal.kind == "cost":
            return self._cheapest(pricing)
        scale = self.settings.costs(self.label).scale(pricing.evidence.items)
        if self.fixed in (NOTHING, EVERYTHING):
            return self._cheapest(pricing) if self._meets_without_model(scale) else None
        hidden = self.study.hidden_positives(self.model, self.label)
        choice = pursue(pricing, goal.kind, goal.target, self._rate, scale, hidden)
        return settle(pricing, choice, False) if isinstance(choice, goals.Choice) else None

    def _meets_without_model(self, scale: float) -> bool:
        goal = self.settings.label(self.label).goal
        if goal.target is None or self.fixed is None:
            return True
        counts = self._pricing.evidence.at(self.fixed)
        positive, negative = class_weights(counts, self._rate)
        flagged = counts.tp * positive + counts.fp * negative
        return {
            "recall": self.fixed == EVERYTHING,
            "specificity": self.fixed == NOTHING,
            "precision": counts.tp * positive >= goal.target * flagged > 0,
        }.get(goal.kind, flagged * scale <= goal.target)

    @property
    def meets_goal(self) -> bool:
        return self._under_goal is not None

    def _cheapest(self, pricing: Pricing) -> Tuned:
        if self.fixed is not None:
            return self.fixed, np.full(FOLDS, self.fixed)
        return settle(pricing, goals.lowest_cost(pricing.evidence, pricing.prices), must_pay=True)

    def _tuned(self, unit: Unit, aim: CountMeasure | str) -> tuple[Tuned, ItemCounts]:
        evidence = self.evidence(unit)
        pricing = self._pricing if aim == "cost" else Pricing.of(evidence, Costs(), None)
        if aim == "cost":
            threshold, by_fold = self._under_goal or self._cheapest(pricing)
        elif isinstance(aim, CountMeasure) and self.fixed is None:
            threshold, by_fold = settle(pricing, goals.highest(evidence, aim), must_pay=False)
        else:
            threshold, by_fold = self._cheapest(pricing)
        prices = pricing.prices.false_alarm, pricing.prices.miss
        return (threshold, by_fold), replace(evidence.item_counts(by_fold), prices=prices)

    def _boundaries(self, by_fold: FloatArray) -> Boundaries:
        """Each shared image's, at its fold's threshold."""
        evidence = self.evidence("pixels")
        assert isinstance(evidence, ImageEvidence)
        cuts, column = np.unique(evidence.item_thresholds(by_fold), return_inverse=True)
        found = self.study.boundaries(self.model, self.label, cuts, None, self.settings.tolerance)
        images = np.arange(len(column))
        return found.mapped(lambda each: np.where(self.shared, each[images, column], np.nan))

    def take(self, measure: Measure) -> tuple[float | None, ItemCounts | Scores]:
        """The measure's threshold if it has one, and what it is taken from."""
        if isinstance(measure, CountMeasure):
            aim = measure if measure.tuned_for == "itself" else measure.tuned_for
            key = (self.study.unit_for(measure, self.settings.unit), aim)
            if key not in self._taken:
                self._taken[key] = self._tuned(*key)
            (threshold, by_fold), counts = self._taken[key]
            if measure.of_boundaries:
                counts = replace(counts, boundaries=self._boundaries(by_fold))
            return threshold, counts
        scores = self.study.scored(self.model, self.label)
        if self.fixed is None or math.isfinite(self.fixed):
            return None, scores
        return None, scores.constant(float(self.fixed < 0))
