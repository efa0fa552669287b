"""A recommendation for one label of one model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from metrics_core.decide.advice import PROMISES, Advice, amounts
from metrics_core.policy import EVERYTHING, Policy
from metricscope.decide.advising import Basis, advice_for, basis, without_people
from metricscope.decide.plan import LabelPlan, review_plan
from metricscope.decide.recipe_advice import tuned_basis, tuning_for
from metricscope.decide.recipe_story import recipe_opening, unpromised
from metricscope.decide.review_story import explain_band, slips_note, unstaffed
from metricscope.decide.single_choice import apply_choice, is_on
from metricscope.decide.tuning import Tuning
from metricscope.decide.wording import explain, falling_back
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study

# The figures of a recommendation that every export has.
HEADLINE_KEYS = ("status", "action", "threshold", "cost", "cost_low", "cost_high")


@dataclass(frozen=True, kw_only=True)
class Recommendation(Advice):
    """The advice, and a plain `message` that gives it and holds no label's name.

    Where a promise cannot be made, `fallback` is the advice for the lowest cost. With a band,
    `review` is its low end and `applied` its high end. Wherever review is recommended, costs
    include it, and `alone` is the label's usable advice without it. Where a recipe is in use or
    was searched for, the figures are those of the `tuning`.
    """

    message: str
    alone: Advice
    review: float | None = None
    fallback: "Recommendation | None" = None
    tuning: Tuning | None = None

    @property
    def usable(self) -> "Recommendation":
        """What applying it comes to."""
        return self.fallback or self

    @property
    def policy(self) -> Policy | None:
        """None with no usable advice."""
        usable = self.usable
        if usable.applied is None:
            return None
        return Policy(usable.applied, usable.review) if self.tuning is None else self.tuning.policy


def recommend(study: Study, model: str, label: str, settings: Settings) -> Recommendation:
    """Seeded and cached. The threshold now in use plays no part, but a recipe in use is kept."""
    if tuning := tuning_for(study, model, label, settings):
        return _with_recipe(study, model, label, settings, tuning)
    found, plan = basis(study, model, label, settings), review_plan(study, model, settings)
    reason = None
    if found.reach and (plan is None or label in plan.crowded):
        reason = unstaffed(found.goal, plan.crowded[label] if plan else None, study, settings)
        found = without_people(study, model, label, settings)
    advised = plan and plan.reviews and found.usable.applied is not None
    planned = plan.labels[label] if plan and advised else None
    usable = _usable(study, model, label, settings, found, planned)
    if found.advice.applied is not None:
        return usable
    message = reason or explain(found.advice, found.goal, study, model, label, settings)
    fallback = usable if found.fallback else None
    if fallback:
        message += f" {falling_back(fallback, usable.review is not None)}"
        message += f" {usable.message}" * (usable.review is not None)
    return Recommendation(
        **vars(found.advice), message=message, alone=found.usable, fallback=fallback
    )


def _with_recipe(
    study: Study, model: str, label: str, settings: Settings, tuning: Tuning
) -> Recommendation:
    found = tuned_basis(study, model, label, settings, tuning)
    usable = replace(_usable(study, model, label, settings, found, None), tuning=tuning)
    opening = recipe_opening(study, model, label, settings, tuning)
    if found.advice.applied is not None:
        return replace(usable, message=f"{opening} {usable.message}")
    if found.fallback and found.advice.obstacle == "unmet":
        message = unpromised(study, model, found.goal, settings)
    else:
        message = explain(found.advice, found.goal, study, model, label, settings)
    if found.fallback:
        message += f" {falling_back(found.fallback, banded=False)} {opening}"
    fallback = usable if found.fallback else None
    return Recommendation(
        **vars(found.advice), message=message, alone=found.usable, fallback=fallback, tuning=tuning
    )


def _usable(
    study: Study,
    model: str,
    label: str,
    settings: Settings,
    found: Basis,
    planned: LabelPlan | None,
) -> Recommendation:
    advice = found.usable if planned is None else _reviewed(found.usable, planned)
    goal = Goal() if found.fallback else found.goal
    review = None if planned is None else planned.policy.review
    if planned and review is not None:
        message = explain_band(advice, planned.policy, goal, study, settings)
    else:
        message = explain(advice, goal, study, model, label, settings)
    if planned and goal.kind in PROMISES and settings.review.accuracy < 1:
        message += f" {slips_note(planned)}"
    return Recommendation(**vars(advice), message=message, alone=found.usable, review=review)


def _reviewed(advice: Advice, planned: LabelPlan) -> Advice:
    """The advice with the plan's figures, and without those that review makes untrue."""
    policy = planned.policy
    advice = replace(
        advice,
        **amounts(planned.cost, planned.saving),
        good_range=None,
        held_out=None,
        alternatives=(),
    )
    if policy.review is None:
        return advice
    return replace(
        advice,
        status="provisional" if advice.needed else "ok",
        action=policy.action,
        threshold=policy.entry()["threshold"],
        applied=policy.threshold,
        guaranteed_range=None,
    )


def apply_recommendations(
    study: Study, model: str, settings: Settings, labels: Iterable[str] | None = None
) -> None:
    """Set the model's thresholds, bands and recipes. A label with no advice keeps those in use."""
    chosen = study.labels if labels is None else [*labels]
    if labels is None and is_on(study, settings):
        apply_choice(study, model, settings)
    review_plan(study, model, settings)  # Here, where its progress can be seen.
    advise = partial(recommend, study, model, settings=settings)
    advised = [*study.map_labels(f"Recommending for {model}", advise, chosen)]
    for label, advice in zip(chosen, advised, strict=True):
        if (policy := advice.policy) is not None:
            settings.policies[model, label] = policy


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
    if advice_for(study, model, label, settings, settings.label(label).goal).obstacle != "unmet":
        return []
    rows = np.flatnonzero(study.item_counts(model, label, Policy(EVERYTHING)).fp)
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:most]]]
