"""One true mask with one prediction: opened, aligned, counted and drawn."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core import ObjectRules, markers, objects, regions
from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.grid import Levels, levels
from metrics_core.pixels import pixel_counts, score_sums
from metrics_core.regions import Ids, runs, totals
from metricscope.errors import Guess, InputError
from metricscope.study.masks.resizing import Resized
from metricscope.study.masks.source import Extent, Mask, Meaning, OpenMask
from metricscope.study.masks.tally import CountRow, row_of, with_sums
from metricscope.study.names import FOREGROUND, NO_CLASS
from metricscope.study.scenes import MaskScene

RESIZE = Guess("resize", "Resize the predictions to the truth's size?", None, ("yes", "no"))


@dataclass(frozen=True)
class Case:
    """One image's masks. `predictions` is by model; `shape` is the photo's, if no mask has one."""

    truth: Mask
    predictions: dict[str, Mask]
    valid: Mask | None = None
    shape: Extent | None = None

    def portable(self, models: Iterable[str]) -> "Case":
        predictions = {model: self.predictions[model].portable() for model in models}
        return Case(
            self.truth.portable(), predictions, self.valid and self.valid.portable(), self.shape
        )


@dataclass(frozen=True, eq=False)
class Rubric:
    """How one model's masks are judged. The labels in `skip` are not counted.

    With `sum_scores`, the scores are added up too, since the thresholds alone would round them.
    """

    truth: Meaning
    prediction: Meaning
    thresholds: FloatArray
    rules: ObjectRules
    resize: bool = False
    skip: tuple[str, ...] = ()
    only: str | None = None
    sum_scores: bool = False

    @cached_property
    def key(self) -> str:
        grid = self.thresholds.dtype.name, self.thresholds.tobytes()
        return hashlib.sha256(repr({**vars(self), "thresholds": grid}).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class _Truth:
    """One label's true pixels and objects, among the pixels that count."""

    pixels: BoolArray
    valid: BoolArray | None
    ids: Ids
    n: int


class Pair:
    def __init__(self, case: Case, truth: OpenMask, prediction: OpenMask, rubric: Rubric) -> None:
        self.rubric, self.rules = rubric, rubric.rules
        actual = truth.layers(rubric.truth, case.shape)
        guess = prediction.layers(rubric.prediction, actual.shape if actual else None)
        actual = actual or truth.layers(rubric.truth, guess.shape if guess else None)
        if actual is None or guess is None:
            raise InputError(
                truth.name,
                "neither its truth nor its prediction gives the image's size",
                "Add the photos (--images).",
            )
        self.resized = guess.shape != actual.shape
        if self.resized and not rubric.resize:
            cause = _size_cause(guess.shape, truth.name, actual.shape)
            fix = "Resize the predictions (--resize yes), or leave such images out (--resize no)."
            raise InputError(prediction.name, cause, fix, question=replace(RESIZE, why=cause))
        self.truth, self.shape = actual, actual.shape
        self.prediction = (
            Resized(guess, self.shape, rubric.prediction.hard) if self.resized else guess
        )
        self.valid = _read_valid(case, self.shape)
        for left_out in (actual.ignored(), actual.no_data, self.prediction.no_data):
            self.valid = _without(self.valid, left_out)
        self._all: tuple[BoolArray, Ids, int] | None = None

    def row(self, label: str) -> CountRow:
        """The counts at the rubric's thresholds; of an empty pair if neither has the label."""
        truth, plane = self._truth(label), self.prediction.plane(label)
        if self.rubric.prediction.hard:
            return self._hard_row(truth, plane)
        stops = len(self.rubric.thresholds)
        reached = self._levels(plane, truth, self.rubric.thresholds)
        pixels = pixel_counts(truth.pixels, reached, stops, truth.valid)
        found = objects.sweep_levels(truth.ids, truth.n, reached, stops, self.rules)
        row = self._row(truth, [pixels.tp, pixels.fp, *found])
        if not self.rubric.sum_scores:
            return row
        scores = reached if plane is None else plane
        return with_sums(row, score_sums(truth.pixels, scores, reached, self.rubric.thresholds))

    def confusion(self) -> list[tuple[str, str, int]]:
        """True class, predicted class and pixels, for the combinations that occur."""
        actual = self.truth.class_map()
        guess = actual and self.prediction.class_map()
        if not actual or not guess:
            return []
        (true_names, true_map), (names, top) = actual, guess
        starts, lengths = runs(true_map, top, *([] if self.valid is None else [self.valid]))
        if self.valid is not None:
            lengths = lengths * self.valid.take(starts)
        cells = true_map.take(starts).astype(np.int64) * len(names) + top.take(starts)
        counts = totals(cells, lengths, 0)
        found = ((*divmod(int(cell), len(names)), counts[cell]) for cell in np.flatnonzero(counts))
        return [(true_names[i], names[j], int(n)) for i, j, n in found if true_names[i] != NO_CLASS]

    def scene(self, label: str, thresholds: FloatArray) -> MaskScene:
        truth, plane = self._truth(label), self.prediction.plane(label)
        if not self.rubric.prediction.hard:
            reached = self._levels(plane, truth, thresholds)
            marks = markers.object_markers(truth.ids, truth.n, reached, len(thresholds), self.rules)
            return MaskScene(truth.pixels, truth.valid, reached, *marks)
        # The first stops predict everything, the next the mask, and the last nothing.
        ends = [0, *np.searchsorted(thresholds, [0, 1], side="right").tolist(), len(thresholds)]
        cases = [self._everything(truth), self._objects(plane, truth.valid), self._objects(None)]
        missed, spurious = [np.empty((0, 4), np.int64)], [np.empty((0, 4), np.int64)]
        for first, end, (_, ids, m) in zip(ends, ends[1:], cases, strict=False):
            if first < end:
                marks = markers.match_markers(truth.ids, truth.n, ids, m, self.rules)
                for rows, points in zip((missed, spurious), marks, strict=True):
                    rows.append(np.hstack([points, np.tile([first, end - 1], (len(points), 1))]))
        reached = self._levels(cases[1][0], truth, thresholds)
        return MaskScene(truth.pixels, truth.valid, reached, np.vstack(missed), np.vstack(spurious))

    def _truth(self, label: str) -> _Truth:
        valid = _without(self.valid, self.truth.ignored(label))
        pixels, ids, n = self._objects(self.truth.plane(label), valid)
        return _Truth(pixels, valid, ids, n)

    def _objects(
        self, plane: NDArray[Any] | None, valid: BoolArray | None = None
    ) -> tuple[BoolArray, Ids, int]:
        if plane is None:
            return np.zeros(self.shape, dtype=bool), np.zeros(self.shape, dtype=np.int32), 0
        counted = plane if valid is None else plane * valid
        ids, n = regions.instance_ids(counted, keep_ids=plane.dtype != bool, rules=self.rules)
        return counted.astype(bool, copy=False), ids, n

    def _everything(self, truth: _Truth) -> tuple[BoolArray, Ids, int]:
        """The objects when every pixel that counts is predicted."""
        if truth.valid is not self.valid:
            return self._objects(truth.valid)
        # Not a cached_property, which in Python 3.11 makes every thread wait for the others.
        self._all = self._all or self._objects(np.ones(self.shape, dtype=bool), self.valid)
        return self._all

    def _levels(self, plane: NDArray[Any] | None, truth: _Truth, thresholds: FloatArray) -> Levels:
        if plane is None:
            return np.zeros(self.shape, dtype=np.uint16)
        reached = levels(plane, thresholds)
        if truth.valid is not None:
            reached *= truth.valid
        return reached

    def _hard_row(self, truth: _Truth, plane: NDArray[Any] | None) -> CountRow:
        columns = []
        for pixels, ids, m in (self._everything(truth), self._objects(plane, truth.valid)):
            hits = np.count_nonzero(pixels & truth.pixels)
            match = objects.match_ids(truth.ids, truth.n, ids, m, self.rules)
            columns.append([hits, np.count_nonzero(pixels) - hits, m, match.found, match.outlined])
        return self._row(truth, list(np.array(columns).T))

    def _row(self, truth: _Truth, curves: list[IntArray]) -> CountRow:
        counted = truth.pixels.size if truth.valid is None else np.count_nonzero(truth.valid)
        positives = np.count_nonzero(truth.pixels)
        in_objects = positives if self.rules.min_area == 1 else np.count_nonzero(truth.ids)
        return row_of(int(counted), int(positives), truth.n, int(in_objects), curves)


def _without(valid: BoolArray | None, ignored: BoolArray | None) -> BoolArray | None:
    if ignored is None:
        return valid
    return ~ignored if valid is None else valid & ~ignored


def _size_cause(shape: tuple[int, ...], truth: str, wanted: Extent) -> str:
    return f"is {shape[1]} × {shape[0]} pixels, but its truth {truth} is {wanted[1]} × {wanted[0]}"


def _read_valid(case: Case, shape: Extent) -> BoolArray | None:
    if case.valid is None or not (layers := case.valid.open().layers(Meaning("region"), shape)):
        return None
    if layers.shape != shape:
        cause = _size_cause(layers.shape, case.truth.name, shape)
        raise InputError(case.valid.name, cause, "Save the valid region at the truth's size.")
    return _without(layers.plane(FOREGROUND), layers.no_data)
