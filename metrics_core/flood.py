"""The object sweep in one pass: pixels join a union-find from the highest level down.

Each blob keeps its area and its overlaps with true objects, and after each level only the blobs
that it touched are judged again. Importing this module imports Numba.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from metrics_core import flood_kernel as kernel
from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.grid import Levels
from metrics_core.matching import IOU_UNIT, ObjectFigures, judge_overlaps
from metrics_core.object_rules import ObjectRules
from metrics_core.regions import Ids, areas, centres

# In the order of the bits that `kernel.enqueue` sets.
NEIGHBOURS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)])
LOWEST_BIT = np.array([max((bits & -bits).bit_length() - 1, 0) for bits in range(256)])
MAX_PIXELS = 2**31 - 2
TRUE_PIXELS_PER_BUCKET = 16


@cache
def _links(connectivity: int) -> NDArray[np.uint8]:
    """For each set of earlier neighbours, those to join: one from each group that already touch."""

    def adjacent(steps: IntArray) -> BoolArray:
        size = np.abs(steps)
        return np.asarray((size.max(-1) if connectivity == 8 else size.sum(-1)) <= 1)

    present = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    joined = adjacent(NEIGHBOURS[:, None] - NEIGHBOURS) & present[:, None] & present[:, :, None]
    for _ in range(3):
        joined = joined @ joined
    reachable = present & adjacent(NEIGHBOURS)
    redundant = (np.tril(joined, -1) & reachable[:, None]).any(-1)
    return np.packbits(reachable & ~redundant, axis=1, bitorder="little").ravel()


class Flood:
    """One image part-way through its sweep.

    With `skip_floor` the pixels at the image's lowest level, often most of them, are never added:
    with them the whole image is one blob, which `sweep` can judge without them.
    """

    def __init__(
        self,
        ids: Ids,
        n: int,
        levels: Levels,
        n_thresholds: int,
        rules: ObjectRules,
        *,
        skip_floor: bool = False,
    ) -> None:
        # The compiled loops check no bounds, so everything that they index by is checked here.
        if ids.ndim != 2 or ids.shape != levels.shape or levels.dtype != np.uint16:
            raise ValueError("ids and uint16 levels must be images of one shape")
        if ids.size > MAX_PIXELS:
            raise ValueError(f"the image has over {MAX_PIXELS:,} pixels; cut it into tiles")
        if ids.size and not (0 <= ids.min() <= ids.max() <= n and levels.max() <= n_thresholds):
            raise ValueError("an id or a level is out of range")
        self.levels, self.rules, self.level = levels, rules, n_thresholds
        self.counts = np.zeros((kernel.FIGURES, n_thresholds), dtype=np.int64)
        self.owner = np.array(ids, dtype=np.int32, order="C").ravel()
        self.offsets = (NEIGHBOURS @ (ids.shape[1], 1))[LOWEST_BIT]
        self.floor = int(levels.min()) if skip_floor and levels.size else 0
        peaks = self._enqueue()
        self.blobs = np.zeros((peaks + 1, kernel.BLOB_FIELDS), dtype=np.int32)
        self.touched = np.empty(peaks + 1, dtype=np.int32)
        self.truths = np.zeros((n + 1, kernel.TRUTH_FIELDS), dtype=np.int32)
        self.true_areas = areas(ids, n)
        self.truths[1:, kernel.SIZE] = self.true_areas[1:]
        self.truths[:, kernel.LACKING] = np.maximum((self.true_areas + 1) // 2, 1)
        true_pixels = int(self.true_areas[1:].sum())
        self.overlaps = np.empty((true_pixels + 2, kernel.OVERLAP_FIELDS), dtype=np.int32)
        buckets = min(peaks, true_pixels) + n + true_pixels // TRUE_PIXELS_PER_BUCKET
        self.buckets = np.zeros(1 << int(buckets).bit_length(), dtype=np.int32)
        self.tally = np.zeros(kernel.TALLY_FIELDS, dtype=np.int64)

    def _enqueue(self) -> int:
        height, width = self.levels.shape
        padded = np.zeros((height + 2, width + 2), dtype=np.uint16)
        padded[1:-1, 1:-1] = self.levels
        histogram = np.zeros(self.level + 1, dtype=np.int64)
        kernel.count_levels(padded.ravel(), self.floor, histogram)
        self.bounds = np.concatenate([[0], np.cumsum(histogram)])
        self.queue = np.empty(self.bounds[-1], dtype=np.int64)
        links, earlier = _links(self.rules.connectivity), np.empty(width, dtype=np.uint8)
        return kernel.enqueue(padded, self.floor, links, earlier, self.bounds.copy(), self.queue)

    def sweep(self) -> ObjectFigures[IntArray, FloatArray]:
        """The figures at each stop."""
        self.lower_to(self.floor)
        if self.floor and self.levels.size >= self.rules.min_area:
            truth = np.flatnonzero(self.true_areas[1:]) + 1
            pairs = np.ones_like(truth), truth, self.true_areas[truth]
            area = np.array([0, self.levels.size])
            whole = judge_overlaps(*pairs, area, self.true_areas, self.rules).figures
            *counts, iou_sum = vars(whole).values()
            self.counts.T[: self.floor] = *counts, iou_sum * IOU_UNIT
        predicted, found, outlined, merged, split, matches, fits = self.counts
        return ObjectFigures(predicted, found, outlined, merged, split, matches, fits / IOU_UNIT)

    def lower_to(self, stop: int) -> None:
        """Add every pixel that is predicted at this stop."""
        kernel.pour(
            int(self.level),
            int(stop) + 1,
            self.queue,
            self.bounds,
            self.offsets,
            self.owner,
            self.blobs,
            self.truths,
            self.overlaps,
            self.buckets,
            self.touched,
            self.tally,
            self.counts,
            int(min(self.rules.min_area, MAX_PIXELS + 1)),
            float(self.rules.iou),
        )
        self.level = stop

    def changing_stops(self) -> list[int]:
        """The stops that predict more pixels than the stop above, highest first."""
        return [int(stop) for stop in np.flatnonzero(np.diff(self.bounds)[1:])[::-1]]

    def verdicts(self) -> tuple[IntArray, Ids, Ids]:
        """The blobs that now count, the true id that each claims (or 0), and the pixels shared."""
        blobs = self.blobs[: self.tally[kernel.BLOBS] + 1]
        counted = np.flatnonzero(blobs[1:, kernel.CLAIM] != kernel.UNCOUNTED) + 1
        return counted, blobs[counted, kernel.CLAIM], blobs[counted, kernel.SHARED]

    def seen(self) -> BoolArray:
        """Which true ids (0 to n) now have at least half their pixels in blobs that count."""
        return self.truths[:, kernel.LACKING] <= 0

    def summits(self) -> IntArray:
        """Once all pixels are in: for each blob, an x, y that is on it for as long as it lasts."""
        owner = np.where(self.levels > 0, self.owner.reshape(self.levels.shape), 0)
        at_peak = self.blobs[:, kernel.PEAK].take(owner) == self.levels
        return centres(owner * at_peak, len(self.blobs) - 1)
