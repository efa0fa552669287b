"""The spread of per-item results, and the items and groups at its bad end."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, defined_mean, mean_by
from metrics_core.stats.tail import worst_mean
from metricscope.audit.incidents import unit_name
from metricscope.audit.results import Results
from metricscope.catalogue import title_of
from metricscope.items.figures import bar_spans
from metricscope.items.selection import Selection
from metricscope.project.settings import Settings
from metricscope.study.base import Study

_EDGES = np.linspace(0, 1, 21)
_MOST_LISTED = 50


@dataclass(frozen=True)
class WorstItem:
    """`label` is the one that the item does worst on. Only rows have the two lists."""

    item: int
    result: float
    label: str
    missed: tuple[str, ...] = ()
    wrongly_flagged: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class LongTail:
    """`histogram` counts the items of `bars`, in equal steps from 0 to 1; `left_out` have none."""

    measure: str
    histogram: IntArray
    bars: tuple[Selection, ...]
    mean: float
    worst_5: float
    worst_1: float
    left_out: int
    items: tuple[WorstItem, ...]
    groups: tuple[tuple[str, float], ...]


def long_tail(study: Study, model: str, settings: Settings, label: str | None = None) -> LongTail:
    results = Results.of(study, model, settings)
    return study.remember(("long tail", results.key, label), lambda: _long_tail(results, label))


def _long_tail(results: Results, label: str | None) -> LongTail:
    study, values = results.study, results.by_item(label)
    labels = study.labels if label is None else (label,)
    imperfect = np.flatnonzero(values < 1)
    if len(imperfect) > _MOST_LISTED:  # Only ties with the listed items need breaking.
        last = np.partition(values[imperfect], _MOST_LISTED - 1)[_MOST_LISTED - 1]
        imperfect = imperfect[values[imperfect] <= last]
    order = np.lexsort((-_wrongness(results, labels, imperfect), values[imperfect]))
    worst = imperfect[order[:_MOST_LISTED]]
    return LongTail(
        measure=title_of(results.measures[0]),
        histogram=np.histogram(values[~np.isnan(values)], _EDGES)[0],
        bars=tuple(
            results.selection(label, results=span, unit=results.unit) for span in bar_spans(_EDGES)
        ),
        mean=defined_mean(values),
        worst_5=worst_mean(values, 0.05),
        worst_1=worst_mean(values, 0.01),
        left_out=int(np.isnan(values).sum()),
        items=_explained(results, labels, worst, values[worst]),
        groups=() if study.group_column is None else _worst_groups(study, values),
    )


def _wrongness(results: Results, labels: tuple[str, ...], items: IntArray) -> FloatArray:
    """To break ties: how far a row's scores are on the wrong side, or an image's mistakes."""
    scores = results.study.item_scores(results.model)

    def of(label: str) -> FloatArray | IntArray:
        counts = results.counts_of(label, items)
        mistakes, threshold = counts.fp + counts.fn, results.policies[label].threshold
        if scores and np.isfinite(threshold):
            return np.where(mistakes > 0, np.abs(scores[label][items] - threshold), 0)
        return mistakes

    total = np.zeros(len(items))
    for part in results.study.map_labels("Ranking the worst", of, labels):
        total += part
    return total


def _explained(
    results: Results, labels: tuple[str, ...], items: IntArray, values: FloatArray
) -> tuple[WorstItem, ...]:
    counts = [results.counts_of(label, items) for label in labels]
    weakest = np.argmin([np.nan_to_num(each.iou, nan=1) for each in counts], axis=0)
    names, is_row = np.array(labels, dtype=object), bool(results.study.item_scores(results.model))
    missed = np.array([each.fn > 0 for each in counts]) & is_row
    flagged = np.array([each.fp > 0 for each in counts]) & is_row
    return tuple(
        WorstItem(
            int(item),
            float(values[at]),
            labels[weakest[at]],
            tuple(names[missed[:, at]]),
            tuple(names[flagged[:, at]]),
        )
        for at, item in enumerate(items)
    )


def _worst_groups(study: Study, by_item: FloatArray) -> tuple[tuple[str, float], ...]:
    units = study.item_units()
    values = mean_by(by_item, units)
    worst = [group for group in np.argsort(values)[:_MOST_LISTED] if values[group] < 1]
    return tuple(
        (unit_name(study, int(np.argmax(units == group))), float(values[group])) for group in worst
    )
