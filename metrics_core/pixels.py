"""Pixel counts at every threshold, from two histograms."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from metrics_core import grid
from metrics_core.arrays import BoolArray, FloatArray, IntArray, chunks
from metrics_core.confusion import Counts
from metrics_core.maps import scored_pair
from metrics_core.stats.calibration import BINS, bins_of
from metrics_core.sweep import Sweep

BLOCK, FEW = 1 << 20, 1 << 15


def byte_histogram(values: NDArray[np.uint8]) -> IntArray:
    """Pillow counts bytes, four channels at a time, several times faster than `np.bincount`."""
    width = len(values) // 4
    channels = Image.fromarray(values[: 4 * width].reshape(1, width, 4)).histogram()
    rest = np.bincount(values[4 * width :], minlength=256)
    return np.asarray(np.array(channels, dtype=np.int64).reshape(4, 256).sum(0) + rest)


def _histogram(levels: grid.Levels, bins: int) -> IntArray:
    if len(levels) < FEW or (high := int(levels.max())) - (low := int(levels.min())) > 255:
        return np.bincount(levels, minlength=bins)
    total = np.zeros(bins, dtype=np.int64)
    wrapped = byte_histogram(levels.astype(np.uint8))
    total[low : high + 1] = wrapped[np.arange(low, high + 1) % 256]
    return total


def _counts(
    truth: BoolArray,
    values: NDArray[Any],
    to_levels: Callable[[NDArray[Any]], grid.Levels],
    n_thresholds: int,
) -> Counts:
    """Block by block, so that the work stays in the processor's cache however large the map."""
    truth, values = truth.ravel(), values.ravel()
    histograms = np.zeros((2, n_thresholds + 1), dtype=np.int64)
    for part in chunks(len(values), BLOCK):
        levels = to_levels(values[part])
        histograms += [_histogram(some, n_thresholds + 1) for some in (levels, levels[truth[part]])]
    below, missed = histograms.cumsum(axis=1)
    fn, tn = missed[:-1], (below - missed)[:-1]
    return Counts(missed[-1] - fn, below[-1] - missed[-1] - tn, fn, tn)


def pixel_counts(
    truth: BoolArray, levels: grid.Levels, n_thresholds: int, valid: BoolArray | None = None
) -> Counts:
    """Entry i counts the valid pixels, those with a level above i being predicted."""
    truth = truth.astype(bool, copy=False)
    if valid is not None:
        truth, levels = truth[valid], levels[valid]
    return _counts(truth, levels, np.asarray, n_thresholds)


def score_sums(
    truth: BoolArray, scores: NDArray[Any], levels: grid.Levels, thresholds: FloatArray
) -> FloatArray:
    """What a grid from 0 to 1 rounds away: each calibration bin's sum of scores, and last the
    sum of the squared errors. Pixels of level 0 are left out.
    """
    truth, values, levels, sums = truth.ravel(), scores.ravel(), levels.ravel(), np.zeros(BINS + 1)
    bins, scale = bins_of(thresholds), grid.full_scale(scores.dtype) or 1
    for part in chunks(len(values)):
        score = np.clip(np.divide(values[part], scale, dtype=np.float64), 0, 1)
        sums[:BINS] += np.bincount(bins, np.bincount(levels[part], score, len(bins) + 1)[1:], BINS)
        error = (score - truth[part]) * (levels[part] > 0)
        sums[BINS] += np.einsum("i,i", error, error)
    return sums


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
    counts = _counts(positive, values, partial(grid.levels, thresholds=steps), len(steps))
    return Sweep(
        counts.tp, counts.fp, counts.fn, counts.tn, thresholds=steps, complete=chosen.complete
    )
