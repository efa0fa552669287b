"""Where a file says that its pixels lie, and how to turn one file to lie as another does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.study.masks.source import Extent

Vector = tuple[float, ...]

# Each unit of length as a multiple of one of the two that are shown.
_UNITS = {
    **dict.fromkeys(("m", "meter", "metre"), (1000.0, "mm")),
    **dict.fromkeys(("cm", "centimeter", "centimetre"), (10.0, "mm")),
    **dict.fromkeys(("mm", "millimeter", "millimetre"), (1.0, "mm")),
    **dict.fromkeys(("um", "μm", "\\u00b5m", "micron", "micrometer", "micrometre"), (1.0, "µm")),
    **dict.fromkeys(("nm", "nanometer", "nanometre"), (0.001, "µm")),
    **dict.fromkeys(("å", "angstrom"), (0.0001, "µm")),
}
_IN_MM = {"mm": 1.0, "µm": 0.001}
# Headers round their numbers, so grids are the same if no pixel is further out than this share.
_SLACK = 0.1
_SPACING_SLACK = 0.005


def unit_of(name: object) -> tuple[float, str | None]:
    """The factor that turns lengths in the named unit into mm or µm, and which of those."""
    return _UNITS.get(str(name).strip().casefold().removesuffix("s"), (1.0, None))


@dataclass(frozen=True)
class Frame:
    """`spacing` and `steps` have an entry for each axis of space, in the array's order.

    A step is the way from one pixel to the next, and `origin` the place of the first, both towards
    the right, the front and the top (RAS). Only a file with `steps` has an orientation.
    """

    spacing: Vector | None = None
    unit: str | None = None
    steps: tuple[Vector, ...] | None = None
    origin: Vector | None = None

    @classmethod
    def spaced(cls, spacing: Iterable[float], unit: object) -> "Frame":
        factor, shown = unit_of(unit)
        # Most headers hold 32-bit floats, whose further digits are noise.
        lengths = tuple(float(f"{abs(length) * factor:.7g}") for length in spacing)
        return cls(lengths, shown) if all(0 < length < np.inf for length in lengths) else cls()

    @classmethod
    def placed(cls, steps: NDArray[Any], origin: NDArray[Any] | None, unit: object) -> "Frame":
        flat, factor = cls.spaced(np.linalg.norm(steps, axis=1), unit), unit_of(unit)[0]
        if flat.spacing is None:
            return flat
        start = None
        if origin is not None and np.isfinite(origin).all():
            start = tuple((origin * factor).tolist())
        return cls(flat.spacing, flat.unit, tuple(map(tuple, (steps * factor).tolist())), start)

    def into(self, other: "Frame") -> float:
        """The factor for its lengths in the other's unit. One that is not stated is the same."""
        return _IN_MM[self.unit] / _IN_MM[other.unit] if self.unit and other.unit else 1.0


UNSTATED = Frame()


@dataclass(frozen=True)
class Turn:
    """Axis i of the result is axis `order[i]`, backwards if i is among `flips`.

    Only the axes of space are counted, and they begin at `first`.
    """

    order: tuple[int, ...]
    flips: tuple[int, ...] = ()
    first: int = 0

    @property
    def changes(self) -> bool:
        return bool(self.flips) or self.order != tuple(sorted(self.order))

    def shape(self, shape: Extent) -> Extent:
        """That of the axes of space, once turned."""
        return tuple(shape[self.first + axis] for axis in self.order)

    def of(self, values: NDArray[Any]) -> NDArray[Any]:
        """A view."""
        own = range(self.first, self.first + len(self.order))
        moved = np.moveaxis(values, [own[axis] for axis in self.order], own)
        return np.flip(moved, tuple(own[axis] for axis in self.flips))


def turn_onto(own: Frame, other: Frame) -> Turn | None:
    """Each axis goes along the nearest of the other's. None if two would take the same one."""
    ours, theirs = (np.divide(np.transpose(f.steps or ()), f.spacing or ()) for f in (own, other))
    cosines = theirs.T @ ours
    order = np.abs(cosines).argmax(axis=1).tolist()
    flips = tuple(axis for axis, source in enumerate(order) if cosines[axis, source] < 0)
    return Turn(tuple(order), flips) if len(set(order)) == len(order) else None


def difference(own: Frame, turn: Turn, other: Frame, shape: Extent) -> str | None:
    """In what two grids of this `shape` still differ, once one has been turned."""
    if own.spacing is None or other.spacing is None:
        return None
    factor, order = own.into(other), list(turn.order)
    if not np.allclose(np.take(own.spacing, order) * factor, other.spacing, _SPACING_SLACK, 0):
        return "spacing"
    if own.steps is None or other.steps is None:
        return None
    slack, ends = _SLACK * min(other.spacing), np.subtract(shape, 1)[:, None]
    steps, flipped = np.array(own.steps)[order] * factor, list(turn.flips)
    to_new_origin = (steps * ends)[flipped].sum(axis=0)
    steps[flipped] *= -1
    if np.linalg.norm((steps - other.steps) * ends, axis=1).max() > slack:
        return "direction"
    if own.origin is None or other.origin is None:
        return None
    apart = np.linalg.norm(np.multiply(own.origin, factor) + to_new_origin - other.origin)
    return "origin" if apart > slack else None
