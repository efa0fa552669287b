"""The few facts about one mask's values from which the meaning of a whole set is decided."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.readers.masks.stored import Form, Stored, distinct

MOST_CLASSES_IN_IMAGE = 256
_VOC_COLOURS = (0x000000, 0x800000, 0x008000, 0x808000)
# A JPEG of a yes/no mask has next to no mid-greys among the pixels that are not black.
_MID_GREYS = (64, 192)
_MOST_MID_GREY = 0.05


@dataclass(frozen=True)
class Profile:
    """`values` stops one past `MOST_CLASSES_IN_IMAGE`; for a palette, `colours` are theirs."""

    shape: tuple[int, ...]
    dtype: str
    form: Form
    low: float
    high: float
    fractions: bool
    values: tuple[int, ...]
    colours: tuple[int, ...]
    voc: bool
    lossy: bool
    mid_greys: bool
    bits: int | None


def profile_of(stored: Stored) -> Profile:
    pixels, palette = stored.values, stored.palette
    fractions = _has_fractions(pixels)
    values = np.empty(0) if fractions or stored.form == "stack" else distinct(pixels)
    kept = [int(value) for value in values[: MOST_CLASSES_IN_IMAGE + 1]]
    ends = values if len(values) else pixels
    return Profile(
        shape=pixels.shape,
        dtype=pixels.dtype.name,
        form=stored.form,
        low=float(np.min(ends)),
        high=float(np.max(ends)),
        fractions=fractions,
        values=tuple(kept),
        colours=() if palette is None else tuple(palette[kept].tolist()),
        voc=palette is not None and tuple(palette[:4]) == _VOC_COLOURS,
        lossy=stored.lossy,
        mid_greys=stored.lossy and _has_mid_greys(pixels),
        bits=stored.bits,
    )


def _has_fractions(pixels: NDArray[Any]) -> bool:
    if pixels.dtype.kind != "f":
        return False
    flat = pixels.ravel()
    whole = all((part == np.rint(part)).all() for part in (flat[::101], flat))
    return not whole or float(np.abs(flat).max()) > 2**53


def _has_mid_greys(pixels: NDArray[Any]) -> bool:
    lit = pixels[pixels >= _MID_GREYS[0]]
    return bool(np.count_nonzero(lit < _MID_GREYS[1]) > _MOST_MID_GREY * lit.size)
