"""The four confusion counts and the rates that follow from them."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import FloatArray, IntArray, binary_pair, flag, ratio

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
        return cast(Rate, ratio(self.tp, self.predicted))

    @property
    def recall(self) -> Rate:
        return cast(Rate, ratio(self.tp, self.positives))

    @property
    def f1(self) -> Rate:
        return cast(Rate, ratio(2 * self.tp, self.predicted + self.positives))

    @property
    def dice(self) -> Rate:
        """F1, under the name it has when the items are pixels."""
        return self.f1

    @property
    def iou(self) -> Rate:
        return cast(Rate, ratio(self.tp, self.positives + self.fp))

    @property
    def accuracy(self) -> Rate:
        if self.tn is None:
            return cast(Rate, ratio(self.tp, 0))
        return cast(Rate, ratio(self.tp + self.tn, self.positives + self.fp + self.tn))


@dataclass(frozen=True)
class Confusion(Outcomes[int, float]):
    """The counts at one threshold. A rate of 0/0 is NaN."""


@dataclass(frozen=True, eq=False)
class Counts(Outcomes[IntArray, FloatArray]):
    """Counts as int64 arrays of one shape: per threshold, per item, or items by thresholds."""

    def take(self, index: Any) -> "Counts":
        """Index every array alike."""
        tn = None if self.tn is None else self.tn[index]
        return Counts(self.tp[index], self.fp[index], self.fn[index], tn)

    def sum(self, axis: int = 0) -> "Counts":
        tn = None if self.tn is None else self.tn.sum(axis)
        return Counts(self.tp.sum(axis), self.fp.sum(axis), self.fn.sum(axis), tn)

    def total(self) -> Confusion:
        tn = None if self.tn is None else int(self.tn.sum())
        return Confusion(int(self.tp.sum()), int(self.fp.sum()), int(self.fn.sum()), tn)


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
