"""What one label's goal comes to by itself, before any capacity is shared out."""

from dataclasses import dataclass, replace

from metrics_core.decide.advice import PROMISES, Advice, advise
from metrics_core.decide.pricing import class_weights
from metrics_core.policy import NOTHING, Policy
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study


@dataclass(frozen=True)
class Basis:
    """The `advice` for `goal`, which of two goals is the one that was refused, if either was.

    Where a promise cannot be made, `fallback` is the advice for the lowest cost. Where no one
    threshold keeps both goals, `advice` is for the precision and `reach` for the recall.
    """

    goal: Goal
    advice: Advice
    fallback: Advice | None = None
    reach: Advice | None = None

    @property
    def usable(self) -> Advice:
        return self.fallback or self.advice


def advice_for(study: Study, model: str, label: str, settings: Settings, goal: Goal) -> Advice:
    """Seeded and cached."""
    costs, unit, factor = settings.costs(label), settings.unit, 1.0
    prevalence = study.live_rate(settings.label(label).prevalence)
    if costs.volume is not None and goal.kind != "capacity":
        # The volume only scales the figures, so a new one need not start the work again.
        factor = costs.volume
        costs = replace(costs, volume=1.0)

    def compute() -> Advice:
        hidden = study.hidden_positives(model, label) if goal.kind == "recall" else 0
        evidence = study.evidence(model, label, unit)
        return advise(evidence, costs, goal.kind, goal.target, prevalence, hidden)

    key = ("advice", model, label, costs, goal.kind, goal.target, prevalence, unit)
    return study.remember(key, compute).times(factor)


def basis(study: Study, model: str, label: str, settings: Settings) -> Basis:
    goal = settings.label(label).goal
    advice = advice_for(study, model, label, settings, goal)
    if goal.recall is None or advice.applied is None:
        return _or_cheapest(study, model, label, settings, replace(goal, recall=None), advice)
    catching = Goal("recall", goal.recall)
    reach = advice_for(study, model, label, settings, catching)
    if reach.applied is None:
        return _or_cheapest(study, model, label, settings, catching, reach)
    if reach.applied < advice.applied:
        return Basis(goal, advice, reach=reach)
    ends = advice.guaranteed_range
    return Basis(
        goal, replace(advice, guaranteed_range=ends and (ends[0], min(ends[1], reach.applied)))
    )


def without_people(study: Study, model: str, label: str, settings: Settings) -> Basis:
    """For two goals that need a band which cannot be had."""
    goal = settings.label(label).goal
    baseline = advice_for(study, model, label, settings, goal).baseline
    refusal = Advice(status="target_not_met", action="flag_nothing", baseline=baseline)
    return _or_cheapest(study, model, label, settings, goal, refusal)


def _or_cheapest(
    study: Study, model: str, label: str, settings: Settings, goal: Goal, advice: Advice
) -> Basis:
    if advice.applied is not None or goal.kind not in PROMISES:
        return Basis(goal, advice)
    cheapest = advice_for(study, model, label, settings, Goal())
    return Basis(goal, advice, None if cheapest.applied is None else cheapest)


def live_weights(study: Study, model: str, label: str, settings: Settings) -> tuple[float, float]:
    """The live items that one positive and one negative on the file stand for."""
    if (rate := study.live_rate(settings.label(label).prevalence)) is None:
        return 1.0, 1.0
    return class_weights(study.counts(model, label, Policy(NOTHING)), rate)
