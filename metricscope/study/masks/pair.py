"""One true mask with one prediction: opened, aligned and counted."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from metrics_core import ObjectRules, objects, regions
from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.boundary import TrueBoundary
from metrics_core.grid import Levels, levels
from metrics_core.matching import ObjectFigures
from metrics_core.pixels import pixel_counts, score_sums
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metrics_core.regions import Ids, runs, totals
from metrics_core.splitting import Objects, Splitter
from metricscope.errors import Guess, InputError
from metricscope.study.masks.maps import map_of
from metricscope.study.masks.resizing import Resized
from metricscope.study.masks.source import Extent, Layers, Mask, Meaning, OpenMask
from metricscope.study.masks.tally import CountRow, boundary_row, row_of, with_sums
from metricscope.study.memo import Memo
from metricscope.study.names import FOREGROUND, NO_CLASS

T = TypeVar("T")
RESIZE = Guess("resize", "Resize the predictions to the truth's size?", None, ("yes", "no"))


@dataclass(frozen=True)
class Case:
    """One image's masks. `predictions` is by model; `shape` is the photo's, if no mask has one."""

    truth: Mask
    predictions: dict[str, Mask]
    valid: Mask | None = None
    shape: Extent | None = None

    def portable(self, rubrics: Mapping[str, "Rubric | None"]) -> "Case":
        """With the masks that these models' rubrics need."""
        models = {*rubrics}.union(*(rubric.seeds for rubric in rubrics.values() if rubric))
        predictions = {model: self.predictions[model].portable() for model in models}
        return Case(
            self.truth.portable(), predictions, self.valid and self.valid.portable(), self.shape
        )


@dataclass(frozen=True, eq=False)
class Rubric:
    """How one model's masks are judged. The labels in `skip` are not counted.

    With `sum_scores`, the scores are added up too, since the thresholds alone would round them.
    With a `recipe`, each threshold is counted on its own. `seeds` says how to read the other
    models that a recipe may take its seeds from. With a `tolerance`, the boundaries are measured
    in place of the counts, and every mask must be in the `length_unit`.
    """

    truth: Meaning
    prediction: Meaning
    thresholds: FloatArray
    rules: ObjectRules
    resize: bool = False
    skip: tuple[str, ...] = ()
    only: str | None = None
    sum_scores: bool = False
    recipe: Recipe | None = None
    seeds: dict[str, Meaning] = field(default_factory=dict)
    tolerance: float | None = None
    length_unit: str | None = None

    @cached_property
    def key(self) -> str:
        grid = self.thresholds.dtype.name, self.thresholds.tobytes()
        return hashlib.sha256(repr({**vars(self), "thresholds": grid}).encode()).hexdigest()


@dataclass(frozen=True, eq=False)
class Truth:
    """One label's true pixels and objects, among the pixels that count."""

    pixels: BoolArray
    valid: BoolArray | None
    ids: Ids
    n: int


class Pair:
    """With `steps`, it keeps what a label's next recipe can use again."""

    def __init__(self, case: Case, truth: OpenMask, prediction: OpenMask, rubric: Rubric) -> None:
        self.rubric, self.rules = rubric, rubric.rules
        self.steps: Memo | None = None
        actual = truth.layers(rubric.truth, case.shape)
        guess = prediction.layers(rubric.prediction, actual.shape if actual else None)
        actual = actual or truth.layers(rubric.truth, guess.shape if guess else None)
        if actual is None or guess is None:
            raise InputError(
                truth.name,
                "neither its truth nor its prediction gives the image's size",
                "Add the photos (--images).",
            )
        self.truth, self.shape, self.spacing = actual, actual.shape, actual.spacing
        self.resized = guess.shape != actual.shape
        self.prediction = self._fitted(guess, rubric.prediction, prediction.name, truth.name)
        self._seeds: dict[str, tuple[Layers, Meaning]] = {}
        for model, meaning in rubric.seeds.items():
            mask = case.predictions[model].open()
            if layers := mask.layers(meaning, self.shape):
                self._seeds[model] = self._fitted(layers, meaning, mask.name, truth.name), meaning
        self.valid = _read_valid(case, self.shape)
        for left_out in (actual.ignored(), actual.no_data, self.prediction.no_data):
            self.valid = _without(self.valid, left_out)
        self._all: Objects | None = None
        if rubric.length_unit not in (None, self.length_unit):
            cause = (
                f"is measured in {self.length_unit} and the first mask in {rubric.length_unit}, "
                "so their distances cannot be averaged"
            )
            fix = "Save the files with their spacing in one unit, or set --spacing for them all."
            raise InputError(truth.name, cause, fix)

    @property
    def length_unit(self) -> str:
        if self.spacing is not None:
            return self.truth.unit or "spacing units"
        return "pixels" if len(self.shape) == 2 else "voxels"

    def _fitted(self, guess: Layers, meaning: Meaning, name: str, truth: str) -> Layers:
        """A prediction on the truth's grid."""
        if guess.shape == self.shape:
            return guess
        if len(self.shape) == 3:  # The readers compared the grids, but for the axis of classes.
            sizes = [" × ".join(map(str, shape)) for shape in (guess.shape, self.shape)]
            cause = f"is {sizes[0]} voxels, but its truth {truth} is {sizes[1]}"
            raise InputError(name, cause, "Check which axis holds the classes (--class-axis).")
        if not self.rubric.resize:
            cause = _size_cause(guess.shape, truth, self.shape)
            fix = "Resize the predictions (--resize yes), or leave such images out (--resize no)."
            raise InputError(name, cause, fix, question=replace(RESIZE, why=cause))
        return Resized(guess, self.shape, meaning.hard)

    def row(self, label: str) -> CountRow:
        """The counts at the rubric's thresholds; of an empty pair if neither has the label."""
        truth = self.truth_of(label)
        if self.rubric.tolerance is not None:
            return self._boundary_row(label, truth, self.rubric.tolerance)
        if self.rubric.recipe is not None:
            return self._row_of(truth, map(self.splitter(label, truth).objects, self._policies))
        plane = self.prediction.plane(label)
        if self.rubric.prediction.hard:
            both = self.everything(truth), self.objects_in(plane, truth.valid)
            return self._row_of(truth, both)
        stops = len(self.rubric.thresholds)
        reached = self.levels(plane, truth, self.rubric.thresholds)
        pixels = pixel_counts(truth.pixels, reached, stops, truth.valid)
        found = objects.sweep_levels(truth.ids, truth.n, reached, stops, self.rules)
        row = self._row(truth, [pixels.tp, pixels.fp], found)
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

    def _step(self, key: Hashable, work: Callable[[], T]) -> T:
        return work() if self.steps is None else self.steps(key, work)

    def truth_of(self, label: str) -> Truth:
        def number() -> Truth:
            valid = _without(self.valid, self.truth.ignored(label))
            pixels, ids, n = self.objects_in(self.truth.plane(label), valid)
            return Truth(pixels, valid, ids, n)

        return self._step(("truth", label), number)

    def splitter(self, label: str, truth: Truth) -> Splitter:
        """What makes objects of the prediction under any policy whose seeds are in the rubric."""
        return self._step(("splitter", label), lambda: self._splitter(label, truth))

    def _splitter(self, label: str, truth: Truth) -> Splitter:
        return Splitter(
            map_of(self.prediction, self.rubric.prediction, label),
            self.rules,
            others={name: map_of(*each, label) for name, each in self._seeds.items()},
            valid=truth.valid,
            spacing=self.spacing,
        )

    def objects_in(self, plane: NDArray[Any] | None, valid: BoolArray | None = None) -> Objects:
        if plane is None:
            return Objects(np.zeros(self.shape, bool), np.zeros(self.shape, np.int32), 0)
        counted = plane if valid is None else plane * valid
        ids, n = regions.instance_ids(counted, keep_ids=plane.dtype != bool, rules=self.rules)
        return Objects(counted.astype(bool, copy=False), ids, n)

    def everything(self, truth: Truth) -> Objects:
        """The objects when every pixel that counts is predicted."""
        if truth.valid is not self.valid:
            return self.objects_in(truth.valid)
        # Not a cached_property, which in Python 3.11 makes every thread wait for the others.
        self._all = self._all or self.objects_in(np.ones(self.shape, dtype=bool), self.valid)
        return self._all

    def levels(self, plane: NDArray[Any] | None, truth: Truth, thresholds: FloatArray) -> Levels:
        if plane is None:
            return np.zeros(self.shape, dtype=np.uint16)
        reached = levels(plane, thresholds)
        if truth.valid is not None:
            reached *= truth.valid
        return reached

    def _row_of(self, truth: Truth, predictions: Iterable[Objects]) -> CountRow:
        """With a column for each prediction."""
        columns, figures = [], []
        for pixels, ids, m in predictions:
            hits = np.count_nonzero(pixels & truth.pixels)
            columns.append([hits, np.count_nonzero(pixels) - hits])
            figures.append(astuple(objects.match_ids(truth.ids, truth.n, ids, m, self.rules)))
        curves: Any = map(np.array, zip(*figures, strict=True))
        return self._row(truth, list(np.array(columns).T), ObjectFigures(*curves))

    @property
    def _policies(self) -> list[Policy]:
        return [Policy(float(at), recipe=self.rubric.recipe) for at in self.rubric.thresholds]

    def _boundary_row(self, label: str, truth: Truth, tolerance: float) -> CountRow:
        splitter = self.splitter(label, truth)
        true = TrueBoundary(truth.pixels, self.spacing, truth.valid)

        def measures(policy: Policy) -> tuple[float, float, float]:
            # Without a recipe the pixels need no numbering.
            at = (
                splitter.objects(policy).pixels
                if policy.recipe
                else splitter.own.at(policy.threshold)
            )
            found = true.distances(at.astype(bool, copy=False))
            return found.hd95, found.assd, found.nsd(tolerance)

        return boundary_row(map(measures, self._policies))

    def _row(
        self, truth: Truth, pixels: list[IntArray], found: ObjectFigures[IntArray, FloatArray]
    ) -> CountRow:
        counted = truth.pixels.size if truth.valid is None else np.count_nonzero(truth.valid)
        positives = np.count_nonzero(truth.pixels)
        in_objects = positives if self.rules.min_area == 1 else np.count_nonzero(truth.ids)
        return row_of((int(counted), int(positives), truth.n, int(in_objects)), pixels, found)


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
