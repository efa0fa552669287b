"""A study of masks: every image's sweep in memory, and its pixels on demand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core import Sweep
from metrics_core.arrays import BoolArray, FloatArray, IntArray, in_precision
from metrics_core.confusion import Boundaries
from metrics_core.measures import F1, IOU, CountMeasure, Needs
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metrics_core.scores import ImageScores
from metrics_core.stats.suspects import Suspect, empty_masks
from metricscope.errors import Guess
from metricscope.formatting import plural
from metricscope.study.base import ClassConfusion, Kind, Nouns, Unit
from metricscope.study.images import ImageStudy, ImageSweeps
from metricscope.study.masks.loader import Loader
from metricscope.study.masks.tally import Rows, Tally
from metricscope.study.memo import Memo
from metricscope.study.scenes import MaskScene

# Fewer columns than this are quicker to pick again than to keep.
_WORTH_KEEPING = 16


@dataclass(frozen=True, eq=False)
class MaskModel:
    """A row of `cells` has an image, a true and a top class of `confusion`, and their pixels."""

    known: BoolArray
    hard: bool
    tallies: Mapping[str, Tally]
    confusion: ClassConfusion | None = None
    cells: IntArray | None = None

    def only(self, images: BoolArray) -> "MaskModel":
        tallies = {label: tally.only(images) for label, tally in self.tallies.items()}
        model = replace(self, known=self.known & images, tallies=tallies)
        if self.confusion is None or self.cells is None:
            return model
        cells, counts = self.cells[images[self.cells[:, 0]]], np.zeros_like(self.confusion.counts)
        np.add.at(counts, (cells[:, 1], cells[:, 2]), cells[:, 3])
        return replace(model, confusion=replace(self.confusion, counts=counts), cells=cells)


@dataclass(frozen=True, eq=False, kw_only=True)
class MaskStudy(ImageStudy):
    kind: ClassVar[Kind] = "masks"
    nouns: ClassVar[Nouns] = Nouns("Masks", scored="pixel")
    has: ClassVar[Needs] = (
        Needs.NEGATIVES
        | Needs.PIXELS
        | Needs.IMAGES
        | Needs.OBJECTS
        | Needs.MATCHING
        | Needs.BOUNDARIES
    )
    takes_recipes: ClassVar[bool] = True
    overlap: ClassVar[CountMeasure] = IOU
    units: ClassVar[tuple[Unit, ...]] = ("objects", "pixels")
    floor_measure: ClassVar[CountMeasure] = IOU
    legend: ClassVar[dict[str, str]] = {"missed": "Missed", "spurious": "Spurious"}

    results: Mapping[str, MaskModel] = field(repr=False)
    pixels: Loader = field(repr=False)
    # True masks that are not among the items, because no model was measured on them.
    unpredicted: int = 0
    _off_grid: Memo = field(default_factory=lambda: Memo(256), init=False, repr=False)
    _of_one_image: Memo = field(default_factory=lambda: Memo(256), init=False, repr=False)
    _pictures: Memo = field(default_factory=lambda: Memo(8), init=False, repr=False)

    def with_truth(self, changes: Mapping[tuple[int, str], bool | None]) -> "MaskStudy":
        kept = self._without(changes)
        results = {model: result.only(kept) for model, result in self.results.items()}
        return replace(self, results=results, uncorrected=self)

    def known(self, model: str, label: str) -> BoolArray:
        return self.results[model].known

    def hidden_positives(self, model: str, label: str) -> int:
        """An image that no model predicted was never counted, so it may hold any label."""
        return super().hidden_positives(model, label) + self.unpredicted

    def is_hard(self, model: str) -> bool:
        return self.results[model].hard

    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        def pooled() -> Sweep:
            sums = self.results[model].tallies[label].pooled()
            total = sums.counts(unit).take(0)
            return Sweep(**vars(total), thresholds=sums.thresholds, complete=sums.complete)

        return self.remember(("sweep", model, label, unit), pooled)

    def image_sweeps(self, model: str, label: str) -> ImageSweeps:
        result = self.results[model]
        return self.remember_large(
            ("image sweeps", model, label), lambda: result.tallies[label].sweeps(result.known)
        )

    def image_sweeps_at(
        self, model: str, label: str, thresholds: ArrayLike, recipe: Recipe | None = None
    ) -> ImageSweeps:
        wanted = np.asarray(thresholds, dtype=np.float64)

        def picked() -> ImageSweeps:
            tally, index = self._columns(model, label, wanted, recipe)
            return tally.sweeps_at(index, wanted, self.results[model].known)

        if len(wanted) < _WORTH_KEEPING or recipe:
            return picked()
        if np.array_equal(wanted, self.results[model].tallies[label].thresholds):
            return self.image_sweeps(model, label)
        return self.remember_large(("image sweeps", model, label, wanted.tobytes()), picked)

    def sweeps_of_image(self, model: str, label: str, image: int, policy: Policy) -> ImageSweeps:
        result, wanted = self.results[model], np.array([policy.threshold])
        tally, known = result.tallies[label], result.known[[image]]
        index, exact = tally.locate(wanted)
        if known[0] and (policy.recipe or not exact):
            cuts, index = in_precision(wanted, tally.thresholds.dtype), np.zeros(1, dtype=np.int64)
            tally = Tally(cuts, False, self._rows_of_image(model, label, image, policy, None))
        else:
            tally = tally.of_image(image)
        return tally.sweeps_at(index, wanted, known)

    def boundaries_of_image(
        self, model: str, label: str, image: int, policy: Policy, tolerance: float
    ) -> Boundaries:
        return self._rows_of_image(model, label, image, policy, tolerance).boundaries()

    def _rows_of_image(
        self, model: str, label: str, image: int, policy: Policy, tolerance: float | None
    ) -> Rows:
        asked = (model, label, image, policy, tolerance)
        return self._of_one_image(asked, lambda: self.pixels.rows_of_image(*asked))

    def boundaries(
        self, model: str, label: str, thresholds: ArrayLike, recipe: Recipe | None, tolerance: float
    ) -> Boundaries:
        cuts = in_precision(thresholds, self.results[model].tallies[label].thresholds.dtype)
        found = self._off_grid(
            ("boundaries", model, label, cuts.tobytes(), recipe, tolerance),
            lambda: self.pixels.boundaries(model, label, cuts, recipe, tolerance, self.length_unit),
        )
        known = self.known(model, label)[:, None]
        return found.mapped(lambda each: np.where(known, each, np.nan))

    @property
    def length_unit(self) -> str:
        return self.remember("length unit", self.pixels.length_unit)

    def photo(self, image: int) -> NDArray[np.uint8] | None:
        return self._pictures(("photo", image), lambda: self.pixels.photo(image))

    def scene(
        self,
        model: str,
        label: str,
        image: int,
        thresholds: FloatArray,
        recipe: Recipe | None = None,
    ) -> MaskScene:
        """For an image that the model lacks, the truth alone."""
        return self.pixels.scene(model, label, image, np.asarray(thresholds, np.float64), recipe)

    def class_confusion(self, model: str) -> ClassConfusion | None:
        return self.results[model].confusion

    def class_counts(self, model: str, actual: str | None, chosen: str | None) -> IntArray:
        confusion, cells = self.results[model].confusion, self.results[model].cells
        assert confusion is not None
        assert cells is not None
        for place, name in ((1, actual), (2, chosen)):
            if name is not None:
                cells = cells[cells[:, place] == confusion.classes.index(name)]
        return np.bincount(cells[:, 0], cells[:, 3], len(self.ids)).astype(np.int64)

    def top_scores(self, model: str, label: str) -> FloatArray:
        """Rounded down to the model's grid."""

        def find() -> FloatArray:
            sweeps = self.image_sweeps(model, label)
            reached = np.count_nonzero(sweeps.counts("pixels").predicted, axis=1)
            return np.asarray(np.insert(sweeps.thresholds, 0, np.nan)[reached])

        return self.remember(("top scores", model, label), find)

    def class_iou(self, model: str) -> dict[str, float]:
        """For class maps this is the IoU at any threshold between 0 and 1."""
        confusion = self.class_confusion(model)
        if confusion is None:
            return {}
        if self.is_hard(model):
            return {label: self.sweep(model, label, "pixels").at(1).iou for label in self.labels}
        ious = confusion.by_class.iou
        return {label: float(ious[confusion.classes.index(label)]) for label in self.labels}

    def scored(self, model: str, label: str) -> ImageScores:
        sums = self.results[model].tallies[label].score_sums
        return replace(super().scored(model, label), sums=sums)

    def eraser(self) -> Callable[[], None]:
        return self.pixels.forget

    def suspects(self, model: str, label: str, policy: Policy) -> list[Suspect]:
        return empty_masks(self.item_counts(model, label, policy, "pixels"))

    def details(self, model: str, label: str, policy: Policy) -> dict[str, Any]:
        exact = self.results[model].tallies[label].complete
        return super().details(model, label, policy) | {"ap_exact": exact}

    @property
    def smallest_object(self) -> int:
        return self.rules.min_area

    def recipe_doubts(self, model: str, label: str, policy: Policy) -> list[str]:
        recipe = policy.recipe
        if recipe is None or model not in self.models or label not in self.labels:
            return []
        if (cut := recipe.seed_threshold) is None:
            return []
        if (seeds := recipe.seeds or model) == model:
            if self.is_hard(model):
                return [f"{model} has no scores, so its own seeds split nothing. Split by shape."]
            low = f"{model}’s seeds are at or below its threshold, so they split nothing."
            return [f"{low} Raise the seed threshold."] if cut <= policy.threshold else []
        known = self.known(model, label)
        lacking = known & ~self.known(seeds, label) if seeds in self.models else known
        if not lacking.any():
            return []
        images = plural(int(lacking.sum()), self.nouns.item)
        return [f"{model} takes its seeds from {seeds}, which lacks {images}: those are not split."]

    def audited(self, unit: Unit) -> tuple[CountMeasure, ...]:
        return (IOU,) if unit == "pixels" else (F1, IOU)

    def rule_guesses(self) -> list[Guess]:
        corners = "With 8, pixels that touch at a corner are one object; with 4 they are two."
        specks, rules = "Smaller specks are not counted as objects.", self.rules
        return [
            *super().rule_guesses(),
            Guess("connectivity", "Connectivity", str(rules.connectivity), ("4", "8"), corners),
            Guess("min-area", "Fewest pixels in an object", str(rules.min_area), (), specks),
        ]

    def mean_object_area(self, label: str) -> FloatArray:
        """For each image, the mean pixels in a true object; NaN where there is none."""
        areas = [result.tallies[label].mean_object_area for result in self.results.values()]
        return np.asarray(np.fmax.reduce(areas))

    def _columns(
        self, model: str, label: str, wanted: FloatArray, recipe: Recipe | None
    ) -> tuple[Tally, IntArray]:
        """A tally that is exact at these thresholds, and their positions in it."""
        tally = self.results[model].tallies[label]
        index, exact = tally.locate(wanted)
        if recipe is None and exact:
            return tally, index
        rounded = in_precision(wanted, tally.thresholds.dtype)
        steps = np.unique(rounded)
        memo = self._off_grid if len(steps) < _WORTH_KEEPING else self.remember_large
        again = memo(
            ("off grid", model, label, steps.tobytes(), recipe),
            lambda: self.pixels.tally(model, label, steps, recipe).only(self.known(model, label)),
        )
        return again, np.searchsorted(steps, rounded)
