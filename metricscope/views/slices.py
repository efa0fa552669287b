"""A volume's slices, packed so that what travels stays small whatever the volume's size.

Every slice travels, so stepping and the threshold need no server. Past a budget they travel
thinned and say so, and the dashboard fetches the slice on show in full.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metricscope.study.scenes import MaskScene
from metricscope.views.panels import Panel
from metricscope.views.planes import LARGEST_SIDE, encoded_photo, packed_mask, step_for

MASK_BYTES = 2_500_000
# These take up to half of the bytes.
MOST_MARKS = 100_000
PHOTO_PIXELS = 6_000_000
_LOSSLESS_VOXELS = 400_000
OF_THE_WHOLE = "The figures are of the whole volume."
_MARKED_ONCE = "A mistake is marked on one slice only."
_HELP = (
    "The arrow keys step through the slices, as [ and ] do from the threshold or an image. An "
    "object may cross many slices, and is counted once. Two that look apart here may be joined "
    "in another slice."
)


class Photos(NamedTuple):
    urls: list[str | None]
    reduced: bool


def slice_photos(
    photo_of: Callable[[int], NDArray[np.uint8] | None], shape: tuple[int, ...]
) -> Photos:
    voxels, longest = math.prod(shape), max(shape[1:])
    side = min(math.ceil(longest * math.sqrt(PHOTO_PIXELS / voxels)), LARGEST_SIDE)
    urls = [encoded_photo(photo_of(z), side, voxels > _LOSSLESS_VOXELS) for z in range(shape[0])]
    return Photos(urls, any(urls) and side < min(longest, LARGEST_SIDE))


def slice_masks(scene: MaskScene, marked: bool, step: int | None = None) -> list[Panel]:
    """With no `step`, each in as much detail as an image."""
    step = step or step_for(scene, LARGEST_SIDE)
    return [packed_mask(each, step, marked) for each in scene.slices()]


def packed_volume(
    scene: MaskScene,
    stops: int,
    marked: bool,
    full: Sequence[Panel],
    photos: Photos,
    sharp: Callable[[int], Panel],
) -> Panel:
    """`full` are its `slice_masks`, and `sharp` gives one of them again, with its whole photo."""
    masks, rough = _within_budget(scene, full, marked)
    rough = rough or "The photo is shown reduced." * photos.reduced
    pictures = zip(masks, photos.urls, strict=True)
    return {
        "slices": [{"mask": mask, "photo": photo} for mask, photo in pictures],
        "rough": rough,
        "sharp": sharp if rough else None,
        "worst": scene.worst_slices(stops),
        "note": f"{OF_THE_WHOLE} {_MARKED_ONCE}" if marked else OF_THE_WHOLE,
        "help": _HELP,
    }


def _bytes_of(masks: Sequence[Panel]) -> int:
    planes = (part for mask in masks for part in mask.values() if isinstance(part, dict))
    return sum(len(plane["values"]) for plane in planes)


def _within_budget(
    scene: MaskScene, masks: Sequence[Panel], marked: bool
) -> tuple[Sequence[Panel], str]:
    """The masks, and what to say if they are thinned."""
    size, step, unmarked = _bytes_of(masks), masks[0]["step"], ""
    if size <= MASK_BYTES:
        return masks, ""
    if marked and len(scene.missed) > MOST_MARKS:
        marked, unmarked = False, ", with no marks"
    elif marked and len(scene.missed) + len(scene.spurious) > MOST_MARKS:
        scene, unmarked = replace(scene, spurious=scene.spurious[:0]), ", with only misses marked"
    while size > MASK_BYTES and step < max(scene.truth.shape[1:]):
        step = math.ceil(step * math.sqrt(size / MASK_BYTES))
        masks = slice_masks(scene, marked, step)
        size = _bytes_of(masks)
    return masks, f"Drawn roughly, from 1 pixel in {step**2:,}{unmarked}."
