"""Every measure by the levels of a condition, and how one of them degrades along it."""

from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.confusion import ItemCounts
from metrics_core.measures import COST, Measure, ScoreMeasure
from metrics_core.scores import Scores
from metrics_core.stats.influence import Partition, Pool, estimate
from metrics_core.stats.intervals import Estimate
from metrics_core.stats.tail import breaking_level
from metricscope.audit.findings import share
from metricscope.audit.results import Results
from metricscope.catalogue import title_of
from metricscope.items.conditions import Condition
from metricscope.progress import steps
from metricscope.project.settings import Settings
from metricscope.study.base import Study, Unit

# Without a floor, a model has broken once it keeps less than this share of its unbroken result.
_BREAKS_AT = 0.75


@dataclass(frozen=True, eq=False)
class Degradation:
    """One model's curve over a condition's ordered levels, and the level at which it breaks."""

    model: str
    curve: Estimate[FloatArray]
    limit: float
    breaks_at: int | None
    summary: str


def sliceable(study: Study, label: str | None) -> list[Measure]:
    """The first is the one that the floor applies to."""
    return sorted(study.ranking_measures(label), key=lambda each: each is not study.floor_measure)


def slice_unit(study: Study, settings: Settings, measure: Measure) -> Unit:
    """A class map is judged on its pixels, whatever is priced."""
    by_area = study.is_class_map and measure is not COST
    return study.unit_for(measure, "pixels" if by_area else settings.unit)


def by_slice(
    study: Study,
    model: str,
    settings: Settings,
    condition: Condition,
    measure: Measure,
    label: str | None,
) -> Estimate[FloatArray]:
    """A measure at each level, with 95% intervals, for one label or (None) for all."""
    results, labels = Results.of(study, model, settings), study.labels if label is None else [label]
    unit = slice_unit(study, settings, measure)

    def data(label: str) -> ItemCounts | Scores:
        if isinstance(measure, ScoreMeasure):
            return study.scored(model, label)
        if measure.of_boundaries:
            return study.boundary_counts(model, label, results.policies[label], settings.tolerance)
        costs = settings.costs(label)
        counts = study.item_counts(model, label, results.policies[label], unit)
        return replace(
            counts, prices=results.policies[label].at_stake(costs.false_alarm, costs.miss, counts)
        )

    def compute() -> Estimate[FloatArray]:
        levels = Partition(condition.codes, len(condition.levels))
        pool = Pool(measure, levels)
        if label is None and measure.over_labels == "pooled":
            pool.add(study.pooled_counts(model, results.policies, unit))
        else:
            for each in steps("Measuring the slices", labels):
                pool.add(data(each))
        return estimate(measure, pool.measured(), levels, study.groups())

    costs = tuple(map(settings.costs, labels)) if measure is COST else ()
    tolerance = measure.of_boundaries and settings.tolerance
    return study.remember(
        ("by slice", results.key, unit, condition, measure, label, costs, tolerance), compute
    )


def _unbroken(curve: Estimate[FloatArray], sizes: IntArray) -> float:
    """The best level's result, since the median one may itself be broken.

    A level that is not clearly above the median may just be lucky, and does not count.
    """
    median = float(np.median(np.repeat(curve.value, sizes)))
    clear = (curve.low > median) | np.isnan(curve.low).all()
    return float(curve.value[clear].max(initial=median))


def degradation(
    study: Study,
    model: str,
    settings: Settings,
    condition: Condition,
    measure: Measure,
    label: str | None,
) -> Degradation:
    """For a measure of which more is better, along a condition that has ordered levels."""
    every, name = by_slice(study, model, settings, condition, measure, label), title_of(measure)
    curve = Estimate(*(part[: condition.ordered] for part in every))
    defined = ~np.isnan(curve.value)
    if not defined.any():
        return Degradation(model, curve, np.nan, None, f"{model} has no {name} to follow here.")
    usual = _unbroken(
        Estimate(*(part[defined] for part in curve)), condition.sizes[: condition.ordered][defined]
    )
    floor = settings.floor if measure is study.floor_measure else None
    limit = _BREAKS_AT * usual if floor is None else floor
    # A few rows can be wrong by bad luck: unless a floor is set, the fall must be clear.
    doubtful = ~(curve.high < usual) & (curve.value < limit)
    ignored = doubtful & (floor is None and bool(study.item_scores(model)))
    found = breaking_level(np.where(ignored, np.nan, curve.value), limit)
    if found is None:
        lowest, highest = (share(pick(curve.value[defined])) for pick in (min, max))
        mostly_under = np.median(curve.value[defined]) < limit and floor is not None
        verdict = "is mostly under the floor" if mostly_under else "shows no clear break"
        summary = f"{model} {verdict}: its {name} ranges from {lowest} to {highest}."
        if ignored.any():
            summary += " Its lowest levels hold too few rows to be sure of."
        return Degradation(model, curve, limit, None, summary)
    level, upwards = found
    start, stop = condition.spans[level]
    edge = f"reaches {start}" if upwards else f"falls to {stop}"
    end = float(np.nanmin(curve.value[level:] if upwards else curve.value[: level + 1]))
    summary = (
        f"{model} breaks when {condition.name} {edge}: "
        f"its {name} drops from {share(usual)} to as little as {share(end)}."
    )
    return Degradation(model, curve, limit, level, summary)
