"""Search a study's slices, with related items first merged into independent units."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, mean_by
from metrics_core.stats.search import Excess, search_slices
from metricscope.items.conditions import Condition, Slice
from metricscope.study.base import Study

# A condition belongs to the group if this share of the items have their group's commonest level.
_STEADY = 0.8


@dataclass(frozen=True)
class Hit:
    slice: Slice
    excess: Excess


@dataclass(frozen=True, eq=False)
class _Units:
    """Each unit's level of some conditions, and how to get its value from those of the items."""

    codes: dict[Condition, IntArray]
    merge: Callable[[FloatArray], FloatArray]


def one_per_group(groups: IntArray | None, items: int) -> IntArray:
    """The position of one item from each group, drawn at random but the same every time."""
    if groups is None:
        return np.arange(items)
    order = np.random.default_rng(0).permutation(items)
    return order[np.unique(groups[order], return_index=True)[1]]


def search(
    study: Study,
    conditions: Sequence[Condition],
    series: Callable[[], Iterable[FloatArray]],
    count: int,
    *,
    alpha: float,
    two_sided: bool = False,
) -> list[Hit]:
    """The slices where one of `count` series of per-item values stands out, strongest first."""
    designs = [units for units in _designs(study.groups(), conditions) if units.codes]
    # Independent rows are right or wrong, and the ranks of such values add nothing.
    ranks = not two_sided and study.clustered
    hits = []
    for units in designs:
        slices, members = _members(units)
        found = search_slices(
            members,
            map(units.merge, series()),
            count,
            alpha=alpha / len(designs),
            ranks=ranks,
            two_sided=two_sided,
        )
        hits += [Hit(slices[excess.slice], excess) for excess in found]
    return sorted(hits, key=lambda hit: -hit.excess.strength)


def _designs(groups: IntArray | None, conditions: Sequence[Condition]) -> list[_Units]:
    """Groups are averaged; for a condition that changes within them, one item stands for each."""
    if groups is None:
        return [_Units({each: each.codes for each in conditions}, lambda values: values)]

    chosen = one_per_group(groups, len(groups))
    averaged = _Units({}, lambda values: mean_by(values, groups))
    sampled = _Units({}, lambda values: values[chosen])
    for condition in conditions:
        commonest = _commonest(groups, condition)
        if np.mean(commonest[groups] == condition.codes) >= _STEADY:
            averaged.codes[condition] = commonest
        else:
            sampled.codes[condition] = condition.codes[chosen]
    return [averaged, sampled]


def _commonest(groups: IntArray, condition: Condition) -> IntArray:
    levels = len(condition.levels)
    cells, sizes = np.unique(groups * levels + condition.codes, return_counts=True)
    cells = cells[np.argsort(-sizes, kind="stable")]
    return np.asarray(cells[np.unique(cells // levels, return_index=True)[1]] % levels)


def _members(units: _Units) -> tuple[list[Slice], Any]:
    """The slices that hold any unit, and a sparse matrix of them by the units."""
    from scipy.sparse import csr_array

    slices, rows, size = [], [], 0
    for condition, codes in units.codes.items():
        order, size = np.argsort(codes, kind="stable"), len(codes)
        starts = np.searchsorted(codes[order], np.arange(len(condition.levels) + 1))
        for each in condition.slices():
            inside = order[starts[each.levels[0]] : starts[each.levels[-1] + 1]]
            if len(inside):
                slices.append(each)
                rows.append(inside)
    ends = np.cumsum([0, *map(len, rows)])
    matrix = (np.ones(ends[-1], dtype=np.float32), np.concatenate(rows), ends)
    return slices, csr_array(matrix, shape=(len(slices), size))
