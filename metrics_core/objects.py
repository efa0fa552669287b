"""How many objects a model predicts, finds and outlines: for hard masks, or at every threshold."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core import grid
from metrics_core.arrays import FloatArray, IntArray, as_numbers
from metrics_core.confusion import Count
from metrics_core.maps import as_valid, check_shape, counted_mask, scored_pair
from metrics_core.matching import ObjectFigures, judge
from metrics_core.object_rules import CONNECTIVITIES, ObjectRules
from metrics_core.regions import Ids, instance_ids
from metrics_core.sweep import locate

DEFAULT_RULES = ObjectRules()


@dataclass(frozen=True, eq=False)
class ObjectOutcomes(Generic[Count]):
    true: int
    predicted: Count
    found: Count
    outlined: Count

    @property
    def missed(self) -> Count:
        return self.true - self.found

    @property
    def spurious(self) -> Count:
        return self.predicted - self.found

    @property
    def count_error(self) -> Count:
        """Predicted minus true. Missed and spurious objects cancel in it."""
        return self.predicted - self.true


@dataclass(frozen=True)
class ObjectCounts(ObjectOutcomes[int]):
    """The objects of one image.

    A predicted object with at least a tenth of its pixels on true objects claims the one it shares
    most pixels with (the lowest id on a tie). `found` counts the true objects with a claim, and
    `outlined` the one-to-one matches at or above the IoU of the rules.
    """


@dataclass(frozen=True, eq=False, kw_only=True)
class ObjectSweep(ObjectOutcomes[IntArray]):
    """Entry i holds the `ObjectCounts` of `score >= thresholds[i]`; thresholds ascend.

    `complete` says that they include every distinct score, which makes `at` exact anywhere.
    """

    thresholds: FloatArray
    complete: bool
    rules: ObjectRules

    def at(self, threshold: float) -> ObjectCounts:
        """The counts at one threshold, which must be among `thresholds` unless `complete`."""
        index, exact = locate(self.thresholds, self.complete, threshold)
        if not exact or (threshold == -np.inf < self.thresholds[0] and not self.complete):
            raise ValueError(f"{threshold} is not among the thresholds; sweep again with it")
        if index == len(self.thresholds):
            return ObjectCounts(self.true, 0, 0, 0)
        counts = (self.predicted, self.found, self.outlined)
        return ObjectCounts(self.true, *(int(values[index]) for values in counts))


def sweep_levels(
    ids: Ids, n: int, levels: grid.Levels, n_thresholds: int, rules: ObjectRules
) -> ObjectFigures[IntArray, FloatArray]:
    """The figures at each stop. Give pixels that do not count id and level 0."""
    from metrics_core.flood import Flood

    return Flood(ids, n, levels, n_thresholds, rules, skip_floor=True).sweep()


def match_ids(
    ids: Ids, n: int, predicted_ids: Ids, m: int, rules: ObjectRules
) -> ObjectFigures[int, float]:
    """The figures for objects that `instance_ids` has numbered."""
    return judge(ids, n, predicted_ids, m, rules).figures


def _objects_of(mask: NDArray[Any], rules: ObjectRules) -> tuple[Ids, int]:
    # Three axes could as well be colours or a batch, so only the rules can say that it is a volume.
    if rules.connectivity not in CONNECTIVITIES.get(mask.ndim, ()):
        raise ValueError(
            f"the masks have shape {mask.shape} and the connectivity is {rules.connectivity}; give "
            "one image, as (height, width), with a connectivity of 4 or 8, or one volume, as "
            "(depth, height, width), with rules=ObjectRules(connectivity=26), or 6 or 18"
        )
    if mask.dtype != np.bool_:
        ids, n = instance_ids(mask, keep_ids=True, rules=rules)
        if n != 1:
            return ids, n
    return instance_ids(mask, keep_ids=False, rules=rules)


def object_sweep(
    truth: ArrayLike,
    scores: ArrayLike,
    *,
    thresholds: ArrayLike | None = None,
    valid: ArrayLike | None = None,
    rules: ObjectRules = DEFAULT_RULES,
) -> ObjectSweep:
    """Judge the connected components of `score >= threshold`, at every threshold in one pass.

    Args:
        truth: (height, width), 0 for background. With one other value it is split into connected
            components; with several, each value is one object. It is a volume, (depth, height,
            width), if the connectivity of `rules` is 6, 18 or 26.
        scores: The same shape. Bool, uint8 (read as value / 255), uint16 (value / 65535) or any
            other numbers, logits included, which are compared as they are.
        thresholds: By default, every value of a bool or uint8 map; for other maps, up to 1,024
            round numbers that span the scores.
        valid: The same shape. Pixels where it is False are background in both.
        rules: How pixels join into components, and the IoU of an outline.

    Returns:
        The counts at ascending, distinct thresholds. They need not fall as the threshold rises.
    """
    actual, values, counted = scored_pair(truth, scores, valid)
    ids, n = _objects_of(actual, rules)
    chosen = grid.choose_grid(values if counted is None else values[counted], thresholds)
    levels = grid.levels(values, chosen.thresholds)
    if counted is not None:
        levels *= counted
    figures = sweep_levels(ids, n, levels, len(chosen.thresholds), rules)
    counts = figures.predicted, figures.found, figures.outlined
    return ObjectSweep(
        n, *counts, thresholds=chosen.thresholds, complete=chosen.complete, rules=rules
    )


def match_objects(
    truth: ArrayLike,
    predicted: ArrayLike,
    *,
    valid: ArrayLike | None = None,
    rules: ObjectRules = DEFAULT_RULES,
) -> ObjectCounts:
    """Judge the objects of a hard prediction against the true ones.

    Both masks are (height, width), or (depth, height, width) if the connectivity of `rules` is 6,
    18 or 26, with 0 for background. A mask with one other value is split into connected components
    by `rules`; with several, each value is one object. Pixels where `valid` is False are background
    in both.
    """
    actual, guess = as_numbers(truth, "truth"), as_numbers(predicted, "predicted")
    check_shape(guess, "predicted", actual)
    counted = as_valid(valid, actual)
    ids, n = _objects_of(counted_mask(actual, "truth", counted), rules)
    predicted_ids, m = _objects_of(counted_mask(guess, "predicted", counted), rules)
    figures = match_ids(ids, n, predicted_ids, m, rules)
    return ObjectCounts(n, m, figures.found, figures.outlined)
