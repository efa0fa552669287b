"""One label's counts for every image, in the compact form in which a study keeps them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_core import Counts
from metrics_core.arrays import BoolArray, FloatArray, IntArray, in_precision, ratio
from metrics_core.confusion import Boundaries, Matching
from metrics_core.matching import ObjectFigures
from metrics_core.sweep import locate
from metricscope.study.images import ImageSweeps

# One image's counts: how many are of objects, those, and then the rest, as `Rows` keeps them apart.
# No image has 2**31 pixels, so 32 bits hold them.
CountRow = NDArray[np.int32]
# Stands for any label that neither of an image's masks holds.
ABSENT = ""
_OF_OBJECTS = ("predicted", "found", "outlined", "merged", "split", "matches")
_TOTALS, _WIDE_CURVES = 4, 3
# A sum of scores is kept as its whole part and so many of these, so that rows still add up.
# A sum of IoUs is kept as so many of these for each true object, none of which adds over 1.
_FRACTION = 2.0**-30


def row_of(
    totals: tuple[int, int, int, int],
    pixels: Sequence[IntArray],
    figures: ObjectFigures[IntArray, FloatArray],
) -> CountRow:
    """`totals` are the pixels that count, the true pixels, the true objects and their pixels.

    `pixels` are tp and fp, by threshold like the `figures`.
    """
    objects = [getattr(figures, name) for name in _OF_OBJECTS]
    iou = np.rint(figures.iou_sum / (max(totals[2], 1) * _FRACTION)).astype(np.int32)
    narrow = len(objects) * len(iou)
    return np.concatenate([[narrow], *objects, totals, *pixels, iou], dtype=np.int32)


def with_sums(row: CountRow, sums: FloatArray) -> CountRow:
    """Append an image's `pixels.score_sums`."""
    fraction, whole = np.modf(sums)
    return np.append(row, np.rint([whole, fraction / _FRACTION]).astype(np.int32))


def boundary_row(measures: Iterable[tuple[float, float, float]]) -> CountRow:
    """HD95, ASSD and NSD at each threshold. Their bits travel and are cached as counts are."""
    return np.insert(np.array([*measures], dtype="<f8").view("<i4").ravel(), 0, 0)


class Rows(NamedTuple):
    """A row for each image. The counts of objects take 16 bits, unless one of them needs 32."""

    narrow: NDArray[np.signedinteger[Any]]
    wide: NDArray[np.signedinteger[Any]]

    @classmethod
    def of(cls, row: CountRow) -> "Rows":
        """For one image."""
        return cls(row[None, 1 : 1 + row[0]], row[None, 1 + row[0] :])

    def boundaries(self) -> Boundaries:
        """From those made by `boundary_row`."""
        measures = self.wide.astype("<i4").view("<f8")
        return Boundaries(*(measures[:, at::3] for at in range(3)))


@dataclass(frozen=True, eq=False)
class Tally:
    """The `rows` are all zero for an image that is left out."""

    thresholds: FloatArray
    complete: bool
    rows: Rows

    @property
    def mean_object_area(self) -> FloatArray:
        return np.asarray(ratio(self.rows.wide[:, 3], self.rows.wide[:, 2]))

    @property
    def _end_of_curves(self) -> int:
        return _TOTALS + _WIDE_CURVES * len(self.thresholds)

    @property
    def score_sums(self) -> FloatArray | None:
        whole, fraction = np.hsplit(self.rows.wide[:, self._end_of_curves :], 2)
        return whole + fraction * _FRACTION if whole.size else None

    def locate(self, wanted: FloatArray) -> tuple[IntArray, bool]:
        """The columns for these thresholds, and whether all of them are exact."""
        grid = self.thresholds
        index, exact = locate(grid, self.complete, wanted)
        rounded = in_precision(wanted, grid.dtype)
        return index, bool((exact | (rounded < grid[0]) | (rounded > grid[-1])).all())

    def of_image(self, image: int) -> "Tally":
        return replace(self, rows=Rows(*(part[[image]] for part in self.rows)))

    def only(self, images: BoolArray) -> "Tally":
        return replace(self, rows=Rows(*(part * images[:, None] for part in self.rows)))

    def pooled(self) -> ImageSweeps:
        """The sums over the images, as one row, but for the IoUs, whose shares do not add up."""
        total = Rows(*(part.sum(axis=0, dtype=np.int64, keepdims=True) for part in self.rows))
        return replace(replace(self, rows=total).sweeps(np.ones(1, dtype=bool)), matching=None)

    def sweeps(self, known: BoolArray) -> ImageSweeps:
        return self._sweeps(known, lambda curve: curve)

    def sweeps_at(self, index: IntArray, thresholds: FloatArray, known: BoolArray) -> ImageSweeps:
        """The columns at these positions; past the last one nothing is predicted."""

        def picked(curve: NDArray[Any]) -> NDArray[Any]:
            columns = curve.take(index, axis=1, mode="clip")
            columns[:, index == curve.shape[1]] = 0
            return columns

        return replace(self._sweeps(known, picked), thresholds=thresholds, complete=False)

    def _sweeps(
        self, known: BoolArray, read: Callable[[NDArray[Any]], NDArray[Any]]
    ) -> ImageSweeps:
        narrow, wide = self.rows
        counted, positives, objects = (wide[:, [at]].astype(np.int64) for at in range(3))
        *counts, merged, split, matches = map(read, np.hsplit(narrow, len(_OF_OBJECTS)))
        *pixels, iou = map(read, np.hsplit(wide[:, _TOTALS : self._end_of_curves], _WIDE_CURVES))
        tp, fp, predicted, found, outlined = (each.astype(np.int64) for each in (*pixels, *counts))
        predicted -= found
        return ImageSweeps(
            thresholds=self.thresholds,
            complete=self.complete,
            known=known,
            objects=Counts(found, predicted, objects - found),
            outlined=outlined,
            pixels=Counts(tp, fp, positives - tp, counted - positives - fp),
            matching=Matching(merged, split, matches, iou * (objects * _FRACTION)),
        )


class TallyBuilder:
    """Gathers rows as they arrive, without knowing beforehand which labels there will be."""

    def __init__(self, images: int) -> None:
        self.known = np.zeros(images, dtype=bool)
        self._rows: dict[str, Rows] = {}
        self._given: dict[str, BoolArray] = {}

    @property
    def labels(self) -> list[str]:
        return [label for label in self._rows if label != ABSENT]

    def add(self, image: int, rows: Mapping[str, CountRow]) -> None:
        self.known[image] = True
        for label, row in rows.items():
            given = Rows.of(row)
            if label not in self._rows:
                self._rows[label] = Rows(
                    np.zeros((len(self.known), given.narrow.size), dtype=np.int16),
                    np.zeros((len(self.known), given.wide.size), dtype=np.int32),
                )
                self._given[label] = np.zeros_like(self.known)
            self._put(label, image, given)
            self._given[label][image] = True

    def _put(self, label: str, where: int | BoolArray, given: Rows) -> None:
        rows = self._rows[label]
        if given.narrow.max(initial=0) > np.iinfo(rows.narrow.dtype).max:
            rows = self._rows[label] = Rows(rows.narrow.astype(np.int32), rows.wide)
        rows.narrow[where], rows.wide[where] = given

    def take(self, label: str, images: IntArray) -> Rows:
        """Hand over one label's rows for these images."""
        if label not in self._rows:
            return Rows(*(part[images] for part in self._rows[ABSENT]))
        if (missing := self.known & ~self._given[label]).any():
            self._put(label, missing, Rows(*(part[missing] for part in self._rows[ABSENT])))
        rows = self._rows.pop(label)
        return rows if len(images) == len(self.known) else Rows(*(part[images] for part in rows))
