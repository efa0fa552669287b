"""Transparent pixels are background, whether an alpha channel, a palette or a tag says so."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.readers.images.raster import Raster

VOID = 255


def with_alpha(raster: Raster, held: NDArray[Any]) -> Raster:
    """The picture with its tagged transparency as a channel. `held` are its distinct values."""
    values = raster.values
    if raster.palette is not None and raster.opacity is not None:
        if _keeps_indices(raster.palette, raster.opacity, held):
            return raster
        return Raster(np.column_stack([raster.palette, raster.opacity])[values], channels=True)
    if raster.transparent == VOID and len(held) > 2:  # A class map's void stays ignored.
        return raster
    colour = values if raster.channels else values[..., None]
    shown = (colour != raster.transparent).any(axis=-1)
    if shown.all():
        return raster
    alpha = shown.astype(values.dtype) * np.iinfo(values.dtype).max
    return Raster(np.dstack([colour, alpha]), channels=True, bits=raster.bits)


def _keeps_indices(
    palette: NDArray[np.uint8], opacity: NDArray[np.uint8], held: NDArray[Any]
) -> bool:
    """Whether index 0 is the background already, and nothing else but the void is transparent."""
    if (palette == palette[:, :1]).all():
        hides_ids = len(set(palette[held, 0])) < len(held)
        if not hides_ids or not set(opacity[held]) <= {0, 255}:
            return bool((opacity[held] == 255).all())
    clear = {int(index) for index in held if not opacity[index]}
    return clear <= {0, VOID} and not (opacity[0] and palette[0].any())
