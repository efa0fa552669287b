"""Whether two samples come from one population, and how far apart they are.

scipy.stats has both tests, but takes longer to import than most audits take to run.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, kolmogorov

from metrics_core.arrays import FloatArray, IntArray, sorted_scores

_LEAST_EXPECTED = 5


@dataclass(frozen=True)
class Gap:
    """`distance` runs from 0 (alike) to 1 (nothing in common)."""

    distance: float
    p: float


def level_gap(first: IntArray, second: IntArray) -> Gap | None:
    """Chi-square on two sets of counts by level, with the total variation distance.

    Levels too rare for the approximation are pooled. None if the samples are too small to test.
    """
    table = np.array([first, second], dtype=np.float64)
    sizes = table.sum(axis=1)
    if sizes.min() < 2 * _LEAST_EXPECTED:
        return None
    least = _LEAST_EXPECTED * sizes.sum() / sizes.min()
    table = table[:, np.argsort(table.sum(axis=0), kind="stable")]
    totals = table.sum(axis=0)
    pooled = max(np.count_nonzero(totals < least), np.searchsorted(np.cumsum(totals), least) + 1)
    table = np.column_stack([table[:, :pooled].sum(axis=1), table[:, pooled:]])
    if table.shape[1] < 2:
        return Gap(0.0, 1.0)
    distance = np.abs(table[0] / sizes[0] - table[1] / sizes[1]).sum() / 2
    expected = np.outer(sizes, table.sum(axis=0)) / sizes.sum()
    statistic = np.sum((table - expected) ** 2 / expected)
    return Gap(float(distance), float(chdtrc(table.shape[1] - 1, statistic)))


def _lead(one: FloatArray, other: FloatArray) -> float:
    """The most by which the share of `one` up to a score exceeds that of `other`. Both ascend."""
    behind = other.searchsorted(one, "right") / len(other)
    return float(np.max(np.arange(1, len(one) + 1) / len(one) - behind))


def score_gap(first: FloatArray, second: FloatArray) -> Gap | None:
    """The Kolmogorov-Smirnov test, in its large-sample form. None if a sample is too small."""
    coarser = min(first.dtype, second.dtype, key=lambda dtype: dtype.itemsize)
    one, other = (sorted_scores(each[~np.isnan(each)].astype(coarser)) for each in (first, second))
    if min(len(one), len(other)) < 2 * _LEAST_EXPECTED:
        return None
    distance = max(_lead(one, other), _lead(other, one))
    size = len(one) * len(other) / (len(one) + len(other))
    return Gap(distance, float(kolmogorov(distance * np.sqrt(size))))
