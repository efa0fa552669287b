"""A study of masks that are volumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray
from metrics_core.object_rules import CONNECTIVITIES
from metricscope.errors import Guess
from metricscope.study.base import Nouns
from metricscope.study.masks.study import MaskStudy
from metricscope.study.memo import Memo


@dataclass(frozen=True, eq=False, kw_only=True)
class VolumeStudy(MaskStudy):
    """Each of `photos` reads one as depth x height x width x 3. `photo` gives its middle slice."""

    nouns: ClassVar[Nouns] = Nouns("Masks", "volume", "volume", scored="voxel")

    photos: Sequence[Callable[[], NDArray[np.uint8] | None]] = field(repr=False)
    _last_photo: Memo = field(default_factory=lambda: Memo(1), init=False, repr=False)

    def slice_photo(self, image: int, z: int) -> NDArray[np.uint8] | None:
        photo = self._last_photo(image, self.photos[image])
        return None if photo is None else photo[z].copy()

    def properties(self) -> dict[str, tuple[FloatArray, str]]:
        found = super().properties()
        return found | {"object size": (found["object size"][0], " voxels")}

    def rule_guesses(self) -> list[Guess]:
        found = {guess.key: guess for guess in super().rule_guesses()}
        why = "Voxels that share a face are one object; with 18 also an edge, and with 26 a corner."
        among = tuple(map(str, CONNECTIVITIES[3]))
        found["connectivity"] = replace(found["connectivity"], among=among, why=why)
        found["min-area"] = replace(found["min-area"], title="Fewest voxels in an object")
        return list(found.values())
