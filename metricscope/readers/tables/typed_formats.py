"""Formats whose cells have types: Parquet, JSON and NumPy arrays."""

import math
import zipfile
from typing import IO

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from metricscope.errors import InputError
from metricscope.progress import steps
from metricscope.readers.decoding import npy_header
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_cells, check_file_size
from metricscope.readers.reading import Reading
from metricscope.readers.tables.table import Cells

MAX_COLUMNS = 20_000


def check_width(file: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        cause = f"has {columns:,} columns, over the limit of {MAX_COLUMNS:,}"
        raise InputError(file, cause, "Give each item a row and each label a column.")


def read_parquet(file: InputFile, reading: Reading, source: str) -> Cells:
    """A column at a time, so that the peak of memory is little more than the table."""
    from pyarrow import parquet

    with file.open() as stream:
        content = parquet.ParquetFile(stream)
        check_cells(file.name, content.metadata.num_rows, content.metadata.num_columns)
        wanted = list(dict.fromkeys(content.schema_arrow.names))
        names, arrays = [], []
        for name in steps(f"Reading {file.name}", wanted):
            part = content.read([name], use_threads=False)
            for found, cells in zip(part.column_names, part.columns, strict=True):
                if found == name:
                    cells.validate(full=True)
                    names.append("" if name == "__index_level_0__" else name)
                    arrays.append(
                        cells.combine_chunks() if pa.types.is_floating(cells.type) else cells
                    )
    # pandas keeps an index of evenly spaced ids in the file's metadata alone.
    for index in (content.schema_arrow.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"]:
            names.insert(0, str(index["name"]))
            arrays.insert(0, pa.array(index["start"] + index["step"] * np.arange(len(arrays[0]))))
    return Cells(names, arrays)


def read_npy(file: InputFile, reading: Reading, source: str) -> Cells:
    with file.open() as stream:
        return _array_cells({"": _array(stream, file.name, file.size)}, file.name)


def read_npz(file: InputFile, reading: Reading, source: str) -> Cells:
    arrays = {}
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        check_file_size(file.name, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as inner:
                name = member.filename.removesuffix(".npy")
                arrays[name] = _array(inner, file.name, member.file_size)
    return _array_cells({"": arrays["arr_0"]} if list(arrays) == ["arr_0"] else arrays, file.name)


def _array(stream: IO[bytes], file: str, size: int) -> np.ndarray:
    shape, _, dtype = npy_header(stream)
    if dtype.hasobject:
        cause = "holds pickled Python objects, which are not safe to open"
        raise InputError(file, cause, "Save it with a plain type, such as array.astype(str).")
    kept = shape[:1] + tuple(length for length in shape[1:] if length != 1)
    if not 1 <= len(kept) <= 2:
        cause = f"has the shape {shape}, which is not a table"
        raise InputError(file, cause, "Give each item a row and each label a column.")
    check_cells(file, kept[0], math.prod(kept[1:]))
    check_width(file, math.prod(kept[1:]))
    if math.prod(shape) * dtype.itemsize > size:
        raise InputError(file, "is cut short", "Save or copy it again.")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False).reshape(kept)


def _array_cells(arrays: dict[str, np.ndarray], file: str) -> Cells:
    columns = {}
    for name, array in arrays.items():
        if array.dtype.names:
            columns.update({field: array[field] for field in array.dtype.names})
        elif array.ndim == 1:
            columns[name or "0"] = array
        else:
            columns.update({f"{name}.{n}".lstrip("."): each for n, each in enumerate(array.T)})
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError(file, "its arrays differ in length", "Give every array one row an item.")
    return Cells(list(columns), [_arrow(values) for values in columns.values()])


def _arrow(values: np.ndarray) -> pa.Array:
    return pa.array(np.ascontiguousarray(values, values.dtype.newbyteorder("=")))
