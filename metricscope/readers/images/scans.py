"""NIfTI and NRRD files, whose headers say which axes are space and where the voxels lie.

Both store x fastest, so their values are read as z, y, x. The libraries parse the headers; the
values are read here, since only as many may be unpacked as the header was found to allow.
"""

import bz2
import gzip
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from metricscope.errors import InputError
from metricscope.readers import formats
from metricscope.readers.images import arrays
from metricscope.readers.images.frames import Frame
from metricscope.readers.images.raster import Header, Raster

_BLOCK_BYTES = 1 << 22
_NIFTI_1_BYTES, _NIFTI_2_BYTES = 348, 540
_NIFTI_UNITS = {1: "m", 2: "mm", 3: "um"}
# A slope finer than this may be how a writer fitted whole numbers into its type.
_FINE_SLOPE = 0.01
_ROUNDING = 1e-6
_MOST_NRRD_HEADER_BYTES = 1 << 22
_NRRD_PACKING: dict[str, Callable[[BinaryIO], Any]] = {
    "raw": lambda stream: stream,
    **dict.fromkeys(("gzip", "gz"), gzip.open),
    **dict.fromkeys(("bzip2", "bz2"), bz2.open),
}
_NRRD_TEXT = ("ascii", "text", "txt")
_NRRD_SPACE_KINDS = ("domain", "space")
# Any other space is taken for LPS, as ITK takes it.
_TO_RAS = {"ras": (1, 1, 1), "las": (-1, 1, 1)}
_LPS = (-1, -1, 1)


@dataclass(frozen=True, eq=False)
class Scan:
    """`space` are the axes of `shape` that are space, if that is stated. `fields` is the header."""

    name: str
    shape: tuple[int, ...]
    space: list[int] | None
    frame_of: Callable[[list[int]], Frame]
    values: Callable[[], NDArray[Any]]
    fields: Any

    def header(self, volume: bool) -> Header:
        """An axis that is not space comes first."""
        if self.space is None:
            return Header(arrays.check_shape(self.name, self.shape, volume), scan=True)
        space = self._kept(volume)
        planes = [n for axis, n in enumerate(self.shape) if axis not in self.space and n > 1]
        shape = (*planes, *(self.shape[axis] for axis in space))
        if len(planes) > 1 or len(space) > 2 + volume:
            raise arrays.volume_error(self.name, shape, volume)
        arrays.check_size(self.name, shape, len(space) == 3, 0 if planes else None)
        return Header(shape, self.frame_of(space), depth=len(space) == 3, scan=True)

    def raster(self, volume: bool) -> Raster:
        header, space = self.header(volume), self.space or []
        values = np.moveaxis(self.values(), space, range(-len(space), 0))
        return Raster(values.reshape(header.shape), frame=header.frame)

    def _kept(self, volume: bool) -> list[int]:
        space = list(self.space or ())
        for axis in [axis for axis in space if self.shape[axis] == 1]:
            if len(space) > 2 + volume:
                space.remove(axis)
        return space


def open_scan(name: str, stream: BinaryIO, head: bytes) -> Scan | None:
    """None if the file is neither."""
    if formats.NRRD.matches(head):
        return _nrrd(name, stream)
    if formats.GZIP.matches(head):
        stream = cast(BinaryIO, gzip.open(stream))  # noqa: SIM115
        head = stream.read(formats.HEAD_BYTES)
        stream.seek(0)
    return _nifti(name, stream, head) if formats.NIFTI.matches(head) else None


def _read_values(stream: BinaryIO, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    values = np.empty(shape, dtype)
    room, done = values.reshape(-1).view(np.uint8), 0
    while done < len(room):
        if not (block := stream.read(min(_BLOCK_BYTES, len(room) - done))):
            raise EOFError(f"it has {done:,} of the {len(room):,} bytes that its header states")
        room[done : done + len(block)] = np.frombuffer(block, np.uint8)
        done += len(block)
    stream.read(1)  # A checksum is tested only at the end.
    return values


def _nifti(name: str, stream: BinaryIO, head: bytes) -> Scan:
    import nibabel

    is_second = head[4:5] == b"n"
    size = _NIFTI_2_BYTES if is_second else _NIFTI_1_BYTES
    kind: Any = nibabel.Nifti2Header if is_second else nibabel.Nifti1Header
    fields = kind(stream.read(size), check=False)
    fields["pixdim"][0] = -1 if fields["pixdim"][0] < 0 else 1  # Many writers leave it at 0.
    dtype, shape = fields.get_data_dtype(), tuple(map(int, fields.get_data_shape()))[::-1]
    if not dtype.itemsize:
        raise ValueError("its NIfTI header names no type of number")
    arrays.check_numeric(name, dtype)
    unit = _NIFTI_UNITS.get(int(fields["xyzt_units"]) % 8)

    def frame_of(axes: list[int]) -> Frame:
        columns = [len(shape) - 1 - axis for axis in axes]
        if not (fields["sform_code"] or fields["qform_code"]):
            lengths = fields["pixdim"][1:][columns].tolist()
            return Frame.spaced(lengths, unit) if unit or set(lengths) != {1} else Frame()
        affine = fields.get_best_affine()
        return Frame.placed(affine[:3, columns].T, affine[:3, 3], unit)

    def values() -> NDArray[Any]:
        stream.seek(max(fields.get_data_offset(), size + 4))
        return _scaled(_read_values(stream, shape, dtype), *fields.get_slope_inter())

    return Scan(name, shape, list(range(len(shape)))[-3:], frame_of, values, fields)


def _scaled(stored: NDArray[Any], slope: float | None, intercept: float | None) -> NDArray[Any]:
    if slope is None or (slope == 1 and not intercept):
        return stored
    values = np.empty(stored.shape, np.result_type(stored.dtype, np.float32))
    were_whole = abs(slope) < _FINE_SLOPE and stored.dtype.kind != "f"
    for source, target in zip(arrays.blocks(stored), arrays.blocks(values), strict=True):
        target[:] = exact = source.astype(np.float64) * slope + (intercept or 0)
        were_whole = were_whole and np.abs(exact - np.rint(exact)).max() < abs(slope) * 0.6
    if were_whole:
        return np.rint(values, out=values)
    # The slope is a rounded number, so probabilities may pass 0 or 1 by a hair.
    are_shares = values.min() > -_ROUNDING and values.max() < 1 + _ROUNDING
    return values.clip(0, 1, out=values) if are_shares else values


def _nrrd(name: str, stream: BinaryIO) -> Scan:
    import nrrd

    start = stream.read(_MOST_NRRD_HEADER_BYTES)
    blank = re.search(rb"\n\r?\n", start)
    text = start[: blank.end()] if blank else start
    # pynrrd drops what is not ASCII, which would make metres of µm.
    fields = nrrd.read_header(re.sub(rb"\xc2?\xb5|\xce\xbc", b"u", text).splitlines())
    stated = {key.replace(" ", ""): value for key, value in fields.items()}
    if "datafile" in stated or stated.get("lineskip") or stated.get("byteskip"):
        cause = "is a header whose values are kept elsewhere"
        raise InputError(name, cause, "Save the two as one .nrrd file.")
    shape, encoding = tuple(map(int, fields["sizes"]))[::-1], fields["encoding"].lower()
    if encoding not in (*_NRRD_PACKING, *_NRRD_TEXT):
        raise InputError(name, f"is encoded as {encoding}", "Save it as raw or gzip.")

    def values() -> NDArray[Any]:
        stream.seek(len(text))
        if encoding in _NRRD_TEXT:
            return np.asarray(nrrd.read_data(fields, io.BytesIO(stream.read()), index_order="C"))
        one = {**fields, "dimension": 1, "sizes": np.ones(1, int), "encoding": "raw"}
        dtype = nrrd.read_data(one, io.BytesIO(bytes(8))).dtype
        return _read_values(_NRRD_PACKING[encoding](stream), shape, dtype)

    space = _nrrd_space(fields)
    return Scan(name, shape, space, lambda axes: _nrrd_frame(fields, axes), values, fields)


def _nrrd_space(fields: Any) -> list[int] | None:
    """The first field that tells the axes apart decides."""
    if "space directions" in fields:
        marks = [np.isfinite(np.asarray(row, float)).all() for row in fields["space directions"]]
    elif "kinds" in fields:
        marks = [kind.lower() in _NRRD_SPACE_KINDS for kind in fields["kinds"]]
    else:
        marks = list(np.isfinite(fields.get("spacings", [])))
    return np.flatnonzero(marks[::-1]).tolist() if sum(marks) > 1 else None


def _nrrd_frame(fields: Any, axes: list[int]) -> Frame:
    own = [len(fields["sizes"]) - 1 - axis for axis in axes]
    if "space directions" not in fields:
        if "spacings" not in fields:
            return Frame()
        unit = fields["units"][own[0]] if "units" in fields else None
        return Frame.spaced(fields["spacings"][own].tolist(), unit)
    words = fields.get("space", "").lower().removesuffix("-time").split("-")
    letters = "".join(word[0] for word in words) if len(words) > 1 else words[0].removesuffix("t")

    def in_ras(vector: Any) -> NDArray[Any]:
        return np.asarray(np.append(vector, [0, 0])[:3] * _TO_RAS.get(letters, _LPS))

    steps = np.array([in_ras(fields["space directions"][axis]) for axis in own])
    origin = in_ras(fields["space origin"]) if "space origin" in fields else None
    # ITK and 3D Slicer state no unit, and mean millimetres.
    usual = "mm" if letters in ("lps", *_TO_RAS) else None
    return Frame.placed(steps, origin, fields.get("space units", [usual])[0])
