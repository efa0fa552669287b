"""A study of scored detections: boxes or outlines, each with a class and a confidence."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from hotcoco import mask as rle_tools
from numpy.typing import ArrayLike, NDArray

from metrics_core import Confusion, Counts, Sweep
from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean, ratio
from metrics_core.detections import UNMATCHED, detection_sweep, totals_by_image
from metrics_core.grid import MAX_LEVELS, grid_for
from metrics_core.measures import AP, MATCHED_IOU, CountMeasure, Needs
from metrics_core.policy import NOTHING, Policy
from metrics_core.recipes import Recipe
from metrics_core.stats.suspects import Suspect, unlabelled_objects
from metricscope.study.base import Kind, Nouns, Unit
from metricscope.study.detections.coco import coco_scores
from metricscope.study.detections.objects import Detector, Objects
from metricscope.study.detections.outlines import Size, box_polygons, traced
from metricscope.study.images import ImageStudy, ImageSweeps
from metricscope.study.scenes import DetectionScene, DrawnObject, Role

# With more images than this, the grid has a step of 0.005 rather than 0.001.
_MANY_IMAGES, _FEWER_LEVELS = 1000, 256


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionStudy(ImageStudy):
    """`sizes` has None where nothing says how large an image is.

    `normalised` says that the truth was given in fractions of the image.
    """

    kind: ClassVar[Kind] = "detections"
    nouns: ClassVar[Nouns] = Nouns("Detections", classes=("Hits", "False alarms"))
    has: ClassVar[Needs] = Needs.MATCHES | Needs.IMAGES | Needs.OBJECTS
    overlap: ClassVar[CountMeasure] = MATCHED_IOU
    # Keeping every detection still uses the model.
    trivial: ClassVar[tuple[float, ...]] = (NOTHING,)
    legend: ClassVar[dict[str, str]] = {
        "truth": "Its true outline",
        "missed": "Missed (dashed)",
        "spurious": "Spurious",
    }

    truth: Objects
    detectors: Mapping[str, Detector]
    sizes: Sequence[Size | None]
    normalised: bool = False
    photos: Sequence[Callable[[], NDArray[np.uint8] | None]]

    def with_truth(self, changes: Mapping[tuple[int, str], bool | None]) -> "DetectionStudy":
        kept = self._without(changes)
        truth = replace(self.truth, ignored=self.truth.ignored | ~kept[self.truth.image])
        detectors = {
            model: replace(each, known=each.known & kept) for model, each in self.detectors.items()
        }
        return replace(self, truth=truth, detectors=detectors, uncorrected=self)

    def known(self, model: str, label: str) -> BoolArray:
        return self.detectors[model].known

    def unused_labels(self, model: str) -> frozenset[str]:
        used = np.union1d(self.truth.label, self.detectors[model].objects.label)
        return frozenset(self.labels) - {self.labels[label] for label in used.tolist()}

    def mean_average_precision(self, model: str) -> float:
        present = np.unique(self.truth.label).tolist()
        return float(defined_mean([self.value(AP, model, self.labels[at]) for at in present]))

    def is_hard(self, model: str) -> bool:
        scores = self.detectors[model].objects.scores
        return self.remember(("hard", model), lambda: bool(len(scores) and (scores == 1).all()))

    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        def build() -> Sweep:
            detector, rows = self.detectors[model], self._counted(model, label)
            true_objects = int(self._true_counts(label)[detector.known].sum())
            scores = detector.objects.scores[rows]
            return detection_sweep(detector.matches.hit[rows], scores, true_objects)

        return self.remember(("sweep", model, label), build)

    def _count(self, model: str, label: str, policy: Policy, unit: Unit) -> Confusion:
        return self.sweep(model, label).at(policy.threshold)

    def _grid(self, model: str) -> FloatArray:
        def spanning() -> FloatArray:
            scores = self.detectors[model].objects.scores
            low, high = (scores.min(), scores.max()) if len(scores) else (0, 1)
            levels = _FEWER_LEVELS if len(self.ids) > _MANY_IMAGES else MAX_LEVELS
            return grid_for(low, high, scores.dtype, levels).thresholds

        return self.remember(("grid", model), spanning)

    def image_sweeps(self, model: str, label: str) -> ImageSweeps:
        return self.image_sweeps_at(model, label, self._grid(model))

    def image_sweeps_at(
        self, model: str, label: str, thresholds: ArrayLike, recipe: Recipe | None = None
    ) -> ImageSweeps:
        stops = np.asarray(thresholds, dtype=np.float64)
        if np.isnan(stops).any() or (stops[1:] < stops[:-1]).any():
            raise ValueError("thresholds must be ascending numbers")
        detector, rows = self.detectors[model], self._counted(model, label)
        image, hit = detector.objects.image[rows], detector.matches.hit[rows]
        level = np.searchsorted(stops, detector.objects.scores[rows], side="right")
        shape = len(self.ids), len(stops)
        tp, fp = (totals_by_image(image[part], level[part], shape) for part in (hit, ~hit))
        iou = totals_by_image(image[hit], level[hit], shape, detector.matches.iou[rows][hit])
        true_objects = self._true_counts(label) * detector.known
        return ImageSweeps(
            thresholds=stops,
            complete=False,
            known=detector.known,
            objects=Counts(tp, fp, true_objects[:, None] - tp),
            outlined=tp,
            matched_iou=iou.astype(np.float64, copy=False),
        )

    def _candidates(self, model: str, label: str) -> ImageSweeps:
        """A detector's output is usually cut off at some score, and nothing is known below it."""
        grid, scores = self._grid(model), self.detectors[model].objects.scores
        first = np.searchsorted(grid, scores.min(initial=np.inf), side="right") - 1
        return self.image_sweeps_at(model, label, grid[max(int(first), 0) :])

    def top_scores(self, model: str, label: str) -> FloatArray:
        found, rows = self.detectors[model].objects, self._counted(model, label)
        top = np.full(len(self.ids), np.nan)
        np.fmax.at(top, found.image[rows], found.scores[rows])
        return top

    def hidden_positives(self, model: str, label: str) -> int:
        return int(np.count_nonzero(self._true_counts(label)[~self.known(model, label)]))

    def suspects(self, model: str, label: str, policy: Policy) -> list[Suspect]:
        def find() -> list[Suspect]:
            return unlabelled_objects(self.image_sweeps(model, label).objects, self._grid(model))

        return self.remember(("suspects", model, label), find)

    def coco(self, model: str) -> dict[str, float]:
        detector = self.detectors[model]
        return self.remember(("coco", model), lambda: coco_scores(self.truth, detector))

    def mean_object_area(self, label: str) -> FloatArray:
        """Each image's mean true area in pixels, of the masks where outlines are matched.

        NaN for an image with no such object, or whose fractions have no size to scale by.
        """
        rows = self._true_rows(label)
        area = self.truth.boxes[rows, 2] * self.truth.boxes[rows, 3]
        if any(detector.by_outline for detector in self.detectors.values()):
            area = np.array([rle_tools.area(self.truth.masks[row]) for row in rows], dtype=float)
        total = np.bincount(self.truth.image[rows], area, len(self.ids))
        in_pixels = [not self.normalised or size is not None for size in self.sizes]
        return np.where(in_pixels, ratio(total, self._true_counts(label)), np.nan)

    def photo(self, image: int) -> NDArray[np.uint8] | None:
        return self.photos[image]()

    def scene(
        self,
        model: str,
        label: str,
        image: int,
        thresholds: FloatArray,
        recipe: Recipe | None = None,
    ) -> DetectionScene:
        shapes = self._shapes(self.detectors[model], self._positions[label], image, thresholds)
        return DetectionScene(*self.truth.canvases[image], tuple(shapes))

    def _shapes(
        self, detector: Detector, label: int, image: int, thresholds: FloatArray
    ) -> Iterator[DrawnObject]:
        found, matches = detector.objects, detector.matches

        def lines(side: Objects, row: int) -> tuple[tuple[float, ...], ...]:
            outline = side.outline(row) if detector.by_outline else box_polygons(side.boxes[row])
            return traced(outline)

        true_rows, rows = (
            np.flatnonzero((side.image == image) & (side.label == label)).tolist()
            for side in (self.truth, found)
        )
        levels = np.searchsorted(thresholds, found.scores[rows], side="right").tolist()
        found_below = dict(zip(matches.truth[rows].tolist(), levels, strict=True))
        for row in true_rows:
            if self.truth.ignored[row]:
                yield DrawnObject("crowd", lines(self.truth, row), 0)
            else:
                yield DrawnObject("truth", lines(self.truth, row), found_below.get(row, 0))
        for row, level in zip(rows, levels, strict=True):
            role: Role = "spurious" if matches.truth[row] == UNMATCHED else "ignored"
            score = float(found.scores[row])
            yield DrawnObject("hit" if matches.hit[row] else role, lines(found, row), level, score)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def _counted(self, model: str, label: str) -> IntArray:
        """The class's detections, without those that lie on crowds."""
        detector = self.detectors[model]
        rows = np.flatnonzero(detector.objects.label == self._positions[label])
        rows = rows[detector.known[detector.objects.image[rows]]]
        counts = detector.matches.hit[rows] | (detector.matches.truth[rows] == UNMATCHED)
        return np.compress(counts, rows)

    def _true_rows(self, label: str) -> IntArray:
        return np.flatnonzero((self.truth.label == self._positions[label]) & ~self.truth.ignored)

    def _true_counts(self, label: str) -> IntArray:
        return np.bincount(self.truth.image[self._true_rows(label)], minlength=len(self.ids))
