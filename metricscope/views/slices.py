"""A volume's slices, packed so that what travels stays small whatever the volume's size.

Every slice travels, so stepping and the threshold need no server. Past a budget they travel
thinned and say so, and the dashboard fetches the slice on show in full.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import orjson
from numpy.typing import NDArray

from metricscope.study.scenes import MaskScene
from metricscope.views.panels import Panel
from metricscope.views.planes import LARGEST_SIDE, encoded_photo, packed_mask, step_for

MASK_BYTES = 2_500_000
PHOTO_PIXELS = 6_000_000
_LOSSLESS_VOXELS = 400_000
OF_THE_WHOLE = "The figures are of the whole volume."
_HELP = (
    "The arrow keys step through the slices, as [ and ] do from the threshold or an image. An "
    "object may cross many slices. It is counted once, and marked on one of them."
)


def packed_volume(
    scene: MaskScene, stops: int, photo_of: Callable[[int], NDArray[np.uint8] | None], marked: bool
) -> Panel:
    slices = [scene.slice(z) for z in range(len(scene.truth))]
    full = [packed_mask(each, step_for(scene, LARGEST_SIDE), marked) for each in slices]
    masks, rough = _within_budget(slices, full, marked)
    voxels, longest = scene.truth.size, max(scene.truth.shape[1:])
    side = min(math.ceil(longest * math.sqrt(PHOTO_PIXELS / voxels)), LARGEST_SIDE)
    lossy = voxels > _LOSSLESS_VOXELS
    photos = [encoded_photo(photo_of(z), side, lossy) for z in range(len(slices))]
    if not rough and any(photos) and side < min(longest, LARGEST_SIDE):
        rough = "The photo is shown reduced."

    def sharp(z: int) -> Panel:
        return {"mask": full[z], "photo": encoded_photo(photo_of(z), LARGEST_SIDE)}

    pictures = zip(masks, photos, strict=True)
    return {
        "slices": [{"mask": mask, "photo": photo, "rough": rough} for mask, photo in pictures],
        "sharp": sharp if rough else None,
        "worst": scene.worst_slices(stops),
        "note": OF_THE_WHOLE,
        "help": _HELP,
    }


def _within_budget(
    slices: Sequence[MaskScene], full: list[Panel], marked: bool
) -> tuple[list[Panel], str]:
    """The masks, and what to say if they are thinned."""
    size, step, masks = len(orjson.dumps(full)), full[0]["step"], full
    if size <= MASK_BYTES:
        return full, ""
    crowded = sum(len(mask["marks"]["values"]) for mask in full) > MASK_BYTES / 2
    while size > MASK_BYTES and step < max(slices[0].truth.shape):
        step = math.ceil(step * math.sqrt(size / MASK_BYTES))
        masks = [packed_mask(each, step, marked and not crowded) for each in slices]
        size = len(orjson.dumps(masks))
    return masks, f"Drawn roughly, from 1 pixel in {step**2:,}{', with no marks' * crowded}."
