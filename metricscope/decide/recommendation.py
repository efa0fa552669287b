"""A recommendation for one label of one model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from metrics_core.decide.advice import PROMISES, Advice, advise
from metrics_core.policy import EVERYTHING, Policy
from metricscope.decide.wording import explain, falling_back
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study

# The figures of a recommendation that every export has.
HEADLINE_KEYS = ("status", "action", "threshold", "cost", "cost_low", "cost_high")


@dataclass(frozen=True, kw_only=True)
class Recommendation(Advice):
    """The advice, and a plain `message` that gives it and holds no label's name.

    Where a promise cannot be made, `fallback` is the advice for the lowest cost.
    """

    message: str
    fallback: Advice | None = None

    @property
    def usable(self) -> Advice:
        """What applying it comes to."""
        return self.fallback or self


def recommend(study: Study, model: str, label: str, settings: Settings) -> Recommendation:
    """Seeded and cached. The threshold now in use plays no part."""
    goal = settings.label(label).goal
    advice, fallback = _advice(study, model, label, settings, goal), None
    if advice.applied is None and goal.kind in PROMISES:
        cheapest = _advice(study, model, label, settings, Goal())
        fallback = None if cheapest.applied is None else cheapest
    message = explain(advice, study, model, label, settings)
    if fallback:
        message += f" {falling_back(fallback)}"
    return Recommendation(**vars(advice), message=message, fallback=fallback)


def _advice(study: Study, model: str, label: str, settings: Settings, goal: Goal) -> Advice:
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

    key = ("advice", model, label, costs, goal, prevalence, unit)
    return study.remember(key, compute).times(factor)


def apply_recommendations(
    study: Study, model: str, settings: Settings, labels: Iterable[str] | None = None
) -> None:
    """Set the model's thresholds. A label with no advice keeps the one in use."""
    chosen = study.labels if labels is None else [*labels]
    advise = partial(recommend, study, model, settings=settings)
    advised = study.map_labels(f"Recommending for {model}", advise, chosen)
    for label, advice in zip(chosen, advised, strict=True):
        if (applied := advice.usable.applied) is not None:
            settings.set_threshold(model, label, applied)


def apply_everywhere(study: Study, settings: Settings) -> None:
    """For every model but today's process, which is what the others are measured against."""
    for model in study.models:
        if model != settings.today:
            apply_recommendations(study, model, settings)


def top_negatives(
    study: Study, model: str, label: str, settings: Settings, most: int = 10
) -> list[int]:
    """Where precision was refused, the negative rows with the top scores: often wrong labels."""
    scores = study.item_scores(model).get(label)
    if scores is None or settings.label(label).goal.kind != "precision":
        return []
    if recommend(study, model, label, settings).obstacle != "unmet":
        return []
    rows = np.flatnonzero(study.item_counts(model, label, Policy(EVERYTHING)).fp)
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:most]]]
