"""Formats whose cells have types: Parquet, JSON and NumPy arrays."""

import math
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa

from metricscope.errors import InputError
from metricscope.progress import steps
from metricscope.readers.decoding import npy_header, npy_values
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_cells, check_file_size
from metricscope.readers.reading import Reading
from metricscope.readers.tables.table import ONLY_DATA, Cells

MAX_COLUMNS = 20_000


def check_width(file: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        cause = f"has {columns:,} columns, over the limit of {MAX_COLUMNS:,}"
        raise InputError(file, cause, "Give each item a row and each label a column.")


def read_parquet(file: InputFile, reading: Reading, source: str) -> Cells:
    """A column at a time, so that the peak of memory is little more than the table."""
    from pyarrow import parquet

    with file.open() as stream:
        # Buffering is for distant stores, and here only copies.
        content = parquet.ParquetFile(stream, pre_buffer=False)
        check_cells(file.name, content.metadata.num_rows, content.metadata.num_columns)
        wanted = list(dict.fromkeys(content.schema_arrow.names))
        names, arrays = [], []
        for name in steps(f"Reading {file.name}", wanted):
            part = content.read([name], use_threads=False)
            for found, cells in zip(part.column_names, part.columns, strict=True):
                if found == name:
                    cells.validate(full=True)
                    names.append(name)
                    arrays.append(
                        cells.combine_chunks() if pa.types.is_floating(cells.type) else cells
                    )
    return _with_index(names, arrays, content.schema_arrow)


def stream_parquet(file: InputFile, cells_at_once: int) -> Iterator[Cells]:
    from pyarrow import parquet

    with file.open() as stream:
        content, done = parquet.ParquetFile(stream, buffer_size=1024**2), 0
        rows = 1 + cells_at_once // content.metadata.num_columns
        for batch in content.iter_batches(rows, use_threads=False):
            batch.validate(full=True)
            yield _with_index(batch.schema.names, batch.columns, content.schema_arrow, done)
            done += len(batch)


def _with_index(names: list[str], arrays: list[Any], schema: pa.Schema, done: int = 0) -> Cells:
    names = ["" if name == "__index_level_0__" else name for name in names]
    # pandas keeps an index of evenly spaced ids in the file's metadata alone.
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"]:
            names.insert(0, str(index["name"]))
            places = done + np.arange(len(arrays[0]))
            arrays.insert(0, pa.array(index["start"] + index["step"] * places))
    return Cells(names, arrays, done + 1, only_data=ONLY_DATA in (schema.metadata or {}))


def read_npy(file: InputFile, reading: Reading, source: str) -> Cells:
    with file.open() as stream:
        return _array_cells({"": _array(stream, file.name, file.size)}, file.name)


def stream_npy(file: InputFile, cells_at_once: int) -> Iterator[Cells]:
    with file.open() as stream:
        shape, by_column, dtype = npy_header(stream)
        kept, start = _table_shape(shape, dtype, file.name), stream.tell()
    _check_whole(shape, dtype, file.name, file.size - start)
    options: dict[str, Any] = {"shape": kept, "offset": start, "order": "F" if by_column else "C"}
    step = 1 + cells_at_once // math.prod(kept[1:])
    for done in range(0, kept[0], step):
        # Mapped anew each time, so that the pages already read are let go.
        whole = (
            np.ndarray(dtype=dtype, buffer=file.location, **options)
            if isinstance(file.location, bytes)
            else np.memmap(file.location, dtype, "r", **options)
        )
        part = np.array(whole[done : done + step])
        yield replace(_array_cells({"": part}, file.name), first_row=done + 1)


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
    kept = _table_shape(shape, dtype, file)
    check_cells(file, kept[0], math.prod(kept[1:]))
    _check_whole(shape, dtype, file, size)
    return npy_values(stream).reshape(kept)


def _table_shape(shape: tuple[int, ...], dtype: np.dtype[Any], file: str) -> tuple[int, ...]:
    if dtype.hasobject:
        cause = "holds pickled Python objects, which are not safe to open"
        raise InputError(file, cause, "Save it with a plain type, such as array.astype(str).")
    kept = shape[:1] + tuple(length for length in shape[1:] if length != 1)
    if not 1 <= len(kept) <= 2:
        cause = f"has the shape {shape}, which is not a table"
        raise InputError(file, cause, "Give each item a row and each label a column.")
    check_width(file, math.prod(kept[1:]))
    return kept


def _check_whole(shape: tuple[int, ...], dtype: np.dtype[Any], file: str, size: int) -> None:
    if math.prod(shape) * dtype.itemsize > size:
        raise InputError(file, "is cut short", "Save or copy it again.")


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
