"""What studies of masks and of detections have in common: one sweep per image."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core import Counts, ObjectRules
from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.confusion import Boundaries, ItemCounts, Matching
from metrics_core.decide.images import ImageEvidence, image_rates, number_units
from metrics_core.measures import CountMeasure
from metrics_core.policy import NOTHING, Policy
from metrics_core.recipes import Recipe
from metrics_core.scores import ImageScores
from metrics_core.stats.intervals import Rates
from metricscope.errors import Guess
from metricscope.study.base import Study, Unit
from metricscope.study.photos import PHOTO_PROPERTIES, photo_properties
from metricscope.study.scenes import DetectionScene, MaskScene

# Why objects of masks are missed, and then why they are spurious.
CAUSES = ("merged", "unseen", "split", "invented")


def causes(objects: Mapping[str, Any]) -> dict[str, Any]:
    """The `CAUSES` among `ImageSweeps.object_counts`, or none if those are of detections."""
    if "merged" not in objects:
        return {}
    merged, split = objects["merged"], objects["split"]
    counts = merged, objects["missed"] - merged, split, objects["spurious"] - split
    return dict(zip(CAUSES, counts, strict=True))


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageSweeps:
    """Arrays of images by thresholds, all zero in the rows of images that are not `known`.

    In `objects`, tp is found, fp spurious and fn missed. Masks have `pixels` and `matching`;
    detections have `matched_iou`, the sum of the IoUs of the matched pairs.
    """

    thresholds: FloatArray
    complete: bool
    known: BoolArray
    objects: Counts
    outlined: IntArray
    pixels: Counts | None = None
    matched_iou: FloatArray | None = None
    matching: Matching | None = None

    def counts(self, unit: Unit) -> ItemCounts:
        c = self.pixels if unit == "pixels" and self.pixels is not None else self.objects
        return ItemCounts(
            *(c.tp, c.fp, c.fn, c.tn),
            known=self.known[:, None],
            matched_iou=self.matched_iou,
            matching=self.matching if c is self.objects else None,
        )

    def take(self, images: slice | BoolArray) -> "ImageSweeps":
        return replace(
            self,
            known=self.known[images],
            objects=self.objects.take(images),
            outlined=self.outlined[images],
            pixels=self.pixels and self.pixels.take(images),
            matched_iou=None if self.matched_iou is None else self.matched_iou[images],
            matching=self.matching and self.matching.take(images),
        )

    @property
    def object_counts(self) -> dict[str, IntArray]:
        objects = self.objects
        counted = {"true": objects.positives, "predicted": objects.predicted, "found": objects.tp}
        counted |= {"missed": objects.fn, "spurious": objects.fp, "outlined": self.outlined}
        if self.matching is not None:
            counted |= {"merged": self.matching.merged, "split": self.matching.split}
        return counted


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageStudy(Study):
    overlap: ClassVar[CountMeasure]
    # The keys to what `scene` draws.
    legend: ClassVar[dict[str, str]]
    rules: ObjectRules

    @abstractmethod
    def image_sweeps(self, model: str, label: str) -> ImageSweeps:
        """Every image's counts on the model's grid: at most 1,024 levels that span its scores."""

    @abstractmethod
    def image_sweeps_at(
        self, model: str, label: str, thresholds: ArrayLike, recipe: Recipe | None = None
    ) -> ImageSweeps:
        """The same, at any ascending thresholds. Off the grid or by a recipe, masks are reread."""

    def sweeps_of_image(self, model: str, label: str, image: int, policy: Policy) -> ImageSweeps:
        """One row and one column. No other image is read for it."""
        sweeps = self.image_sweeps_at(model, label, [policy.threshold])
        return sweeps.take(slice(image, image + 1))

    @abstractmethod
    def mean_object_area(self, label: str) -> FloatArray:
        """Each image's mean true object area in pixels; NaN where it has none."""

    @abstractmethod
    def scene(
        self,
        model: str,
        label: str,
        image: int,
        thresholds: FloatArray,
        recipe: Recipe | None = None,
    ) -> MaskScene | DetectionScene:
        """What to draw over one image at these ascending thresholds; with a recipe, at one."""

    def boundaries_of_image(
        self, model: str, label: str, image: int, policy: Policy, tolerance: float
    ) -> Boundaries:
        """`boundaries` of one image that the model has, without reading the others."""
        raise TypeError(f"{self.kind} have no boundaries")

    def slice_photo(self, image: int, z: int) -> NDArray[np.uint8] | None:
        """Of a volume, the photo of one slice, as `photo` gives an image's."""
        return None

    def _without(self, changes: Iterable[tuple[int, str]]) -> BoolArray:
        """The images that stay."""
        return np.isin(np.arange(len(self.ids)), [image for image, _ in changes], invert=True)

    def item_counts(
        self, model: str, label: str, policy: Policy, unit: Unit = "objects"
    ) -> ItemCounts:
        sweeps = self.image_sweeps_at(model, label, [policy.threshold], policy.recipe)
        counts, only = sweeps.counts(unit), (..., 0)
        return ItemCounts(
            **vars(counts.take(only)),
            known=sweeps.known,
            matched_iou=None if counts.matched_iou is None else counts.matched_iou[only],
            matching=counts.matching and counts.matching.take(only),
        )

    def scored(self, model: str, label: str) -> ImageScores:
        def on_grid() -> tuple[Counts, FloatArray]:
            sweeps = self.image_sweeps(model, label)
            return sweeps.counts("pixels"), sweeps.thresholds

        return ImageScores(self.known(model, label), on_grid, self.sweep(model, label, "pixels"))

    def _candidates(self, model: str, label: str) -> ImageSweeps:
        """The counts at the thresholds that can be recommended."""
        return self.image_sweeps(model, label)

    def evidence(
        self, model: str, label: str, unit: Unit = "objects", items: BoolArray | None = None
    ) -> ImageEvidence:
        sweeps = self._candidates(model, label)
        return ImageEvidence(
            sweeps.counts(unit),
            sweeps.thresholds,
            number_units(sweeps.known if items is None else items, self.groups()),
            complete=sweeps.complete,
            detections=sweeps.matched_iou is not None,
            outlines=sweeps.counts("pixels"),
        )

    def rates(self, model: str, label: str, thresholds: FloatArray, unit: Unit) -> Rates:
        sweeps = self.image_sweeps_at(model, label, thresholds)
        return image_rates(sweeps.counts(unit), number_units(sweeps.known, self.groups()))

    def presence(self, model: str, label: str, unit: Unit) -> FloatArray:
        def find() -> FloatArray:
            counts = self.item_counts(model, label, Policy(NOTHING), unit)
            return np.where(counts.known, counts.positives > 0, np.nan)

        return self.remember(("presence", model, label, unit), find)

    def properties(self) -> dict[str, tuple[FloatArray, str]]:
        count, area = np.zeros((2, len(self.ids)))
        for label in self.labels:
            each = [self.item_counts(model, label, Policy(NOTHING)) for model in self.models]
            objects = np.max([counts.positives for counts in each], axis=0)
            count += objects
            area += np.nan_to_num(self.mean_object_area(label)) * objects
        photos = photo_properties(self.photo, len(self.ids))
        return {name: (values, "%") for name, values in photos.items()} | {
            "object size": (np.round(ratio(area, count)), " pixels"),
            "crowding": (count, " objects"),
        }

    @property
    def property_names(self) -> tuple[str, ...]:
        return (*PHOTO_PROPERTIES, "object size", "crowding")

    def details(self, model: str, label: str, policy: Policy) -> dict[str, Any]:
        sweeps = self.image_sweeps_at(model, label, [policy.threshold], policy.recipe)
        objects = {name: counts.sum() for name, counts in sweeps.object_counts.items()}
        return {"images_without_iou": self.without_iou(sweeps).sum(), "objects": objects}

    def without_iou(self, sweeps: ImageSweeps) -> BoolArray:
        counts = sweeps.counts("pixels")
        return np.asarray(counts.known & (self.overlap.parts(counts)[1] == 0))

    def rule_guesses(self) -> list[Guess]:
        why = "How closely two outlines must overlap to be the same object."
        return [Guess("iou", "IoU for a match (0.5 to 0.95)", f"{self.rules.iou:g}", (), why)]


def as_images(study: Study) -> ImageStudy | None:
    return study if isinstance(study, ImageStudy) else None
