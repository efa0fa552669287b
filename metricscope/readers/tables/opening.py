"""From a source's files to one table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import formats
from metricscope.readers.files import Files, InputFile
from metricscope.readers.limits import check_file_size
from metricscope.readers.reading import Reading
from metricscope.readers.tables.delimited import read_delimited
from metricscope.readers.tables.json_tables import read_json
from metricscope.readers.tables.parts import add_partitions, stacked, table_files
from metricscope.readers.tables.spreadsheets import read_spreadsheet
from metricscope.readers.tables.table import Cells, Table
from metricscope.readers.tables.tidy import tidy
from metricscope.readers.tables.typed_formats import read_npy, read_npz, read_parquet

Reader = Callable[[InputFile, Reading, str], Cells]

_READERS: dict[formats.Format | None, Reader] = {
    formats.WORKBOOK: read_spreadsheet,
    formats.PARQUET: read_parquet,
    formats.JSON: read_json,
    formats.JSON_LINES: read_json,
    formats.NPY: read_npy,
    formats.NPZ: read_npz,
}
_EMPTY = ("is empty", "has no rows of data")


def open_table(file: InputFile, reading: Reading, source: str) -> Table:
    with blaming(file):
        return tidy(read_cells(file, reading, source), file.name, reading, source)


def read_cells(file: InputFile, reading: Reading, source: str) -> Cells:
    check_file_size(file.name, file.size)
    return reader_of(file)(file, reading, source)


@contextmanager
def blaming(file: InputFile) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # Parsers raise all sorts for damaged bytes, and one in Rust panics.
        is_damage = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if isinstance(error, InputError) or not is_damage:
            raise
        cause = f"is damaged, cut short or not a {file.suffix or 'table'} file"
        raise InputError(file.name, cause, "Export it again, or save it as CSV.") from error


def open_tables(files: Files, reading: Reading, source: str) -> Table:
    """Several files with the same columns are parts of one table."""
    parts = table_files(files)
    if not parts:
        raise InputError(source, "has no files", "Add a table.")
    if len(parts) < len(files):
        skipped = listed(file.name for file in files if file not in parts)
        reading.note(f"Skipped among the files for {source}, as they are not tables: {skipped}.")
    tables, errors = [], []
    for file in parts:
        try:
            tables.append(open_table(file, reading, source))
        except InputError as error:
            if error.cause not in _EMPTY:
                raise
            errors.append(error)
    if not tables:
        raise errors[0]
    if errors:
        reading.note(f"Skipped, as they have no rows: {listed(error.file for error in errors)}.")
    add_partitions(tables, reading)
    return tables[0] if len(tables) == 1 else stacked(tables, reading)


def reader_of(file: InputFile) -> Reader:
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
