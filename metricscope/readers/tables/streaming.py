"""A table of any length, a block of rows at a time."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa

from metricscope.errors import InputError
from metricscope.readers import formats
from metricscope.readers.compression import is_compressed, open_unpacked
from metricscope.readers.decoding import text_stream
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT
from metricscope.readers.tables.delimited import read_delimited, stream_delimited
from metricscope.readers.tables.json_tables import stream_json_lines
from metricscope.readers.tables.opening import blaming, read_cells, reader_of
from metricscope.readers.tables.table import Cells, Table
from metricscope.readers.tables.tidy import tidy
from metricscope.readers.tables.typed_formats import stream_npy, stream_parquet

BLOCK_LETTERS = 8 * 1024**2
BLOCK_CELLS = 2_000_000
LEAD_ROWS = 500
_MOST_LINES_IN_A_CELL = 10_000
_TEXT_SUFFIXES = (".csv", ".tsv", *formats.JSON_LINES.suffixes)


def streamable(path: Path) -> Files:
    """The file, if it can be read where it lies, so that no limit on size applies."""
    file = InputFile(os.fsencode(path.name).decode(errors="replace"), path, local=True)
    is_packed = file.suffix == ".zip" or (is_compressed(file) and not is_packed_text(file))
    return (file,) if os.path.isfile(path) and not is_packed else ()


def is_packed_text(file: InputFile) -> bool:
    """Such a file is unpacked as it is read, and needs no room on disk."""
    return is_compressed(file) and file.stem.lower().endswith(_TEXT_SUFFIXES)


def stream_table(file: InputFile, reading: Reading, source: str) -> Iterator[tuple[Table, int]]:
    """Each block, and the file's number for its first row.

    A later block comes after a copy of the file's first rows, so that a short or odd one is
    guessed about in the same way.
    """
    lead = None
    with blaming(file):
        for cells in _blocks(file, reading, source):
            if lead and not (cells.arrays and len(cells.arrays[0])):
                continue
            whole = _after(lead, cells) if lead else cells
            yield tidy(whole, file.name, reading, source), cells.first_row
            lead = lead or replace(cells, arrays=[each[:LEAD_ROWS] for each in cells.arrays])
    if lead is None:
        raise InputError(file.name, "has no rows of data", "Export it again.")


def _blocks(file: InputFile, reading: Reading, source: str) -> Iterator[Cells]:
    is_packed = is_packed_text(file)
    named = replace(file, name=file.stem) if is_packed else file
    found = formats.named_format(named) if is_packed else formats.identify(file)
    if found is formats.PARQUET:
        return stream_parquet(file, BLOCK_CELLS)
    if found is formats.NPY:
        return stream_npy(file, BLOCK_CELLS)
    if found is formats.JSON_LINES:
        return stream_json_lines(_text_blocks(file, reading, source, quoted=False), file)
    if is_packed or reader_of(file) is read_delimited:
        blocks = _text_blocks(file, reading, source, quoted=True)
        return stream_delimited(blocks, file, reading, source)
    return iter([read_cells(file, reading, source)])


def _text_blocks(file: InputFile, reading: Reading, source: str, quoted: bool) -> Iterator[bytes]:
    """UTF-8 that ends where a line does, and if cells are `quoted`, not within one."""
    with open_unpacked(file) as stream:
        head = stream.read(BLOCK_LETTERS)
    with open_unpacked(file) as stream:
        text = text_stream(stream, head, file.name, reading, source)
        try:
            while block := text.read(BLOCK_LETTERS):
                lines, quotes = [block], block.count('"')
                for line in islice(text, _MOST_LINES_IN_A_CELL):
                    lines.append(line)
                    quotes += line.count('"')
                    if not (quoted and quotes % 2):
                        break
                yield "".join(lines).encode()
        except UnicodeError as error:
            cause = f"starts as {text.encoding.removesuffix('-sig')} text, but is not throughout"
            raise InputError(file.name, cause, "Set --encoding, or save it as UTF-8.") from error


def _after(lead: Cells, cells: Cells) -> Cells:
    """Only JSON's records can differ in their names."""
    sizes = [len(each.arrays[0]) for each in (lead, cells)]
    names, columns = cells.names, [lead.arrays, cells.arrays]
    if list(lead.names) != list(cells.names):
        names = list(dict.fromkeys([*lead.names, *cells.names]))
        named = [dict(zip(each.names, each.arrays, strict=True)) for each in (lead, cells)]
        columns = [
            [own.get(name, pa.nulls(size)) for name in names]
            for own, size in zip(named, sizes, strict=True)
        ]
    arrays = [_joined(*pair) for pair in zip(*columns, strict=True)]
    return Cells(names, arrays, cells.first_row - sizes[0], cells.separator)


def _joined(*parts: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        tables = [pa.table({"": part}) for part in parts]
        return pa.concat_tables(tables, promote_options="permissive")[0]
    except pa.ArrowException:
        return _joined(*(part.cast(TEXT) for part in parts))
