"""What counts as an object, and as a good outline of one."""

from dataclasses import dataclass

# A predicted object makes a claim when at least one in this many of its pixels is on a true object.
CLAIM_SHARE = 10
# By the number of axes: how many neighbours a pixel has by its faces, then edges, then corners.
CONNECTIVITIES = {2: (4, 8), 3: (6, 18, 26)}


@dataclass(frozen=True)
class ObjectRules:
    """Pixels join by `connectivity` into objects of `min_area` or more, outlined at `iou`.

    The first two apply wherever a mask is split into components; an instance map keeps its ids.
    Images have 4 or 8 neighbours and volumes 6, 18 or 26; in a volume 4 means 6, and 8 means 26.
    """

    connectivity: int = 8
    min_area: int = 1
    iou: float = 0.5

    def __post_init__(self) -> None:
        if self.connectivity not in (*CONNECTIVITIES[2], *CONNECTIVITIES[3]):
            raise ValueError("connectivity must be 4 or 8, or for volumes 6, 18 or 26")
        if not (self.min_area >= 1 and self.min_area % 1 == 0):
            raise ValueError("the minimum area must be a whole number of pixels, at least 1")
        if not 0.5 <= self.iou <= 0.95:
            raise ValueError("the IoU for a match must be between 0.5 and 0.95")

    def reach(self, ndim: int) -> int:
        """Along how many of `ndim` axes two neighbours may differ: SciPy's "connectivity"."""
        return {4: 1, 6: 1, 18: 2}.get(self.connectivity, ndim)
