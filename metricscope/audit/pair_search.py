"""Find the cells of two conditions that are worse than the rest of their row and of their column.

A cell's p is the larger of those two exact tests', so a fault of one column alone makes no pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean
from metricscope.audit.search import one_per_group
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
    conditions: Sequence[Condition],
    series: Sequence[FloatArray],
    groups: IntArray | None,
    alpha: float,
) -> list[PairHit]:
    """`p` allows for every cell and series. Strongest first."""
    pairs = pairs_of(conditions)
    most = max(_FEWEST_UNITS, _MOST_WORK // max(1, len(pairs) * len(series)))
    units = {each: _units(each, groups, most) for each in {c for pair in pairs for c in pair}}
    tests = len(series) * sum(len(a.levels) * len(b.levels) for a, b in pairs)
    hits = []
    for index, values in enumerate(series):
        known = {each: items[~np.isnan(values[items])] for each, items in units.items()}
        usual = defined_mean(values)
        bad = {each: values[items] > usual for each, items in known.items()}
        for first, second in pairs:
            by_row = _table(first, second, known[first], bad[first])
            by_column = (
                by_row if groups is None else _table(first, second, known[second], bad[second])
            )
            p = _cell_p(by_column, by_row) * tests
            hits += [
                PairHit((Slice(first, (a,)), Slice(second, (b,))), index, float(p[a, b]))
                for a, b in np.argwhere(p <= alpha).tolist()
            ]
    return sorted(hits, key=lambda hit: hit.p)


def _units(condition: Condition, groups: IntArray | None, most: int) -> IntArray:
    """A test stays within one level, so a group may give each level one independent item."""
    if groups is not None:
        groups = groups * len(condition.levels) + condition.codes
    units = one_per_group(groups, len(condition.codes))
    if len(units) > most:
        return np.sort(np.random.default_rng(0).choice(units, most, replace=False))
    return units


def _table(first: Condition, second: Condition, items: IntArray, bad: BoolArray) -> IntArray:
    """The bad items and all the items, each by the levels of both."""
    shape = len(first.levels), len(second.levels)
    cells = (first.codes[items].astype(np.int64) * shape[1] + second.codes[items]) * 2 + bad
    table = np.bincount(cells, minlength=2 * shape[0] * shape[1]).reshape(*shape, 2)
    return np.stack([table[..., 1], table.sum(axis=2)])


def _cell_p(*tables: IntArray) -> FloatArray:
    """The larger p of a cell against its column in one table, and its row in the other.

    It is 1 for a cell too near either to be worth the exact test.
    """
    worth, tests = np.ones(tables[0].shape[1:], dtype=bool), []
    for axis, (bad, sizes) in enumerate(tables):
        total, wrong = (np.broadcast_to(n.sum(axis, keepdims=True), n.shape) for n in (sizes, bad))
        rate, share = wrong / np.maximum(total, 1), sizes / np.maximum(total, 1)
        worth &= bad - sizes * rate > 2.5 * np.sqrt(sizes * rate * (1 - rate) * (1 - share)) + 1e-6
        tests.append((bad - 1, total, wrong, sizes))
    p = np.ones(worth.shape)
    if worth.any():
        from scipy.stats import hypergeom

        p[worth] = np.maximum(*(hypergeom.sf(*(part[worth] for part in test)) for test in tests))
    return p
