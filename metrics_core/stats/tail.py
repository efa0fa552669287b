"""The bad end of a set of results, and where a curve of results gives way."""

import math

import numpy as np

from metrics_core.arrays import FloatArray


def worst_mean(results: FloatArray, share: float) -> float:
    """The mean of the lowest `share` of the defined results, and of at least one."""
    defined = np.sort(results[~np.isnan(results)])
    if not len(defined):
        return math.nan
    return float(defined[: max(1, math.ceil(share * len(defined) - 1e-9))].mean())


def breaking_level(curve: FloatArray, limit: float) -> tuple[int, bool] | None:
    """Where a curve falls under `limit` for good: the level, and whether it fails from there up.

    A dip that recovers is no break. If both ends fail, the one that ends lower is given.
    """
    levels = np.flatnonzero(~np.isnan(curve))
    holding = np.flatnonzero(curve[levels] >= limit)
    if not len(holding):
        return None
    ends = []
    if holding[0] > 0:
        ends.append((curve[levels[0]], int(levels[holding[0] - 1]), False))
    if holding[-1] < len(levels) - 1:
        ends.append((curve[levels[-1]], int(levels[holding[-1] + 1]), True))
    return min(ends)[1:] if ends else None
