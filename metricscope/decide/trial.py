"""One contender on one label, at the threshold that is best for each measure, cross-validated."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from metrics_core import Costs
from metrics_core.arrays import BoolArray
from metrics_core.confusion import ItemCounts
from metrics_core.decide import goals
from metrics_core.decide.advice import settle
from metrics_core.decide.evidence import FOLDS
from metrics_core.decide.pricing import Pricing
from metrics_core.measures import COST, CountMeasure, Measure
from metrics_core.scores import Scores
from metricscope.project.settings import Settings
from metricscope.study.base import Study, Unit


def trial(
    study: Study,
    model: str,
    label: str,
    settings: Settings,
    shared: BoolArray,
    fixed: float | None,
    measures: list[Measure],
) -> list[tuple[float | None, ItemCounts | Scores]]:
    """For each measure: its threshold if it has one, and what it is taken from.

    Only the `shared` items are used. With a `fixed` threshold, nothing is tuned.
    """
    evidence_of = cache(lambda unit: study.evidence(model, label, unit, shared))

    @cache
    def tuned(unit: Unit, aim: CountMeasure | str) -> tuple[float, ItemCounts]:
        evidence = evidence_of(unit)
        pricing = Pricing.of(evidence, Costs(), None)
        if aim == "cost":
            rate = study.live_rate(settings.label(label).prevalence)
            pricing = Pricing.of(
                evidence_of(study.unit_for(COST, settings.unit)), settings.costs(label), rate
            )
        if fixed is not None:
            threshold, by_fold = fixed, np.full(FOLDS, fixed)
        elif isinstance(aim, CountMeasure):
            threshold, by_fold = settle(pricing, goals.highest(evidence, aim), must_pay=False)
        else:
            choice = goals.lowest_cost(pricing.evidence, pricing.prices)
            threshold, by_fold = settle(pricing, choice, must_pay=True)
        prices = pricing.prices.false_alarm, pricing.prices.miss
        return threshold, replace(evidence.item_counts(by_fold), prices=prices)

    def take(measure: Measure) -> tuple[float | None, ItemCounts | Scores]:
        if isinstance(measure, CountMeasure):
            aim = measure if measure.tuned_for == "itself" else measure.tuned_for
            return tuned(study.unit_for(measure, settings.unit), aim)
        scores = study.scored(model, label)
        return None, scores if fixed is None or math.isfinite(fixed) else scores.constant(
            float(fixed < 0)
        )

    return [take(measure) for measure in measures]
