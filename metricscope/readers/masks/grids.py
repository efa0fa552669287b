"""The thresholds at which all of one model's images are swept."""

import math

import numpy as np

from metrics_core.arrays import FloatArray, in_precision
from metrics_core.grid import MAX_LEVELS, Grid, full_scale, grid_for
from metricscope.formatting import listed
from metricscope.readers.masks.survey import Survey
from metricscope.readers.reading import Reading
from metricscope.study.masks.source import Meaning

# Past this many images times classes the grid is coarser, to bound the memory.
_MOST_SWEEPS_ON_FINE_GRID = 2000
_COARSE_LEVELS = 256
# A value this many times the range of the others away from them is an outlier.
_OUTLIER_GAP = 50


def score_range(survey: Survey) -> tuple[float, float]:
    """Without outliers, such as -9999 among probabilities."""
    marks = _marks(survey)
    if len(marks) < 3:
        return float(marks[0]), float(marks[-1])
    half = max(1, (len(marks) - 1) // 2)
    with np.errstate(over="ignore"):
        first = int(np.argmin(marks[half:] - marks[:-half]))
    low, high = float(marks[first]), float(marks[first + half])
    for mark in sorted(marks.tolist(), key=lambda mark: max(low - mark, mark - high)):
        if max(low - mark, mark - high) <= _OUTLIER_GAP * max(high - low, 1):
            low, high = min(low, mark), max(high, mark)
    return low, high


def _marks(survey: Survey) -> FloatArray:
    return np.unique(
        [
            mark / (full_scale(profile.dtype) or 1)
            for profile in survey.profiles
            for mark in (profile.low, *profile.landmarks, profile.high)
        ]
    )


def grid_of(meaning: Meaning, survey: Survey | None, images: int, reading: Reading) -> Grid:
    if meaning.hard or survey is None:
        return Grid(np.array([0.0, 1.0]), complete=True)
    dtypes = {profile.dtype for profile in survey.profiles}
    low, high = score_range(survey)
    outliers = [end for end in _marks(survey)[[0, -1]].tolist() if not low <= end <= high]
    if outliers:
        reading.warn(
            f"{survey.name} holds {listed(f'{end:.4g}' for end in outliers)}, far outside its "
            "other scores, and those pixels count; if they have no data, leave them out with "
            "--valid."
        )
    if meaning.inverted:
        low, high, *outliers = (meaning.mirror - end for end in (high, low, *outliers))
    if low < 0 or high > 1:
        hint = " If they are logits, a threshold of 0 is a probability of 0.5." if low < 0 else ""
        reading.note(
            f"The scores of {survey.name} run from {low:.4g} to {high:.4g} "
            f"and were not rescaled.{hint}"
        )
        low, high = _rounded_outwards(low, high)
    fine = images * len(meaning.names or [0]) <= _MOST_SWEEPS_ON_FINE_GRID
    dtype = dtypes.pop() if len(dtypes) == 1 else "float64"
    grid = grid_for(low, high, dtype, MAX_LEVELS if fine else _COARSE_LEVELS)
    if outliers:  # A stop of their own keeps the counts exact and the other stops fine.
        ends = in_precision(outliers, grid.thresholds.dtype)
        grid = Grid(np.union1d(grid.thresholds, ends), complete=False)
    if not grid.complete:
        reading.note(
            f"The curves and pixel AP of {survey.name} are taken at {len(grid.thresholds):,} "
            "thresholds. The counts at any threshold are exact."
        )
    return grid


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """So that a few images nearly always give the same grid as all of them."""
    if not 1e-100 < high - low < 1e100:
        return low, high
    step = 10.0 ** math.floor(math.log10(high - low))
    step /= 2 if high - low < 2.5 * step else 1
    return min(low, math.floor(low / step) * step), max(high, math.ceil(high / step) * step)
