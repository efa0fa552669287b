"""What studies of masks and of detections have in common: one sweep per image."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core import Counts, ObjectRules, Sweep
from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean, ratio
from metrics_core.policy import Policy
from metrics_core.sweep import locate, with_nothing_predicted
from metricscope.study.base import Study, Unit
from metricscope.study.scenes import DetectionScene, MaskScene


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageSweeps:
    """Arrays of images by thresholds, all zero in the rows of images that are not `known`.

    In `objects`, tp is found, fp spurious and fn missed. Masks have `pixels`; detections have
    `matched_iou`, the sum of the IoUs of the matched pairs.
    """

    thresholds: FloatArray
    complete: bool
    known: BoolArray
    objects: Counts
    outlined: IntArray
    pixels: Counts | None = None
    matched_iou: FloatArray | None = None

    def counts(self, unit: Unit) -> Counts:
        return self.pixels if unit == "pixels" and self.pixels is not None else self.objects

    @property
    def iou_parts(self) -> tuple[FloatArray | IntArray, IntArray]:
        """IoU's numerator and denominator, each of which adds up over images."""
        if self.pixels is not None:
            return self.pixels.tp, self.pixels.positives + self.pixels.fp
        assert self.matched_iou is not None
        return self.matched_iou, self.objects.tp

    @property
    def image_iou(self) -> FloatArray:
        return np.asarray(ratio(*self.iou_parts))

    @cached_property
    def pooled_iou(self) -> FloatArray:
        return np.asarray(ratio(*(part.sum(axis=0) for part in self.iou_parts)))

    @cached_property
    def mean_image_iou(self) -> FloatArray:
        return np.asarray(defined_mean(self.image_iou, axis=0))

    @property
    def count_error(self) -> IntArray:
        """Predicted minus true objects, for each image."""
        return self.objects.fp - self.objects.fn

    @cached_property
    def count_mae(self) -> FloatArray:
        return np.asarray(ratio(np.abs(self.count_error).sum(axis=0), self.known.sum()))

    @cached_property
    def count_bias(self) -> FloatArray:
        return np.asarray(ratio(self.count_error.sum(axis=0), self.known.sum()))

    def select(self, thresholds: ArrayLike) -> Self | None:
        """The same at other thresholds, or None unless every one can be looked up exactly."""
        index, exact = locate(self.thresholds, self.complete, thresholds)
        if not exact.all():
            return None
        above = index == len(self.thresholds)
        inside = np.where(above, 0, index)

        def pick(counts: Counts) -> Counts:
            if above.any():
                return with_nothing_predicted(counts).take((..., index))
            return counts.take((..., index))

        return replace(
            self,
            thresholds=np.asarray(thresholds, dtype=np.float64),
            complete=False,
            objects=pick(self.objects),
            outlined=self.outlined[:, inside] * ~above,
            pixels=None if self.pixels is None else pick(self.pixels),
            matched_iou=None if self.matched_iou is None else self.matched_iou[:, inside] * ~above,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageStudy(Study):
    rules: ObjectRules

    @abstractmethod
    def image_sweeps(self, model: str, label: str) -> ImageSweeps:
        """Every image's counts on the model's grid: at most 1,024 levels that span its scores."""

    @abstractmethod
    def image_sweeps_at(self, model: str, label: str, thresholds: ArrayLike) -> ImageSweeps:
        """The same, exact at any ascending thresholds. Off the grid, masks are read again."""

    @abstractmethod
    def photo(self, image: int) -> NDArray[np.uint8] | None:
        """The picture as height x width x 3, upright and ready to show, if one was loaded."""

    @abstractmethod
    def mean_object_area(self, label: str) -> FloatArray:
        """Each image's mean true object area in pixels; NaN where it has none."""

    @abstractmethod
    def scene(
        self, model: str, label: str, image: int, thresholds: FloatArray
    ) -> MaskScene | DetectionScene:
        """What to draw over one image at each of these ascending thresholds."""

    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        def pooled() -> Sweep:
            sweeps = self.image_sweeps(model, label)
            total = sweeps.counts(unit).sum()
            return Sweep(**vars(total), thresholds=sweeps.thresholds, complete=sweeps.complete)

        return self.remember(("sweep", model, label, unit), pooled)

    def item_counts(self, model: str, label: str, policy: Policy, unit: Unit = "objects") -> Counts:
        return self.image_sweeps_at(model, label, [policy.threshold]).counts(unit).take((..., 0))
