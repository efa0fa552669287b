"""Evidence from images, which are kept whole: their pixels and objects are never independent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, FloatArray, IntArray, sum_by
from metrics_core.confusion import Counts, ItemCounts
from metrics_core.decide.evidence import FOLDS, Evidence, deal, roundings
from metrics_core.measures import (
    IOU,
    MATCHED_IOU,
    PRECISION,
    RECALL,
    SPECIFICITY,
    CountMeasure,
    Needs,
)
from metrics_core.policy import NOTHING
from metrics_core.stats.intervals import Rates, Share
from metrics_core.sweep import locate


def number_units(known: BoolArray, groups: IntArray | None) -> IntArray:
    """Each image's unit, numbered from 0; -1 for an image that is left out."""
    units = np.full(len(known), -1, dtype=np.int64)
    names = np.flatnonzero(known) if groups is None else groups[known]
    units[known] = np.unique(names, return_inverse=True)[1]
    return units


def image_share(measure: CountMeasure, counts: Counts, units: IntArray) -> Share:
    """A share at each threshold, from counts of images by thresholds."""
    size = units.max(initial=-1) + 1
    return Share.of_clusters(*(sum_by(part, units, size) for part in measure.parts(counts)))


def image_rates(counts: Counts, units: IntArray) -> Rates:
    return Rates(image_share(PRECISION, counts, units), image_share(RECALL, counts, units))


class ImageEvidence(Evidence):
    """`counts` are images by thresholds; `units` is from `number_units`.

    `outlines` are the same for pixels, or for detections with their IoU, whatever is priced.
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
        outlines: ItemCounts | None = None,
    ) -> None:
        self._counts, self._units, self._complete = counts, units, complete
        self._outlines = outlines
        self._parts_by_fold: dict[CountMeasure, list[NDArray[Any]]] = {}
        self.grid, self.scored = thresholds, detections
        if detections:
            self.trivial = (NOTHING,)
        self._matched_iou = None if outlines is None else outlines.matched_iou
        self.overlap = IOU if self._matched_iou is None else MATCHED_IOU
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

    def _item_values(self, values: NDArray[Any], thresholds: FloatArray) -> NDArray[Any]:
        """From images by thresholds, each image's entry at its fold's; 0 past the last one."""
        index = locate(self.grid, True, thresholds)[0][self._folds]
        inside = np.flatnonzero((index < len(self.grid)) & (self._units >= 0))
        picked = np.zeros(len(index), dtype=values.dtype)
        picked[inside] = values[inside, index[inside]]
        return picked

    def item_counts(self, thresholds: FloatArray) -> ItemCounts:
        counts, known = self._counts, self._units >= 0
        tp, fp = (self._item_values(part, thresholds) for part in (counts.tp, counts.fp))
        tn = None if counts.tn is None else (counts.fp[:, 0] + counts.tn[:, 0]) * known - fp
        iou = self._matched_iou
        matched = None if iou is None else self._item_values(iou, thresholds)
        matching = counts.matching if isinstance(counts, ItemCounts) else None
        matching = matching and matching.mapped(lambda each: self._item_values(each, thresholds))
        fn = self._positives - tp
        return ItemCounts(tp, fp, fn, tn, known=known, matched_iou=matched, matching=matching)

    def item_thresholds(self, thresholds: FloatArray) -> FloatArray:
        """From one for each fold, one for each image."""
        return thresholds.take(self._folds)

    def unit_counts(self, thresholds: FloatArray) -> Counts:
        counts = self.item_counts(thresholds)
        return Counts(*map(self._by_unit, (counts.tp, counts.fp, counts.fn)))

    def curve(self, measure: CountMeasure, without: int | None = None) -> FloatArray:
        if measure not in self._parts_by_fold:
            of_objects = Needs.OBJECTS in measure.needs
            parts = measure.parts(self._counts if of_objects else self._outlines or self._counts)
            self._parts_by_fold[measure] = [*map(self._by_fold, parts)]
        kept = np.arange(FOLDS) != without
        sums = (part[kept].sum(axis=0) for part in self._parts_by_fold[measure])
        return np.asarray(measure.combine(*sums))

    def rates(self) -> Rates:
        return image_rates(self._counts, self._units)

    def specificity(self) -> Share | None:
        pixels = self._outlines or self._counts
        return None if pixels.tn is None else image_share(SPECIFICITY, pixels, self._units)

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
