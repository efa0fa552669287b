"""Array aliases and the two rules every metric shares: 0/0 is NaN, and how scores are compared."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.int64]
FloatArray = NDArray[np.floating[Any]]

CHUNK = 1 << 16


def chunks(length: int, size: int = CHUNK) -> Iterator[slice]:
    """Slices short enough for NumPy's temporary arrays to stay in the processor's cache."""
    return (slice(start, start + size) for start in range(0, length, size))


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Any:
    """Divide, giving NaN where the denominator is 0: a float for scalars, else an array."""
    top, bottom = np.asarray(numerator), np.asarray(denominator)
    with np.errstate(divide="ignore", invalid="ignore"):
        result = np.divide(top, bottom, dtype=np.float64, casting="unsafe")
    if not bottom.all():
        result = np.where(bottom != 0, result, np.nan)
    return result if result.ndim else float(result)


def defined_mean(values: ArrayLike, axis: int | None = None) -> Any:
    """The mean of the values that are not NaN; NaN when there are none."""
    array = np.asarray(values, dtype=np.float64)
    return ratio(np.nansum(array, axis=axis), np.sum(~np.isnan(array), axis=axis))


def mean_by(values: FloatArray, owners: IntArray, length: int = 0) -> FloatArray:
    """Each owner's `defined_mean`, for at least `length` owners."""
    defined = ~np.isnan(values)
    totals = np.bincount(owners, np.where(defined, values, 0), length)
    return np.asarray(ratio(totals, np.bincount(owners, defined, length)))


def sum_by(values: NDArray[Any], owners: IntArray, length: int) -> NDArray[Any]:
    """Add up the rows of each owner from 0 to `length` - 1."""
    totals = np.zeros((length + 1, *values.shape[1:]), dtype=np.result_type(values, np.int64))
    if values.ndim == 1:
        np.add.at(totals, owners, values)
    elif np.bincount(owners[owners >= 0]).max(initial=0) <= 1:
        totals[owners] = values
    else:
        for owner, row in zip(owners.tolist(), values, strict=True):
            totals[owner] += row
    return totals[:-1]


def as_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """An array of booleans or real numbers, in their own type where they have one."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; leave those items out")
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "O":
        with suppress(TypeError, ValueError):
            return array.astype(np.float64)
    raise ValueError(f"{name} must hold only numbers or True/False, not {array.dtype.name} values")


def as_scores(scores: ArrayLike) -> FloatArray:
    """Floats stay in the precision they were stored in; anything else becomes float64."""
    array = as_numbers(scores, "scores")
    return array if array.dtype.kind == "f" else array.astype(np.float64)


def sorted_scores(scores: FloatArray) -> FloatArray:
    """Flat and ascending. float16 is widened: NumPy's AVX-512 sort can misplace its -0.0."""
    if scores.dtype == np.float16:
        scores = scores.astype(np.float32) + 0  # Without -0.0, it is safe to narrow again.
    return np.sort(scores, axis=None)


def distinct_scores(scores: FloatArray) -> FloatArray:
    """The distinct values, ascending, in their own precision."""
    return np.unique(sorted_scores(scores)).astype(scores.dtype)


def in_precision(thresholds: ArrayLike, dtype: DTypeLike) -> FloatArray:
    """Round thresholds to the scores' precision, so a float32 score of 0.7 passes 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds, dtype=np.float64).astype(dtype)


def flag(scores: ArrayLike, threshold: ArrayLike) -> BoolArray:
    """Which scores are predicted positive: `score >= threshold`, in the scores' precision."""
    array = as_scores(scores)
    return np.asarray(array >= in_precision(threshold, array.dtype))


def binary_pair(truth: ArrayLike, scores: ArrayLike) -> tuple[BoolArray, FloatArray]:
    """Check that truth is 0/1 and scores are finite and of the same shape; return both flat."""
    actual, values = as_numbers(truth, "truth"), as_scores(scores)
    if actual.shape != values.shape:
        raise ValueError(
            f"truth has shape {actual.shape} and scores {values.shape}; give one score per item"
        )
    actual, values = actual.ravel(), values.ravel()
    if actual.dtype != np.bool_:
        positive = actual == 1
        if np.count_nonzero(positive) + np.count_nonzero(actual == 0) != actual.size:
            raise ValueError("truth must hold only 0 and 1; leave out items of unknown truth")
        actual = positive
    if not np.isfinite(values).all():
        raise ValueError("scores hold NaN or infinity; leave out those items")
    if values.dtype == np.float16:
        values = values + 0  # Turns -0.0 into 0.0, which NumPy sorts correctly.
    return actual, values


def as_written(score: np.floating[Any]) -> float:
    """The shortest decimal that is this score in its own precision: 0.596, not 0.59600001573."""
    return float(str(score))
