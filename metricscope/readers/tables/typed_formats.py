"""Formats whose cells have types: Parquet, JSON and NumPy arrays."""

import json
import math
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import orjson
import pyarrow as pa
from numpy.lib import format as npy

from metricscope.errors import InputError
from metricscope.progress import steps
from metricscope.readers.decoding import npy_header, read_utf8
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_cells, check_file_size
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT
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


def read_json(file: InputFile, reading: Reading, source: str) -> Cells:
    """JSON Lines, a list of records, or an object of columns."""
    records = _records(read_utf8(file, reading, source), file.name)
    fields: dict[str, list[Any]] = {}
    for row, record in enumerate(records):
        if not isinstance(record, dict):
            fix = 'Write each item as an object, such as {"id": "a", "label": 1, "score": 0.9}.'
            raise InputError(file.name, "is not a record", fix, f"row {row + 1}")
        for name, value in _flattened(record):
            if name not in fields:
                check_width(file.name, len(fields) + 1)
                check_cells(file.name, len(records), len(fields) + 1)
                fields[name] = [None] * len(records)
            fields[name][row] = value
    return Cells(list(fields), [_json_array(values) for values in fields.values()])


def _loads(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(text)  # Python writes NaN and Infinity, which are not strictly JSON.


def _records(data: bytes, file: str) -> list[Any]:
    try:
        document = _loads(data)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not data.strip():
            return list(_json_lines(data, file))
        raise _not_json(file, error, error.lineno) from error
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if {"columns", "data"} <= set(document) <= {"columns", "index", "data"}:  # pandas' "split".
        records = [
            dict(zip(map(str, document["columns"]), r, strict=True)) for r in document["data"]
        ]
        ids = zip(document.get("index", ()), records, strict=True)
        return [{"": name} | record for name, record in ids] if "index" in document else records
    values = list(document.values())
    if all(isinstance(value, list) for value in values):
        if len(values) == 1 and values[0] and isinstance(values[0][0], dict):
            return list(values[0])
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        rows = dict.fromkeys(row for column in values for row in column)
        check_cells(file, len(rows), len(values))
        return [{"": row} | {name: document[name].get(row) for name in document} for row in rows]
    return [document]


def _json_lines(data: bytes, file: str) -> Iterator[Any]:
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if line.strip():
                yield _loads(line)
        except json.JSONDecodeError as error:
            raise _not_json(file, error, number) from error


def _not_json(file: str, error: json.JSONDecodeError, line: int) -> InputError:
    fix = "If the file was cut short, export it again; otherwise correct that line."
    return InputError(file, f"is not valid JSON ({error.msg.lower()})", fix, f"line {line}")


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _json_array(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        texts = [v if v is None or isinstance(v, str) else json.dumps(v) for v in values]
        return pa.array(texts, TEXT)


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
