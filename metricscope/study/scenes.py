"""What is drawn over one image. A stop is a position in the thresholds that were asked for."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.regions import Ids

Role = Literal["truth", "crowd", "hit", "spurious", "ignored"]


@dataclass(frozen=True, eq=False)
class MaskScene:
    """A pixel is predicted at stop i when its level is above i.

    `missed` and `spurious` are rows of `metrics_core.markers`. The predicted objects are `ids` at
    every stop, or else the components of `object_levels`, which without specks are `levels`. With
    `corners`, pixels of a slice that touch at a corner are one object. A pixel is `tall` times
    as high as it is wide.
    """

    truth: BoolArray
    valid: BoolArray | None
    levels: NDArray[np.uint16]
    missed: IntArray
    spurious: IntArray
    true_ids: Ids
    ids: Ids | None = None
    object_levels: NDArray[np.uint16] | None = None
    corners: bool = True
    tall: float = 1

    @property
    def depth(self) -> int | None:
        """The slices of a volume; None for an image."""
        return len(self.truth) if self.truth.ndim == 3 else None

    def slices(self) -> list["MaskScene"]:
        def by_slice(rows: IntArray) -> list[IntArray]:
            rows = rows[np.argsort(rows[:, -1], kind="stable")]
            return np.split(rows[:, :-1], np.searchsorted(rows[:, -1], range(1, len(self.truth))))

        planes = ("truth", "valid", "levels", "true_ids", "ids", "object_levels")
        parts: dict[str, Any] = {
            name: plane for name in planes if (plane := getattr(self, name)) is not None
        }
        parts |= {"missed": by_slice(self.missed), "spurious": by_slice(self.spurious)}
        return [
            replace(self, **{name: part[z] for name, part in parts.items()})
            for z in range(len(self.truth))
        ]

    def worst_slices(self, stops: int) -> IntArray:
        """At each stop, the slice with most marks, and of those the one with most wrong pixels."""
        changes = np.zeros((len(self.truth), stops + 1), dtype=np.int64)
        for z, (truth, levels) in enumerate(zip(self.truth, self.levels, strict=True)):
            # Below its level a true pixel is right, and any other is wrong.
            true = np.bincount(levels[truth], minlength=stops + 1)
            other = np.bincount(levels.ravel(), minlength=stops + 1) - true
            changes[z] = true - other
            changes[z, 0] += other.sum()
        weight = self.truth[0].size + 1
        for rows in (self.missed, self.spurious):
            np.add.at(changes, (rows[:, -1], rows[:, 2]), weight)
            np.add.at(changes, (rows[:, -1], rows[:, 3] + 1), -weight)
        return np.asarray(changes.cumsum(axis=1)[:, :stops].argmax(axis=0))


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
    depth: None = None
