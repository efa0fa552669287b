"""The objects that a recipe makes of one image or volume. It parts objects, and never joins any."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, FloatArray
from metrics_core.grid import levels
from metrics_core.object_rules import ObjectRules
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metrics_core.regions import Ids, areas, instance_ids, overlaps, structure

# Of the distances to an object's edge, in pixels, so that a ragged edge makes no extra centres.
SMOOTHING = 1.0


class Objects(NamedTuple):
    """The predicted pixels, and the objects among them, numbered 1 to n."""

    pixels: BoolArray
    ids: Ids
    n: int


@dataclass(frozen=True, eq=False)
class Map:
    """A model's scores of one label. A `hard` one is bool or instance ids, and scores 0 and 1."""

    values: NDArray[Any]
    hard: bool = False

    def at(self, threshold: float) -> NDArray[Any]:
        """Bool, or the instances' ids."""
        if not self.hard:
            return levels(self.values, [threshold]) > 0
        if 0 < threshold <= 1:
            return self.values
        return np.full(self.values.shape, threshold <= 0)


class Splitter:
    """It keeps its last steps, so policies that share a threshold are quickest one after another.

    `others` are the maps that may give seeds, by model; a model that is not there gives none.
    """

    def __init__(
        self,
        own: Map,
        rules: ObjectRules,
        *,
        others: Mapping[str, Map] | None = None,
        valid: BoolArray | None = None,
        spacing: tuple[float, ...] | None = None,
    ) -> None:
        self.own, self.rules = own, rules
        maps: dict[str | None, Map] = dict([(None, own), *(others or {}).items()])
        steps = np.ones(own.values.ndim) if spacing is None else np.asarray(spacing)
        self._steps = steps = steps / steps.min()

        def patches(model: str | None, threshold: float) -> Objects:
            shown = maps[model].at(threshold) if model in maps else np.zeros_like(own.values, bool)
            counted = shown if valid is None else shown * valid
            ids, n = instance_ids(counted, keep_ids=shown.dtype != bool, rules=rules)
            return Objects(counted.astype(bool, copy=False), ids, n)

        # No closure holds `self`, so the pixels go as soon as it does.
        self._patches = kept = lru_cache(2)(patches)
        self._depth = lru_cache(1)(lambda at: _depth(kept(None, at), steps))
        self._last: tuple[Policy, Objects] | None = None

    def objects(self, policy: Policy) -> Objects:
        """With no recipe, specks under the rules' minimum area are no objects, but stay pixels."""
        if (last := self._last) is None or last[0] != policy:
            last = self._last = policy, self._split(policy)
        return last[1]

    def _split(self, policy: Policy) -> Objects:
        whole, recipe = self._patches(None, policy.threshold), policy.recipe
        if recipe is None:
            return whole
        ids = whole.ids
        if recipe.split == "seeds" and whole.n:
            assert recipe.seed_threshold is not None
            seeds = self._patches(recipe.seeds, recipe.seed_threshold)
            height = self._depth(policy.threshold) if self.own.hard else self.own.values
            ids = self._grow(whole, _at_least(seeds.ids, seeds.n, recipe.min_area), height)
        elif recipe.split == "shape" and whole.n:
            depth = self._depth(policy.threshold)
            ids = self._grow(whole, self._centres(depth, recipe), depth)
        large = _at_least(ids, int(ids.max(initial=0)), recipe.min_area)
        ids, n = instance_ids(large, keep_ids=True, rules=self.rules)
        return Objects(ids > 0, ids, n)

    def _centres(self, depth: FloatArray, recipe: Recipe) -> Ids:
        from scipy import ndimage
        from skimage.feature import peak_local_max

        reach = np.maximum(1, np.rint(recipe.split_distance / self._steps)).astype(int)
        highest = ndimage.maximum_filter(depth, 2 * reach + 1, mode="constant")
        summits = np.where(depth == highest, depth, 0)
        # What is left is to thin out the ties, as along a ridge.
        peaks = peak_local_max(
            summits,
            min_distance=int(reach.min()),
            threshold_abs=0,
            exclude_border=False,
            footprint=np.ones((1,) * depth.ndim),
        )
        centres = np.zeros(depth.shape, dtype=np.int32)
        centres[tuple(peaks.T)] = np.arange(len(peaks)) + 1
        return centres

    def _grow(self, whole: Objects, seeds: Ids, height: NDArray[Any]) -> Ids:
        """Share each object that holds several seeds among them, from its highest pixels down."""
        from skimage.segmentation import watershed

        crowded = np.bincount(overlaps(whole.ids, seeds)[0], minlength=whole.n + 1) > 1
        joined = structure(seeds.ndim, self.rules)
        ids, last = whole.ids.copy(), whole.n
        for box, inside in _each(whole, crowded):
            starts, k = instance_ids(seeds[box] * inside, keep_ids=True, rules=self.rules)
            parts = watershed(-height[box].astype(np.float64), starts, joined, mask=inside)
            # The first part keeps the object's number, and with it any piece that no seed reaches.
            ids[box][parts > 1] = parts[parts > 1] + (last - 1)
            last += k - 1
        return ids


def _each(
    objects: Objects, wanted: BoolArray | None = None
) -> Iterator[tuple[tuple[slice, ...], BoolArray]]:
    """Each object's box, a pixel wider where the image allows, and its pixels in that."""
    from scipy import ndimage

    for number, tight in enumerate(ndimage.find_objects(objects.ids), 1):
        if wanted is None or wanted[number]:
            box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in tight)
            yield box, objects.ids[box] == number


def _depth(objects: Objects, steps: FloatArray) -> FloatArray:
    """How far each pixel is inside its object, smoothed. An object may go on beyond the image."""
    from scipy import ndimage

    depth = np.zeros(objects.ids.shape, dtype=np.float32)
    for box, inside in _each(objects):
        if not inside.all():
            depth[box][inside] = ndimage.distance_transform_edt(inside, steps)[inside]
    return np.asarray(ndimage.gaussian_filter(depth, SMOOTHING / steps) * (objects.ids > 0))


def _at_least(ids: Ids, n: int, area: int) -> Ids:
    return ids if area == 1 else np.asarray(ids * (areas(ids, n) >= area)[ids])
