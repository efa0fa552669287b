"""Every measure by the levels of a condition, and how one of them degrades along it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metrics_core import Sweep, average_precision
from metrics_core.arrays import FloatArray, IntArray, defined_mean
from metrics_core.stats.levels import Estimates, ratio_by_level, wilson
from metrics_core.stats.tail import breaking_level
from metricscope.audit.conditions import Condition
from metricscope.audit.findings import share
from metricscope.audit.incidents import units_of
from metricscope.audit.results import ACCURACY, F1, IOU, PRECISION, RECALL, Results, floor_measure
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy

AP, COST, COUNT_ERROR = "AP", "Cost per item", "Count error"
_SHARES = {measure.name: measure for measure in (IOU, F1, RECALL, PRECISION, ACCURACY)}
# Without a floor, a model has broken once it keeps less than this share of its usual result.
_BREAKS_AT = 0.75


@dataclass(frozen=True, eq=False)
class Degradation:
    """One model's curve over a condition's ordered levels, and the level at which it breaks."""

    model: str
    curve: Estimates
    limit: float
    breaks_at: int | None
    summary: str


def measure_names(study: Study) -> tuple[str, ...]:
    """The first is the one that the floor applies to."""
    shared = (F1.name, RECALL.name, PRECISION.name)
    if study.kind == "labels":
        return (*shared, ACCURACY.name, AP, COST)
    first = (IOU.name, *shared) if study.kind == "masks" else (*shared, IOU.name)
    return (*first, AP, COUNT_ERROR, COST)


def is_share(name: str) -> bool:
    """Shares run from 0 to 1 and higher is better; for the other measures lower is."""
    return name not in (COST, COUNT_ERROR)


def by_slice(
    study: Study, model: str, settings: Settings, condition: Condition, name: str, label: str | None
) -> Estimates:
    """A measure at each level, with 95% intervals, for one label or (None) for all."""
    results = Results.of(study, model, settings)
    costs = tuple(settings.costs(each) for each in study.labels) if name == COST else ()
    key = ("by slice", results.key, settings.unit, condition, name, label, costs)
    return study.remember(key, lambda: _by_slice(results, settings, condition, name, label))


def _by_slice(
    results: Results, settings: Settings, condition: Condition, name: str, label: str | None
) -> Estimates:
    study = results.study
    labels = study.labels if label is None else (label,)

    def estimate(top: FloatArray | IntArray, bottom: FloatArray | IntArray) -> Estimates:
        levels, groups = len(condition.levels), study.groups()
        return ratio_by_level(top, bottom, condition.codes, levels, groups, is_share=is_share(name))

    def per_item(value: Callable[[str], FloatArray | IntArray]) -> Estimates:
        total = sum(map(value, labels), np.zeros(len(study.ids)))
        return estimate(total, results.known(label).astype(np.int64))

    def cost(each: str) -> FloatArray:
        counts, prices = results.counts(each, settings.unit), settings.costs(each)
        return np.asarray(counts.fp * prices.false_alarm + counts.fn * prices.miss)

    def iou(each: str) -> Estimates:
        assert isinstance(study, ImageStudy)
        top, bottom = study.image_sweeps_at(
            results.model, each, [results.threshold(each)]
        ).iou_parts
        return estimate(top[:, 0], bottom[:, 0])

    if name == COST:
        return per_item(cost)
    if name == COUNT_ERROR:
        return per_item(lambda each: np.abs(results.counts(each).fp - results.counts(each).fn))
    if name == AP:
        return _mean([_average_precision(results, condition, each) for each in labels])
    if name == IOU.name:
        return _mean([iou(each) for each in labels])
    return estimate(*_SHARES[name].parts(results.counts(label, results.unit)))


def _mean(each: list[Estimates]) -> Estimates:
    """Averaging the limits is cautious: it takes the labels' errors to move together."""
    value, low, high = np.array([(one.value, one.low, one.high) for one in each]).swapaxes(0, 1)
    # A label with a value but no limits could lie anywhere.
    open_ended = ~np.isnan(value) & np.isnan(low) & ~np.isnan(low).all(axis=0)
    low, high = np.where(open_ended, 0, low), np.where(open_ended, 1, high)
    return Estimates(*(defined_mean(part, axis=0) for part in (value, low, high)))


def _average_precision(results: Results, condition: Condition, label: str) -> Estimates:
    """Its interval is that of a share measured on the units that have the label."""
    study, model, levels = results.study, results.model, len(condition.levels)
    order = np.flatnonzero(results.known(label))
    order = order[np.argsort(condition.codes[order], kind="stable")]
    parts = np.split(order, np.searchsorted(condition.codes[order], np.arange(1, levels)))
    present, units = results.counts(label, "pixels").positives > 0, units_of(study)

    def of(items: IntArray) -> float:
        if not present[items].any():
            return np.nan
        if isinstance(study, LabelStudy):
            return float(average_precision(present[items], study.scores[model][label][items]))
        assert isinstance(study, ImageStudy)
        sweeps = study.image_sweeps(model, label)
        total = sweeps.counts("pixels").take(items).sum()
        return Sweep(**vars(total), thresholds=sweeps.thresholds).average_precision

    sizes = [len(np.unique(units[items[present[items]]])) for items in parts]
    return wilson(np.array([of(items) for items in parts]), sizes)


def degradation(
    study: Study, model: str, settings: Settings, condition: Condition, name: str, label: str | None
) -> Degradation:
    """`name` must be a share, and the condition must have ordered levels."""
    every, steps = by_slice(study, model, settings, condition, name, label), condition.ordered
    curve = Estimates(every.value[:steps], every.low[:steps], every.high[:steps])
    defined = ~np.isnan(curve.value)
    if not defined.any():
        return Degradation(model, curve, np.nan, None, f"{model} has no {name} to follow here.")
    usual = float(np.median(np.repeat(curve.value[defined], condition.sizes[:steps][defined])))
    floor = settings.floor if name == floor_measure(study).name else None
    limit = _BREAKS_AT * usual if floor is None else floor
    # A few rows can be wrong by bad luck: unless a floor is set, the fall must be clear.
    doubtful = ~(curve.high < usual) & (curve.value < limit)
    ignored = doubtful & (floor is None and study.kind == "labels")
    found = breaking_level(np.where(ignored, np.nan, curve.value), limit)
    if found is None:
        lowest, highest = (share(pick(curve.value[defined])) for pick in (min, max))
        verdict = "is mostly under the floor" if usual < limit else "shows no clear break"
        summary = f"{model} {verdict}: its {name} ranges from {lowest} to {highest}."
        if ignored.any():
            summary += " Its lowest levels hold too few rows to be sure of."
        return Degradation(model, curve, limit, None, summary)
    level, upwards = found
    edge = (
        f"reaches {condition.spans[level][0]}"
        if upwards
        else f"falls to {condition.spans[level][1]}"
    )
    end = float(np.nanmin(curve.value[level:] if upwards else curve.value[: level + 1]))
    summary = (
        f"{model} breaks when {condition.name} {edge}: "
        f"its {name} drops from a usual {share(usual)} to as little as {share(end)}."
    )
    return Degradation(model, curve, limit, level, summary)
