"""What every decoder of pictures and arrays returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.readers.images.frames import UNSTATED, Frame


@dataclass(frozen=True)
class Header:
    """What a file says before its values are read. `shape` is that of its `Raster`.

    With `depth` it says that three axes are space, and with `colour` that the last holds each
    pixel's samples. A `scan` is NIfTI or NRRD, which libraries load as x, y, z or as z, y, x, so
    a `bare` array that was made from one may have either order.
    """

    shape: tuple[int, ...]
    frame: Frame = UNSTATED
    depth: bool = False
    colour: bool = False
    scan: bool = False
    bare: bool = False


@dataclass(frozen=True, eq=False)
class Raster:
    """Upright pixels: height x width, or for a volume depth x height x width; or with an axis more.

    `channels` says that the further axis is last and is grey + alpha, RGB or RGBA. Otherwise it
    may be first or last, and holds class scores. With a `palette` (entries x 3), `values` are its
    indices. Grey of 2 or 4 `bits` is stretched to 0-255, and grey with a stated `maximum` to the
    whole range of its type.

    The rest are the file's tags: the alpha of each palette entry, the one grey or colour that is
    `transparent`, and the value that means `no_data`.
    """

    values: NDArray[Any]
    channels: bool = False
    palette: NDArray[np.uint8] | None = None
    lossy: bool = False
    bits: int | None = None
    maximum: int | None = None
    opacity: NDArray[np.uint8] | None = None
    transparent: int | tuple[int, ...] | None = None
    no_data: float | None = None
    frame: Frame = UNSTATED


def upright(values: NDArray[Any], orientation: int) -> NDArray[Any]:
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    return values[::-1] if orientation in (3, 4, 7, 8) else values


def full_palette(entries: Any) -> NDArray[np.uint8]:
    given = np.asarray(entries, dtype=np.uint8).reshape(-1, 3)
    return np.pad(given, ((0, max(0, 256 - len(given))), (0, 0)))
