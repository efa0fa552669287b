"""JSON and JSON Lines: records, rows of values, and each of pandas' orients."""

import json
import math
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import orjson
import pyarrow as pa

from metricscope.errors import InputError
from metricscope.readers.decoding import read_utf8
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_dense
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT
from metricscope.readers.tables.nested import is_spark_vector
from metricscope.readers.tables.table import Cells
from metricscope.readers.tables.typed_formats import check_width

Record = dict[str, Any]
_SAMPLE = 200


def read_json(file: InputFile, reading: Reading, source: str) -> Cells:
    return _cells(_rows(read_utf8(file, reading, source), file.name, reading), file)


def stream_json_lines(blocks: Iterable[bytes], file: InputFile) -> Iterator[Cells]:
    """`blocks` are UTF-8, and end where a line does."""
    line = row = 1
    for block in blocks:
        rows = list(_lines(block, file.name, line))
        yield _cells(rows, file, row)
        line, row = line + len(block.splitlines()), row + len(rows)


def _cells(rows: list[Any], file: InputFile, first_row: int = 1) -> Cells:
    _check_alike(rows, file.name, first_row)
    records = [_flat(_record(row)) for row in rows]
    if [] in rows:  # An item with no label keeps its place, which a blank row would not.
        records = [{"": number} | each for number, each in enumerate(records, first_row - 1)]
    names = dict.fromkeys(name for record in records for name in record)
    check_width(file.name, len(names))
    check_dense(file.name, len(records), len(names), sum(map(len, records)))
    arrays = [_array([each.get(name) for each in records]) for name in names]
    return Cells(list(names), arrays, first_row)


def _check_alike(rows: list[Any], file: str, first_row: int) -> None:
    """Rows are all records, all lists or all lone values."""
    shapes = [type(row) if isinstance(row, dict | list) else None for row in rows]
    if odd := next((at for at, shape in enumerate(shapes) if shape is not shapes[0]), 0):
        fix = 'Write each item as an object, such as {"id": "a", "label": 1, "score": 0.9}.'
        raise InputError(file, "is not a record like the first", fix, f"row {first_row + odd}")


def _record(row: Any) -> Record:
    if isinstance(row, dict):
        return row
    if not isinstance(row, list):
        return {"0": row}
    if all(isinstance(each, dict) for each in row):
        return {"score": row}
    return {str(number): value for number, value in enumerate(row)}


def _loads(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return json.loads(text)  # Python writes NaN and Infinity, which are not strictly JSON.


def _rows(data: bytes, file: str, reading: Reading) -> list[Any]:
    try:
        document = _loads(data)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not data.strip():
            return list(_lines(data, file))
        raise _not_json(file, error, error.lineno) from error
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    keys, values = set(document), list(document.values())
    if keys == {"schema", "data"} and isinstance(document["schema"], dict):
        return [{_index_as_blank(k): v for k, v in row.items()} for row in document["data"]]
    if {"columns", "data"} <= keys <= {"columns", "index", "data"}:
        return _split(document, document["columns"], document["data"])
    if {"name", "data"} <= keys <= {"name", "index", "data"}:
        return _split(document, [document["name"] or 0], ([value] for value in document["data"]))
    if all(isinstance(value, list) for value in values):
        return _of_lists(document)
    if all(isinstance(value, dict) for value in values):
        return _of_objects(document, file, reading)
    if len(keys) > 2 and (all(map(str.isdecimal, keys)) or _is_of_one_type(values)):
        return [{"": name, "0": value} for name, value in document.items()]
    return [document]


def _index_as_blank(name: str) -> str:
    return "" if name == "index" else name


def _split(document: Record, columns: list[Any], rows: Iterable[Any]) -> list[Record]:
    records = [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    if "index" not in document:
        return records
    return [{"": name} | record for name, record in zip(document["index"], records, strict=True)]


def _of_lists(document: Record) -> list[Any]:
    """Columns by name, rows under one name, or each item's scored labels by its id."""
    values = list(document.values())
    if all(value and isinstance(value[0], dict) for value in values):
        if len(values) == 1:
            return list(values[0])
        if all({"label", "score"} == set(value[0]) for value in values[:_SAMPLE]) and (
            len({each.get("label") for each in values[0]}) == len(values[0])
        ):
            return [{"": name, "score": value} for name, value in document.items()]
    return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]


def _of_objects(document: dict[str, Record], file: str, reading: Reading) -> list[Record]:
    """pandas writes objects within an object both by column and by row."""
    inner = list(dict.fromkeys(name for each in document.values() for name in each))
    if _is_by_row(document, inner):
        reading.note(f"{file} was read as an object for each row, under that row's id.")
        return [{"": name} | record for name, record in document.items()]
    check_dense(file, len(inner), len(document), sum(map(len, document.values())))
    return [{"": row} | {name: document[name].get(row) for name in document} for row in inner]


def _is_by_row(document: dict[str, Record], inner: list[str]) -> bool:
    """By the first sign that tells.

    A column has one type, a row's probabilities add up to 1, and rows outnumber columns.
    """
    objects = [list(each.values()) for each in list(document.values())[:_SAMPLE]]
    crossing = [[each.get(name) for each in document.values()] for name in inner[:_SAMPLE]]
    has_row_numbers = _are_numbered(inner) and not _are_numbered(document)
    signs = (
        (all(map(_is_of_one_type, crossing)), all(map(_is_of_one_type, objects))),
        (all(map(_adds_to_one, objects)), all(map(_adds_to_one, crossing))),
        (len(document) > len(inner) * (10 if has_row_numbers else 1), False),
    )
    return next((by_row for by_row, by_column in signs if by_row != by_column), False)


def _are_numbered(names: Collection[str]) -> bool:
    return all(map(str.isdecimal, names))


def _is_of_one_type(values: Iterable[Any]) -> bool:
    return len({type(value) for value in values if value is not None}) <= 1


def _adds_to_one(values: list[Any]) -> bool:
    is_numeric = len(values) > 1 and all(isinstance(value, float) for value in values)
    return is_numeric and math.isclose(sum(values), 1, abs_tol=1e-3)


def _lines(data: bytes, file: str, first: int = 1) -> Iterator[Any]:
    for number, line in enumerate(data.splitlines(), first):
        try:
            if line.strip():
                yield _loads(line)
        except json.JSONDecodeError as error:
            raise _not_json(file, error, number) from error


def _not_json(file: str, error: json.JSONDecodeError, line: int) -> InputError:
    fix = "If the file was cut short, export it again; otherwise correct that line."
    return InputError(file, f"is not valid JSON ({error.msg.lower()})", fix, f"line {line}")


def _flat(record: Record) -> Record:
    return dict(_flattened(record)) if dict in map(type, record.values()) else record


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and not is_spark_vector(value):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _array(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        texts = [v if v is None or isinstance(v, str) else json.dumps(v) for v in values]
        return pa.array(texts, TEXT)
