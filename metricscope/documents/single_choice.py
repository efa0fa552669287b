"""A model's `single_choice` in the JSON."""

from dataclasses import asdict
from typing import Any

from metrics_core.policy import Policy
from metricscope.decide.single_choice import advise_choice, choice_entry, choices, promised
from metricscope.decide.single_choice_story import advice_text
from metricscope.formatting import jsonable
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study


def evaluated_choice(
    study: Study, model: str, settings: Settings, policy: Policy | None = None
) -> dict[str, Any]:
    policy = policy or settings.policy(model, TOP_CLASS)
    counts = choices(study, model).confusion(policy, len(study.labels))
    confusion = {"classes": study.labels, "counts": counts}
    return {**choice_entry(study, model, settings, policy), "class_confusion": confusion}


def recommended_choice(study: Study, model: str, settings: Settings) -> Any:
    """The counts are at the recommended threshold, and those at the present one are `in_use`."""
    advice = advise_choice(study, model, settings)
    recommended = {
        **advice.headline(),
        "accuracy": promised(settings),
        "held_out": asdict(advice.held_out),
        "message": advice_text(study, model, settings),
    }
    return jsonable(
        {
            **evaluated_choice(study, model, settings, advice.policy),
            "recommended": recommended,
            "in_use": choice_entry(study, model, settings, settings.policy(model, TOP_CLASS)),
        }
    )
