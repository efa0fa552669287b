"""Grids of thresholds that many images share, and each score's level on one."""

import math
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from metrics_core.arrays import (
    FloatArray,
    as_numbers,
    as_scores,
    chunks,
    distinct_scores,
    in_precision,
)

Levels = NDArray[np.uint16]

MAX_LEVELS = 1024
MAX_THRESHOLDS = 65535
# Each step's multiples include those of 0.005 at that scale, which 2 would not.
ROUND_STEPS = (Decimal(1), Decimal("2.5"), Decimal(5))
CELLS = 16384


@dataclass(frozen=True, eq=False)
class Grid:
    """Ascending thresholds in the scores' precision; `complete` if every score is among them."""

    thresholds: FloatArray
    complete: bool

    @property
    def rounds_probabilities(self) -> bool:
        return not self.complete and (self.thresholds[0], self.thresholds[-1]) == (0, 1)


def full_scale(dtype: DTypeLike) -> int | None:
    """The stored value that means a score of 1, for the types that are read as fractions."""
    kind = np.dtype(dtype)
    if kind.kind == "b":
        return 1
    return 256**kind.itemsize - 1 if kind.kind == "u" and kind.itemsize <= 2 else None


def precision_of(dtype: DTypeLike) -> np.dtype[Any]:
    """The float type in which scores stored as `dtype` are compared."""
    return as_scores(np.empty(0, dtype)).dtype


def grid_for(low: float, high: float, dtype: DTypeLike, levels: int = MAX_LEVELS) -> Grid:
    """At most `levels` evenly spaced round numbers that span the scores `low` to `high`.

    Scores within 0 to 1 get all of that range, with every multiple of 0.005 if `levels` is 201 or
    more. 8-bit maps get every k / 255 if those fit.
    """
    low, high = float(low), float(high)
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise ValueError(f"the scores' range must be finite and ascending, not {low} to {high}")
    if levels < 3:
        raise ValueError("a grid needs at least 3 levels")
    scale = full_scale(dtype)
    if scale and scale < levels:
        return Grid(np.arange(scale + 1) / scale, complete=True)
    if scale or (low >= 0 and high <= 1):
        low, high = 0.0, 1.0
    elif low == high:
        low, high = min(low, 0.0), max(high, 0.0)
    precision = precision_of(dtype)
    thresholds = in_precision(_round_numbers(low, high, levels), precision)
    largest = np.finfo(precision).max
    return Grid(distinct_scores(np.clip(thresholds, -largest, largest)), complete=False)


def _round_numbers(low: float, high: float, most: int) -> list[float]:
    # Decimals, so that 0.07 on the grid is the same float as 0.07 typed.
    start, end = Decimal(repr(low)), Decimal(repr(high))
    exponents = count(((end - start) / most).adjusted())
    steps = (step.scaleb(exponent) for exponent in exponents for step in ROUND_STEPS)
    step = next(s for s in steps if math.ceil(end / s) - math.floor(start / s) < most)
    return [float(k * step) for k in range(math.floor(start / step), math.ceil(end / step) + 1)]


def choose_grid(scores: NDArray[Any], thresholds: ArrayLike | None) -> Grid:
    """The caller's thresholds, ascending and distinct in the scores' precision, or a default."""
    if thresholds is None:
        if full_scale(scores.dtype) or not scores.size:
            return grid_for(0, 1, scores.dtype)
        return grid_for(scores.min(), scores.max(), scores.dtype)
    wanted = distinct_scores(in_precision(thresholds, precision_of(scores.dtype)))
    if not len(wanted) or np.isnan(wanted).any():
        raise ValueError("thresholds must be one or more numbers, none of them NaN")
    scale = full_scale(scores.dtype)
    if scale is None or scale >= len(wanted):
        return Grid(wanted, complete=False)
    return Grid(wanted, complete=bool(np.isin(np.arange(scale + 1) / scale, wanted).all()))


def levels(scores: ArrayLike, thresholds: ArrayLike) -> Levels:
    """How many of the ascending `thresholds` each score reaches; NaN reaches none.

    So a score is predicted at `thresholds[i]` when its level is above i. uint8 is read as
    value / 255 and uint16 as value / 65535; floats are compared in their own precision.
    """
    values = np.asarray(scores)
    steps = in_precision(thresholds, precision_of(values.dtype))
    if steps.ndim != 1 or np.isnan(steps).any() or (steps[1:] < steps[:-1]).any():
        raise ValueError("thresholds must be a flat list of ascending numbers")
    if len(steps) > MAX_THRESHOLDS:
        raise ValueError(f"there are {len(steps):,} thresholds; give {MAX_THRESHOLDS:,} or fewer")
    if scale := full_scale(values.dtype):
        found = _look_up(_search(np.arange(scale + 1) / scale, steps), values.ravel())
    else:
        found = _float_levels(as_numbers(values, "scores").ravel(), steps)
    return found.reshape(values.shape)


def _search(values: NDArray[Any], steps: FloatArray) -> Levels:
    found = np.empty(len(values), dtype=np.uint16)
    for part in chunks(len(values)):
        some = as_scores(values[part])
        if len(steps) == 1:
            found[part] = some >= steps[0]
        else:
            found[part] = np.where(np.isnan(some), 0, np.searchsorted(steps, some, side="right"))
    return found


def _look_up(table: Levels, codes: NDArray[Any]) -> Levels:
    if (np.diff(table) == 1).all():  # An 8-bit map on its own grid.
        return np.asarray(np.add(codes, table[0], dtype=np.uint16))
    found = np.empty(len(codes), dtype=np.uint16)
    for part in chunks(len(codes)):
        table.take(codes[part], out=found[part], mode="clip")
    return found


def _float_levels(values: NDArray[Any], steps: FloatArray) -> Levels:
    """Cut the range into cells of at most one threshold, so that a score needs one comparison."""
    if len(values) < CELLS or len(steps) < 2:
        return _search(values, steps)
    wide = np.promote_types(steps.dtype, np.float32)
    steps = steps.astype(wide)
    with np.errstate(all="ignore"):
        scale = wide.type(CELLS) / (steps[-1] - steps[0])

        def cell(x: FloatArray) -> NDArray[np.intp]:
            position: FloatArray = np.fmin(np.fmax((x - steps[0]) * scale, 0), CELLS)
            return position.astype(np.intp)

        step_cells = cell(steps)
        if not (np.diff(step_cells) > 0).all():
            return _search(values, steps)
        below = np.searchsorted(step_cells, np.arange(CELLS + 1)).astype(np.uint16)
        inside = np.full(CELLS + 1, np.nan, dtype=wide)
        inside[step_cells] = steps
        found = np.empty(len(values), dtype=np.uint16)
        for part in chunks(len(values)):
            some = values[part].astype(wide, copy=False)
            cells = cell(some)
            np.add(below.take(cells), some >= inside.take(cells), out=found[part])
    return found
