"""A study's rows or images, as the evidence that a recommendation rests on."""

from typing import TYPE_CHECKING, cast

import numpy as np

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.decide.evidence import Evidence
from metrics_core.decide.images import ImageEvidence, number_units
from metrics_core.decide.rows import RowEvidence
from metricscope.study.base import Study, Unit
from metricscope.study.images import ImageStudy, ImageSweeps
from metricscope.study.labels.study import LabelStudy

if TYPE_CHECKING:
    from metricscope.study.detections.study import DetectionStudy


def groups_of(study: Study) -> IntArray | None:
    return study.remember("groups", study.groups)


def known_groups(study: Study, model: str, label: str) -> IntArray | None:
    """The group of each item that is not left out."""
    groups = groups_of(study)
    return None if groups is None else groups[study.known(model, label)]


def candidate_sweeps(study: ImageStudy, model: str, label: str) -> ImageSweeps:
    """A detector's output is usually cut off at some score, and nothing is known below it."""
    sweeps = study.image_sweeps(model, label)
    if study.kind != "detections":
        return sweeps
    lowest = cast("DetectionStudy", study).detectors[model].objects.scores.min(initial=np.inf)
    first = max(int(np.searchsorted(sweeps.thresholds, lowest, side="right")) - 1, 0)
    return study.image_sweeps_at(model, label, sweeps.thresholds[first:]) if first else sweeps


def image_evidence(
    study: Study, sweeps: ImageSweeps, unit: Unit, known: BoolArray
) -> ImageEvidence:
    return ImageEvidence(
        sweeps.counts(unit),
        sweeps.thresholds,
        number_units(known, groups_of(study)),
        complete=sweeps.complete,
        detections=study.kind == "detections",
        iou_parts=lambda: sweeps.iou_parts,
    )


def evidence_for(study: Study, model: str, label: str, unit: Unit) -> Evidence:
    if isinstance(study, LabelStudy):
        return RowEvidence(*study.pair(model, label), known_groups(study, model, label))
    assert isinstance(study, ImageStudy)
    sweeps = candidate_sweeps(study, model, label)
    return image_evidence(study, sweeps, unit, sweeps.known)
