"""How far a predicted mask's boundary lies from the true one, in an image or a volume."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray

TOLERANCE = 2.0
# Three steps of 0.1 come to over 0.3, and headers round the spacing to 32 bits.
_ROUNDING = 1e-6


def boundary_of(mask: BoolArray, valid: BoolArray | None = None) -> BoolArray:
    """The mask less its erosion by face neighbours, with background beyond the image.

    Pixels that are not `valid` are looked across: a neighbour is the next pixel that counts. So a
    hole of them makes no boundary, and a band of them along an outline does not hide one.
    """
    if valid is not None:
        return _boundary_across(mask, valid)
    inside = mask.copy()
    for axis in range(mask.ndim):
        kept, whole = np.moveaxis(inside, axis, 0), np.moveaxis(mask, axis, 0)
        kept[1:] &= whole[:-1]
        kept[:-1] &= whole[1:]
        kept[:1] = kept[-1:] = False
    inside ^= mask
    return inside


def _boundary_across(mask: BoolArray, valid: BoolArray) -> BoolArray:
    framed, counted = np.pad(mask, 1), np.pad(valid, 1, constant_values=True)
    edge = np.zeros_like(framed)
    for axis in range(mask.ndim):
        lines, kept, found = (np.moveaxis(each, axis, -1) for each in (framed, counted, edge))
        line = lines[kept]
        found[kept] |= line & ~(np.roll(line, 1) & np.roll(line, -1))
    return edge[(slice(1, -1),) * mask.ndim]


@dataclass(frozen=True, eq=False)
class Distances:
    """From each pixel of one boundary to the nearest of the other; +inf if that has none."""

    from_truth: FloatArray
    from_prediction: FloatArray

    @property
    def _defined(self) -> bool:
        return bool(self.from_truth.size and self.from_prediction.size)

    @property
    def _both(self) -> FloatArray:
        return np.concatenate([self.from_truth, self.from_prediction])

    @property
    def hd95(self) -> float:
        """The larger of the two directions' 95th percentiles. NaN if either mask is empty."""
        if not self._defined:
            return math.nan
        return max(float(np.percentile(d, 95)) for d in (self.from_truth, self.from_prediction))

    @property
    def assd(self) -> float:
        """The mean of both directions together. NaN if either mask is empty."""
        return float(self._both.mean()) if self._defined else math.nan

    def nsd(self, tolerance: float = TOLERANCE) -> float:
        """The share at or under the tolerance: 0 if one mask is empty, and NaN if both are."""
        both = self._both
        return float(np.mean(both <= tolerance * (1 + _ROUNDING))) if both.size else math.nan


class TrueBoundary:
    """One true mask, to which any number of predictions are held.

    The masks are boolean and of one shape. `spacing` is a pixel's size along each axis.
    """

    def __init__(
        self,
        truth: BoolArray,
        spacing: Sequence[float] | None = None,
        valid: BoolArray | None = None,
    ) -> None:
        self._spacing = np.ones(truth.ndim) if spacing is None else np.asarray(spacing, dtype=float)
        if self._spacing.shape != (truth.ndim,) or not (self._spacing > 0).all():
            raise ValueError(f"the spacing is {spacing}; give a size above 0 for each axis")
        self._valid = valid
        self._edge = _Edge(boundary_of(truth, valid), self._spacing)

    def distances(self, predicted: BoolArray) -> Distances:
        """Between pixel centres, in the units of the spacing."""
        if predicted.shape != (shape := self._edge.pixels.shape):
            raise ValueError(f"truth has shape {shape} and predicted {predicted.shape}")
        edge = _Edge(boundary_of(predicted, self._valid), self._spacing)
        return Distances(self._edge.distances_to(edge), edge.distances_to(self._edge))


class _Edge:
    """A boundary's pixels in a k-d tree, which costs by the boundary and not by the image."""

    def __init__(self, pixels: BoolArray, spacing: FloatArray) -> None:
        from scipy.spatial import KDTree

        self.pixels, self._flat = pixels, np.flatnonzero(pixels)
        self._points = np.column_stack(np.unravel_index(self._flat, pixels.shape)) * spacing
        self._tree = KDTree(self._points, leafsize=32, balanced_tree=False, compact_nodes=False)

    def distances_to(self, other: "_Edge") -> FloatArray:
        apart, distances = ~other.pixels.take(self._flat), np.zeros(len(self._flat))
        distances[apart] = other._tree.query(self._points[apart])[0]
        return distances
