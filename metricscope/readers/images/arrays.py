"""NPY and NPZ files, checked from their headers and never unpickled."""

import math
import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import limits
from metricscope.readers.decoding import npy_header


def check_shape(name: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Refuse what is not one picture or is too large; return the shape without spare axes."""
    kept = list(shape)
    while len(kept) > 2 and 1 in kept:
        kept.pop(len(kept) - 1 if kept[-1] == 1 and kept[0] != 1 else kept.index(1))
    if len(kept) > 3:
        raise volume_error(name, shape)
    if len(kept) < 2 or min(kept) < 1:
        raise InputError(
            name, f"holds an array of shape {shape}, not an image", "Save it as height × width."
        )
    *planes, height, width = sorted(kept) if len(kept) == 3 else kept
    limits.check_pixels(name, width, height, math.prod(planes))
    return tuple(kept)


def volume_error(name: str, shape: tuple[int, ...]) -> InputError:
    return InputError(
        name,
        f"is a 3-D volume or a series ({' × '.join(map(str, shape))}), which is not supported",
        "Save each slice as a file of its own.",
    )


def check_numeric(name: str, dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        holds = "pickled Python objects, which are never loaded" if dtype.hasobject else dtype
        raise InputError(name, f"holds {holds}", "Save a plain array of real numbers.")


def read_npy(name: str, stream: IO[bytes]) -> NDArray[Any]:
    shape, _, dtype = npy_header(stream)
    check_numeric(name, dtype)
    kept = check_shape(name, shape)
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False).reshape(kept)


def npz_names(stream: IO[bytes]) -> list[str]:
    with zipfile.ZipFile(stream) as archive:
        return [name[:-4] for name in archive.namelist() if name.endswith(".npy")]


def read_npz(name: str, stream: IO[bytes], array: str | None) -> NDArray[Any]:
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
        return read_npy(name, inner)
