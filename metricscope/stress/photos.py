"""A photo's copies, in its own depth and channels, since that is what its model expects."""

import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray

from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import read_photo, read_raster
from metricscope.stress.conditions import KINDS, STRENGTHS, worsened

Pixels = NDArray[Any]


@dataclass(frozen=True)
class Copy:
    """`source` is the id of the photo that it is made from."""

    source: str
    kind: str
    strength: int

    @property
    def name(self) -> str:
        return f"{self.source}__{self.kind}_{self.strength}".replace("/", "__").replace(" ", "_")


def copies_of(source: str) -> list[Copy]:
    return [Copy(source, kind, strength) for kind, strength in product(KINDS, STRENGTHS)]


def pictures(source: str, file: InputFile, seed: int) -> Iterator[tuple[Copy, Pixels]]:
    """They depend on the seed and the photo's id, and not on which other photos there are."""
    raster = read_raster(file)
    is_plain = raster.palette is None and (raster.values.ndim == 2 or raster.channels)
    is_rgb = raster.values.shape[2:] == (3,)
    pixels = raster.values if is_plain or is_rgb else read_photo(file)
    pixels = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
    layers = np.atleast_3d(pixels)
    colours = layers[..., : 3 if layers.shape[2] >= 3 else 1].astype(np.float32)
    low, high = (0, 255) if pixels.dtype == np.uint8 else _used_range(colours)
    photo = (np.nan_to_num(colours, nan=low, neginf=low, posinf=high) - low) / (high - low)
    seeds = [seed, *hashlib.sha256(source.encode()).digest()[:8]]
    for copy in copies_of(source):
        values = low + (high - low) * worsened(photo, copy.kind, copy.strength, seeds)
        made = layers.copy()
        made[..., : photo.shape[2]] = values if pixels.dtype.kind == "f" else np.rint(values)
        yield copy, made.reshape(pixels.shape)


def _used_range(colours: Pixels) -> tuple[float, float]:
    """A 16-bit camera seldom fills its range."""
    finite = colours[np.isfinite(colours)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    return (low, high) if high > low else (min(low, 0.0), max(high, 1.0))


def encoded(pixels: Pixels) -> tuple[str, bytes]:
    """A suffix and a file that loses nothing."""
    if pixels.dtype in (np.uint8, np.uint16):
        return ".png", bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=1))
    stream = io.BytesIO()
    tifffile.imwrite(stream, pixels, photometric="rgb" if pixels.shape[2:] >= (3,) else None)
    return ".tif", stream.getvalue()
