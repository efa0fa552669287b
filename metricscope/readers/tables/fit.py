"""How well columns of scores fit columns of truth, on a bounded sample of the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core import average_precision
from metrics_core.arrays import FloatArray, IntArray, defined_mean
from metricscope.readers.tables.column import Marks
from metricscope.study.labels.study import UNKNOWN

_MOST_CELLS, _MOST_ROWS, _SAMPLE = 5_000_000, 100_000, 1000


@dataclass(frozen=True)
class Sample:
    """`pool` is drawn evenly. `rows` are fewer, independent, and hold some of each label."""

    pool: IntArray
    rows: IntArray

    @classmethod
    def of(cls, truths: Sequence[Marks], units: IntArray | None) -> "Sample":
        random, count = np.random.default_rng(0), len(truths[0])
        size = min(count, _MOST_ROWS, _MOST_CELLS // len(truths))
        rows = pool = random.choice(count, size, replace=False)
        if units is not None:
            rows = pool[np.sort(np.unique(units[pool], return_index=True)[1])]
        each = max(2, _SAMPLE // len(truths) // 2)
        rare = (rows[marks[rows] == 1][:each] for marks in truths)
        return cls(pool, np.unique(np.concatenate([rows[:_SAMPLE], *rare])))

    def ranks(self, scores: Iterable[FloatArray]) -> FloatArray:
        """A row for each column of scores, from -1 to 1. A missing score is in the middle."""
        return np.array([_ranks(values[self.rows]) for values in scores])

    def contrasts(self, truths: Iterable[Marks]) -> FloatArray:
        """A row for each label, whose product with ranks is the skill: 2 x ROC AUC - 1."""
        marks = np.array([each[self.rows] for each in truths])
        yes, no = ((marks == mark).sum(axis=1, keepdims=True) for mark in (1, 0))
        weights = (marks == 1) / np.maximum(yes, 1) - (marks == 0) / np.maximum(no, 1)
        return np.asarray(weights * ((yes > 0) & (no > 0)))

    def mean_ap(self, pairs: Iterable[tuple[Marks, FloatArray]]) -> float:
        figures = []
        for truth, values in pairs:
            marks, scores = truth[self.pool], values[self.pool]
            known = (marks != UNKNOWN) & np.isfinite(scores)
            figures.append(average_precision(marks[known] == 1, scores[known]))
        return float(defined_mean(figures))


def _ranks(values: FloatArray) -> FloatArray:
    ordered = np.sort(values[~np.isnan(values)])
    twice = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), 0, twice / max(len(ordered), 1) - 1)


def shuffled(contrasts: FloatArray, random: np.random.Generator | None) -> FloatArray:
    return contrasts if random is None else contrasts[:, random.permutation(contrasts.shape[1])]


def deviations(ranks: FloatArray, contrasts: FloatArray) -> float:
    """How far these pairs of rows together are from chance, in standard deviations."""
    variance = (ranks.var(axis=1) * (contrasts**2).sum(axis=1)).sum()
    return float((ranks * contrasts).sum() / np.sqrt(variance)) if variance else 0.0
