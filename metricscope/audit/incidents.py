"""Groups or images that score under half the median. One unit cannot be tested, only shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from metrics_core.arrays import BoolArray, FloatArray, IntArray, mean_by, ratio
from metrics_core.measures import ACCURACY, CountMeasure
from metricscope.audit.findings import Finding, also, item_name, performs, sentences, share
from metricscope.audit.results import Results
from metricscope.audit.weak_slices import weak_step
from metricscope.formatting import plural
from metricscope.items.conditions import Condition, Slice, value_text
from metricscope.items.properties import group_condition
from metricscope.items.selection import Selection
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy

# For one label to make an incident, it must be seen often and fail rarely.
_LEAST_UNITS = 20
_RARE = 0.05
_SLIVER = 0.25  # of the label's usual size
_MOST_METADATA = 4


@dataclass(frozen=True, eq=False)
class _Failures:
    """The units that fail on one label or on all, worst first."""

    measure: CountMeasure
    label: str | None
    units: IntArray
    values: FloatArray
    median: float
    among: int

    @property
    def kept(self) -> float:
        return float(self.values[0] / self.median)


def unit_name(study: Study, item: int) -> str:
    """The item's group, as in "mile 100", or else the item."""
    if study.group_column is None:
        return f"{study.nouns.item} {item_name(study, item)}"
    return f"{study.group_column} {_unit_id(study, item)}"


def _unit_id(study: Study, item: int) -> str:
    column = study.group_column
    return value_text(study.ids[item] if column is None else study.meta[column].iloc[item])


def _unit_selection(results: Results, label: str | None, items: BoolArray) -> Selection:
    """By its group where that names just these items, and otherwise by their ids."""
    if (groups := group_condition(results.study)) is not None:
        part = Slice(groups, (int(groups.codes[items][0]),))
        if np.array_equal(part.items, items):
            return results.selection(label, part)
    return results.selection(label, ids=tuple(map(str, results.study.ids[items].unique())))


def incidents(results: Results, conditions: Sequence[Condition]) -> list[Finding]:
    """At most one finding, about the worst incident, which counts the others."""
    study = results.study
    if isinstance(study, ImageStudy):
        found = [
            _failing_images(results, measure, label)
            for measure in results.measures
            for label in results.scopes
        ]
    else:
        found = [] if study.group_column is None else [_failing_groups(results)]
    found = sorted((each for each in found if len(each.units)), key=lambda each: each.kept)
    if not found:
        return []
    causes = [(each, *_cause(results, each, conditions)) for each in found]
    worst, position, cause = next((each for each in causes if each[2] is not None), causes[0])
    return [_describe(results, found, worst, position, cause, conditions)]


def _failures(
    measure: CountMeasure, label: str | None, values: FloatArray, eligible: BoolArray | bool = True
) -> _Failures:
    among = int(np.count_nonzero(~np.isnan(values)))
    median = float(np.nanmedian(values)) if among else 0.0
    units = np.flatnonzero((values < median / 2) & eligible)
    units = units[np.argsort(values[units], kind="stable")]
    return _Failures(measure, label, units, values[units], median, among)


def _failing_groups(results: Results) -> _Failures:
    """A few rows can all be wrong by bad luck, so a group must also be too wrong for that."""
    units, values = results.study.item_units(), results.by_item()
    errors, sizes = np.bincount(units, values < 1), np.bincount(units, results.known(None))
    luck = bdtrc(errors - 1, sizes.astype(np.int64), ratio(errors.sum(), sizes.sum()))
    return _failures(ACCURACY, None, mean_by(values, units), luck * len(sizes) < 1e-4)


def _failing_images(results: Results, measure: CountMeasure, label: str | None) -> _Failures:
    units = results.study.item_units()
    values = results.by_level(measure, label, units, units.max() + 1)
    size = np.bincount(units, results.counts(label, measure).positives)
    values[size == 0] = np.nan
    if label is None or len(results.study.labels) == 1 or not size.any():
        return _failures(measure, label, values)
    found = _failures(measure, label, values, size >= _SLIVER * np.median(size[size > 0]))
    rare = found.among >= _LEAST_UNITS and len(found.units) <= _RARE * found.among
    return found if rare else _failures(measure, label, values, False)


def _cause(
    results: Results, failures: _Failures, conditions: Sequence[Condition]
) -> tuple[int, Slice | None]:
    """The slice that best coincides with the failures, if any does, and its worst failure."""
    units = results.study.item_units()
    failed = np.isin(units, failures.units)
    best: tuple[float, Slice] | None = None
    for condition in conditions:
        sizes = condition.sizes
        inside = np.bincount(condition.codes[failed], minlength=len(sizes))
        overlap = ratio(inside, sizes + failed.sum() - inside)
        level = int(np.argmax(overlap))
        if overlap[level] >= 0.5 and (best is None or overlap[level] > best[0]):
            best = (overlap[level], Slice(condition, (level,)))
    if best is None:
        return 0, None
    return int(np.argmax(np.isin(failures.units, units[best[1].items]))), best[1]


def _metadata(items: BoolArray, conditions: Sequence[Condition]) -> str:
    """The levels that these items mostly have, rarest first."""
    shown = []
    for condition in conditions:
        having = np.bincount(condition.codes[items])
        level = int(having.argmax())
        if 2 * having[level] > having.sum():
            text = f"{condition.name} {Slice(condition, (level,)).name_with_units}"
            shown.append((condition.sizes[level], text))
    return "; ".join(text for _, text in sorted(shown)[:_MOST_METADATA])


def _describe(
    results: Results,
    found: list[_Failures],
    worst: _Failures,
    position: int,
    cause: Slice | None,
    conditions: Sequence[Condition],
) -> Finding:
    study, units = results.study, results.study.item_units()
    items = units == worst.units[position]
    first = int(np.argmax(items))
    name, value = unit_name(study, first), float(worst.values[position])
    about = cause.where if cause else _metadata(items, conditions)
    place = f"{name}, {about}" if cause else f"{name} ({about})" if about else name
    failing, total = len(np.unique(np.concatenate([each.units for each in found]))), units.max() + 1
    among = plural(total, "group" if study.group_column else study.nouns.item)
    count = f"In all, {failing:,} of {among} do less than half as well as usual."
    alike = [each.label for each in found if each.label and worst.units[position] in each.units]
    labels = tuple(dict.fromkeys(alike))
    fall = (1 - value / worst.median) * results.weight(worst.label)
    # Scattered bad images are not a condition that will recur, so they count by their number.
    is_condition = cause is not None or study.group_column is not None
    step = f"Look at {name}: either its truth is wrong, or the model needs more examples like it."
    return Finding(
        "incident",
        "flagged",
        f"In {place}, {performs(worst.measure, worst.label, value)}, "
        f"against a usual {share(worst.median)}.",
        label=worst.label,
        column=cause.condition.name if cause else study.group_column,
        level=cause.name if cause else _unit_id(study, first),
        labels=labels,
        severity=fall if is_condition else float(failing / total),
        step=weak_step(results, worst.label, cause.where) if cause else step,
        selection=_unit_selection(results, worst.label, items),
        detail=sentences(
            also("It also affects", [label for label in labels if label != worst.label]),
            count if failing > 1 else None,
        ),
    )
