"""Every figure under the policies in use."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np

from metrics_core.arrays import defined_mean
from metrics_core.measures import BOUNDARY_MEASURES, HD95, MEASURES, Needs
from metricscope.catalogue import json_path
from metricscope.decide.bounds import Bound, check_bounds
from metricscope.decide.single_choice import is_on
from metricscope.decide.workload import workload
from metricscope.documents.single_choice import evaluated_choice
from metricscope.formatting import jsonable, listed, plural
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.memo import Memo

FORMAT = 1
Document = dict[str, Any]


def evaluation(study: Study, settings: Settings, bounds: Sequence[Bound] | None = None) -> Document:
    """None stands for whatever is undefined. With `bounds`, it says whether each holds."""
    if any(bound.on_boundaries for bound in bounds or ()):
        settings = replace(settings, purpose="boundary")
    models = {model: _model(study, model, settings) for model in study.models}
    document: Document = {
        "format": FORMAT,
        "kind": study.kind,
        "items": len(study.ids),
        "notes": [*study.notes, *_undefined_notes(models)],
        "warnings": study.warnings,
        "read_as": {guess.key: guess.value for guess in study.guesses},
        "digests": study.digests,
        "volume": settings.volume,
        "currency": settings.currency,
        **({"unit": settings.unit} if study.units else {}),
        "models": models,
    }
    if bounds is not None:
        document["requirements"] = [asdict(each) for each in check_bounds(bounds, document)]
    return cast(Document, jsonable(document))


def _model(study: Study, model: str, settings: Settings) -> Document:
    labels = dict(_labels(study, model, settings))
    ious = study.class_iou(model).values() or [
        each.get("iou", math.nan) for each in labels.values()
    ]
    figures: Document = {
        "map": study.mean_average_precision(model),
        "miou": defined_mean([*ious]),
        "cost": sum(each["cost"] for each in labels.values() if each["items"]),
    }
    for measure in (each for each in MEASURES.values() if each.of_model):
        policies, applies = settings.policies_of(model, study.labels), measure in study.measures
        figures[measure.key] = study.model_value(measure, model, policies) if applies else None
    if coco := study.coco(model):
        figures["coco"] = coco
    if (confusion := study.class_confusion(model)) is not None:
        figures["class_confusion"] = asdict(confusion)
    if is_on(study, settings):
        figures["single_choice"] = evaluated_choice(study, model, settings)
    elif settings.has_band(model, study.labels):
        load = workload(study, model, settings)
        figures["review"] = load.entry()
        for label, each in load.labels.items():
            labels[label]["zones"] = asdict(each)
    return {**figures, "labels": labels}


def _labels(study: Study, model: str, settings: Settings) -> Iterator[tuple[str, Document]]:
    """A data set may list thousands of unused classes, which differ only in their settings."""
    unused, done = study.unused_labels(model), Memo(len(study.labels))

    def figures(label: str) -> tuple[str, Document]:
        key = (settings.policy(model, label), settings.costs(label)) if label in unused else label
        return label, done(key, lambda: _label(study, model, label, settings))

    return study.map_labels(f"Evaluating {model}", figures)


def _label(study: Study, model: str, label: str, settings: Settings) -> Document:
    policy, costs = settings.policy(model, label), settings.costs(label)
    items, priced = (
        study.item_total(model, label),
        study.counts(model, label, policy, settings.unit),
    )
    figures = {
        **policy.entry(),
        "items": items,
        **asdict(study.counts(model, label, policy, "pixels")),
    }
    figures |= study.details(model, label, policy)
    for measure in MEASURES.values():
        # Like `tn`, what needs true negatives is there for every kind, if only as undefined.
        listed_here = measure.needs in study.has | Needs.NEGATIVES and not measure.of_model
        if listed_here and not measure.of_boundaries and (path := json_path(measure)):
            value = (
                study.value(measure, model, label, policy) if measure.needs in study.has else None
            )
            (figures[path[0]] if path[1:] else figures)[path[-1]] = value
    if settings.purpose == "boundary" and Needs.BOUNDARIES in study.has:
        figures["boundary"] = _boundary(study, model, label, settings)
    prices = {"cost_fp": costs.false_alarm, "cost_fn": costs.miss}
    return figures | prices | {"cost": costs.of(priced, items)}


def _boundary(study: Study, model: str, label: str, settings: Settings) -> Document:
    counts = study.boundary_counts(model, label, settings.policy(model, label), settings.tolerance)
    return {
        **{measure.key: measure.total(counts) for measure in BOUNDARY_MEASURES},
        "tolerance": settings.tolerance,
        "unit": study.length_unit,
        "images_without_distances": np.sum(counts.known & ~HD95.parts(counts)[1]),
    }


def _undefined_notes(models: dict[str, Document]) -> list[str]:
    """What each mean leaves out. Models that leave out the same labels share a note."""
    owners: dict[str, list[str]] = {}
    for model, figures in models.items():
        for key, mean, lack in (
            ("ap", "mAP", "no positives or no scores"),
            ("iou", "mIoU", "no IoU"),
        ):
            labels = [n for n, each in figures["labels"].items() if math.isnan(each.get(key, 0))]
            if labels:
                sentence = f"{mean} leaves out {plural(len(labels), 'label')} with {lack}"
                owners.setdefault(f"{sentence}: {listed(labels, 20)}.", []).append(model)
    return [f"For {listed(names)}, {sentence}" for sentence, names in owners.items()]
