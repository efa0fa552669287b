"""NPY and NPZ files, checked from their headers and never unpickled."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import chunks
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import limits
from metricscope.readers.decoding import npy_header, npy_values
from metricscope.readers.images.raster import Header, Raster

_BLOCK_VALUES = 1 << 22


def size_text(shape: tuple[int, ...]) -> str:
    return " × ".join(map(str, shape))


def blocks(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Flat stretches of an array, so that work on a large one needs little more memory."""
    flat = values.reshape(-1)
    return (flat[part] for part in chunks(len(flat), _BLOCK_VALUES))


def check_shape(name: str, shape: tuple[int, ...], volume: bool) -> tuple[int, ...]:
    """Refuse what is not one picture, or one `volume`; return the shape without spare axes."""
    kept, axes = list(shape), 2 + volume
    while len(kept) > axes and 1 in kept:
        kept.pop(len(kept) - 1 if kept[-1] == 1 and kept[0] != 1 else kept.index(1))
    if len(kept) > axes + 1:
        raise volume_error(name, shape, volume)
    planes = None
    if len(kept) > axes:
        planes = (0 if kept[0] <= kept[-1] else axes) if volume else kept.index(min(kept))
    check_size(name, tuple(kept), volume and len(kept) > 2, planes)
    return tuple(kept)


def check_size(name: str, shape: tuple[int, ...], volume: bool, planes: int | None) -> None:
    """`planes` is the axis, if any, that is not space."""
    space = [length for axis, length in enumerate(shape) if axis != planes]
    if len(space) < 2 or min(shape) < 1:
        raise InputError(
            name, f"holds an array of shape {shape}, not an image", "Save it as height × width."
        )
    count = 1 if planes is None else shape[planes]
    if volume:
        limits.check_voxels(name, space, count)
    else:
        limits.check_pixels(name, space[1], space[0], count)


def volume_error(name: str, shape: tuple[int, ...], among_volumes: bool = False) -> InputError:
    if among_volumes:
        cause = f"holds several volumes ({size_text(shape)}), where one is needed"
        fix = "Save each in a file of its own, and true classes as one volume of class numbers."
    else:
        cause = f"is a volume or a series ({size_text(shape)}), where a flat image is needed"
        fix = "Give a flat image. A volume can only be evaluated, against a true volume."
    return InputError(name, cause, fix)


def flat_error(name: str, shape: tuple[int, ...]) -> InputError:
    cause = f"is a flat image ({size_text(shape[:2])}), where a volume is needed"
    return InputError(name, cause, "Save the whole volume as one TIFF, NPY, NIfTI or NRRD file.")


def check_numeric(name: str, dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        holds = "pickled Python objects, which are never loaded" if dtype.hasobject else dtype
        raise InputError(name, f"holds {holds}", "Save a plain array of real numbers.")


def npy_shape(name: str, stream: IO[bytes], volume: bool) -> Header:
    stored, _, dtype = npy_header(stream)
    check_numeric(name, dtype)
    shape = check_shape(name, stored, volume)
    is_colour = dtype == np.uint8 and shape[2 + volume :] in ((3,), (4,))
    return Header(shape, colour=is_colour, bare=True)


def read_npy(name: str, stream: IO[bytes], volume: bool) -> Raster:
    header = npy_shape(name, stream, volume)
    values = npy_values(stream).reshape(header.shape)
    return Raster(values, channels=header.colour)


def npz_names(stream: IO[bytes]) -> list[str]:
    with zipfile.ZipFile(stream) as archive:
        return [name[:-4] for name in archive.namelist() if name.endswith(".npy")]


@contextmanager
def npz_member(name: str, stream: IO[bytes], array: str | None) -> Iterator[IO[bytes]]:
    """The only array, or else the one called `array`."""
    names = npz_names(stream)
    if len(names) != 1 and array not in names:
        raise InputError(
            name,
            f"holds {len(names)} arrays ({listed(names)})" if names else "holds no array",
            "Save one array in each file, or name one with --array.",
        )
    member = names[0] if len(names) == 1 else array
    with zipfile.ZipFile(stream) as archive, archive.open(f"{member}.npy") as inner:
        yield inner
