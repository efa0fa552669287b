"""What a few labelled rows say about all the live ones, and whether a promise stands.

A cell is a zone and a truth, so cells have the shape (3, 2). Every figure is a ratio of two
weighted sums of them. Limits are for the process behind the rows, not for one week's rows alone.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.policy import Zone, Zones
from metrics_core.stats.intervals import TAIL, Estimate, Share, cluster_variance, gamma_limits

CELLS = (len(Zone), 2)
_DRAWS, _DRAWS_IN_A_TAIL = 4000, 10
_GROWTHS = (1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)


class Growth(NamedTuple):
    """So many `times` the labels: from the same rows, which may run out, or a `longer` period."""

    times: float = 1.0
    longer: bool = False

    def within(self, room: Any) -> Any:
        """The factor, where the same rows hold only `room` times as many."""
        return np.minimum(self.times, np.maximum(room, 1) * (self.times if self.longer else 1))


AS_IT_IS = Growth()


@dataclass(frozen=True, eq=False)
class Finding:
    """`limits` leaves a given tail on each side, were there more labels with the same rates."""

    value: float
    limits: Callable[[float, Growth], tuple[float, float]]

    @property
    def estimate(self) -> Estimate[float]:
        return Estimate(self.value, *self.limits(TAIL, AS_IT_IS))

    def times(self, factor: float) -> "Finding":
        def limits(tail: float, growth: Growth) -> tuple[float, float]:
            low, high = self.limits(tail, growth)
            return low * factor, high * factor

        return Finding(self.value * factor, limits)

    def widened_by(self, other: "Finding") -> "Finding":
        def limits(tail: float, growth: Growth) -> tuple[float, float]:
            lows, highs = zip(self.limits(tail, growth), other.limits(tail, growth), strict=True)
            return float(np.fmin(*lows)), float(np.fmax(*highs))

        return Finding(self.value, limits)


@dataclass(frozen=True, eq=False)
class Spot:
    """Labelled rows, each weighing the inverse of its chance, out of `sizes` rows in each zone.

    The policy cannot send a row to a zone that is not `possible`.
    """

    sizes: FloatArray
    possible: BoolArray
    labelled: IntArray | FloatArray
    sums: FloatArray
    squares: FloatArray
    heaviest: FloatArray

    @classmethod
    def of(
        cls,
        sizes: IntArray | FloatArray,
        possible: BoolArray,
        zones: Zones,
        truth: BoolArray,
        weights: FloatArray,
    ) -> "Spot":
        """Weights are scaled to their zone's size, which makes up for rows that were left blank."""
        weights = zone_weights(sizes, zones, weights)
        sums, squares = (
            np.bincount(2 * zones + truth, each, math.prod(CELLS)).reshape(CELLS).astype(float)
            for each in (weights, weights**2)
        )
        heaviest = np.ones(len(Zone))
        np.maximum.at(heaviest, zones, weights)
        labelled = np.bincount(zones, minlength=len(Zone))
        return cls(sizes.astype(np.float64), possible, labelled, sums, squares, heaviest)

    @classmethod
    def of_counts(cls, cells: FloatArray, weights: FloatArray, possible: BoolArray) -> "Spot":
        """Of rows that are all labelled, with a weight for each truth."""
        sums, heaviest = cells * weights, np.full(len(Zone), weights.max())
        return cls(sums.sum(axis=1), possible, cells.sum(axis=1), sums, sums * weights, heaviest)

    def find(self, hits: FloatArray, trials: FloatArray) -> Finding:
        """The figure is NaN, but has limits, if it rests on a zone in which nothing is labelled."""
        unseen = np.where(self.labelled, 0, self.sizes)[:, None]
        either = [self.sums + unseen * truth for truth in np.eye(2)]
        least, most = (ratio(np.sum(hits * cells), np.sum(trials * cells)) for cells in either)

        @cache
        def limits(tail: float, growth: Growth) -> tuple[float, float]:
            cells, extra = self._simulate(max(_DRAWS, int(_DRAWS_IN_A_TAIL / tail)), growth)
            each = ratio(
                *(
                    np.einsum("zt,ztd->d", part, cells) + part[..., None] * extra
                    for part in (hits, trials)
                )
            )
            low, high = (end.reduce(each, axis=(0, 1)) for end in (np.fmin, np.fmax))
            return float(np.quantile(low, tail)), float(np.quantile(high, 1 - tail))

        return Finding(float(least) if math.isclose(least, most) else math.nan, limits)

    def _simulate(self, draws: int, growth: Growth) -> tuple[FloatArray, FloatArray]:
        """Likely cells, and one more case at each zone's largest weight to add to any one."""
        random, longer = np.random.default_rng(0), growth.times if growth.longer else 1.0
        times = growth.within(self.sizes / np.maximum(self.labelled, 1))[:, None]
        # A sum of weighted exponentials is close to the gamma with its mean and variance.
        scale = np.nan_to_num(ratio(self.squares, self.sums * times), nan=1.0)[..., None]
        seen = scale * random.standard_gamma(self.sums[..., None] / scale, (*CELLS, draws))
        for zone in np.flatnonzero(self.labelled == 0):  # It may be all one or all the other.
            seen[zone] = np.eye(2)[:, random.integers(0, 2, draws)]
        sizes = random.standard_gamma(self.sizes[:, None, None] * longer, (len(Zone), 1, draws))
        cells = sizes / longer * seen / seen.sum(axis=1, keepdims=True)
        weight = np.maximum(self.heaviest[:, None] / times, 1 / longer) * self.possible[:, None]
        return cells, weight[..., None] * random.standard_exponential(draws)


def zone_weights(sizes: IntArray | FloatArray, zones: Zones, weights: FloatArray) -> FloatArray:
    return np.asarray(weights * sizes[zones] / np.bincount(zones, weights)[zones])


def share_finding(value: float, share: Share, room: float = 1.0) -> Finding:
    def limits(tail: float, growth: Growth) -> tuple[float, float]:
        times = growth.within(room)
        low, high = Share.of(share.hits * times, share.trials * times).limits(tail)
        return low.item(), high.item()

    return Finding(value, limits)


def cluster_rate(hits: FloatArray, trials: FloatArray, room: float = 1.0) -> Finding:
    """A share, from each image's or group's hits and trials."""
    share = Share.of_clusters(hits[:, None], trials[:, None])
    return share_finding(float(ratio(hits.sum(), trials.sum())), share, room)


def cluster_mean(amounts: FloatArray, sizes: FloatArray, step: float, room: float = 1.0) -> Finding:
    """An amount for each item. `step` is the least that one more bad cluster would add."""
    total, items = float(amounts.sum()), float(sizes.sum())
    variance = cluster_variance(amounts, sizes) if items else math.nan
    extra = max(step, float(amounts.max(initial=0)))

    def limits(tail: float, growth: Growth) -> tuple[float, float]:
        times = growth.within(room)
        low, high = gamma_limits(total, variance / times, extra / times, tail)
        return float(ratio(low, items)), float(ratio(high, items))

    return Finding(float(ratio(total, items)), limits)


class Claim(NamedTuple):
    """That a figure is at least its `limit`, or else at most."""

    finding: Finding
    limit: float
    at_least: bool

    def holds(self, growth: Growth = AS_IT_IS) -> bool:
        low, high = self.finding.limits(TAIL, growth)
        end = low if self.at_least else high
        return math.isclose(end, self.limit) or self._meets(end)

    def _meets(self, value: float) -> bool:
        return value >= self.limit if self.at_least else value <= self.limit

    def fails(self, among: int = 1, growth: Growth = AS_IT_IS) -> bool:
        """Beyond the luck of testing `among` claims."""
        low, high = self.finding.limits(TAIL / among, growth)
        return high < self.limit if self.at_least else low > self.limit

    def growth_to_settle(self, among: int) -> Growth | None:
        """The least at which it would hold or fail, if the rates stayed; None if far off."""
        if math.isnan(self.finding.value):
            return None
        kept = self._meets(self.finding.value)

        def settled(growth: Growth) -> bool:
            return self.holds(growth) if kept else self.fails(among, growth)

        for longer in (False, True):
            growths = [Growth(times, longer) for times in _GROWTHS]
            if settled(growths[-1]):
                return growths[bisect_left(growths, True, key=settled)]
        return None


def broken(claims: Sequence[Claim]) -> list[bool]:
    """By Holm's correction: each claim that fails lowers the bar for the rest."""
    suspects = {place for place, claim in enumerate(claims) if claim.fails()}
    failed: set[int] = set()
    while more := {p for p in suspects - failed if claims[p].fails(len(claims) - len(failed))}:
        failed |= more
    return [place in failed for place in range(len(claims))]
