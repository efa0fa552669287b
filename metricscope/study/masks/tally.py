"""One label's counts for every image, in the compact form in which a study keeps them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core import Counts
from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metricscope.study.images import ImageSweeps

# One image's counts: the totals, then each curve. No image has 2**31 pixels, so 32 bits hold them.
CountRow = NDArray[np.int32]
# Stands for any label that neither of an image's masks holds.
ABSENT = ""
_TOTALS, _CURVES = 4, 5
# A sum of scores is kept as its whole part and so many of these, so that rows still add up.
_FRACTION = 2.0**-30


def row_of(
    counted: int, positives: int, objects: int, object_pixels: int, curves: Sequence[IntArray]
) -> CountRow:
    """`curves` are pixel tp and fp, then predicted, found and outlined objects, by threshold."""
    return np.concatenate([[counted, positives, objects, object_pixels], *curves], dtype=np.int32)


def with_sums(row: CountRow, sums: FloatArray) -> CountRow:
    """Append an image's `pixels.score_sums`."""
    fraction, whole = np.modf(sums)
    return np.append(row, np.rint([whole, fraction / _FRACTION]).astype(np.int32))


@dataclass(frozen=True, eq=False)
class Tally:
    """`rows` has one row for each image, all zero for an image that is left out."""

    thresholds: FloatArray
    complete: bool
    rows: NDArray[np.signedinteger[Any]]

    @property
    def mean_object_area(self) -> FloatArray:
        return np.asarray(ratio(self.rows[:, 3], self.rows[:, 2]))

    @property
    def _end_of_curves(self) -> int:
        return _TOTALS + _CURVES * len(self.thresholds)

    @property
    def score_sums(self) -> FloatArray | None:
        whole, fraction = np.hsplit(self.rows[:, self._end_of_curves :], 2)
        return whole + fraction * _FRACTION if whole.size else None

    def only(self, images: BoolArray) -> "Tally":
        return replace(self, rows=self.rows * images[:, None])

    def pooled(self) -> ImageSweeps:
        """The sums over the images, as one row."""
        total = self.rows.sum(axis=0, dtype=np.int64, keepdims=True)
        return replace(self, rows=total).sweeps(np.ones(1, dtype=bool))

    def sweeps(self, known: BoolArray) -> ImageSweeps:
        return self._sweeps(known, lambda curve: curve.astype(np.int64))

    def sweeps_at(self, index: IntArray, thresholds: FloatArray, known: BoolArray) -> ImageSweeps:
        """The columns at these positions; past the last one nothing is predicted."""

        def picked(curve: NDArray[Any]) -> IntArray:
            columns = curve.take(index, axis=1, mode="clip").astype(np.int64)
            columns[:, index == curve.shape[1]] = 0
            return columns

        return replace(self._sweeps(known, picked), thresholds=thresholds, complete=False)

    def _sweeps(self, known: BoolArray, read: Callable[[NDArray[Any]], IntArray]) -> ImageSweeps:
        counted, positives, objects = (self.rows[:, [at]].astype(np.int64) for at in range(3))
        tp, fp, predicted, found, outlined = map(
            read, np.hsplit(self.rows[:, _TOTALS : self._end_of_curves], _CURVES)
        )
        predicted -= found
        return ImageSweeps(
            thresholds=self.thresholds,
            complete=self.complete,
            known=known,
            objects=Counts(found, predicted, objects - found),
            outlined=outlined,
            pixels=Counts(tp, fp, positives - tp, counted - positives - fp),
        )


class TallyBuilder:
    """Gathers rows as they arrive, without knowing beforehand which labels there will be."""

    def __init__(self, images: int) -> None:
        self.known = np.zeros(images, dtype=bool)
        self._rows: dict[str, NDArray[np.int32]] = {}
        self._given: dict[str, BoolArray] = {}

    @property
    def labels(self) -> list[str]:
        return [label for label in self._rows if label != ABSENT]

    def add(self, image: int, rows: Mapping[str, CountRow]) -> None:
        self.known[image] = True
        for label, row in rows.items():
            if label not in self._rows:
                self._rows[label] = np.zeros((len(self.known), len(row)), dtype=np.int32)
                self._given[label] = np.zeros_like(self.known)
            self._rows[label][image], self._given[label][image] = row, True

    def take(self, label: str, images: IntArray) -> NDArray[np.int32]:
        """Hand over one label's rows for these images."""
        if label not in self._rows:
            return self._rows[ABSENT][images]
        rows, missing = self._rows.pop(label), self.known & ~self._given[label]
        if missing.any():
            rows[missing] = self._rows[ABSENT][missing]
        return rows if len(images) == len(rows) else rows[images]
