"""Checks on the masks and score maps that callers hand in."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import BoolArray, as_numbers


def as_mask(mask: ArrayLike, name: str) -> NDArray[Any]:
    """A mask holds 0 for background, and True or a whole number above 0 elsewhere."""
    array = as_numbers(mask, name)
    if array.dtype.kind == "f" and not (np.isfinite(array) & (array == np.floor(array))).all():
        raise ValueError(
            f"{name} holds fractions, NaN or infinity; give a mask of True/False or of whole ids"
        )
    if array.dtype.kind in "if" and array.size and array.min() < 0:
        raise ValueError(f"{name} holds negative values; leave those pixels out with `valid`")
    return array


def check_shape(array: NDArray[Any], name: str, truth: NDArray[Any]) -> None:
    if array.shape != truth.shape:
        raise ValueError(
            f"truth has shape {truth.shape} and {name} {array.shape}; give arrays of one shape"
        )


def as_valid(valid: ArrayLike | None, truth: NDArray[Any]) -> BoolArray | None:
    if valid is None:
        return None
    array = as_mask(valid, "valid")
    check_shape(array, "valid", truth)
    return array.astype(bool, copy=False)


def counted_mask(mask: NDArray[Any], name: str, valid: BoolArray | None) -> NDArray[Any]:
    """The mask, with background in the pixels that do not count, whatever they held."""
    return as_mask(mask if valid is None else np.where(valid, mask, mask.dtype.type(0)), name)


def scored_pair(
    truth: ArrayLike, scores: ArrayLike, valid: ArrayLike | None
) -> tuple[NDArray[Any], NDArray[Any], BoolArray | None]:
    """Check a true mask, a score map and a valid mask against each other."""
    actual, values = as_numbers(truth, "truth"), as_numbers(scores, "scores")
    check_shape(values, "scores", actual)
    counted = as_valid(valid, actual)
    if values.dtype.kind == "f":
        finite = np.isfinite(values)
        if not (finite if counted is None else finite | ~counted).all():
            raise ValueError("scores hold NaN or infinity; leave those pixels out with `valid`")
    return counted_mask(actual, "truth", counted), values, counted
