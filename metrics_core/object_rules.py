"""What counts as an object, and as a good outline of one."""

from dataclasses import dataclass

# A predicted object makes a claim when at least one in this many of its pixels is on a true object.
CLAIM_SHARE = 10


@dataclass(frozen=True)
class ObjectRules:
    """Pixels join by `connectivity` into objects of `min_area` or more, outlined at `iou`.

    The first two apply wherever a mask is split into components; an instance map keeps its ids.
    """

    connectivity: int = 8
    min_area: int = 1
    iou: float = 0.5

    def __post_init__(self) -> None:
        if self.connectivity not in (4, 8):
            raise ValueError("connectivity must be 4 or 8")
        if not (self.min_area >= 1 and self.min_area % 1 == 0):
            raise ValueError("the minimum area must be a whole number of pixels, at least 1")
        if not 0.5 <= self.iou <= 0.95:
            raise ValueError("the IoU for a match must be between 0.5 and 0.95")
