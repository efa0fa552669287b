"""An evaluation, with a recommendation for each label and totals for each model."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from metrics_core.policy import Policy
from metricscope.decide.outline_price import outline_price
from metricscope.decide.plan import Plan, ranged, review_plan
from metricscope.decide.recipe_advice import is_searched, recipe_in_use
from metricscope.decide.recommendation import HEADLINE_KEYS, recommend, top_negatives
from metricscope.decide.review_story import review_lines
from metricscope.decide.saving import saving
from metricscope.decide.single_choice import is_on
from metricscope.decide.story import advice_text
from metricscope.decide.totals import flagged_in_all, totals
from metricscope.decide.workload import hours_for
from metricscope.documents.evaluation import Document, evaluation
from metricscope.documents.single_choice import recommended_choice
from metricscope.formatting import jsonable
from metricscope.project.settings import Settings
from metricscope.study.base import Study

_KEYS = (
    *HEADLINE_KEYS,
    *("saving", "saving_low", "saving_high", "baseline"),
    *("good_range", "guaranteed_range", "needed"),
)


def recommendations(study: Study, settings: Settings) -> Document:
    document = evaluation(study, settings)
    for model, figures in document["models"].items():
        if is_on(study, settings):
            figures["single_choice"] = recommended_choice(study, model, settings)
        if plan := review_plan(study, model, settings):
            figures["review"] = _review(plan, study, settings) | {"in_use": figures.get("review")}
        advise = partial(_recommended, study, model, settings=settings)
        advised = study.map_labels(f"Recommending for {model}", advise)
        for label, entry in zip(study.labels, advised, strict=True):
            figures["labels"][label]["recommended"] = entry
        figures["totals"] = jsonable(asdict(totals(study, model, settings)))
        figures["totals"]["against_today"] = _against_today(study, model, study.labels, settings)
        if plan is None and "review" in figures:
            cost = figures["totals"]["recommended"]
            figures["review"] = {"share": 0.0, "cost": cost, "in_use": figures["review"]}
        if (flagged := flagged_in_all(study, model, settings)) is not None:
            figures["totals"]["flagged"] = flagged
    given = (settings.label(label).prevalence for label in study.labels)
    if any(study.live_rate(rate) != rate for rate in given):
        document["notes"].append("The prevalence was not used: it applies to rows, not images.")
    return document


def _review(plan: Plan, study: Study, settings: Settings) -> Any:
    figures: dict[str, Any] = {"pays": plan.pays}
    for name in ("share", "load", "cost", "saving"):
        figures |= ranged(name, getattr(plan, name))
    figures |= {
        "hours": hours_for(plan.load.value, settings),
        "review_cost": plan.review_cost,
        "mistakes_cost": plan.mistakes_cost,
        "cost_without": plan.alone,
        "more": {"capacity": plan.extra, "load": plan.extra_load, **ranged("saving", plan.more)},
        "curve": [each.entry() for each in plan.curve],
        "message": " ".join(review_lines(plan, study, settings)),
    }
    return jsonable(figures)


def _against_today(study: Study, model: str, labels: Sequence[str], settings: Settings) -> Any:
    saved = saving(study, model, labels, settings)
    figures = {"saving": saved.value, "saving_low": saved.low, "saving_high": saved.high}
    return jsonable({"model": saved.today or model, **figures})


def _recommended(study: Study, model: str, label: str, settings: Settings) -> Any:
    advice, chosen = recommend(study, model, label, settings), settings.label(label)
    entry = {key: getattr(advice, key) for key in _KEYS}
    entry["review"] = advice.policy and advice.policy.band()
    if is_searched(study, model, settings):
        held_out = advice.tuning.held_out if advice.tuning and advice.policy else None
        entry["held_out"] = held_out and asdict(held_out)
    if "held_out" in entry or recipe_in_use(study, model, label, settings):
        entry["recipe"] = advice.policy and advice.policy.entry().get("recipe")
    entry["message"] = advice_text(study, model, label, settings)
    entry["against_today"] = _against_today(study, model, [label], settings)
    entry["goal"], entry["prevalence"] = chosen.goal.entry(), chosen.prevalence
    entry["if_miss_cost"] = [
        asdict(other) | Policy(other.threshold).entry() for other in advice.alternatives
    ]
    entry["fallback"] = advice.fallback and {
        key: getattr(advice.fallback, key) for key in HEADLINE_KEYS
    }
    if rows := top_negatives(study, model, label, settings):
        entry["top_negatives"] = [study.ids[row] for row in rows]
    entry |= {
        key: asdict(each) for key, each in outline_price(study, model, label, settings).items()
    }
    return jsonable(entry)
