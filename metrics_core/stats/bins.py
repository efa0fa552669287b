"""Bins for a numeric condition, chosen without looking at any outcome."""

import numpy as np

from metrics_core.arrays import FloatArray

_FEW_VALUES = 12
_TAIL_SHARES = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5)
_WIDE_GAP = 0.2


def bin_starts(values: FloatArray) -> FloatArray:
    """The lowest value of each bin, ascending. No bin is empty and equal values stay together.

    Bins narrow towards both ends, where rare conditions are. A gap of a fifth of the range always
    starts a bin, so that even one outlying item has a slice of its own.
    """
    ordered = np.sort(values[np.isfinite(values)])
    distinct = np.unique(ordered)
    if len(distinct) <= _FEW_VALUES:
        return distinct
    wanted = np.array(_TAIL_SHARES) * len(ordered)
    sizes = np.round(wanted[wanted >= 1]).astype(np.int64)
    cuts = ordered[np.concatenate([sizes, len(ordered) - sizes])]
    # A cut inside a run of equal values gives the run its own bin, or its neighbours would vanish.
    run = np.searchsorted(ordered, cuts, "right") - np.searchsorted(ordered, cuts)
    next_value = np.searchsorted(distinct, cuts[run >= len(ordered) / 4], "right")
    after_runs = distinct[np.minimum(next_value, len(distinct) - 1)]
    after_gaps = distinct[1:][np.diff(distinct) >= _WIDE_GAP * (distinct[-1] - distinct[0])]
    return np.unique(np.concatenate([distinct[:1], cuts, after_runs, after_gaps]))
