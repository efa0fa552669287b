"""Any measure's interval, and the paired difference of two, from each item's pull on it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.confusion import ItemCounts
from metrics_core.measures import CountMeasure, Measure, ScoreMeasure
from metrics_core.scores import Scores
from metrics_core.stats.intervals import Estimate, Share, gamma_limits, student, widened


@dataclass(frozen=True, eq=False)
class Partition:
    """Each item's level, from 0 to `size` - 1, or -1 to leave it out."""

    codes: IntArray
    size: int = 1

    def sum(self, values: Any) -> FloatArray:
        return np.bincount(self.codes + 1, values, self.size + 1)[1:].astype(np.float64)

    def spread(self, values: Any) -> FloatArray:
        """Each item's level's value; 0 where there is none."""
        return np.append(np.nan_to_num(values), 0)[self.codes]


@dataclass(frozen=True, eq=False)
class Measured:
    """By level: a `value`, the `step` that one mistake makes, and the `most` trials it is worth.

    By item: its `pull`, or how far its level's value would move were it counted twice, and its
    `weight`, or share of the cases that the value rests on.
    """

    value: FloatArray
    step: FloatArray
    most: FloatArray
    pull: FloatArray
    weight: FloatArray

    def times(self, factor: float) -> "Measured":
        scaled = {name: getattr(self, name) * factor for name in ("value", "pull")}
        return replace(self, **scaled, step=self.step * abs(factor))


def measured(measure: Measure, data: ItemCounts | Scores, levels: Partition) -> Measured:
    if isinstance(data, Scores):
        assert isinstance(measure, ScoreMeasure)
        (value, pull), cases, step = (
            _of_scores(measure, data, levels),
            measure.cases(data.classes),
            1.0,
        )
    else:
        assert isinstance(measure, CountMeasure)
        parts, step = measure.parts(data), measure.step(data)
        value, pull = _of_parts(measure, parts, levels)
        cases = measure.cases(data) if measure.cases else parts[-1:]
    sums = np.array([levels.sum(each) for each in cases])
    rarest, trials = sums.argmin(axis=0), np.where(np.isnan(value), 0, sums.min(axis=0))
    weight = np.choose(rarest[levels.codes], cases) * levels.spread(ratio(1, trials))
    most = np.where((trials > 0) & bool(measure.cases), np.inf, trials)
    return Measured(value, np.nan_to_num(ratio(step, trials)), most, pull, weight)


def _of_parts(
    measure: CountMeasure, parts: Any, levels: Partition
) -> tuple[FloatArray, FloatArray]:
    """The slopes are taken numerically, so that a measure needs only its formula."""
    sums, pull = np.array([levels.sum(part) for part in parts]), np.zeros(len(levels.codes))
    value = measure.combine(*sums)
    for index, part in enumerate(parts):
        nudge = np.zeros_like(sums)
        nudge[index] = 1e-6 * np.maximum(abs(sums[index]), 1)
        rise = measure.combine(*(sums + nudge)) - measure.combine(*(sums - nudge))
        pull += part * levels.spread(np.where(np.isnan(value), 0, rise / (2 * nudge[index])))
    return value, pull


def _of_scores(
    measure: ScoreMeasure, scores: Scores, levels: Partition
) -> tuple[FloatArray, FloatArray]:
    order = np.argsort(levels.codes, kind="stable")
    starts = np.searchsorted(levels.codes[order], np.arange(levels.size))
    value, pull = np.full(levels.size, np.nan), np.zeros(len(order))
    if np.isnan(measure.of(scores)):  # Some of a model's logits may lie within 0 to 1.
        return value, pull
    for level, items in enumerate(np.split(order, starts)[1:]):
        part = scores.take(items)
        value[level] = measure.of(part)
        if not np.isnan(value[level]):
            pull[items] = part.pulls(measure.slopes)
    return value, pull


class Pool:
    """A measure over several labels, which are added one at a time so that none is kept."""

    def __init__(self, measure: Measure, levels: Partition) -> None:
        self._measure, self._levels = measure, levels
        self._counts: ItemCounts | None = None
        self._defined = np.zeros(levels.size)
        self._sum = Measured(*np.zeros((3, levels.size)), *np.zeros((2, len(levels.codes))))

    def add(self, data: ItemCounts | Scores, items: Any = True, scale: float = 1.0) -> None:
        """Scores count only on these `items`. A value that is not pooled is multiplied first."""
        if isinstance(data, ItemCounts) and self._measure.over_labels == "pooled":
            self._counts = self._counts.pooled_with(data) if self._counts else data
            return
        levels = replace(self._levels, codes=np.where(items, self._levels.codes, -1))
        old, new = self._sum, measured(self._measure, data, levels).times(scale)
        self._defined += ~np.isnan(new.value)
        value, step = old.value + np.nan_to_num(new.value), np.maximum(old.step, new.step)
        sums = old.most + new.most, old.pull + new.pull, old.weight + new.weight
        self._sum = Measured(value, step, *sums)

    def measured(self) -> Measured:
        if self._counts:
            return measured(self._measure, self._counts, self._levels)
        total, each, spread = self._sum, ratio(1, self._defined), self._levels.spread
        share = each if self._measure.over_labels == "mean" else np.sign(each)
        by_item = total.pull * spread(share), total.weight * spread(each)
        return Measured(total.value * share, total.step * share, total.most, *by_item)


def estimate(
    measure: Measure, found: Measured, levels: Partition, units: IntArray | None = None
) -> Estimate[FloatArray]:
    """Each level's limits, taken between its units: the items, unless `units` groups them.

    A bounded measure gets the limits of a share, and an amount those of a cost. One unit has none.
    """
    pull, weight = found.pull, found.weight
    if units is not None:
        cells, cell = np.unique(units * (levels.size + 1) + levels.codes + 1, return_inverse=True)
        pull, weight = (np.bincount(cell, each).astype(np.float64) for each in (pull, weight))
        levels = Partition(cells % (levels.size + 1) - 1, levels.size)
    count, squares = levels.sum(weight > 0), levels.sum(pull**2)
    least, width = measure.span[0], measure.span[1] - measure.span[0]
    if math.isinf(width):
        worst = np.append(np.nan_to_num(found.step), 0)
        np.maximum.at(worst, levels.codes, pull + weight * levels.spread(found.value))
        low, high = gamma_limits(found.value, widened(squares, count), worst[:-1])
    else:
        rate = np.clip((found.value - least) / width, 0, 1)
        share = Share.worth(rate, squares / width**2, levels.sum(weight**2), found.most)
        low, high = (least + width * end for end in share.limits())
        low = np.maximum(low - measure.lean * np.sqrt(squares), least)
    return Estimate(found.value, *(np.where(count > 1, end, np.nan) for end in (low, high)))


def difference(first: Measured, second: Measured, units: IntArray) -> Estimate[float]:
    """`first` less `second`, each of one level. `units` numbers each item's unit, or is -1.

    One mistake's worth of variance is added, which keeps a handful from looking decisive.
    """
    gap, used = float(first.value[0] - second.value[0]), units >= 0
    pulls = np.bincount(units[used], (first.pull - second.pull)[used])
    count, step = len(pulls), max(first.step[0], second.step[0])
    margin = float(student(count) * np.sqrt(pulls @ pulls * ratio(count, count - 1) + step**2))
    return Estimate(gap, gap - margin, gap + margin)
