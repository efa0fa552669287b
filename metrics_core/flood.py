"""The object sweep in one pass: pixels join a union-find from the highest level down.

Each blob keeps its area and its overlaps with true objects, and after each level only the blobs
that it touched are judged again. Importing this module imports Numba.
"""

import numpy as np

from metrics_core import flood_kernel as kernel
from metrics_core.arrays import BoolArray, FloatArray, IntArray, chunks
from metrics_core.flood_compiler import read_only
from metrics_core.flood_order import count_above, order_of
from metrics_core.grid import Levels
from metrics_core.matching import IOU_UNIT, ObjectFigures
from metrics_core.object_rules import ObjectRules
from metrics_core.regions import Ids, centres

MAX_PIXELS = 2**31 - 2
TRUE_PIXELS_PER_BUCKET = 16


class Flood:
    """One image or volume part-way through its sweep.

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
        if ids.ndim not in (2, 3) or ids.shape != levels.shape or levels.dtype != np.uint16:
            raise ValueError("ids and uint16 levels must be images or volumes of one shape")
        if ids.size > MAX_PIXELS:
            raise ValueError(f"the image has over {MAX_PIXELS:,} pixels; cut it into tiles")
        if ids.size and not (0 <= ids.min() <= ids.max() <= n and levels.max() <= n_thresholds):
            raise ValueError("an id or a level is out of range")
        self.levels, self.rules, self.level = levels, rules, n_thresholds
        self.counts = np.zeros((kernel.FIGURES, n_thresholds), dtype=np.int64)
        self.ids = read_only(ids.astype(np.int32, copy=False))
        self.floor = int(levels.min()) if skip_floor and levels.size else 0
        self.order = order_of(levels, n_thresholds, self.floor, rules.reach(ids.ndim))
        self.owner, peaks = self.order.joins, self.order.peaks
        self.roots, self.n_told = np.empty(0, dtype=np.int64), 0
        self.blobs = np.zeros((peaks + 1, kernel.BLOB_FIELDS), dtype=np.int32)
        self.touched = np.empty(peaks + 1, dtype=np.int32)
        self.truths = np.zeros((n + 1, kernel.TRUTH_FIELDS), dtype=np.int32)
        sizes = np.zeros(n + 1, dtype=np.int64)
        count_above(self.ids, 0, sizes)
        self.truths[:, kernel.SIZE] = sizes
        self.truths[:, kernel.LACKING] = np.maximum((sizes + 1) // 2, 1)
        true_pixels = int(sizes.sum())
        self.overlaps = np.empty((true_pixels + 2, kernel.OVERLAP_FIELDS), dtype=np.int32)
        buckets = min(peaks, true_pixels) + n + true_pixels // TRUE_PIXELS_PER_BUCKET
        self.buckets = np.zeros(1 << int(buckets).bit_length(), dtype=np.int32)
        self.tally = np.zeros(kernel.TALLY_FIELDS, dtype=np.int64)

    def sweep(self) -> ObjectFigures[IntArray, FloatArray]:
        """The figures at each stop."""
        self.lower_to(self.floor)
        if self.floor and self.levels.size >= self.rules.min_area:
            self.counts.T[: self.floor] = self._as_one_blob()
        predicted, found, outlined, merged, split, matches, fits = self.counts
        return ObjectFigures(predicted, found, outlined, merged, split, matches, fits / IOU_UNIT)

    def _as_one_blob(self) -> IntArray:
        """The figures when every pixel is predicted, and so every true object is seen."""
        blobs = np.zeros((2, kernel.BLOB_FIELDS), dtype=np.int32)
        truths, tally = np.zeros_like(self.truths), np.zeros_like(self.tally)
        sizes = truths[:, kernel.SIZE] = self.truths[:, kernel.SIZE]
        whole = blobs[1]
        whole[kernel.PARENT], whole[kernel.CLAIM] = 1, kernel.UNCOUNTED
        whole[kernel.AREA], whole[kernel.ON_TRUTH] = self.levels.size, sizes.sum()
        whole[kernel.BEST] = whole[kernel.SNUG] = largest = sizes.argmax()
        whole[kernel.SHARED], tally[kernel.MERGED] = sizes[largest], np.count_nonzero(sizes)
        kernel.judge(blobs, truths, tally, 1, 1, float(self.rules.iou))
        return tally[: kernel.FIGURES]

    def lower_to(self, stop: int) -> None:
        """Add every pixel that is predicted at this stop."""
        kernel.pour(
            int(self.level),
            int(stop) + 1,
            self.order.queue,
            self.order.bounds,
            self.order.offsets,
            self.owner,
            self.ids,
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
        return [int(stop) for stop in np.flatnonzero(np.diff(self.order.bounds)[1:])[::-1]]

    def verdicts(self) -> tuple[IntArray, BoolArray, Ids, Ids]:
        """Each blob that was not absorbed by the last call, and whether it now counts; and for
        those that do, the true id that each claims (or 0) and the pixels they share.
        """
        born = np.arange(self.n_told, self.tally[kernel.BLOBS]) + 1
        blobs = np.concatenate([self.roots, born])
        rows = self.blobs.take(blobs, axis=0)
        self.roots, self.n_told = blobs[rows[:, kernel.PARENT] == blobs], self.n_told + len(born)
        counted = rows[:, kernel.CLAIM] != kernel.UNCOUNTED
        return blobs, counted, rows[:, kernel.CLAIM][counted], rows[:, kernel.SHARED][counted]

    def seen(self) -> BoolArray:
        """Which true ids (0 to n) now have at least half their pixels in blobs that count."""
        return self.truths[:, kernel.LACKING] <= 0

    def summits(self) -> IntArray:
        """For each blob, an x, y (and z) that is on it for as long as it lasts.

        All pixels must be in, and the flood is of no use afterwards.
        """
        del self.order
        levels, peaks = self.levels.ravel(), self.blobs[:, kernel.PEAK].astype(np.uint16)
        for part in chunks(len(levels)):
            owner = self.owner[part]
            owner *= levels[part] > 0
            owner *= peaks.take(owner) == levels[part]
        return centres(self.owner.reshape(self.levels.shape), len(self.blobs) - 1)
