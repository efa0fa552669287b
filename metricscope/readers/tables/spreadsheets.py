"""Excel and OpenDocument workbooks."""

import re
import zipfile
from functools import reduce
from typing import IO

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_file_size
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import TEXT
from metricscope.readers.tables.header import HEAD_ROWS, find_header
from metricscope.readers.tables.table import Cells

# A sheet is held as a full rectangle of objects, so it gets a lower limit than other tables.
MAX_SHEET_CELLS = 50_000_000

_CELL = re.compile(rb'\br=["\']([A-Za-z]{1,7})(\d{1,10})["\']')
_SHEET_WORDS = {"truth": words.TRUTH, "meta": frozenset({"meta", "metadata", "attributes"})}


def read_spreadsheet(file: InputFile, reading: Reading, source: str) -> Cells:
    _check_size(file)
    with file.open() as stream:
        book = CalamineWorkbook.from_filelike(stream)
    names = {
        composed(sheet.name): sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }
    sheet = book.get_sheet_by_name(names[_choose_sheet(book, names, file, reading, source)])
    rows = sheet.to_python(skip_empty_area=False)
    head = [[_text(cell).strip() for cell in row] for row in rows[:HEAD_ROWS]]
    header = find_header(head, file.name, reading, source)
    body = rows[header.body :]
    arrays = [pa.array([_text(row[at]) for row in body], TEXT) for at in range(len(header.names))]
    return Cells(header.names, arrays, header.body + 1)


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _choose_sheet(
    book: CalamineWorkbook, names: dict[str, str], file: InputFile, reading: Reading, source: str
) -> str:
    if len(names) == 1:
        return next(iter(names))
    sheets = {name: book.get_sheet_by_name(stored) for name, stored in names.items()}
    used = [name for name, sheet in sheets.items() if sheet.height > 1]
    if not used:
        raise InputError(file.name, "has no sheet with a table", "Export it again.")
    tallest = max(sheets[name].height for name in used)
    tables = [name for name in used if sheets[name].width > 1] or used
    likely = (
        [name for name in used if words.key(name) == words.key(source)],
        [name for name in used if words.has(name, _SHEET_WORDS.get(source, words.MODEL))],
        [name for name in tables if 10 * sheets[name].height > tallest],
    )
    guess = next((found[0] for found in likely if len(found) == 1), None)
    name = reading.choose(
        "sheet",
        title=f"The sheet to read in {file.name}",
        guess=guess,
        among=used,
        why="of its name or size" if guess else "several sheets hold a table",
        source=source,
        file=file.name,
    )
    if others := [other for other in used if other != name]:
        reading.note(f"{file.name}: read the sheet {name} for {source}, not {listed(others)}.")
    return name


def _check_size(file: InputFile) -> None:
    with file.open() as stream:
        if not zipfile.is_zipfile(stream):
            return
        with zipfile.ZipFile(stream) as archive:
            check_file_size(file.name, sum(member.file_size for member in archive.infolist()))
            for name in archive.namelist():
                if not name.endswith(".xml"):
                    continue
                with archive.open(name) as part:
                    rows, columns = _extent(part)
                if rows * columns > MAX_SHEET_CELLS:
                    raise InputError(
                        file.name,
                        f"has a sheet that spans {rows:,} rows and {columns:,} columns, "
                        f"over the limit of {MAX_SHEET_CELLS:,} cells in a sheet",
                        "Delete any stray cells far from the table, or save it as CSV.",
                    )


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """The last row and column that hold a cell."""
    rows, letters, tail = 0, {b""}, b""
    while block := sheet.read(1024**2):
        if cells := _CELL.findall(tail + block):
            letters.update(column for column, _ in cells)
            rows = max(rows, *(int(row) for _, row in cells))
        tail = block[-32:]
    last = max(letters, key=lambda name: (len(name), name.upper())).upper()
    return rows, reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, last, 0)
