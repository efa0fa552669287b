"""Which of several policies is best: of those about as cheap as any, the one that outlines most."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio, sum_by
from metrics_core.confusion import Counts
from metrics_core.cost import Costs
from metrics_core.decide.images import image_share
from metrics_core.decide.picker import ABOUT_AS_GOOD
from metrics_core.measures import F1, IOU, PRECISION, RECALL, SPECIFICITY
from metrics_core.stats.intervals import RISK
from metricscope.project.settings import Goal
from metricscope.study.base import Unit

# A search tries about 25 policies, and any of them could seem to keep a promise by luck.
PROMISE_RISK = RISK / 25
# No recipe is worth having for less IoU than this.
SAME_IOU = 0.01
_RATES = {"precision": PRECISION, "recall": RECALL, "specificity": SPECIFICITY}


@dataclass(frozen=True, eq=False)
class Tried:
    """Arrays of images by policies."""

    objects: Counts
    pixels: Counts
    outlined: IntArray

    def priced(self, unit: Unit) -> Counts:
        return self.pixels if unit == "pixels" else self.objects


@dataclass(frozen=True, eq=False)
class Rule:
    """`units` number the images or groups that are judged on, with -1 for every other image.

    A `capacity` goal's target is for those images together.
    """

    units: IntArray
    goal: Goal
    costs: Costs
    unit: Unit

    def _by_unit(self, values: IntArray) -> IntArray:
        return sum_by(values, self.units, self.units.max() + 1)

    def shortfall(self, tried: Tried) -> FloatArray:
        """For each policy, 0 if it keeps the goal, and more the further it is from that."""
        goal, counts = self.goal, tried.priced(self.unit)
        if goal.target is None:
            return np.zeros(tried.outlined.shape[1])
        if goal.kind == "capacity":
            flagged = self._by_unit(counts.predicted).sum(axis=0)
            return np.asarray(np.maximum(flagged - goal.target, 0.0))
        counts = tried.pixels if goal.kind == "specificity" else counts
        targets = {goal.kind: goal.target} | ({"recall": goal.recall} if goal.recall else {})
        doubts = [
            image_share(_RATES[kind], counts, self.units).doubt(target)
            for kind, target in targets.items()
        ]
        return np.asarray(np.maximum(np.max(doubts, axis=0) - PROMISE_RISK, 0.0))

    def _losses(self, tried: Tried) -> FloatArray:
        """Units by policies, in terms of the dearer mistake."""
        counts, kind = tried.priced(self.unit), self.goal.kind
        if kind in ("f1", "iou"):
            parts = F1.parts(counts) if kind == "f1" else IOU.parts(tried.pixels)
            hits, trials = map(self._by_unit, parts)
            # What each unit lacks of the best ratio, which adds up to 0 for the policy that has it.
            best = np.nan_to_num(ratio(hits.sum(axis=0), trials.sum(axis=0))).max()
            return np.asarray(best * trials - hits)
        costs = Costs(0, 1) if kind == "capacity" else self.costs
        dearer = max(costs.false_alarm, costs.miss) or 1.0
        alarms, misses = self._by_unit(counts.fp), self._by_unit(counts.fn)
        return alarms * (costs.false_alarm / dearer) + misses * (costs.miss / dearer)

    def best(self, tried: Tried, shortfall: FloatArray) -> int:
        """Among those that fall least short. Of equals, the first.

        As for plain thresholds, about as cheap is within a standard error or 5%, whichever is more.
        """
        losses, left = self._losses(tried), shortfall == shortfall.min()
        total = losses.sum(axis=0)
        # Paired, since a crowded image is dear under every policy.
        extra = losses - losses[:, [np.argmin(np.where(left, total, np.inf))]]
        error = np.sqrt(len(extra) * extra.var(axis=0, ddof=1)) if len(extra) > 1 else 0.0
        left &= extra.sum(axis=0) <= np.maximum(error, ABOUT_AS_GOOD * total[left].min())
        left = _top(left, self._by_unit(tried.outlined).sum(axis=0))
        left = _top(left, -total)
        iou = np.nan_to_num(tried.pixels.take(self.units >= 0).sum().iou)
        return int(np.argmax(_top(left, iou, SAME_IOU)))


def _top(left: BoolArray, merit: FloatArray | IntArray, slack: float = 0.0) -> BoolArray:
    return np.asarray(left & (merit >= merit[left].max() - slack))
