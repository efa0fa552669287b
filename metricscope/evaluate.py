"""Every figure at the chosen thresholds, as the JSON document that the commands print."""

import math
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from metrics_core import Confusion
from metrics_core.arrays import defined_mean, ratio
from metrics_core.policy import Policy
from metricscope.formatting import jsonable, listed, plural
from metricscope.progress import progress
from metricscope.project.settings import Settings
from metricscope.study.base import ClassConfusion, Study
from metricscope.study.images import ImageStudy, ImageSweeps
from metricscope.study.masks.study import MaskStudy

if TYPE_CHECKING:
    from metricscope.study.detections.study import DetectionStudy

FORMAT = 1
Document = dict[str, Any]


def evaluation(study: Study, settings: Settings) -> Document:
    """Plain Python values throughout, with None for whatever is undefined."""
    models = {model: _model(study, model, settings) for model in study.models}
    document = {
        "format": FORMAT,
        "kind": study.kind,
        "items": len(study.ids),
        "notes": [*study.notes, *_undefined_notes(models)],
        "read_as": {guess.key: guess.value for guess in study.guesses},
        "digests": study.digests,
        "volume": settings.volume,
        "currency": settings.currency,
        **({"unit": settings.unit} if study.kind == "masks" else {}),
        "models": models,
    }
    return cast(Document, jsonable(document))


def _model(study: Study, model: str, settings: Settings) -> Document:
    labels = {}
    for label in study.labels:
        labels[label] = _label(study, model, label, settings)
        progress(f"Evaluating {model}", len(labels), len(study.labels))
    figures: Document = {
        "map": defined_mean([each["ap"] for each in labels.values()]),
        "miou": defined_mean([each.get("iou", math.nan) for each in labels.values()]),
        "cost": sum(each["cost"] for each in labels.values() if each["items"]),
    }
    if isinstance(study, MaskStudy) and (by_top_score := study.miou(model)) is not None:
        figures["miou"] = by_top_score
    if study.kind == "detections":
        coco = cast("DetectionStudy", study).coco(model)
        figures["coco"] = {"ap": coco.ap, "ap50": coco.ap50, "ap75": coco.ap75}
    if (confusion := study.class_confusion(model)) is not None:
        figures["class_confusion"] = _class_confusion(confusion)
    return {**figures, "labels": labels}


def _label(study: Study, model: str, label: str, settings: Settings) -> Document:
    threshold, items = settings.policy(model, label).threshold, study.item_total(model, label)
    image_figures: Document = {}
    if isinstance(study, ImageStudy):
        sweeps = study.image_sweeps_at(model, label, [threshold])
        counts, priced = sweeps.counts("pixels").total(), sweeps.counts(settings.unit).total()
        image_figures = _image_figures(sweeps)
        if study.kind == "masks":
            image_figures["ap_exact"] = study.sweep(model, label, "pixels").complete
    else:
        counts = priced = study.counts(model, label, Policy(threshold))
    costs = settings.costs(label)
    return {
        "threshold": threshold,
        "action": Policy(threshold).action,
        "items": items,
        **_counts(counts),
        "ap": study.average_precision(model, label),
        "cost_fp": costs.false_alarm,
        "cost_fn": costs.miss,
        "cost": costs.of(priced, items),
        **image_figures,
    }


def _counts(counts: Confusion) -> Document:
    names = ("tp", "fp", "fn", "tn", "precision", "recall", "f1", "accuracy")
    total = math.nan if counts.tn is None else counts.positives + counts.fp + counts.tn
    return {name: getattr(counts, name) for name in names} | {
        "positive_rate": ratio(counts.positives, total)
    }


def _image_figures(sweeps: ImageSweeps) -> Document:
    objects = sweeps.objects.total()
    return {
        "iou": sweeps.pooled_iou[0],
        "mean_image_iou": sweeps.mean_image_iou[0],
        "images_without_iou": np.count_nonzero(np.isnan(sweeps.image_iou[sweeps.known])),
        "objects": {
            "true": objects.positives,
            "predicted": objects.predicted,
            "found": objects.tp,
            "missed": objects.fn,
            "spurious": objects.fp,
            "outlined": sweeps.outlined.sum(),
            "count_mae": sweeps.count_mae[0],
            "count_bias": sweeps.count_bias[0],
        },
    }


def _class_confusion(confusion: ClassConfusion) -> Document:
    return {"classes": confusion.classes, "counts": confusion.counts}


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
