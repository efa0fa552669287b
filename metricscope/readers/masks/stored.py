"""One mask as it was stored, before anything is decided about what its values mean."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray
from metrics_core.grid import full_scale
from metrics_core.pixels import byte_histogram
from metricscope.errors import InputError
from metricscope.readers.images.arrays import blocks
from metricscope.readers.images.frames import UNSTATED, Frame
from metricscope.readers.images.raster import Raster
from metricscope.readers.masks.transparency import with_alpha
from metricscope.study.masks.source import Profile, Storage

GREY_TO_COLOUR = 0x010101
# Lossy formats leave a grey picture's channels about this far apart.
_GREY_NOISE = 16
MOST_CLASSES_IN_IMAGE = 256
_VOC_COLOURS = (0x000000, 0x800000, 0x008000, 0x808000)
# A JPEG of a yes/no mask has next to no mid-greys among the pixels that are not black.
_MID_GREYS = (64, 192)
_MOST_MID_GREY = 0.05
_VALUES_SAMPLED, _LANDMARKS = 2000, 16
# Steps of this size fall all over an image of any width.
_LARGE_PRIME = 2_654_435_761


@dataclass(frozen=True, eq=False)
class Stored:
    """`values` are greys, indices into `palette`, colours as 0xRRGGBB, or a stack of planes.

    A lossy picture's colours cannot be trusted, so its values are its brightest channel.
    `shades` are the greys as they are shown, where that differs. The pixels that a tag marks as
    `no_data` hold the lowest of the other values.
    """

    values: NDArray[Any]
    form: Storage
    palette: NDArray[np.int64] | None = None
    lossy: bool = False
    bits: int | None = None
    shades: NDArray[Any] | None = None
    no_data: BoolArray | None = None
    frame: Frame = UNSTATED

    def colours(self) -> NDArray[Any]:
        if self.palette is not None:
            return np.asarray(self.palette[self.values])
        if self.form == "grey":
            return self.values.astype(np.int64) * GREY_TO_COLOUR
        return self.values

    def brightness(self) -> NDArray[Any]:
        """Greys as they are; of a colour, its brightest channel."""
        if self.form == "grey" or self.lossy:
            return self.values if self.shades is None else self.shades
        colours = self.colours()
        return np.asarray(np.max([colours >> shift & 0xFF for shift in (0, 8, 16)], axis=0))


def stored_of(name: str, raster: Raster, axes: int, planes: bool, tagged: bool) -> Stored:
    """Space has so many `axes`. With `tagged`, a no-data tag is followed."""
    frame = raster.frame
    no_data = _no_data(raster) if tagged else None
    if no_data is not None:
        raster = replace(raster, values=_filled(raster.values, no_data))
    values = raster.values
    if values.dtype.kind == "f" and not np.isfinite([values.min(), values.max()]).all():
        count = np.count_nonzero(~np.isfinite(values))
        raise InputError(
            name,
            f"holds NaN or infinity in {count:,} of its pixels",
            "Replace them with numbers, and leave those pixels out with --valid.",
        )
    if raster.opacity is not None or raster.transparent:
        raster = with_alpha(raster, distinct(values))
    stored = _from_raster(raster, axes, planes)
    if no_data is not None and no_data.ndim > stored.values.ndim:
        no_data = np.asarray(no_data[..., :3].all(axis=-1))
    return replace(stored, no_data=no_data, frame=frame)


def _no_data(raster: Raster) -> BoolArray | None:
    """GIS tools tag 0 only so that the background is not drawn, and a background must count."""
    if not raster.no_data:
        return None
    values, tag = raster.values, raster.no_data
    with np.errstate(over="ignore"):
        marked = np.isnan(values) if np.isnan(tag) else values == tag
    if raster.channels:
        marked &= marked[..., :3].all(axis=-1, keepdims=True)
    return marked if marked.any() else None


def _filled(values: NDArray[Any], no_data: BoolArray) -> NDArray[Any]:
    others = values[~no_data]
    return np.where(no_data, others.min() if others.size else values.dtype.type(0), values)


def _from_raster(raster: Raster, axes: int, planes: bool) -> Stored:
    values = raster.values
    if raster.palette is not None:
        return _from_palette(values, pack(raster.palette))
    if raster.maximum:
        written = np.rint(values * (raster.maximum / np.iinfo(values.dtype).max))
        return Stored(written.astype(values.dtype), "grey", shades=values)
    if raster.channels and not ((planes and not _is_grey(values[..., :3])) or _are_shares(values)):
        return _from_channels(raster)
    form: Storage = "grey" if values.ndim == axes else "stack"
    return Stored(values, form, lossy=raster.lossy, bits=raster.bits)


def _are_shares(values: NDArray[Any]) -> bool:
    """Four bands that add up to one are classes' scores, though writers tag any four as RGBA."""
    if values.shape[-1] != 4:
        return False
    white = np.iinfo(values.dtype).max
    sums = (part.sum(axis=-1, dtype=np.int64) for part in (values[::16, ::16], values))
    return all((np.abs(each - white) <= 4).all() for each in sums) and bool(values[..., :3].any())


def pack(rgb: NDArray[Any]) -> NDArray[np.int64]:
    """A number for each colour. 16-bit colours that 8 bits can hold get the same number."""
    if rgb.dtype.itemsize > 1:
        high = pack((rgb >> 8).astype(np.uint8))
        return high | (high ^ pack(rgb.astype(np.uint8))) << 24
    red, green, blue = (rgb[..., channel].astype(np.int64) for channel in range(3))
    return red << 16 | green << 8 | blue


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The sorted values that occur."""
    flat = values.ravel()
    if flat.dtype == np.uint8:
        return np.flatnonzero(byte_histogram(flat))
    # Masks run in long stretches, so only changes are read.
    changes = np.append(flat[1:][flat[1:] != flat[:-1]], flat[:1])
    return np.flatnonzero(np.bincount(changes)) if flat.dtype == np.uint16 else np.unique(changes)


def _from_palette(indices: NDArray[Any], palette: NDArray[np.int64]) -> Stored:
    used = palette[distinct(indices)]
    if (palette != (palette & 0xFF) * GREY_TO_COLOUR).any():
        return Stored(indices, "palette", palette)
    if len(set(used)) < len(used):  # Such a palette would hide what the indices tell apart.
        return Stored(indices, "grey")
    return Stored((palette & 0xFF).astype(np.uint8)[indices], "grey")


def _is_grey(colour: NDArray[Any]) -> bool:
    first = colour[..., 0]
    return all(np.array_equal(first, colour[..., k]) for k in range(1, colour.shape[-1]))


def _from_channels(raster: Raster) -> Stored:
    values = raster.values
    colour = values[..., : 3 if values.shape[-1] >= 3 else 1]
    if values.shape[-1] in (2, 4):
        alpha, white = values[..., -1], np.iinfo(values.dtype).max
        all_white = colour.min() == white
        if alpha.min() == 0 < alpha.max():
            colour = colour * (alpha > 0)[..., None]
        if (all_white or colour.max() == 0) and alpha.min() < white:
            return Stored(np.ascontiguousarray(alpha), "grey", lossy=raster.lossy)
    if _is_grey(colour):
        return Stored(np.ascontiguousarray(colour[..., 0]), "grey", None, raster.lossy, raster.bits)
    if raster.lossy:
        brightest = colour.max(axis=-1)
        tinted = (brightest - colour.min(axis=-1)).max() > _GREY_NOISE
        return Stored(brightest, "colour" if tinted else "grey", lossy=True)
    return Stored(pack(colour), "colour")


def profile_of(stored: Stored) -> Profile:
    pixels, palette = stored.values, stored.palette
    fractions = _has_fractions(pixels)
    values = np.empty(0) if fractions or stored.form == "stack" else distinct(pixels)
    kept = [int(value) for value in values[: MOST_CLASSES_IN_IMAGE + 1]]
    ends = values if len(values) else pixels
    low, high = float(np.min(ends)), float(np.max(ends))
    unbounded = (low < 0 or high > 1) and stored.form != "colour" and not full_scale(pixels.dtype)
    return Profile(
        shape=pixels.shape,
        dtype=pixels.dtype.name,
        form=stored.form,
        low=low,
        high=high,
        landmarks=_landmarks(ends) if unbounded else (),
        fractions=fractions,
        values=tuple(kept),
        colours=() if palette is None else tuple(palette[kept].tolist()),
        voc=palette is not None and tuple(palette[:4]) == _VOC_COLOURS,
        lossy=stored.lossy,
        mid_greys=stored.lossy and _has_mid_greys(pixels),
        bits=stored.bits,
        no_data=stored.no_data is not None,
    )


def _landmarks(values: NDArray[Any]) -> tuple[float, ...]:
    """The lowest, the highest and some between, of the distinct values in a sample."""
    places = np.arange(min(values.size, _VALUES_SAMPLED)) * _LARGE_PRIME % values.size
    seen = np.unique(values.take(places))
    ranks = np.linspace(0, len(seen) - 1, _LANDMARKS).astype(np.intp)
    return tuple(map(float, np.unique(seen[[*ranks, min(1, ranks[-1]), max(0, ranks[-1] - 1)]])))


def _has_fractions(pixels: NDArray[Any]) -> bool:
    if pixels.dtype.kind != "f":
        return False
    parts = (pixels.ravel()[::101], *blocks(pixels))
    whole = all((part == np.rint(part)).all() for part in parts)
    return not whole or max(-float(pixels.min()), float(pixels.max())) > 2**53


def _has_mid_greys(pixels: NDArray[Any]) -> bool:
    lit = pixels[pixels >= _MID_GREYS[0]]
    return bool(np.count_nonzero(lit < _MID_GREYS[1]) > _MOST_MID_GREY * lit.size)
