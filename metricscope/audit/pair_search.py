"""Find the cells of two conditions that are worse than the rest of their row and of their column.

A cell's p is the larger of those two exact tests', so a fault of one column alone makes no pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metricscope.items.conditions import Condition, Slice

_MOST_LEVELS = 40
_MOST_WORK = 30_000_000  # units, times pairs, times series
_FEWEST_UNITS = 5_000


@dataclass(frozen=True)
class PairHit:
    parts: tuple[Slice, Slice]
    series: int
    p: float


def pairs_of(conditions: Sequence[Condition]) -> list[tuple[Condition, Condition]]:
    return list(combinations((c for c in conditions if len(c.levels) <= _MOST_LEVELS), 2))


def search_pairs(
    conditions: Sequence[Condition], series: Sequence[FloatArray], units: IntArray, alpha: float
) -> list[PairHit]:
    """`units` are independent items. `p` allows for every cell and series. Strongest first."""
    pairs = pairs_of(conditions)
    most = max(_FEWEST_UNITS, _MOST_WORK // max(1, len(pairs) * len(series)))
    if len(units) > most:
        units = np.sort(np.random.default_rng(0).choice(units, most, replace=False))
    tests = len(series) * sum(len(a.levels) * len(b.levels) for a, b in pairs)
    hits = []
    for index, values in enumerate(series):
        known = units[~np.isnan(values[units])]
        if not len(known):
            continue
        bad = values[known] > values[known].mean()
        codes = {each: each.codes[known].astype(np.int64) for each in conditions}
        for first, second in pairs:
            shape = len(first.levels), len(second.levels)
            cells = (codes[first] * shape[1] + codes[second]) * 2 + bad
            table = np.bincount(cells, minlength=2 * shape[0] * shape[1]).reshape(*shape, 2)
            p = _cell_p(table[..., 1], table.sum(axis=2)) * tests
            hits += [
                PairHit((Slice(first, (a,)), Slice(second, (b,))), index, float(p[a, b]))
                for a, b in np.argwhere(p <= alpha).tolist()
            ]
    return sorted(hits, key=lambda hit: hit.p)


def _cell_p(bad: IntArray, sizes: IntArray) -> FloatArray:
    """1 for a cell too near its row or column to be worth the exact test."""
    margins = [
        [np.broadcast_to(each.sum(axis, keepdims=True), bad.shape) for each in (sizes, bad)]
        for axis in (0, 1)
    ]
    worth = np.ones(bad.shape, dtype=bool)
    for total, wrong in margins:
        rate, share = wrong / np.maximum(total, 1), sizes / np.maximum(total, 1)
        worth &= bad - sizes * rate > 2.5 * np.sqrt(sizes * rate * (1 - rate) * (1 - share)) + 1e-6
    p = np.ones(bad.shape)
    if worth.any():
        from scipy.stats import hypergeom

        tails = [hypergeom.sf(bad[worth] - 1, n[worth], k[worth], sizes[worth]) for n, k in margins]
        p[worth] = np.maximum(*tails)
    return p
