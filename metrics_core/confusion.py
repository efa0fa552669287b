"""The four confusion counts and the rates that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import BoolArray, FloatArray, IntArray, binary_pair, flag
from metrics_core.measures import ACCURACY, F1, IOU, PRECISION, RECALL

Count = TypeVar("Count", int, IntArray)
Rate = TypeVar("Rate", float, FloatArray)


@dataclass(frozen=True, eq=False)
class Outcomes(Generic[Count, Rate]):
    """Counts with their rates. `tn` is None for objects, which have no true negatives."""

    tp: Count
    fp: Count
    fn: Count
    tn: Count | None = None

    @property
    def positives(self) -> Count:
        return self.tp + self.fn

    @property
    def predicted(self) -> Count:
        return self.tp + self.fp

    @property
    def precision(self) -> Rate:
        return cast(Rate, PRECISION.of(self))

    @property
    def recall(self) -> Rate:
        return cast(Rate, RECALL.of(self))

    @property
    def f1(self) -> Rate:
        return cast(Rate, F1.of(self))

    @property
    def dice(self) -> Rate:
        """F1, under the name it has when the items are pixels."""
        return self.f1

    @property
    def iou(self) -> Rate:
        return cast(Rate, IOU.of(self))

    @property
    def accuracy(self) -> Rate:
        return cast(Rate, ACCURACY.of(self))


@dataclass(frozen=True)
class Confusion(Outcomes[int, float]):
    """The counts at one threshold. A rate of 0/0 is NaN."""


@dataclass(frozen=True, eq=False)
class Counts(Outcomes[IntArray, FloatArray]):
    """Counts as int64 arrays of one shape: per threshold, per item, or items by thresholds."""

    def take(self, index: Any) -> "Counts":
        return mapped(self, lambda cell: cell[index])

    def sum(self, axis: int = 0) -> "Counts":
        return mapped(self, lambda cell: cell.sum(axis))

    def total(self) -> Confusion:
        tn = None if self.tn is None else int(self.tn.sum())
        return Confusion(int(self.tp.sum()), int(self.fp.sum()), int(self.fn.sum()), tn)


def mapped(counts: Counts, change: Callable[[IntArray], IntArray]) -> Counts:
    tn = None if counts.tn is None else change(counts.tn)
    return Counts(change(counts.tp), change(counts.fp), change(counts.fn), tn)


@dataclass(frozen=True, eq=False)
class Matching:
    """What masks count of their objects besides `Counts`, as `matching.ObjectFigures` defines it.

    The integers may be as narrow as 16 bits.
    """

    merged: NDArray[np.signedinteger[Any]]
    split: NDArray[np.signedinteger[Any]]
    matches: NDArray[np.signedinteger[Any]]
    iou_sum: FloatArray

    def mapped(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> "Matching":
        return Matching(*map(change, vars(self).values()))

    def take(self, index: Any) -> "Matching":
        return self.mapped(lambda cell: cell[index])


@dataclass(frozen=True, eq=False)
class Boundaries:
    """Each image's measures of `boundary.Distances`; NaN where undefined, or it is left out."""

    hd95: FloatArray
    assd: FloatArray
    nsd: FloatArray

    def mapped(self, change: Callable[[FloatArray], FloatArray]) -> "Boundaries":
        return Boundaries(*map(change, vars(self).values()))


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemCounts(Counts):
    """Counts with the items on the first axis, and what else a `CountMeasure` may need of them.

    Items that are not `known` hold zeros. `matched_iou` sums the IoUs of a detector's hits, and
    `prices` are those of a false alarm and a miss. `boundaries` are there only if asked for.
    """

    known: BoolArray
    matched_iou: FloatArray | None = None
    matching: Matching | None = None
    boundaries: Boundaries | None = None
    prices: tuple[float, float] = (1.0, 1.0)

    @classmethod
    def of_rows(cls, truth: BoolArray, flagged: BoolArray, known: BoolArray) -> "ItemCounts":
        cells = (flagged & truth, flagged & ~truth, ~flagged & truth, ~flagged & ~truth)
        return cls(*((cell & known).astype(np.int64) for cell in cells), known=known)

    def pooled_with(self, other: "ItemCounts") -> "ItemCounts":
        """Two labels of the same items together. An item is then known if it is on both."""
        tn = None if self.tn is None or other.tn is None else self.tn + other.tn
        counts = self.tp + other.tp, self.fp + other.fp, self.fn + other.fn
        return ItemCounts(*counts, tn, known=self.known & other.known)


def confusion(truth: ArrayLike, scores: ArrayLike, threshold: float = 0.5) -> Confusion:
    """Count the outcomes of `score >= threshold` against 0/1 truth of the same shape."""
    if np.isnan(threshold):
        raise ValueError("the threshold is NaN; give a number")
    actual, values = binary_pair(truth, scores)
    flagged = flag(values, threshold)
    tp = int(np.count_nonzero(flagged & actual))
    fp = int(np.count_nonzero(flagged)) - tp
    fn = int(np.count_nonzero(actual)) - tp
    return Confusion(tp, fp, fn, actual.size - tp - fp - fn)
