"""Pixel counts at every threshold, from two histograms."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core import grid
from metrics_core.arrays import BoolArray, IntArray, chunks
from metrics_core.confusion import Counts
from metrics_core.maps import scored_pair
from metrics_core.sweep import Sweep


def _histogram(values: NDArray[Any], bins: int) -> IntArray:
    total = np.zeros(bins, dtype=np.int64)
    for part in chunks(len(values)):
        total += np.bincount(values[part], minlength=bins)
    return total


def pixel_counts(
    truth: BoolArray, levels: grid.Levels, n_thresholds: int, valid: BoolArray | None = None
) -> Counts:
    """Entry i counts the valid pixels, those with a level above i being predicted."""
    counted, positive = (levels.ravel(), truth) if valid is None else (levels[valid], truth & valid)
    below = np.cumsum(_histogram(counted, n_thresholds + 1))
    missed = np.cumsum(_histogram(levels[positive], n_thresholds + 1))
    fn, tn = missed[:-1], (below - missed)[:-1]
    return Counts(missed[-1] - fn, below[-1] - missed[-1] - tn, fn, tn)


def pixel_sweep(
    truth: ArrayLike,
    scores: ArrayLike,
    *,
    thresholds: ArrayLike | None = None,
    valid: ArrayLike | None = None,
) -> Sweep:
    """Count the pixels with `score >= threshold` against a true mask, at every threshold.

    Args:
        truth: Any shape. 0 is background; True or any id is foreground.
        scores: The same shape. Bool, uint8 (read as value / 255), uint16 (value / 65535) or any
            other numbers, logits included, which are compared as they are.
        thresholds: By default, every value of a bool or uint8 map; for other maps, up to 1,024
            round numbers that span the scores.
        valid: The same shape. Pixels where it is False are left out.

    Returns:
        A sweep with ascending, distinct thresholds. Its `average_precision` is exact if it is
        `complete`, and otherwise that of the scores rounded down to the thresholds.
    """
    actual, values, counted = scored_pair(truth, scores, valid)
    positive = actual.astype(bool, copy=False)
    if counted is not None:
        positive, values = positive[counted], values[counted]
    chosen = grid.choose_grid(values, thresholds)
    steps = chosen.thresholds
    counts = pixel_counts(positive, grid.levels(values, steps), len(steps))
    return Sweep(
        counts.tp, counts.fp, counts.fn, counts.tn, thresholds=steps, complete=chosen.complete
    )
