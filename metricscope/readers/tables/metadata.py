"""The columns that are neither truth nor scores, typed as numbers, timestamps or text."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricscope.errors import InputError
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.table import NONE, Table
from metricscope.readers.tables.timestamps import as_timestamps

# Leading zeros, and more digits than a double holds, mark a code rather than a quantity.
_CODE = r"^(0\d+|\d{16,})$"


def typed_frame(tables: Iterable[Table], rows: int, reading: Reading) -> pd.DataFrame:
    """The tables' remaining columns. One that an earlier table has is kept only if it differs."""
    seen: dict[str, Column] = {}
    typed = {}
    for table in tables:
        for column in table:
            name = column.name
            if name in seen:
                if _agrees(seen[name], column):
                    continue
                name = f"{name} ({table.source})"
            seen[name] = column
            typed[name] = _typed(column, table.source, reading)
    return pd.DataFrame(typed, index=pd.RangeIndex(rows), copy=False)


def _agrees(ours: Column, theirs: Column) -> bool:
    return pc.all(pc.equal(ours.text, theirs.text)).as_py() is not False


def _typed(column: Column, source: str, reading: Reading) -> pd.Series:
    if words.words(column.name)[-1] in words.ID or not column.sample:
        return pd.Series(column.text.to_pandas())
    if (timestamps := as_timestamps(column, source, reading)) is not None:
        return timestamps
    if pa.types.is_integer(column.cells.type) and not column.cells.null_count:
        return pd.Series(column.cells.cast(pa.int64(), safe=False).to_numpy())
    is_code = column.is_text and pc.any(pc.match_substring_regex(column.cells, _CODE)).as_py()
    if is_code or not column.looks_numeric:
        return pd.Series(column.text.to_pandas())
    try:
        values = column.numbers().astype(np.float64)
    except InputError as error:
        reading.note(f"{error.file}, {error.place}: {error.cause}, so the column is kept as text.")
        return pd.Series(column.text.to_pandas())
    if (infinite := np.isinf(values)).any():
        reading.note(f"{column.file}: infinite values in {column.name} were read as blank.")
        values[infinite] = np.nan
    if np.isnan(values).all():
        return pd.Series(column.text.to_pandas())
    is_whole = (np.floor(values) == values).all() and np.abs(values).max() < 2**53
    return pd.Series(values.astype(np.int64) if is_whole else values)


def choose_text_column(meta: pd.DataFrame, reading: Reading) -> str | None:
    """The column to show beside a mistake: one named as text, or else the wordiest."""
    filled = {name: meta[name].dropna() for name in meta.columns if meta[name].dtype.kind == "O"}
    samples = {name: cells.head(200).tolist() for name, cells in filled.items() if len(cells)}
    if not samples and reading.chosen("text-column") is None:
        return None
    lengths = {name: len(" ".join(cells).split()) / len(cells) for name, cells in samples.items()}
    named = [
        name
        for name in samples
        if words.key(name) == "text" or (words.words(name)[-1] in words.TEXT and lengths[name] > 1)
    ]
    prose = [
        name
        for name, cells in samples.items()
        if lengths[name] >= 3 and 2 * len(set(cells)) > len(cells)
    ]
    guess = max(named or prose, key=lengths.__getitem__, default=NONE)
    choice = reading.choose(
        "text-column",
        title="The column of text to show with a mistake",
        guess=guess,
        among=(NONE, *samples),
        why="no column holds free text" if guess == NONE else "it holds free text",
    )
    return None if choice == NONE else choice
