"""A sweep: the counts at every threshold, computed once."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    binary_pair,
    in_precision,
    sorted_scores,
)
from metrics_core.confusion import Confusion, Counts, mapped
from metrics_core.lazy import lazy

WINDOW = 1024
# Up to this share of positives, taking them out is quicker than sorting the negatives.
_FEW = 0.08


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
            return mapped(self, lambda _: np.zeros_like(index))
        above = index == len(self.thresholds)
        found = self.take(np.where(above, 0, index))
        tp, fp = np.where(above, 0, found.tp), np.where(above, 0, found.fp)
        if found.tn is None:
            return Counts(tp, fp, found.positives - tp)
        negatives = found.fp + found.tn
        everything = np.isneginf(in_precision(thresholds, self.thresholds.dtype))
        tp, fp = np.where(everything, found.positives, tp), np.where(everything, negatives, fp)
        return Counts(tp, fp, found.positives - tp, negatives - fp)

    def at(self, threshold: float) -> Confusion:
        """The counts at one threshold."""
        return self.lookup([threshold]).total()

    @property
    def average_precision(self) -> float:
        """Precision weighted by each step in recall, as in scikit-learn; NaN with no positives."""
        positives = self.tp[:1].sum() + self.fn[:1].sum()
        if not positives:
            return float("nan")
        steps = np.append(np.flatnonzero(self.tp[:-1] != self.tp[1:]), len(self.tp) - 1)
        tp = self.tp[steps]
        gained = tp - np.append(tp[1:], 0)
        area = np.sum(gained * (tp / np.maximum(tp + self.fp[steps], 1)))
        if self.tn is not None:  # Items below the lowest threshold cross last, together.
            area += self.fn[0] * (positives / (positives + self.fp[0] + self.tn[0]))
        return float(area / positives)


def distinct(ordered: FloatArray) -> tuple[FloatArray, IntArray]:
    """Each distinct value of a sorted array, and how many values are below it."""
    is_first = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    below = np.flatnonzero(is_first).astype(np.int64, copy=False)
    return ordered.take(below), below


def positions(ordered: FloatArray, wanted: FloatArray) -> IntArray:
    """`searchsorted` for ascending `wanted`, in windows short enough to stay in the cache."""
    found = np.empty(len(wanted), dtype=np.int64)
    starts = np.searchsorted(ordered, wanted[::WINDOW]).tolist()
    for window, (start, end) in enumerate(pairwise([*starts, len(ordered)])):
        part = slice(window * WINDOW, (window + 1) * WINDOW)
        np.add(ordered[start:end].searchsorted(wanted[part]), start, out=found[part])
    return found


@dataclass(frozen=True, eq=False)
class Ordered:
    """The scores in ascending order, sorted once for all that needs them so.

    They may come out wider than `values`, in whose precision thresholds are compared.
    """

    actual: BoolArray
    values: FloatArray

    @lazy
    def every(self) -> FloatArray:
        return sorted_scores(self.values)

    @lazy
    def positive(self) -> FloatArray:
        return sorted_scores(self.values.compress(self.actual))

    @lazy
    def negative(self) -> FloatArray:
        if len(self.positive) > _FEW * len(self.values):
            return sorted_scores(self.values.compress(~self.actual))
        scores, earlier = distinct(self.positive)
        # Each positive takes out one score from the start of the run that it is tied with.
        shifts = positions(self.every, scores) - earlier
        places = np.repeat(shifts, np.diff(earlier, append=len(self.positive)))
        return np.delete(self.every, places + np.arange(len(places)))

    def ranks(self) -> tuple[FloatArray, IntArray, IntArray]:
        """The distinct scores, how many are below each, and the positives' places among them."""
        thresholds, below = distinct(self.every)
        places = positions(thresholds, self.positive)
        return thresholds.astype(self.values.dtype, copy=False), below, places

    def sweep(self) -> Sweep:
        """At every distinct score."""
        thresholds, below, places = self.ranks()
        fn = between_positives(np.arange(len(places) + 1, dtype=np.int64), places, len(thresholds))
        tn = np.subtract(below, fn, out=below)
        tp, fp = len(places) - fn, len(self.every) - len(places) - tn
        return Sweep(tp, fp, fn, tn, thresholds=thresholds)


def between_positives(values: NDArray[Any], places: IntArray, length: int) -> NDArray[Any]:
    """For each of `length` thresholds, `values[k]`, where k positives score below it."""
    return np.repeat(values, np.diff(places, prepend=-1, append=length - 1))


def score_sweep(truth: ArrayLike, scores: ArrayLike) -> Sweep:
    """Count the outcomes of `score >= threshold` at each distinct score, lowest first.

    `truth` is 0/1 and `scores` has its shape. Scores may be any finite numbers.
    """
    return Ordered(*binary_pair(truth, scores)).sweep()
