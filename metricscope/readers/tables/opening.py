"""From a source's files to one table."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import formats
from metricscope.readers.files import Files, InputFile
from metricscope.readers.limits import check_cells, check_file_size
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.delimited import read_delimited
from metricscope.readers.tables.spreadsheets import read_spreadsheet
from metricscope.readers.tables.table import Cells, Table
from metricscope.readers.tables.tidy import tidy
from metricscope.readers.tables.typed_formats import read_json, read_npy, read_npz, read_parquet

Reader = Callable[[InputFile, Reading, str], Cells]

_READERS: dict[formats.Format | None, Reader] = {
    formats.WORKBOOK: read_spreadsheet,
    formats.PARQUET: read_parquet,
    formats.JSON: read_json,
    formats.JSON_LINES: read_json,
    formats.NPY: read_npy,
    formats.NPZ: read_npz,
}
_SUFFIXES = formats.suffixes("table")


def open_table(file: InputFile, reading: Reading, source: str) -> Table:
    check_file_size(file.name, file.size)
    reader = _reader(file)
    try:
        return tidy(reader(file, reading, source), file.name, reading, source)
    except BaseException as error:
        # Parsers raise all sorts for damaged bytes, and one in Rust panics.
        is_damage = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError) or not is_damage:
            raise
        cause = f"is damaged, cut short or not a {file.suffix or 'table'} file"
        raise InputError(file.name, cause, "Export it again, or save it as CSV.") from error


def open_tables(files: Files, reading: Reading, source: str) -> Table:
    """Several files with the same columns are parts of one table."""
    parts = (
        [file for file in files if file.suffix in _SUFFIXES and file.suffix != ".txt"]
        or [file for file in files if file.suffix == ".txt"]
        or list(files[:1])
    )
    if not parts:
        raise InputError(source, "has no files", "Add a table.")
    if len(parts) < len(files):
        skipped = listed(file.name for file in files if file not in parts)
        reading.note(f"Skipped among the files for {source}, as they are not tables: {skipped}.")
    tables = [open_table(file, reading, source) for file in parts]
    return tables[0] if len(tables) == 1 else _stacked(tables, reading)


def _reader(file: InputFile) -> Reader:
    formats.refuse_unread(file)
    with file.open() as stream:
        head = stream.read(64)
    if not head:
        raise InputError(file.name, "is empty", "Export it again.")
    found = formats.identify(file)
    if found is formats.WORKBOOK and file.suffix == ".xls" and _is_plain_text(head):
        return read_delimited  # Many systems export tab-separated text under this suffix.
    return _READERS.get(found, read_delimited)


def _is_plain_text(head: bytes) -> bool:
    return not formats.WORKBOOK.matches(head) and not head.startswith(b"<")


def _stacked(tables: list[Table], reading: Reading) -> Table:
    first, file = tables[0], listed((table.file for table in tables), 3)
    for table in tables:
        if set(table.columns) != set(first.columns):
            raise InputError(
                table.file,
                f"has other columns than {first.file}, so they are not parts of one table",
                "Give the truth and each model's scores separately.",
            )
    rows = np.concatenate([table.rows for table in tables])
    check_cells(file, len(rows), len(first.columns))
    columns = {}
    for column in first:
        parts = [table.columns[column.name] for table in tables]
        alike = all(part.cells.type == column.cells.type for part in parts)
        chunks = [chunk for part in parts for chunk in (part.cells if alike else part.text).chunks]
        cells = pa.chunked_array(chunks)
        columns[column.name] = Column(column.name, cells, file, rows, column.decimal_mark)
    reading.note(f"{file} were read as one table for {first.source}, one below the other.")
    return Table(file, first.source, columns, rows)
