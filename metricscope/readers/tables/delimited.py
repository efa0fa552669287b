"""CSV and its relatives. PyArrow reads regular files; the `csv` module reads the rest."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Literal

import pyarrow as pa
from pyarrow import csv as arrow_csv

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.decoding import read_utf8
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_cells
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT
from metricscope.readers.tables.header import HEAD_ROWS, Header, find_header, has_heading, is_remark
from metricscope.readers.tables.numerals import is_number
from metricscope.readers.tables.table import Cells

# In order of preference, since a file with tabs or semicolons may have decimal commas.
_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " ", "none": "\0"}
_STATED_SEPARATOR = re.compile(rb'"?sep=([\t;,|])"?[\t;,|]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_BYTES = 200_000
_BLOCK_BYTES = 8 * 1024**2

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True

    def rows(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True, strict=strict
        )

    def head(self, data: bytes) -> list[list[str]]:
        rows = islice(self.rows(_lines(data)), HEAD_ROWS)
        return [[cell.strip() for cell in row] for row in rows]


def read_delimited(file: InputFile, reading: Reading, source: str) -> Cells:
    dialect, header, body = _layout(read_utf8(file, reading, source), file, reading, source)
    return _cells(body, dialect, header, file, reading)


def stream_delimited(
    blocks: Iterator[bytes], file: InputFile, reading: Reading, source: str
) -> Iterator[Cells]:
    """`blocks` are UTF-8, and end where a row does."""
    dialect, header, body = _layout(next(blocks, b""), file, reading, source)
    for block in chain([body], (_checked(each, file) for each in blocks)):
        cells = _cells(block, dialect, header, file, reading)
        yield cells
        header = replace(header, body=header.body + len(cells.arrays[0]))


def _layout(
    data: bytes, file: InputFile, reading: Reading, source: str
) -> tuple[_Dialect, Header, bytes]:
    """How the text is laid out, and what follows its header."""
    data = _checked(data, file)
    stated = _STATED_SEPARATOR.match(data)
    if stated:
        data = data[stated.end() :]
    name = reading.choose(
        "separator",
        title=f"What separates the columns of {file.name}",
        guess=_guess_separator(data, stated[1].decode() if stated else ""),
        among=tuple(_SEPARATORS),
        why="it splits the rows evenly",
        source=source,
        file=file.name,
    )
    dialect = _Dialect(_SEPARATORS[name])
    header = find_header(dialect.head(data), file.name, reading, source)
    return dialect, header, data[_offset(data, dialect, header.body) :]


def _cells(
    body: bytes, dialect: _Dialect, header: Header, file: InputFile, reading: Reading
) -> Cells:
    lines = max(body.count(b"\n"), body.count(b"\r")) + 1
    check_cells(file.name, lines, len(header.names))
    arrays = _read_regular(body, dialect, len(header.names))
    if b'"' in body and (arrays is None or len(arrays[0]) != lines or body.count(b'"') % 2):
        checked = _check_quotes(body, dialect, file.name, header)
        arrays, dialect = arrays if checked == dialect else None, checked
    if arrays is None:
        rows = list(dialect.rows(_lines(body)))
        arrays = _read_ragged(rows, len(header.names), file.name, header.body + 1, reading)
    return Cells(header.names, arrays, header.body + 1, dialect.separator)


def _checked(data: bytes, file: InputFile) -> bytes:
    head = data[:_SAMPLE_BYTES]
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", head)) > 1 + len(head) // 100:
        raise InputError(file.name, "is not a table", "Save it as CSV, Excel or Parquet.")
    return data.replace(b"\0", b"").rstrip(b"\r\n")


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _offset(data: bytes, dialect: _Dialect, rows: int) -> int:
    """How many bytes the first rows take."""
    sizes = []

    def measured() -> Iterator[str]:
        for line in _lines(data):
            sizes.append(len(line.encode()))
            yield line

    deque(islice(dialect.rows(measured()), rows), maxlen=0)
    return sum(sizes)


def _guess_separator(data: bytes, stated: str) -> str:
    if stated:
        return next(name for name, separator in _SEPARATORS.items() if separator == stated)
    fits = {name: _fit(_Dialect(mark).head(data), mark) for name, mark in _SEPARATORS.items()}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else "none"


def _fit(head: list[list[str]], separator: str) -> float:
    """The share of rows that have the usual number of cells, or 0 if this makes no table."""
    rows = [row for row in head if any(row) and not (is_remark(row) and len(row) == 1)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    first = next(row for row in rows if len(row) > 1)
    if separator == " " and not (count == len(rows) and any(map(is_number, rows[-1]))):
        return 0
    # One cell at the top is a title if names follow, but over `0,9` or `a;b` it is the only name.
    is_data = any(map(is_number, first)) or has_heading(rows[0]) or 2 * count < len(rows)
    if len(rows[0]) == 1 and is_data and not has_heading(first):
        return 0
    share = count / len(rows) + (has_heading(first) and len(first) >= width) / 2
    return share / 10 if separator == " " else share


def _read_regular(body: bytes, dialect: _Dialect, width: int) -> list[pa.ChunkedArray] | None:
    if f'{dialect.separator} "'.encode() in body or body.startswith(b' "'):
        return None
    names = [str(number) for number in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(_owned_by_arrow(body)),
            arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=dialect.separator.replace("\0", "\x1f"),
                newlines_in_values=b'"' in body,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _owned_by_arrow(body: bytes) -> pa.Buffer:
    """Arrow's threads let go of it late. Were it Python's, that could abort the exit."""
    buffer = pa.allocate_buffer(len(body))
    pa.FixedSizeBufferWriter(buffer).write(body)
    return buffer


def _check_quotes(body: bytes, dialect: _Dialect, file: str, header: Header) -> _Dialect:
    """A stray quotation mark would swallow the rows after it, unless no cell is really quoted."""
    tidied = re.sub(rb'" +(?=[,;|\t\r\n]|$)', b'"', body)
    sound = 0
    try:
        for _ in dialect.rows(_lines(tidied), strict=True):
            sound += 1
    except csv.Error as error:
        counts = {line.count(dialect.separator.encode()) for line in body.splitlines() if line}
        if counts == {len(header.names) - 1} and not body.startswith(b'"'):
            return replace(dialect, quoted=False)
        raise InputError(
            file,
            "a quotation mark opens a cell and does not close it",
            "If the file was cut short, export it again; otherwise close or remove the mark.",
            f"row {header.body + sound + 1}",
        ) from error
    return dialect


def _read_ragged(
    rows: list[list[str]], width: int, file: str, first_row: int, reading: Reading
) -> list[pa.Array]:
    short = []
    for number, row in enumerate(rows, first_row):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                file,
                f"has {len(row)} cells but there are {plural(width, 'column name')}",
                "Put quotation marks round cells that hold the separator, or set --separator.",
                f"row {number}",
            )
        if len(row) < width and is_remark(row):
            reading.note(f"{file}: skipped rows that hold only a remark.")
            row.clear()
        elif len(row) < width and any(cell.strip() for cell in row):
            short.append(number)
        row.extend([""] * (width - len(row)))
    if short == [first_row + len(rows) - 1] and len(rows) > 1:
        raise InputError(
            file,
            f"the last row has fewer than {width} cells, as in a file that was cut short",
            "Export the file again, or delete that row.",
            f"row {short[0]}",
        )
    if short:
        reading.note(
            f"{file}: {plural(len(short), 'row')} ended early, and the last cells were taken as "
            f"blank: row {listed(short)}."
        )
    return [pa.array([row[at] for row in rows], TEXT) for at in range(width)]
