"""The thresholds and recipes that are worth trying, going by some of the images.

Each is a rung of a ladder that owes nothing to the truth, so searches on different images mostly
want the same ones, and share the counting.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.confusion import Counts
from metrics_core.decide.evidence import roundings
from metrics_core.decide.picker import middle_of
from metrics_core.grid import grid_for
from metrics_core.object_rules import CONNECTIVITIES
from metrics_core.policy import Policy
from metrics_core.recipes import FARTHEST, Recipe
from metrics_core.sweep import locate
from metricscope.study.base import HARD_THRESHOLD, Unit
from metricscope.study.images import ImageStudy, ImageSweeps

_ROUND_STEPS = 11
# Between two thresholds whose predicted areas differ by more than this factor, there is a third.
_WIDEST_STEP = 1.35
_DISTANCES = np.array([1, 2, 3, 5, 7, 10, 14, 20, 30, 40, 60, 80, 120, 170, 250, 400, FARTHEST])
_AREAS = np.array([1, 2, 4, 8, 15, 30, 60, *(125 * 2**doubled for doubled in range(20))])
# The middle of those tried: as a share of a typical true object's radius, and of its area.
_USUAL_DISTANCE, _USUAL_AREA = 0.7, 0.05


@dataclass(frozen=True, eq=False)
class Ladder:
    """A model's round `thresholds`, which are at these `columns` of its `sweeps`."""

    sweeps: ImageSweeps
    thresholds: FloatArray
    columns: IntArray

    def counts(self, unit: Unit, images: BoolArray) -> Counts:
        return self.sweeps.counts(unit).take(np.ix_(images, self.columns)).sum()


def ladder_of(study: ImageStudy, model: str, label: str) -> Ladder:
    sweeps = study.image_sweeps(model, label)
    grid, area = sweeps.thresholds, sweeps.counts("pixels").sum().predicted

    def column(threshold: float) -> int:
        return min(int(locate(grid, True, threshold)[0]), len(grid) - 1)

    def rungs(low: float, high: float) -> list[float]:
        """Above `low`, and up to `high`."""
        first, last, quarter = column(low), column(high), (high - low) / 4
        if last - first < 2 or area[first] <= _WIDEST_STEP * area[last]:
            return [high]
        middle = roundings(low + 2 * quarter, low + 1.5 * quarter, high - 1.5 * quarter)[0]
        return [*rungs(low, middle), *rungs(middle, high)]

    cuts = [HARD_THRESHOLD]
    if not study.is_hard(model):
        steps = grid_for(float(grid[0]), float(grid[-1]), np.float64, _ROUND_STEPS).thresholds
        every = [cut for ends in pairwise(steps.tolist()) for cut in rungs(*ends)]
        cuts = [cut for cut in every if cut <= grid[-1]] or [float(grid[-1])]
    return Ladder(sweeps, np.array(cuts), np.array([*map(column, cuts)]))


def _nearest(rungs: IntArray, aim: float) -> int:
    return int(np.argmin(np.abs(np.log(rungs / max(aim, 1)))))


def _around(rungs: FloatArray | IntArray, middle: int, below: int, above: int) -> list[Any]:
    return list(rungs[max(middle - below, 0) : middle + above + 1].tolist())


@dataclass(frozen=True, eq=False)
class Candidates:
    """Only the truth of these `images` is looked at. `ladders` has each model that can give seeds.

    `plain` is the threshold that those images advise with no recipe, if they advise any.
    """

    study: ImageStudy
    model: str
    label: str
    ladders: Mapping[str, Ladder]
    images: BoolArray
    plain: float | None

    @cached_property
    def _best_outline(self) -> int:
        iou = np.nan_to_num(self.ladders[self.model].counts("pixels", self.images).iou)
        return middle_of(iou == iou.max())

    @property
    def outline(self) -> float:
        """The threshold with the highest IoU."""
        return float(self.ladders[self.model].thresholds[self._best_outline])

    @property
    def near_plain(self) -> list[float]:
        if self.plain is None or math.isinf(self.plain):
            return []
        rungs = self.ladders[self.model].thresholds
        return [float(rungs[np.argmin(np.abs(rungs - self.plain))])]

    @cached_property
    def _object_size(self) -> float:
        sizes = self.study.mean_object_area(self.label)[self.images]
        return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0

    def _area_near(self, aim: float) -> int:
        return max(int(_AREAS[_nearest(_AREAS, aim)]), self.study.smallest_object)

    def ways(self, limited: bool) -> list[Policy]:
        """Each way of splitting, the simplest first, at the threshold that outlines best.

        Then none at the plain threshold, unless what is flagged is `limited`. That one would win
        by keeping the limit, before any minimum area had been given the chance to.
        """
        size = self._object_size
        solid = self.study.rules.connectivity in CONNECTIVITIES[3]
        radius = (0.75 * size / math.pi) ** (1 / 3) if solid else math.sqrt(size / math.pi)
        apart = _around(_DISTANCES, _nearest(_DISTANCES, _USUAL_DISTANCE * radius), 1, 2)
        area = self._area_near(max(_USUAL_AREA * size, 2))
        unsplit = Recipe("none", area)
        recipes = [
            unsplit,
            *(Recipe("shape", area, split_distance=each) for each in apart),
            *(recipe for model in self.ladders for recipe in self._seeded(model, area)),
        ]
        return [
            *(Policy(self.outline, recipe=recipe) for recipe in recipes),
            *(Policy(threshold, recipe=unsplit) for threshold in self.near_plain if not limited),
        ]

    def _seeded(self, model: str, area: int) -> Iterator[Recipe]:
        """Around the threshold at which the model counts best."""
        ladder, own = self.ladders[model], model == self.model
        objects, pixels = (ladder.counts(unit, self.images) for unit in ("objects", "pixels"))
        mistakes = objects.fp + objects.fn
        first = self._best_outline + 1 if own else 0
        if first == len(mistakes):
            return
        best = middle_of(mistakes[first:] == mistakes[first:].min())
        for at in _around(np.arange(first, len(mistakes)), best, 1, 1):
            # Seeds under the minimum area are dropped, and a model of centres has small ones.
            seed = pixels.predicted[at] / max(objects.predicted[at], 1)
            least = min(area, self._area_near(seed / 4))
            yield Recipe("seeds", least, float(ladder.thresholds[at]), None if own else model)

    def large_areas(self, policy: Policy) -> list[Policy]:
        """Near a true object's size: they drop real ones, which only a limit makes worth while."""
        assert policy.recipe is not None
        areas = (self._area_near(times * self._object_size) for times in (0.5, 1, 2))
        return [replace(policy, recipe=replace(policy.recipe, min_area=area)) for area in areas]

    def next_areas(self, policy: Policy) -> list[Policy]:
        assert policy.recipe is not None
        near = _around(_AREAS, _nearest(_AREAS, policy.recipe.min_area), 1, 1)
        recipes = (replace(policy.recipe, min_area=self._area_near(area)) for area in near)
        return [replace(policy, recipe=recipe) for recipe in recipes if recipe != Recipe()]

    def next_thresholds(self, policy: Policy) -> list[Policy]:
        rungs = self.ladders[self.model].thresholds
        near = _around(rungs, int(np.searchsorted(rungs, policy.threshold)), 1, 1)
        return [replace(policy, threshold=threshold) for threshold in near]
