"""A recommendation for one label of one model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.decide.advice import Advice, advise
from metrics_core.policy import EVERYTHING, Policy
from metricscope.decide.wording import explain
from metricscope.project.settings import Settings
from metricscope.study.base import Study

# The figures of a recommendation that every export has.
HEADLINE_KEYS = ("status", "action", "threshold", "cost", "cost_low", "cost_high")


@dataclass(frozen=True, kw_only=True)
class Recommendation(Advice):
    """The advice, and one plain sentence that gives it. The sentence holds no label's name."""

    message: str


def recommend(study: Study, model: str, label: str, settings: Settings) -> Recommendation:
    """Seeded and cached. The threshold now in use plays no part."""
    costs, goal, unit = settings.costs(label), settings.label(label).goal, settings.unit
    prevalence, factor = study.live_rate(settings.label(label).prevalence), 1.0
    if costs.volume is not None and goal.kind != "capacity":
        # The volume only scales the figures, so a new one need not start the work again.
        factor = costs.volume
        costs = replace(costs, volume=1.0)

    def compute() -> Advice:
        return advise(study.evidence(model, label, unit), costs, goal.kind, goal.target, prevalence)

    key = ("advice", model, label, costs, goal, prevalence, unit)
    advice = study.remember(key, compute).times(factor)
    message = explain(advice, study, model, label, settings)
    return Recommendation(**vars(advice), message=message)


def apply_recommendations(
    study: Study, model: str, settings: Settings, labels: Iterable[str] | None = None
) -> list[str]:
    """Set the model's thresholds, and return the labels that were left alone for want of advice."""
    unchanged = []
    for label in study.labels if labels is None else labels:
        applied = recommend(study, model, label, settings).applied
        if applied is None:
            unchanged.append(label)
        else:
            settings.set_threshold(model, label, applied)
    return unchanged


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
