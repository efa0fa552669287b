"""How the pixels above a threshold become objects."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

Split = Literal["none", "seeds", "shape"]
SPLITS: tuple[Split, ...] = get_args(Split)
USUAL_SEED_THRESHOLD, USUAL_DISTANCE = 0.5, 7
FARTHEST = 1000


@dataclass(frozen=True)
class Recipe:
    """Objects under `min_area` pixels are dropped, pixels and all, and touching ones are `split`.

    Seeds are the patches at `seed_threshold` of the model `seeds` (None for this one) that reach
    `min_area`. By shape, centres are at least `split_distance` pixels apart. What the way of
    splitting does not use is None, so recipes that do the same are equal.
    """

    split: Split = "none"
    min_area: int = 1
    seed_threshold: float | None = None
    seeds: str | None = None
    split_distance: int | None = None

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise ValueError(f"the way to split must be one of {', '.join(SPLITS)}")
        if not (self.min_area >= 1 and self.min_area % 1 == 0):
            raise ValueError("the minimum area must be a whole number of pixels, at least 1")
        cut = USUAL_SEED_THRESHOLD if self.seed_threshold is None else self.seed_threshold
        apart = USUAL_DISTANCE if self.split_distance is None else self.split_distance
        if not math.isfinite(cut):
            raise ValueError("the threshold of the seeds must be a finite number")
        if not (1 <= apart <= FARTHEST and apart % 1 == 0):
            raise ValueError(f"the distance must be a whole number of pixels, 1 to {FARTHEST:,}")
        seeded = self.split == "seeds"
        object.__setattr__(self, "min_area", int(self.min_area))
        object.__setattr__(self, "seed_threshold", float(cut) if seeded else None)
        object.__setattr__(self, "seeds", self.seeds if seeded else None)
        object.__setattr__(self, "split_distance", int(apart) if self.split == "shape" else None)
