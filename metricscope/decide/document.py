"""Recommendations as part of the JSON document that the commands print."""

from dataclasses import asdict
from typing import Any

from metrics_core.policy import Policy
from metricscope.decide.outline_price import outline_price
from metricscope.decide.recommendation import HEADLINE_KEYS, recommend
from metricscope.decide.refusals import top_negatives
from metricscope.decide.totals import totals
from metricscope.formatting import jsonable
from metricscope.progress import progress
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy

_KEYS = (
    *HEADLINE_KEYS,
    *("saving", "saving_low", "saving_high", "baseline"),
    *("good_range", "guaranteed_range", "needed", "message"),
)


def _recommended(study: Study, model: str, label: str, settings: Settings) -> dict[str, Any]:
    advice, chosen = recommend(study, model, label, settings), settings.label(label)
    entry = {key: getattr(advice, key) for key in _KEYS}
    entry["goal"], entry["prevalence"] = asdict(chosen.goal), chosen.prevalence
    entry["if_miss_cost"] = [
        asdict(other) | {"action": Policy(other.threshold).action} for other in advice.alternatives
    ]
    if rows := top_negatives(study, model, label, settings):
        entry["top_negatives"] = [study.ids[row] for row in rows]
    if isinstance(study, ImageStudy) and (price := outline_price(study, model, label, settings)):
        entry["by_iou"], entry["by_count"] = asdict(price.by_iou), asdict(price.by_count)
    return entry


def add_recommendations(document: dict[str, Any], study: Study, settings: Settings) -> None:
    """Add `recommended` to each label of an evaluation, and `totals` to each model."""
    for model, figures in document["models"].items():
        for done, label in enumerate(study.labels, 1):
            entry = _recommended(study, model, label, settings)
            figures["labels"][label]["recommended"] = jsonable(entry)
            progress(f"Recommending for {model}", done, len(study.labels))
        figures["totals"] = jsonable(asdict(totals(study, model, settings)))
    if study.kind != "labels" and any(settings.label(name).prevalence for name in study.labels):
        document["notes"].append("The prevalence was not used: it applies to rows, not images.")
