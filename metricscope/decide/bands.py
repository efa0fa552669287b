"""Bands of uncertainty on precision and recall."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import FloatArray
from metrics_core.decide.images import image_rates, number_units
from metrics_core.decide.rows import grouped_rates
from metrics_core.stats.intervals import Rates, independent_rates
from metricscope.decide.evidence import known_groups
from metricscope.study.base import Study, Unit
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy


@dataclass(frozen=True, eq=False)
class RateBands:
    """95% limits, each for its own threshold alone; NaN where a rate is undefined."""

    precision_low: FloatArray
    precision_high: FloatArray
    recall_low: FloatArray
    recall_high: FloatArray


def _rates(study: Study, model: str, label: str, thresholds: FloatArray, unit: Unit) -> Rates:
    if isinstance(study, ImageStudy):
        sweeps = study.image_sweeps_at(model, label, thresholds)
        return image_rates(sweeps.counts(unit), number_units(sweeps.known, study.groups()))
    groups = known_groups(study, model, label)
    if groups is not None and isinstance(study, LabelStudy):
        return grouped_rates(*study.pair(model, label), groups, thresholds)
    return independent_rates(study.sweep(model, label).lookup(thresholds))


def rate_bands(
    study: Study, model: str, label: str, thresholds: ArrayLike, unit: Unit = "objects"
) -> RateBands:
    """Limits at ascending thresholds, by whole images or groups where the study has them."""
    cuts = np.asarray(thresholds, dtype=np.float64)

    def compute() -> RateBands:
        rates = _rates(study, model, label, cuts, unit)
        return RateBands(*rates.precision.limits(), *rates.recall.limits())

    return study.remember(("rate bands", model, label, unit, hash(cuts.tobytes())), compute)
