"""Find the slices in which some series of values runs high, with false alarms controlled overall.

The statistic is the exponent of Bennett's tail bound. It is about z²/2 for well-behaved values,
but unlike z it is not inflated by one rare event in a tiny slice, so a single maximum is fair to
common and rare labels alike. Permutations calibrate that maximum. Where they would be too much
work, the bound itself is used with Bonferroni's correction, which errs towards silence.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray

PERMUTATIONS = 799
_MOST_WORK = 4e10  # multiplications: about a second
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Excess:
    """`p` allows for every series and slice searched. `high` is False for a shortfall."""

    series: int
    slice: int
    strength: float
    p: float
    high: bool


def mid_ranks(values: FloatArray) -> FloatArray:
    """Ranks scaled to 0..1, with ties sharing the middle one. NaN stays NaN."""
    defined = np.flatnonzero(~np.isnan(values))
    _, position, ties = np.unique(values[defined], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), np.nan)
    ranks[defined] = ((np.cumsum(ties) - ties / 2) / max(len(defined), 1))[position]
    return ranks


class _Block:
    """Several series, centred, as columns; 0 where undefined."""

    def __init__(self, series: list[FloatArray]) -> None:
        values = np.array(series, dtype=np.float64)
        defined = ~np.isnan(values)
        values[~defined] = 0
        self.count = np.maximum(defined.sum(axis=1), 1)
        values -= (values.sum(axis=1) / self.count)[:, None]
        values *= defined
        self.squares = np.einsum("ij,ij->i", values, values)
        self.above, self.below = values.max(axis=1), -values.min(axis=1)
        self.columns = np.ascontiguousarray(np.vstack([values, defined]).T, dtype=np.float32)

    def strength(self, members: Any, two_sided: bool) -> FloatArray:
        """Slices by series: Bennett's exponent, negative for a shortfall."""
        excess, size = np.hsplit(np.asarray(members @ self.columns), 2)
        share = size / self.count
        high = excess > 0
        toward = np.where(high, self.above, self.below)
        away = np.where(high, self.below, self.above)
        jump = np.maximum((1 - share) * toward, share * away)
        variance = share * (1 - share) * self.squares
        usable = (variance > 1e-12) & (high | two_sided)
        jump, variance = np.where(usable, jump, 1), np.where(usable, variance, 1)
        reach = jump * excess * np.where(high, 1, -1) / variance
        exponent = variance / jump**2 * ((1 + reach) * np.log1p(reach) - reach)
        return np.where(usable, np.where(high, exponent, -exponent), 0)


def search_slices(
    members: Any,
    series: Iterable[FloatArray],
    count: int,
    *,
    alpha: float,
    ranks: bool = False,
    two_sided: bool = False,
) -> list[Excess]:
    """The pairs of a slice and a series whose mean is too high for chance, strongest first.

    `members` is a sparse 0/1 matrix of slices by independent units. Each of the `count` series has
    a value per unit, or NaN. With `ranks`, means and ranks each get half of `alpha`.
    """
    slices, units = members.shape
    if not (slices and count) or units < 2:
        return []
    forms = 2 if ranks else 1
    work = PERMUTATIONS * slices * (units * (2 * count * forms + 60) + 1500 * count * forms)
    permute = work <= _MOST_WORK
    width = count if permute else max(1, _BLOCK_CELLS // units)
    best: dict[tuple[int, int], Excess] = {}
    for first, values in _blocks(series, width):
        for form in [values, [mid_ranks(one) for one in values]] if ranks else [values]:
            block = _Block(form)
            signed = block.strength(members, two_sided)
            strength = np.abs(signed)
            if permute:
                p = _permuted_p(block, members, strength, two_sided, alpha / forms)
            else:
                p = np.exp(-strength) * slices * count * (1 + two_sided)
            for row, column in np.argwhere((p * forms <= alpha) & (strength > 0)).tolist():
                cell = (row, column)
                found = Excess(
                    first + column,
                    row,
                    float(strength[cell]),
                    float(p[cell] * forms),
                    bool(signed[cell] > 0),
                )
                key = (found.series, row)
                best[key] = max(best.get(key, found), found, key=lambda one: one.strength)
    return sorted(best.values(), key=lambda one: -one.strength)


def _blocks(series: Iterable[FloatArray], width: int) -> Iterator[tuple[int, list[FloatArray]]]:
    remaining, first = iter(series), 0
    while block := list(islice(remaining, width)):
        yield first, block
        first += len(block)


def _permuted_p(
    block: _Block, members: Any, strength: FloatArray, two_sided: bool, alpha: float
) -> FloatArray:
    """How often the largest strength anywhere, with the units shuffled, reaches each strength.

    All 1 as soon as it is certain that none will come to `alpha` or less.
    """
    by_unit = np.ascontiguousarray(members.toarray().T, dtype=np.float32)
    units, slices = by_unit.shape
    random = np.random.default_rng(0)
    batch = int(np.clip(_BLOCK_CELLS // (slices * max(units, 8 * len(block.count))), 1, 50))
    # Sums are in single precision, so a tie can differ in its last digits.
    observed, maxima = strength * (1 - 1e-4), np.empty(0)
    while size := min(batch, PERMUTATIONS - len(maxima)):
        orders = random.permuted(np.tile(np.arange(units), (size, 1)), axis=1)
        shuffled = by_unit.take(orders.T, axis=0).reshape(units, size * slices).T
        largest = np.abs(block.strength(shuffled, two_sided)).reshape(size, -1).max(axis=1)
        maxima = np.append(maxima, largest)
        if 1 + np.count_nonzero(maxima >= observed.max()) > alpha * (1 + PERMUTATIONS):
            return np.ones(strength.shape)
    weaker = np.searchsorted(np.sort(maxima), observed)
    return np.asarray((1 + PERMUTATIONS - weaker) / (1 + PERMUTATIONS))
