"""The report's table of decisions."""

import pandas as pd

from metrics_core.policy import Policy
from metricscope.decide import single_choice_story
from metricscope.decide.plan import review_plan
from metricscope.decide.recipe_advice import recipe_in_use
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.recommendation import recommend
from metricscope.decide.review_story import band_text, in_use_text
from metricscope.decide.single_choice import is_on
from metricscope.decide.story import advice_text
from metricscope.decide.wording import STATUS_NAMES, goal_text
from metricscope.decide.workload import can_review, workload
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.views.presentation import review_advice


def decision_table(study: Study, model: str, settings: Settings) -> pd.DataFrame:
    """Counts are at the threshold in use; the expected cost is that of the recommended one.

    Where a band is in use or recommended, more columns give both, and the mistakes left. Where a
    recipe is in use, a column says it.
    """

    def row(label: str) -> dict[str, object]:
        policy, costs = settings.policy(model, label), settings.costs(label)
        counts = study.counts(model, label, policy, settings.unit)
        advice = recommend(study, model, label, settings)
        usable = advice.usable
        return {
            "label": label,
            "goal": goal_text(settings.label(label).goal)
            + " (not promised)" * bool(advice.fallback),
            "cost_of_miss": costs.miss,
            "cost_of_false_alarm": costs.false_alarm,
            "threshold": policy.threshold,
            "caught": counts.tp,
            "missed": counts.fn,
            "false_alarms": counts.fp,
            "recommended": float("nan") if usable.applied is None else usable.applied,
            "expected_cost": usable.cost,
            "cost_low": usable.cost_low,
            "cost_high": usable.cost_high,
            "status": STATUS_NAMES[advice.status],
            "advice": advice_text(study, model, label, settings),
            "live_rate": study.live_rate(settings.label(label).prevalence),
        }

    review_plan(study, model, settings)  # Here, where its progress can be seen.
    table = pd.DataFrame([*study.map_labels("Working out recommendations", row)])
    recipes = [recipe_in_use(study, model, label, settings) for label in study.labels]
    if any(recipes):
        table["recipe"] = [
            recipe_text(each, study.nouns.scored) if each else "" for each in recipes
        ]
    return table.join(_bands(study, model, settings))


def _bands(study: Study, model: str, settings: Settings) -> pd.DataFrame:
    """With no columns where there are none."""
    in_use = settings.policies_of(model, study.labels).values()
    advised = [recommend(study, model, n, settings).policy or Policy() for n in study.labels]
    banded = any(policy.review is not None for policy in (*in_use, *advised))
    if not banded or not can_review(study) or is_on(study, settings):
        return pd.DataFrame()
    loads = workload(study, model, settings).labels.values()
    return pd.DataFrame(
        {
            "band": [band_text(policy, exact=True) for policy in in_use],
            "reviewed": [each.review for each in loads],
            "missed_after_review": [each.misses for each in loads],
            "false_alarms_after_review": [each.false_alarms for each in loads],
            "recommended_band": [band_text(policy, exact=True) for policy in advised],
        }
    )


def people_lines(study: Study, model: str, settings: Settings) -> list[str]:
    """What the table cannot say of a single choice, or of the reviews that the labels share."""
    if is_on(study, settings):
        in_use = single_choice_story.in_use_text(study, model, settings)
        return [single_choice_story.advice_text(study, model, settings), f"In use: {in_use}"]
    lines = (review_advice(study, model, settings), in_use_text(study, model, settings))
    return [line for line in lines if line]
