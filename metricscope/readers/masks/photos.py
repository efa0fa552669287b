"""The photos that masks are drawn on: flat ones, and volumes on their masks' grid."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import image_size, photo_at, read_header, read_raster
from metricscope.readers.images.frames import Turn
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.placing import AXIS_ORDER, SCAN_SUFFIXES, Anchor, arrays_are_reversed
from metricscope.readers.masks.sources import TRUTH
from metricscope.readers.masks.survey import spread
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import Case
from metricscope.study.masks.room import room_for
from metricscope.study.masks.source import Extent

_PHOTOS_CHECKED = 100
_VALUES_SAMPLED = 1_000_000
# A scan's few extreme values, such as metal in CT, would leave the rest one grey.
_SHOWN_PERCENTILES = (0.1, 99.9)


@dataclass(frozen=True)
class Photo:
    """`refusal` says why it cannot be shown."""

    file: InputFile
    turn: Turn | None = None
    refusal: str | None = None


def placed_photo(case: Case, file: InputFile | None, reading: Reading) -> Photo | None:
    if file is None:
        return None
    truth = case.truth
    if not isinstance(truth, MaskFile) or truth.frame is None:
        return Photo(file)
    if not (truth.volume or file.suffix in SCAN_SUFFIXES):
        return Photo(file)
    try:
        true, header = truth.header(), read_header(file, volume=truth.volume)
        shape = truth.turn.shape(true.shape) if truth.turn else true.shape[: 2 + truth.volume]
        anchor = Anchor(truth.name, shape, truth.frame)
        # Where both orders fit, as in a cube, an array lies as the other arrays do.
        if header.bare:
            reverse = arrays_are_reversed(case, reading)
        else:
            reverse = true.bare and header.scan and reading.chosen(AXIS_ORDER, TRUTH) == "xyz"
        try:
            return Photo(file, anchor.turn(file.name, header, reverse))
        except InputError:
            if not (header.bare or true.bare):
                raise
            return Photo(file, anchor.turn(file.name, header, not reverse))
    except InputError as error:
        return Photo(file, refusal=error.cause)


def note_photos(photos: Sequence[tuple[Photo | None, Extent]], reading: Reading) -> None:
    given = [(photo, shape) for photo, shape in photos if photo is not None]
    unshown = {photo.file.name: photo.refusal for photo, _ in given if photo.refusal}
    stretched = []
    for photo, shape in spread([each for each in given if not each[0].turn], _PHOTOS_CHECKED):
        try:
            if not photo.refusal and image_size(photo.file) != shape[::-1]:
                stretched.append(photo.file.name)
        except InputError as error:
            unshown[photo.file.name] = error.cause
    if unshown:
        causes = (f"{name}, which {cause}" for name, cause in unshown.items())
        reading.note(f"Masks are shown without their photo for {listed(causes, 3)}.")
    if stretched:
        reading.note(f"Photos of another size are stretched to their masks: {listed(stretched)}.")


def flat_photo(photo: Photo | None, shape: Extent) -> NDArray[np.uint8] | None:
    """Of a volume, the middle slice."""
    if photo is None or photo.refusal:
        return None
    if len(shape) == 2:
        return photo_at(photo.file, shape[::-1], photo.turn)
    whole = photo_volume(photo, shape)
    return None if whole is None else whole[len(whole) // 2].copy()


def photo_volume(photo: Photo | None, shape: Extent) -> NDArray[np.uint8] | None:
    """Depth x height x width x 3. A photo that cannot be read does not hide what is drawn on it."""
    if photo is None or photo.turn is None:
        return None
    with suppress(InputError), room_for(shape):
        raster = read_raster(photo.file, volume=True, turn=photo.turn)
        values = raster.values if raster.palette is None else raster.palette[raster.values]
        values = np.moveaxis(values, 0, -1) if photo.turn.first else values.reshape(*shape, -1)
        shown = _visible(values[..., : 3 if values.shape[-1] >= 3 else 1])
        return np.broadcast_to(shown, (*shape, 3))
    return None


def _visible(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Every slice is stretched alike, so that stepping through them does not flicker."""
    if values.dtype == np.uint8:
        return values
    step = int(np.ceil((values.size / _VALUES_SAMPLED) ** (1 / 3)))
    sample = values[::step, ::step, ::step].astype(np.float64)
    sample = sample[np.isfinite(sample)] if np.isfinite(sample).any() else np.zeros(1)
    low, high = np.percentile(sample, _SHOWN_PERCENTILES)
    if low == high:
        low, high = sample.min(), sample.max()
    shown = np.empty(values.shape, np.uint8)
    for plane, target in zip(values, shown, strict=True):
        greys = (plane.astype(np.float64) - low) * (255 / ((high - low) or 1))
        target[:] = np.rint(np.nan_to_num(greys).clip(0, 255))
    return shown
