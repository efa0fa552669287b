"""Evidence from scored rows, which may come in groups."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    binary_pair,
    distinct_scores,
    flag,
    in_precision,
    sorted_scores,
)
from metrics_core.confusion import Counts, ItemCounts
from metrics_core.decide.evidence import FOLDS, Evidence, deal, roundings
from metrics_core.measures import SPECIFICITY
from metrics_core.stats.intervals import Rates, Share, independent_rates
from metrics_core.sweep import Sweep, score_sweep

WHOLE_GRID_ROWS = 2500
RANKS_FROM_EACH_END = 400


def renumber(groups: ArrayLike) -> IntArray:
    """Group numbers from 0 with no gaps."""
    codes = np.asarray(groups, dtype=np.int64)
    return np.asarray((np.cumsum(np.bincount(codes) > 0) - 1)[codes], dtype=np.int64)


def _ascending(scores: FloatArray) -> FloatArray:
    """In their own precision, in which thresholds are compared."""
    return sorted_scores(scores).astype(scores.dtype, copy=False)


def _landmarks(ordered: FloatArray) -> FloatArray:
    """Sorted scores, thinned in the middle and complete at both ends."""
    if len(ordered) <= WHOLE_GRID_ROWS:
        return ordered
    ranks = np.geomspace(1, len(ordered) // 2, RANKS_FROM_EACH_END).astype(np.int64)
    return np.concatenate([ordered[ranks - 1], ordered[-ranks]])


class RowEvidence(Evidence):
    """Without groups the rows are put in order of score, so their order in a file cannot matter.

    Where only some rows are given, `among` says which.
    """

    def __init__(
        self,
        truth: ArrayLike,
        scores: ArrayLike,
        groups: ArrayLike | None = None,
        among: BoolArray | None = None,
    ) -> None:
        actual, values = self._given = binary_pair(truth, scores)
        self._among = np.ones(len(values), dtype=bool) if among is None else among
        self._classes = _ascending(values[actual]), _ascending(values[~actual])
        self.items = len(values)
        self.grid = distinct_scores(np.concatenate([_landmarks(side) for side in self._classes]))
        self._groups: IntArray | None = None
        self.sizes = None
        if groups is None:
            self._actual = np.arange(self.items) < len(self._classes[0])
            self._scores = np.concatenate(self._classes)
            self._folds = deal(self._actual)
            self.examples = min(map(len, self._classes))
        else:
            self._actual, self._scores, self._groups = actual, values, renumber(groups)
            self.sizes = np.bincount(self._groups)
            positives = self._by_group(actual)
            self._folds = deal(positives > 0)[self._groups]
            self.examples = int(min(np.sum(positives > 0), np.sum(positives < self.sizes)))
        self.by_fold = self._count_folds()
        self.fold_items = self.by_fold.predicted[:, :1].sum(axis=1)

    def _by_group(self, chosen: BoolArray) -> IntArray:
        if self._groups is None or self.sizes is None:
            return np.array([np.count_nonzero(chosen)], dtype=np.int64)
        return np.bincount(self._groups[chosen], minlength=len(self.sizes))

    def _count_folds(self) -> Counts:
        levels = len(self.grid) + 1
        cells = np.searchsorted(self.grid, self._scores, side="right")
        cells += levels * (self._folds + np.uint8(FOLDS) * self._actual).astype(np.int64)
        at_level = np.bincount(cells, minlength=2 * FOLDS * levels).reshape(2, FOLDS, levels)
        fp, tp = np.cumsum(at_level[..., :0:-1], axis=-1)[..., ::-1]
        return Counts(tp, fp, tp[:, :1] - tp)

    @cached_property
    def sweep(self) -> Sweep:
        if self._groups is not None:
            return self.training()
        return score_sweep(self._actual, self._scores)

    def unit_counts(self, thresholds: FloatArray) -> Counts:
        cuts = in_precision(thresholds, self._scores.dtype)
        same = (cuts == cuts[0]).all()
        flagged = flag(self._scores, cuts[0]) if same else self._scores >= cuts.take(self._folds)
        tp, fp = self._by_group(flagged & self._actual), self._by_group(flagged & ~self._actual)
        fn = self._by_group(self._actual) - tp
        return Counts(tp, fp, fn, (self.items if self.sizes is None else self.sizes) - tp - fp - fn)

    def fold_counts(self, thresholds: FloatArray) -> Counts:
        flagged = flag(self._scores, np.asarray(thresholds)[self._folds])
        cells = self._folds * 4 + 2 * self._actual + flagged
        tn, fp, fn, tp = np.bincount(cells, minlength=4 * FOLDS).reshape(FOLDS, 4).T
        return Counts(tp, fp, fn, tn)

    @cached_property
    def _given_folds(self) -> NDArray[np.uint8]:
        if self._groups is not None:
            return self._folds
        actual, values = self._given
        folds = np.empty_like(self._folds)
        folds[np.lexsort((values, ~actual))] = self._folds
        return folds

    def item_counts(self, thresholds: FloatArray) -> ItemCounts:
        (actual, values), among = self._given, self._among
        truth, flagged = np.zeros((2, len(among)), dtype=bool)
        truth[among], flagged[among] = actual, flag(values, thresholds[self._given_folds])
        return ItemCounts.of_rows(truth, flagged, among)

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
            return sum(int(np.searchsorted(side, value)) for side in self._classes)

        negligible, exact = min(map(len, self._classes)) // 500, below(threshold)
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
