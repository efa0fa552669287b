"""Estimates by level with 95% intervals, which treat units, not rows or pixels, as independent."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.stats.intervals import TAIL, Z


@dataclass(frozen=True, eq=False)
class Estimates:
    """One entry per level. The limits are NaN where there are too few units to give any."""

    value: FloatArray
    low: FloatArray
    high: FloatArray


def wilson(share: FloatArray, size: ArrayLike, z: ArrayLike = Z) -> Estimates:
    """Wilson's interval for shares that were each measured on `size` independent units."""
    spread = ratio(np.square(z), size)
    centre = (share + spread / 2) / (1 + spread)
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Estimates(share, np.clip(centre - half, 0, share), np.clip(centre + half, share, 1))


def ratio_by_level(
    top: ArrayLike,
    bottom: ArrayLike,
    level: IntArray,
    levels: int,
    unit: IntArray | None = None,
    *,
    is_share: bool = True,
) -> Estimates:
    """Sum `top` over sum `bottom` for the items of each level.

    The variance is taken between units (each item, unless `unit` groups them). A share gets
    Wilson's interval at the sample size which that variance implies; anything else, such as a
    cost per item, gets Student's, cut at 0.
    """
    tops: NDArray[Any] = np.asarray(top, dtype=np.float64)
    bottoms: NDArray[Any] = np.asarray(bottom, dtype=np.float64)
    if unit is not None:
        cells, cell = np.unique(unit * levels + level, return_inverse=True)
        tops, bottoms, level = np.bincount(cell, tops), np.bincount(cell, bottoms), cells % levels
    total = np.bincount(level, bottoms, levels)
    value = ratio(np.bincount(level, tops, levels), total)
    units = np.bincount(level, bottoms > 0, levels)
    residual = np.nan_to_num(tops - value[level] * bottoms)
    variance = ratio(np.bincount(level, residual**2, levels) * units, total**2 * (units - 1))
    student = np.where(units > 1, stdtrit(np.maximum(units - 1, 1), 1 - TAIL), np.nan)
    if not is_share:
        half = student * np.sqrt(variance)
        return Estimates(value, np.maximum(value - half, 0), value + half)
    implied = ratio(value * (1 - value), np.where(variance > 1e-15, variance, 0))
    return wilson(value, np.where(np.isnan(implied), units, np.minimum(implied, total)), student)
