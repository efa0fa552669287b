"""The user's floor, which applies to a slice of any size and needs no test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core import Counts
from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.confusion import mapped
from metrics_core.measures import ACCURACY
from metricscope.audit.findings import Finding, also, performs, sentences, share
from metricscope.audit.results import Results
from metricscope.audit.weak_slices import weak_step
from metricscope.formatting import capitalised, plural
from metricscope.items.conditions import Condition, Slice

# Any breach makes the worst condition a poor factor.
_SEVERITY = 0.51


@dataclass(frozen=True)
class _Breach:
    """A label's worst `failing` level; `weight` puts deep falls on many examples first."""

    weight: float
    label: str
    level: int
    value: float
    has_examples: bool
    failing: BoolArray


def under_floor(results: Results, conditions: Sequence[Condition], floor: float) -> list[Finding]:
    """One finding for the labels that fail overall, and one for each condition with a breach."""
    measure = results.study.floor_measure
    overall = {label: results.overall(measure, label) for label in results.study.labels}
    worst: dict[Condition, list[_Breach]] = {condition: [] for condition in conditions}
    for label in results.study.labels:
        counts = results.counts(label, measure)
        for condition in conditions:
            values, examples = _by_level(results, counts, condition)
            under = values < floor
            if under.any():
                # A label that fails everywhere says little about any one slice.
                reference = min(floor, overall[label]) if overall[label] > 0 else 0
                weights = (reference - values) * np.sqrt(np.maximum(examples, 1))
                level = int(np.argmax(np.where(under, weights, -np.inf)))
                worst[condition].append(
                    _Breach(weights[level], label, level, values[level], examples[level] > 0, under)
                )
    ranked = sorted(
        (condition for condition in conditions if worst[condition]),
        key=lambda condition: -max(breach.weight for breach in worst[condition]),
    )
    findings = [_describe(results, each, worst[each], floor) for each in ranked]
    return findings + _failing_overall(results, overall, floor)


def _by_level(
    results: Results, counts: Counts, condition: Condition
) -> tuple[FloatArray, IntArray]:
    """Each level's result and examples. Rows with nothing to find are judged on accuracy."""
    codes, levels = condition.codes, len(condition.levels)
    summed = mapped(counts, lambda cell: np.bincount(codes, cell, levels))
    examples = np.bincount(codes[counts.positives > 0], minlength=levels)
    values, empty = results.study.floor_measure.of(summed), results.study.empty_measure
    return np.where(examples > 0, values, empty.of(summed) if empty else np.nan), examples


def _describe(
    results: Results, condition: Condition, breaches: list[_Breach], floor: float
) -> Finding:
    breaches = sorted(breaches, key=lambda breach: -breach.weight)
    first = breaches[0]
    part = Slice(condition, (first.level,))
    size = plural(condition.sizes[first.level], results.study.nouns.item)
    measure = results.study.floor_measure if first.has_examples else ACCURACY
    text = performs(measure, first.label, first.value)
    failing = np.any([breach.failing for breach in breaches], axis=0)
    others = [condition.levels[at] for at in np.flatnonzero(failing) if at != first.level]
    labels = tuple(breach.label for breach in breaches)
    return Finding(
        "floor",
        "flagged",
        f"{capitalised(part.where)} ({size}), {text}: under your floor of {share(floor)}.",
        label=first.label,
        column=condition.name,
        level=part.name,
        labels=labels,
        severity=_SEVERITY,
        step=weak_step(results, first.label, part.where),
        selection=results.selection(first.label, part),
        detail=sentences(
            also(f"The floor is also broken where {condition.name} is", others, last="or"),
            also("It also affects", labels[1:]),
        ),
    )


def _failing_overall(results: Results, overall: dict[str, float], floor: float) -> list[Finding]:
    labels = sorted((label for label in overall if overall[label] < floor), key=overall.__getitem__)
    if not labels:
        return []
    text = performs(results.study.floor_measure, labels[0], overall[labels[0]])
    finding = Finding(
        "floor",
        "flagged",
        f"Over all {results.study.nouns.item}s, {text}: under your floor of {share(floor)}.",
        label=labels[0],
        labels=tuple(labels),
        severity=_SEVERITY,
        detail=also("The floor is also broken for", labels[1:]),
        selection=results.selection(labels[0], outcome="judged"),
    )
    return [finding]
