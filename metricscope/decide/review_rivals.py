"""Which model costs least once each has its own review bands."""

from metricscope.decide.plan import review_plan
from metricscope.decide.review_saving import dearer_by
from metricscope.decide.review_story import amount_text
from metricscope.project.settings import Settings
from metricscope.study.base import Study


def rivals_text(study: Study, settings: Settings) -> str:
    """Empty with one model, or where no model is advised any review."""
    plans = {m: plan for m in study.models if (plan := review_plan(study, m, settings))}
    if len(plans) < 2 or not any(plan.reviews for plan in plans.values()):
        return ""
    leader, *others = sorted(plans, key=lambda model: plans[model].cost.value)
    cost = amount_text(plans[leader].cost, settings, study)
    sentences = [f"With the recommended review, for all the labels, {leader} costs {cost}."]
    for model in others:
        gap = dearer_by(study, model, leader, settings)
        close = ", which is too close to call" * (not (gap.low > 0 or gap.high < 0))
        sentences.append(f"{model} would add {amount_text(gap, settings, study)}{close}.")
    if any(settings.label(label).goal.kind != "cost" for label in study.labels):
        sentences.append("A model that cannot meet a goal is priced at its lowest cost.")
    return " ".join(sentences)
