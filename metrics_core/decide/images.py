"""Evidence from images, which are kept whole: their pixels and objects are never independent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.confusion import Counts
from metrics_core.decide.evidence import FOLDS, Evidence, deal, roundings
from metrics_core.policy import NOTHING
from metrics_core.stats.intervals import Rates, Share
from metrics_core.sweep import locate


def number_units(known: BoolArray, groups: IntArray | None) -> IntArray:
    """Each image's unit, numbered from 0; -1 for an image that is left out."""
    units = np.full(len(known), -1, dtype=np.int64)
    names = np.flatnonzero(known) if groups is None else groups[known]
    units[known] = np.unique(names, return_inverse=True)[1]
    return units


def sum_by(values: NDArray[Any], owners: IntArray, length: int) -> NDArray[Any]:
    """Add up the rows of each owner from 0 to `length` - 1."""
    totals = np.zeros((length + 1, *values.shape[1:]), dtype=np.result_type(values, np.int64))
    if values.ndim == 1:
        np.add.at(totals, owners, values)
    elif np.bincount(owners[owners >= 0]).max(initial=0) <= 1:
        totals[owners] = values
    else:
        for owner, row in zip(owners.tolist(), values, strict=True):
            totals[owner] += row
    return totals[:-1]


def image_rates(counts: Counts, units: IntArray) -> Rates:
    """Precision and recall at each threshold, from counts of images by thresholds."""
    tp, fp, fn = (
        sum_by(part, units, units.max(initial=-1) + 1) for part in (counts.tp, counts.fp, counts.fn)
    )
    return Rates(Share.of_clusters(tp, tp + fp), Share.of_clusters(tp, tp + fn))


class ImageEvidence(Evidence):
    """`counts` and both `iou_parts` are images by thresholds; `units` is from `number_units`.

    Keeping every detection still uses the model, so for detections it is not a trivial choice.
    """

    sizes: IntArray

    def __init__(
        self,
        counts: Counts,
        thresholds: FloatArray,
        units: IntArray,
        *,
        complete: bool = False,
        detections: bool = False,
        iou_parts: Callable[[], tuple[NDArray[Any], NDArray[Any]]] | None = None,
    ) -> None:
        self._counts, self._units, self._complete = counts, units, complete
        self._iou_parts = iou_parts
        self._iou_by_fold: list[NDArray[Any]] = []
        self.grid, self.scored = thresholds, detections
        if detections:
            self.trivial = (NOTHING,)
        self.sizes = np.bincount(units[units >= 0])
        self.items = int(self.sizes.sum())
        self._positives = counts.take((..., slice(0, 1))).positives.sum(axis=1) * (units >= 0)
        has_positive = self._by_unit(self._positives) > 0
        self.examples = int(has_positive.sum())
        self._folds = np.append(deal(has_positive).astype(np.int64), -1)[units]
        self.by_fold = Counts(*map(self._by_fold, (counts.tp, counts.fp, counts.fn)))
        self.fold_items = self._by_fold(np.ones_like(units))

    def _by_unit(self, values: IntArray) -> IntArray:
        return sum_by(values, self._units, len(self.sizes))

    def _by_fold(self, values: NDArray[Any]) -> NDArray[Any]:
        return sum_by(values, self._folds, FOLDS)

    def item_values(self, values: NDArray[Any], thresholds: FloatArray) -> NDArray[Any]:
        """From images by thresholds, each image's entry at its fold's; 0 past the last one."""
        index = locate(self.grid, True, thresholds)[0][self._folds]
        inside = np.flatnonzero((index < len(self.grid)) & (self._units >= 0))
        picked = np.zeros(len(index), dtype=values.dtype)
        picked[inside] = values[inside, index[inside]]
        return picked

    def item_counts(self, thresholds: FloatArray) -> Counts:
        tp, fp = (self.item_values(part, thresholds) for part in (self._counts.tp, self._counts.fp))
        return Counts(tp, fp, self._positives - tp)

    def unit_counts(self, thresholds: FloatArray) -> Counts:
        counts = self.item_counts(thresholds)
        return Counts(*map(self._by_unit, (counts.tp, counts.fp, counts.fn)))

    def iou(self, without: int | None = None) -> FloatArray:
        if self._iou_parts is None:
            return super().iou(without)
        if not self._iou_by_fold:
            self._iou_by_fold = [self._by_fold(part) for part in self._iou_parts()]
        kept = np.arange(FOLDS) != without
        return np.asarray(ratio(*(part[kept].sum(axis=0) for part in self._iou_by_fold)))

    def rates(self) -> Rates:
        return image_rates(self._counts, self._units)

    def tidy(self, threshold: float, low: float, high: float) -> float:
        """Off a complete grid, the counts are known only at its own thresholds."""
        index = int(locate(self.grid, True, threshold)[0])
        if index == len(self.grid):
            return NOTHING
        if not self._complete or not index:
            return float(self.grid[index])
        middle = float(self.grid[index - 1] + self.grid[index]) / 2
        aim = threshold if self.scored else middle
        options = [*roundings(aim, -np.inf, np.inf), threshold]
        return next(cut for cut in options if locate(self.grid, True, cut)[0] == index)
