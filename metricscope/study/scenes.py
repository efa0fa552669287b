"""What is drawn over one image. A stop is a position in the thresholds that were asked for."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray

Role = Literal["truth", "crowd", "hit", "spurious", "ignored"]


@dataclass(frozen=True, eq=False)
class MaskScene:
    """A pixel is predicted at stop i when its level is above i.

    A row of `missed` or `spurious` marks one object: x, y, first stop, last stop (inclusive).
    """

    truth: BoolArray
    valid: BoolArray | None
    levels: NDArray[np.uint16]
    missed: IntArray
    spurious: IntArray


@dataclass(frozen=True)
class DrawnObject:
    """A true or detected object, as closed outlines of x, y, x, y, ... in pixels.

    A detection shows at the stops below its `level`. A true object is found at those stops and
    missed at the others. `ignored` is a detection inside a crowd.
    """

    role: Role
    outlines: tuple[tuple[float, ...], ...]
    level: int
    score: float | None = None


@dataclass(frozen=True)
class DetectionScene:
    width: int
    height: int
    shapes: tuple[DrawnObject, ...]
