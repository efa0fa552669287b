"""One table in several files, as Spark, Hive and Dask write it."""

import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import formats
from metricscope.readers.files import Files, InputFile
from metricscope.readers.limits import check_cells
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT, Column
from metricscope.readers.tables.table import Table

_SUFFIXES = formats.suffixes("table") - {".txt"}
_BARE_PART = re.compile(r"part-(\w-)?\d+[\w-]*|\d{6}_\d+")
_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def table_files(files: Files) -> list[InputFile]:
    """In the order of their numbers, so that `part.10` follows `part.9`."""
    parts = (
        [file for file in files if file.suffix in _SUFFIXES]
        or [file for file in files if not file.suffix and _BARE_PART.fullmatch(file.stem)]
        or [file for file in files if file.suffix == ".txt"]
        or list(files[:1])
    )
    return sorted(parts, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))


def _partition(file: str) -> dict[str, str | None]:
    """The values in folder names such as `site=north`, which the files themselves lack."""
    folders = (folder.partition("=") for folder in file.split("/")[:-1])
    return {
        composed(unquote(name)): composed(unquote(value)) if value != _BLANK_PARTITION else None
        for name, equals, value in folders
        if name and equals
    }


def add_partitions(tables: list[Table], reading: Reading) -> None:
    found = [_partition(table.file) for table in tables]
    names = [name for name in found[0] if all(name in each for each in found)]
    names = [name for name in names if name not in tables[0].columns]
    for table, values in zip(tables, found, strict=True):
        for name in names:
            cells = pa.chunked_array([pa.repeat(pa.scalar(values[name] or None, TEXT), len(table))])
            table.columns[name] = Column(name, cells, table.file, table.rows)
    if names:
        reading.note(f"The folders' names gave {tables[0].source} the columns {listed(names)}.")


def stacked(tables: list[Table], reading: Reading) -> Table:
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
        columns[column.name] = replace(column, cells=pa.chunked_array(chunks), file=file, rows=rows)
    reading.note(f"{file} were read as one table for {first.source}, one below the other.")
    return Table(file, first.source, columns, rows)
