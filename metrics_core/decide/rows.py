"""Evidence from scored rows, which may come in groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    binary_pair,
    distinct_scores,
    in_precision,
)
from metrics_core.confusion import Counts, ItemCounts
from metrics_core.decide.evidence import FOLDS, Evidence, deal, dealt, roundings
from metrics_core.lazy import lazy
from metrics_core.measures import SPECIFICITY
from metrics_core.stats.intervals import Rates, Share, independent_rates
from metrics_core.sweep import Ordered, Sweep

WHOLE_GRID_ROWS = 2500
RANKS_FROM_EACH_END = 400


def renumber(groups: ArrayLike) -> IntArray:
    """Group numbers from 0 with no gaps."""
    codes = np.asarray(groups, dtype=np.int64)
    return np.asarray((np.cumsum(np.bincount(codes) > 0) - 1)[codes], dtype=np.int64)


def _landmarks(ordered: FloatArray) -> FloatArray:
    """Sorted scores, thinned in the middle and complete at both ends."""
    if len(ordered) <= WHOLE_GRID_ROWS:
        return ordered
    ranks = np.geomspace(1, len(ordered) // 2, RANKS_FROM_EACH_END).astype(np.int64)
    return np.concatenate([ordered[ranks - 1], ordered[-ranks]])


def _from_each_level(cells: IntArray, levels: int) -> IntArray:
    """Folds by thresholds. A row's cell is FOLDS times the thresholds it passes, plus its fold."""
    at_level = np.bincount(cells, minlength=FOLDS * (levels + 1)).reshape(-1, FOLDS).T
    return np.cumsum(np.ascontiguousarray(at_level[:, :0:-1]), axis=1)[:, ::-1]


@dataclass(frozen=True, eq=False)
class _SortedClass:
    """One class of independent rows, in order of score, so that counting is mostly a search."""

    scores: FloatArray
    folds: NDArray[np.uint8]

    def along(self, grid: FloatArray) -> IntArray:
        """The rows flagged: folds by thresholds."""
        rows = np.diff(self.scores.searchsorted(grid), prepend=0, append=len(self.scores))
        cells = np.repeat(FOLDS * np.arange(len(rows)), rows)
        return _from_each_level(np.add(cells, self.folds, out=cells), len(grid))

    def by_unit(self, cuts: FloatArray) -> IntArray:
        if (cuts == cuts[0]).all():
            return len(self.scores) - self.scores.searchsorted(cuts[:1])
        starts = enumerate(self.scores.searchsorted(cuts))
        return np.array([sum(np.count_nonzero(self.folds[at:] == fold) for fold, at in starts)])

    def folds_between(self, low: float, high: float, scores: FloatArray) -> NDArray[np.uint8]:
        """Of the rows from `low` to under `high`, whose `scores` are in the order of the file."""
        folds, start = np.empty(len(scores), dtype=np.uint8), self.scores.searchsorted(low)
        folds[np.argsort(scores, kind="stable")] = self.folds[start : start + len(scores)]
        return folds


@dataclass(frozen=True, eq=False)
class _GroupedClass:
    """One class of rows, each with its group and that group's fold."""

    scores: FloatArray
    folds: NDArray[np.uint8]
    groups: IntArray
    units: int

    def along(self, grid: FloatArray) -> IntArray:
        cells = FOLDS * grid.searchsorted(self.scores, side="right") + self.folds
        return _from_each_level(cells, len(grid))

    def by_unit(self, cuts: FloatArray) -> IntArray:
        flagged = self.scores >= (cuts[0] if (cuts == cuts[0]).all() else cuts.take(self.folds))
        return np.bincount(self.groups[flagged], minlength=self.units)

    def folds_between(self, low: float, high: float, scores: FloatArray) -> NDArray[np.uint8]:
        return self.folds[(self.scores >= low) & (self.scores < high)]


class RowEvidence(Evidence):
    """Without groups the rows are put in order of score, so their order in a file cannot matter.

    Where only some rows are given, `among` says which. `ordered` saves sorting them again.
    """

    def __init__(
        self,
        truth: ArrayLike,
        scores: ArrayLike,
        groups: ArrayLike | None = None,
        among: BoolArray | None = None,
        ordered: Ordered | None = None,
    ) -> None:
        self._actual, self._scores = actual, values = binary_pair(truth, scores)
        self._among = np.ones(len(values), dtype=bool) if among is None else among
        self._ordered = ordered = ordered or Ordered(actual, values)
        self._sides = sides = [
            side.astype(values.dtype, copy=False) for side in (ordered.positive, ordered.negative)
        ]
        self.items = len(values)
        self.grid = distinct_scores(np.concatenate([_landmarks(side) for side in sides]))
        self._groups = None if groups is None else renumber(groups)
        self._classes: list[_SortedClass | _GroupedClass]
        if self._groups is None:
            self.sizes, self.examples = None, min(map(len, sides))
            self._classes = [*map(_SortedClass, sides, dealt(*map(len, sides)))]
            self._in_units = [np.array([len(side)]) for side in sides]
        else:
            self.sizes = np.bincount(self._groups)
            members = [self._groups[rows] for rows in (actual, ~actual)]
            self._in_units = [np.bincount(each, minlength=len(self.sizes)) for each in members]
            self.examples = int(min(map(np.count_nonzero, self._in_units)))
            folds = deal(self._in_units[0] > 0)
            self._classes = [
                _GroupedClass(values[rows], folds[each], each, len(folds))
                for rows, each in zip((actual, ~actual), members, strict=True)
            ]
        tp, fp = (each.along(self.grid) for each in self._classes)
        self.by_fold = Counts(tp, fp, tp[:, :1] - tp)
        self.fold_items = self.by_fold.predicted[:, :1].sum(axis=1)

    @lazy
    def sweep(self) -> Sweep:
        return self._ordered.sweep() if self._groups is None else self.training()

    def unit_counts(self, thresholds: FloatArray) -> Counts:
        cuts = in_precision(thresholds, self._scores.dtype)
        tp, fp = (each.by_unit(cuts) for each in self._classes)
        return Counts(tp, fp, self._in_units[0] - tp, self._in_units[1] - fp)

    def flags(self, thresholds: FloatArray) -> BoolArray:
        """Which rows are flagged, in the order of the file, with a threshold for each fold."""
        cuts = in_precision(thresholds, self._scores.dtype)
        flagged = self._scores >= cuts.max()
        # Only between the thresholds does a row's fold matter.
        between = np.flatnonzero((self._scores >= cuts.min()) & ~flagged)
        for each, side in zip(self._classes, (True, False), strict=True):
            rows = between[self._actual[between] == side]
            scores = self._scores[rows]
            flagged[rows] = scores >= cuts[each.folds_between(cuts.min(), cuts.max(), scores)]
        return self._spread(flagged)

    def row_folds(self) -> NDArray[np.uint8]:
        """Each row's fold, in the order of the file; FOLDS for a row that was not given."""
        given = np.empty(self.items, dtype=np.uint8)
        for each, rows in zip(self._classes, (self._actual, ~self._actual), strict=True):
            given[rows] = each.folds_between(-np.inf, np.inf, self._scores[rows])
        folds = np.full(len(self._among), FOLDS, dtype=np.uint8)
        folds[self._among] = given
        return folds

    def _spread(self, values: BoolArray) -> BoolArray:
        if len(values) == len(self._among):
            return values
        spread = np.zeros(len(self._among), dtype=bool)
        spread[self._among] = values
        return spread

    def item_counts(self, thresholds: FloatArray) -> ItemCounts:
        return ItemCounts.of_rows(self._spread(self._actual), self.flags(thresholds), self._among)

    def rates(self) -> Rates:
        if self._groups is None:
            return independent_rates(self.sweep)
        return grouped_rates(self._actual, self._scores, self._groups, self.grid)

    def specificity(self) -> Share:
        if self._groups is None:
            return Share.of(*SPECIFICITY.parts(self.sweep))
        alarms = grouped_rates(~self._actual, self._scores, self._groups, self.grid).recall
        return Share(np.maximum(alarms.trials - alarms.hits, 0), alarms.trials)

    def tidy(self, threshold: float, low: float, high: float) -> float:
        def below(cut: float) -> int:
            value = in_precision(cut, self._scores.dtype)
            return sum(int(side.searchsorted(value)) for side in self._sides)

        negligible = min(map(len, self._sides)) // 500
        exact = below(threshold)
        options = roundings(threshold, low, high)
        return next((cut for cut in options if abs(below(cut) - exact) <= negligible), threshold)


def grouped_rates(
    actual: BoolArray, scores: FloatArray, groups: IntArray, thresholds: ArrayLike
) -> Rates:
    """Precision and recall at each threshold, allowing for groups.

    A table of groups by thresholds would be too large. Each group's rows are instead added from
    its top score down, and what each row adds to the sums of products is binned by threshold.
    """
    cuts, back = np.unique(in_precision(thresholds, scores.dtype), return_inverse=True)
    span = len(cuts) + 1
    missed_cuts = len(cuts) - np.searchsorted(cuts, scores, side="right")
    keys = np.sort((groups * span + missed_cuts) * 2 + actual)
    hit, (group, depth) = keys & 1, np.divmod(keys >> 1, span)
    sizes, positives = np.bincount(groups), np.bincount(group, weights=hit)
    flagged = np.arange(1, len(keys) + 1) - (np.cumsum(sizes) - sizes)[group]
    tp = np.cumsum(hit) - (np.cumsum(positives) - positives)[group]

    def summed(steps: NDArray[Any] | None) -> FloatArray:
        by_depth = np.bincount(depth, weights=steps, minlength=span)
        return np.asarray(np.cumsum(by_depth)[:-1][::-1][back], dtype=np.float64)

    hits, hits_hits = summed(hit), summed(hit * (2 * tp - 1))
    predicted = (hits_hits, summed(tp + hit * (flagged - 1)), summed(2 * flagged - 1))
    true = (hits_hits, summed(hit * positives[group]), np.asarray(positives @ positives, float))
    return Rates(
        Share.clustered(hits, summed(None), predicted),
        Share.clustered(hits, np.full(len(hits), positives.sum()), true),
    )
