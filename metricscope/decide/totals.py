"""What all the labels cost together, under the recommendations and under simpler policies."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.costing import Costing
from metricscope.decide.plan import review_plan
from metricscope.decide.recipe_advice import has_recipes
from metricscope.decide.recommendation import recommend
from metricscope.decide.review_saving import joint
from metricscope.decide.saving import chosen_here, prices
from metricscope.decide.workload import can_review
from metricscope.project.settings import Settings
from metricscope.study.base import Study


@dataclass(frozen=True)
class Totals:
    """`unadvised` labels have no advice for their goal: they are priced at their fallback or, with
    none, at their current threshold.

    In `current`, a label at its recommended threshold has its cross-validated cost.
    `low` and `high` add up the labels' limits, which holds however their mistakes are related.
    `recommended` and `current` include any review, and the limits are then the plan's.
    """

    recommended: float
    low: float
    high: float
    current: float
    half: float
    nothing: float
    everything: float
    unadvised: tuple[str, ...]

    def named(self) -> list[tuple[str, float]]:
        return [
            ("Recommended", self.recommended),
            ("Thresholds in use", self.current),
            ("Threshold 0.5", self.half),
            ("Flag nothing", self.nothing),
            ("Flag everything", self.everything),
        ]


class _TotalsWithRecipes(Totals):
    def named(self) -> list[tuple[str, float]]:
        names = {"Thresholds in use": "In use", "Threshold 0.5": "0.5 with no recipe"}
        return [(names.get(name, name), cost) for name, cost in super().named()]


def cost_at(study: Study, model: str, label: str, policy: Policy, settings: Settings) -> float:
    """The cost on the file with no review, reweighted to the live prevalence if there is one."""
    counts = study.counts(model, label, replace(policy, review=None), settings.unit)
    items = study.item_total(model, label)
    false_alarm, miss = prices(study, model, label, settings)
    total = counts.fp * false_alarm + counts.fn * miss
    return total * settings.costs(label).scale(items) if items else 0.0


class LabelCosts(NamedTuple):
    """A label's part of each figure in `Totals`."""

    recommended: float
    low: float
    high: float
    current: float
    half: float
    nothing: float
    everything: float


def label_costs(study: Study, model: str, label: str, settings: Settings) -> LabelCosts:
    policies = (settings.policy(model, label), *map(Policy, (0.5, NOTHING, EVERYTHING)))
    current, *plain = (cost_at(study, model, label, each, settings) for each in policies)
    advice, plan = (
        recommend(study, model, label, settings).usable,
        review_plan(study, model, settings),
    )
    if together := joint(study, model, settings):
        current = together.in_use[label]
    elif chosen_here(study, model, label, settings):
        current = advice.cost
    if plan and plan.reviews:
        return LabelCosts(*plan.labels[label].cost, current, *plain)
    if advice.applied is None:
        return LabelCosts(current, current, current, current, *plain)
    return LabelCosts(advice.cost, advice.cost_low, advice.cost_high, current, *plain)


def totals(study: Study, model: str, settings: Settings) -> Totals:
    rows = [label_costs(study, model, label, settings) for label in study.labels]
    unadvised = [n for n in study.labels if recommend(study, model, n, settings).applied is None]
    recommended, low, high, current, half, nothing, everything = map(
        math.fsum, zip(*rows, strict=True)
    )
    if (plan := review_plan(study, model, settings)) and plan.reviews:
        recommended, low, high = plan.cost
    kind = _TotalsWithRecipes if has_recipes(study, [model], study.labels, settings) else Totals
    return kind(recommended, low, high, current, half, nothing, everything, tuple(unadvised))


def flagged_in_all(study: Study, model: str, settings: Settings) -> float | None:
    """The rows a day that any label flags as recommended, where some label has a limit."""
    if not can_review(study) or all(
        settings.label(n).goal.kind != "capacity" for n in study.labels
    ):
        return None
    flagged = np.zeros(len(study.ids), dtype=bool)
    for label, scores in study.item_scores(model).items():
        advised = recommend(study, model, label, settings).policy
        flagged |= (advised or settings.policy(model, label)).flags(scores)
    return float(Costing(study, model, settings, model).weights[flagged].sum())


def by_importance(study: Study, model: str, settings: Settings) -> list[str]:
    """The labels, from the one with the most at stake: its cost now or, if more, as recommended."""

    def at_stake(label: str) -> float:
        costs = label_costs(study, model, label, settings)
        return max(costs.recommended, costs.current)

    return sorted(study.labels, key=at_stake, reverse=True)
