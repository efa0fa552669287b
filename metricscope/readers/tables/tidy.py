"""From a format's cells to a table: plain types, distinct names and only rows of data."""

import json
import re
from functools import reduce
from typing import cast, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.arrays import BoolArray
from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading
from metricscope.readers.tables import nested, words
from metricscope.readers.tables.column import TEXT, Column
from metricscope.readers.tables.numerals import DecimalMark, is_number, marks_shown
from metricscope.readers.tables.table import INDEX, Cells, Table
from metricscope.readers.tables.typed_formats import check_width

_SPACES = " \t\r\n\u00a0\u2009\u202f\u3000\u200b\ufeff"
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean|gesamt|summe):?", re.IGNORECASE)


def tidy(cells: Cells, file: str, reading: Reading, source: str) -> Table:
    check_width(file, len(cells.names))
    named = [
        pair
        for name, array in zip(cells.names, cells.arrays, strict=True)
        for pair in _plain(composed(name.strip(_SPACES)), pa.chunked_array(array), file, reading)
        if pair[0] or pair[1].null_count < len(pair[1])
    ]
    arrays = _distinctly_named(named, file, reading)
    rows = np.arange(len(named[0][1]) if named else 0, dtype=np.int64) + cells.first_row
    mark = _decimal_mark(list(arrays.values()), cells.separator, file, reading, source)
    columns = {name: Column(name, array, file, rows, mark) for name, array in arrays.items()}
    table = Table(file, source, columns, rows)
    if len(table) and len(columns) > 1 and not cells.only_data:
        table.keep_rows(np.flatnonzero(_is_data(table, reading)))
    if not len(table):
        raise InputError(file, "has no rows of data", "Export it again, with a row for each item.")
    return table


def _plain(name: str, cells: pa.ChunkedArray, file: str, reading: Reading) -> nested.Named:
    """Numbers, timestamps or trimmed text. Records and vectors of scores become columns."""
    kind = cells.type
    if pa.types.is_struct(kind) and nested.is_spark_vector(kind.names):
        if words.has(name, words.ROLE):
            yield from nested.spark_columns(name, cells, file)
        else:
            reading.note(f"The vectors in {name} were left out, as they are not named as scores.")
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, cells.flatten(), strict=True):
            yield from _plain(f"{name}.{composed(field.name)}", part, file, reading)
    elif pa.types.is_dictionary(kind):
        yield from _plain(name, cells.cast(kind.value_type), file, reading)
    elif pa.types.is_nested(kind):
        yield from _lists(name, cells, file, reading)
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_timestamp(kind):
        yield name, cells
    elif pa.types.is_boolean(kind):
        yield name, cells.cast(pa.int8())
    else:
        text = _composed(pc.utf8_trim(_as_text(cells), _SPACES))
        blank = pc.equal(text, "")
        text = pc.if_else(blank, None, text) if pc.any(blank).as_py() else text
        vectors = nested.parsed_lists(name, text)
        yield from [(name, text)] if vectors is None else _lists(name, vectors, file, reading)


def _composed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array(
        [
            part if pc.all(pc.string_is_ascii(part)).as_py() else pc.utf8_normalize(part, "NFC")
            for part in text.chunks
        ],
        TEXT,
    )


def _as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return cells.cast(TEXT)
    except pa.ArrowException:
        texts = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        return pa.chunked_array([texts], TEXT)


def _lists(name: str, cells: pa.ChunkedArray, file: str, reading: Reading) -> nested.Named:
    if (columns := nested.list_columns(name, cells, file)) is not None:
        for each, part in columns:
            yield from _plain(each, part, file, reading)
        return
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    texts = [None if cell is None else composed(encode(cell)) for cell in cells.to_pylist()]
    yield name, pa.chunked_array([texts], TEXT)


def _distinctly_named(
    named: list[tuple[str, pa.ChunkedArray]], file: str, reading: Reading
) -> dict[str, pa.ChunkedArray]:
    arrays: dict[str, pa.ChunkedArray] = {}
    for position, (name, cells) in enumerate(named):
        if not name or name == "Unnamed: 0":
            name = f"column {position + 1}" if INDEX in arrays else INDEX
        if name in arrays and arrays[name].equals(cells):
            reading.note(f"{file} has the column {name} twice; it was read once.")
            continue
        renamed, copy = name, 1
        while renamed in arrays:
            copy += 1
            renamed = f"{name} ({copy})"
        if renamed != name:
            reading.note(f"{file} has different columns named {name}; a later one is {renamed}.")
        arrays[renamed] = cells
    return arrays


def _decimal_mark(
    arrays: list[pa.ChunkedArray], separator: str, file: str, reading: Reading, source: str
) -> DecimalMark:
    heads = (cells.slice(0, 100).drop_null() for cells in arrays[:100] if cells.type == TEXT)
    shown = marks_shown(cell for head in heads for cell in head.to_pylist())
    if shown <= {"."} and reading.chosen("decimal-mark", source) is None:
        return "point"
    is_comma = "." not in shown and ("," in shown or separator == ";")
    mark = reading.choose(
        "decimal-mark",
        title=f"The decimal mark in {file}",
        guess="comma" if is_comma else "point",
        among=get_args(DecimalMark),
        why="of how its numbers are written",
        source=source,
        file=file,
    )
    if shown == {"?"}:
        example = "a little over 1" if mark == "comma" else "over a thousand"
        reading.note(f"{file}: a number such as 1,234 was read as {example}.")
    return cast(DecimalMark, mark)


def _is_data(table: Table, reading: Reading) -> BoolArray:
    """All but blank rows, repeats of the header and a closing row of totals."""
    keep = np.ones(len(table), dtype=bool)
    if all(column.cells.null_count for column in table):
        keep = reduce(np.logical_or, (column.cells.is_valid().to_numpy() for column in table))
    named = [column for column in table if column.name != INDEX and not is_number(column.name)]
    if named and all(column.is_text for column in named):
        repeats = keep.copy()
        for column in named:
            if repeats.any():
                repeats &= pc.equal(column.cells, column.name).fill_null(False).to_numpy()
        if len(named) > 1 and repeats.any():
            keep &= ~repeats
            count = plural(int(repeats.sum()), "row")
            reading.note(f"{table.file}: skipped {count} repeating the column names.")
    if keep.sum() > 1 and _is_total(table, last := int(np.flatnonzero(keep)[-1])):
        keep[last] = False
        reading.note(f"{table.file}: skipped row {table.rows[last]}, which holds totals.")
    return keep


def _is_total(table: Table, position: int) -> bool:
    filled = [(c, cell) for c in table if (cell := c.cells[position].as_py()) is not None]
    worded = [(c, cell) for c, cell in filled if isinstance(cell, str) and not is_number(cell)]
    if len(worded) != 1 or not _TOTAL.fullmatch(worded[0][1]):
        return False
    column, cell = worded[0]
    return column is filled[0][0] and pc.index(column.cells, cell).as_py() == position
