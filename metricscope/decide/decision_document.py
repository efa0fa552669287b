"""What a decision file holds: the policies in use, their costs and goals, and their figures."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from metrics_core.decide.apply import DECISION_TYPE
from metrics_core.policy import Policy
from metricscope.decide.costing import Costing
from metricscope.decide.recipe_advice import is_searched, recipe_in_use
from metricscope.decide.recommendation import HEADLINE_KEYS, recommend
from metricscope.decide.schema import RULE
from metricscope.decide.single_choice import advise_choice, choice_entry, is_on
from metricscope.decide.spot import measured
from metricscope.decide.workload import can_review, workload
from metricscope.formatting import jsonable
from metricscope.project.settings import TOP_CLASS, LabelSettings, Review, Settings
from metricscope.readers.masks.recorded import recorded_masks
from metricscope.readers.tables.scoring import Scoring
from metricscope.study.base import Study


def decision_document(
    study: Study, settings: Settings, choices: Mapping[str, str], judged: bool = True
) -> Any:
    """`choices` are the user's reading options.

    Unless it is `judged`, it has no label's figures or advice, which applying it does not need.
    """
    people = _people(study, settings)
    entries = {
        model: {name: _model_entry(study, model, name, settings, judged) for name in study.labels}
        for model in study.models
    }
    has_recipe = any("recipe" in entry for own in entries.values() for entry in own.values())
    tolerance = {"tolerance": settings.tolerance}
    optional = {
        "purpose": settings.purpose,
        "today": settings.today,
        "review": settings.review != Review() and asdict(settings.review),
        "scoring": can_review(study)
        and {model: Scoring.of(study, model, choices).entry() for model in study.models},
        "masks": {model: how.entry() for model, how in recorded_masks(study).items()},
    }
    document = jsonable(
        {
            "type": DECISION_TYPE,
            # An older release must refuse what it would misapply, and can read the rest.
            "format": 2 if people or has_recipe else 1,
            "kind": study.kind,
            "rule": RULE,
            "items": len(study.ids),
            "volume": settings.volume,
            "currency": settings.currency,
            "unit": settings.unit,
            "floor": settings.floor,
            **{key: value for key, value in optional.items() if value},
            **(tolerance if settings.tolerance != Settings.tolerance else {}),
            **people,
            "reading": choices,
            "digests": study.digests,
            "labels": {label: _label_entry(settings.label(label)) for label in study.labels},
            "models": entries,
        }
    )
    for model, own in document["models"].items() if judged else ():
        for label, figures in measured(study, model, settings).items():
            entry = document["single_choice"]["models"][model] if label == TOP_CLASS else own[label]
            entry["measured"] = jsonable(figures)
    return document


def _people(study: Study, settings: Settings) -> dict[str, Any]:
    """The figures of whatever sends rows to a person."""
    if is_on(study, settings):
        models = {
            model: choice_entry(study, model, settings, settings.policy(model, TOP_CLASS))
            | {"recommended": advise_choice(study, model, settings).headline()}
            for model in study.models
        }
        return {"single_choice": {**_label_entry(settings.label(TOP_CLASS)), "models": models}}
    banded = [model for model in study.models if settings.has_band(model, study.labels)]
    loads = {model: workload(study, model, settings).entry() for model in banded}
    if any(settings.label(label).prevalence is not None for label in study.labels):
        for model, load in loads.items():
            load["live_share"] = Costing(study, model, settings, model).reviewed_share()
    return {"workload": loads} if loads else {}


def _label_entry(settings: LabelSettings) -> dict[str, Any]:
    costs = {"cost_fp": settings.cost_fp, "cost_fn": settings.cost_fn}
    return {**costs, "goal": settings.goal.entry(), "prevalence": settings.prevalence}


def _model_entry(
    study: Study, model: str, label: str, settings: Settings, judged: bool
) -> dict[str, Any]:
    recipe = recipe_in_use(study, model, label, settings)
    policy = replace(settings.policy(model, label), recipe=recipe)
    if not judged:
        return policy.entry()
    advice = recommend(study, model, label, settings)
    entry = {
        **policy.entry(),
        "counts": asdict(study.counts(model, label, policy, settings.unit)),
        "recommended": {key: getattr(advice, key) for key in HEADLINE_KEYS},
    }
    if advice.policy and (band := advice.policy.band()):
        # The recommended costs are then those with review, which a check must know.
        entry["recommended_review"] = band
    if is_searched(study, model, settings) and advice.policy and advice.policy.recipe:
        # Only then do the recommended costs allow for the choice of recipe.
        entry["recommended_recipe"] = asdict(advice.policy.recipe)
    if policy.review is not None:
        entry["counts_at_low"] = asdict(study.counts(model, label, Policy(policy.low)))
    if settings.has_band(model, study.labels):
        entry["zones"] = asdict(workload(study, model, settings).labels[label])
    return entry
