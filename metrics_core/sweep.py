"""A sweep: the counts at every threshold, computed once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import BoolArray, FloatArray, IntArray, binary_pair, in_precision
from metrics_core.confusion import Confusion, Counts


def locate(grid: FloatArray, complete: bool, thresholds: ArrayLike) -> tuple[IntArray, BoolArray]:
    """Each threshold's position in a grid that spans the scores, and whether it is exact there.

    Position `len(grid)` is above every score: nothing is predicted.
    """
    wanted = in_precision(thresholds, grid.dtype)
    if np.isnan(wanted).any():
        raise ValueError("a threshold is NaN; give a number")
    index = np.asarray(np.searchsorted(grid, wanted), dtype=np.int64)
    if complete or not len(grid):
        return index, np.ones(wanted.shape, dtype=bool)
    on_grid = grid[np.minimum(index, len(grid) - 1)] == wanted
    return index, on_grid | np.isinf(wanted)


def with_nothing_predicted(counts: Counts) -> Counts:
    """Append, along the last axis, the counts of a threshold above every score."""
    shape = (*counts.tp.shape[:-1], 1)

    def extend(values: IntArray, last: IntArray | None = None) -> IntArray:
        if last is None or not last.size:
            last = np.zeros(shape, dtype=np.int64)
        return np.concatenate([values, last], axis=-1)

    first = counts.take((..., slice(0, 1)))
    tn = None if counts.tn is None else extend(counts.tn, first.fp + counts.tn[..., :1])
    return Counts(extend(counts.tp), extend(counts.fp), extend(counts.fn, first.positives), tn)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep(Counts):
    """Entry i holds the counts of `score >= thresholds[i]`.

    `thresholds` ascend, in the precision of the scores. `complete` says that they include every
    distinct score, which makes a look-up exact anywhere; otherwise it is exact only on them.
    """

    thresholds: FloatArray
    complete: bool = True

    def lookup(self, thresholds: ArrayLike) -> Counts:
        """The counts at each of these thresholds."""
        index, exact = locate(self.thresholds, self.complete, thresholds)
        if not exact.all():
            raise ValueError("a threshold is not on this sweep's grid; sweep again with it")
        if not len(self.thresholds):
            return with_nothing_predicted(self).take(index)
        above = index == len(self.thresholds)
        found = self.take(np.where(above, 0, index))
        tp, fp = np.where(above, 0, found.tp), np.where(above, 0, found.fp)
        tn = None if found.tn is None else found.tn + found.fp - fp
        return Counts(tp, fp, found.positives - tp, tn)

    def at(self, threshold: float) -> Confusion:
        """The counts at one threshold."""
        return self.lookup([threshold]).total()

    @property
    def average_precision(self) -> float:
        """Precision weighted by each step in recall, as in scikit-learn; NaN with no positives."""
        positives = self.positives[:1].sum()
        if not positives:
            return float("nan")
        gained = self.tp - np.append(self.tp[1:], 0)
        step = gained != 0
        return float(np.sum(gained[step] * self.take(step).precision) / positives)


def score_sweep(truth: ArrayLike, scores: ArrayLike) -> Sweep:
    """Sweep 0/1 truth against scores of the same shape, with a threshold at each distinct score."""
    actual, values = binary_pair(truth, scores)
    ordered, positive = np.sort(values), np.sort(values[actual])
    is_first = np.ones(len(ordered), dtype=bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    below = np.flatnonzero(is_first).astype(np.int64)
    thresholds = ordered[below]
    positives_at = np.bincount(np.searchsorted(thresholds, positive), minlength=len(thresholds))
    fn = np.cumsum(positives_at, dtype=np.int64) - positives_at
    tp = len(positive) - fn
    return Sweep(tp, len(ordered) - below - tp, fn, below - fn, thresholds=thresholds)
