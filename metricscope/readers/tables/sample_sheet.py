"""A sample that a person has labelled, perhaps after a trip through a spreadsheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metricscope.errors import InputError
from metricscope.exports import from_text
from metricscope.formatting import listed
from metricscope.readers.files import Files
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.table import Table
from metricscope.study.labels.study import UNKNOWN

ID, TEXT, CHANCE = "id", "text", "chance"
_AS_DRAWN = "Use the sample that was drawn from these scores, with its ids and chances unchanged."


@dataclass(frozen=True, eq=False)
class Sheet:
    """`rows` are positions among the live rows. `marks` has 1, 0 or NaN for each label asked."""

    name: str
    rows: IntArray
    chances: FloatArray
    marks: Mapping[str, FloatArray]


def heading(label: str) -> str:
    """A label's column, which must not pass for one of the sheet's own."""
    return f"label: {label}" if words.key(label) in (ID, TEXT, CHANCE) else label


def open_sheet(files: Files, reading: Reading) -> Table | None:
    """None for a table with no chances, which is no drawn sample."""
    table = open_tables(files, reading, "truth")
    return table if table.find(CHANCE) is not None else None


def has_answers(files: Files) -> bool:
    """Whether this is a sample in which something has been labelled."""
    try:
        table = open_sheet(files, Reading())
    except InputError:
        return False
    return any(column.sample for column in table or () if column.key not in (ID, TEXT, CHANCE))


def read_sheet(
    table: Table,
    ids: pd.Index,
    texts: "pd.Series[str] | None",
    labels: Sequence[str],
    one_each: bool,
    reading: Reading,
) -> Sheet:
    """`ids` and `texts` are those of the live rows. With `one_each`, a row has a single label."""
    own = {name: column for name in (ID, TEXT, CHANCE) if (column := table.find(name))}
    if ID not in own:
        raise InputError(table.file, f"has no column {ID}", _AS_DRAWN)
    table.remove([*own.values()])
    rows = _positions(own[ID], ids)
    if TEXT in own and texts is not None:
        _check_texts(own[TEXT], texts.iloc[rows])
    marks = _marks(_label_columns(table, labels, reading), one_each, reading)
    return Sheet(table.file, rows, _chances(own[CHANCE]), marks)


def _loose(ids: pd.Index) -> pd.Index:
    """Without what a spreadsheet changes: leading zeros, a closing .0 and letter case."""
    return ids.str.lower().str.replace(r"^0*(\d+)(?:[.,]0+)?$", r"\1", regex=True)


def _positions(column: Column, ids: pd.Index) -> IntArray:
    if column.cells.null_count:
        row = column.rows[np.argmax(column.cells.is_null().to_numpy())]
        raise InputError(column.file, "has no id", _AS_DRAWN, f"row {row}")
    cells = column.text.to_pylist()
    typed = pd.Index([from_text(cell).strip() for cell in cells])
    rows = ids.get_indexer(typed)
    rows = np.where(rows < 0, ids.get_indexer(pd.Index(cells)), rows)
    if (lost := rows < 0).any():
        loose = _loose(ids)
        sure = np.flatnonzero(~loose.duplicated(keep=False))
        rows[lost] = np.append(sure, -1)[loose[sure].get_indexer(_loose(typed[lost]))]
    if (rows < 0).any():
        raise column.error(int(np.argmin(rows)), "is not an id of the live scores", _AS_DRAWN)
    if (again := pd.Index(rows).duplicated()).any():
        raise column.error(int(np.argmax(again)), "is there twice", "Keep one of its rows.")
    return np.asarray(rows, dtype=np.int64)


def _check_texts(column: Column, live: "pd.Series[str]") -> None:
    """Row numbers match any week's file. A spreadsheet may change a few texts, but not most."""

    def letters(text: str) -> str:
        return "".join(each for each in text if each.isascii() and each.isalnum())

    both = zip(column.text.to_pylist(), live, strict=True)
    differs = [
        isinstance(a, str) and isinstance(b, str) and letters(a) != letters(b) for a, b in both
    ]
    if 2 * sum(differs) > len(differs):
        raise column.error(differs.index(True), "is not that row's text in the scores", _AS_DRAWN)


def _chances(column: Column) -> FloatArray:
    try:
        chances = column.numbers().astype(np.float64)
    except InputError as error:  # Its own fix, to leave the cell empty, would not do here.
        raise InputError(error.file, error.cause, _AS_DRAWN, error.place) from error
    if (wrong := ~((chances > 0) & (chances <= 1))).any():
        place = int(np.argmax(wrong))
        if np.isnan(chances[place]):
            raise InputError(column.file, "has no chance", _AS_DRAWN, f"row {column.rows[place]}")
        raise column.error(place, "is not a chance above 0 and up to 1", _AS_DRAWN)
    return chances


def _label_columns(table: Table, labels: Sequence[str], reading: Reading) -> dict[str, Column]:
    """By the very name first, since two labels may differ only in their spelling."""
    exact = {from_text(column.name): column for column in table}
    found = {label: exact[heading(label)] for label in labels if heading(label) in exact}
    table.remove([*found.values()])
    for label in labels:
        if label not in found and (column := table.find(heading(label))) is not None:
            found[label] = column
            table.remove([column])
    if not found:
        cause = f"has no column for any of the decision's labels ({listed(labels)})"
        raise InputError(table.file, cause, "Keep the headings that the sample was drawn with.")
    if table.columns:
        reading.note(f"{table.file}: no label is called {listed(table.columns)}; not used.")
    return {label: found[label] for label in labels if label in found}


def _marks(
    columns: Mapping[str, Column], one_each: bool, reading: Reading
) -> dict[str, FloatArray]:
    stored = np.stack([column.marks() for column in columns.values()])
    empty = np.stack([column.cells.is_null().to_numpy() for column in columns.values()])
    marks = np.where(empty | (stored == UNKNOWN), np.nan, stored)
    for column, own in zip(columns.values(), marks, strict=True):
        _check_crosses(column, own)
    if one_each:
        _check_one_each([*columns.values()], marks)
        marks[np.isnan(marks) & (marks == 1).any(axis=0)] = 0
    else:
        marks[_unticked(columns, marks, empty, reading)] = 0
    return dict(zip(columns, marks, strict=True))


def _said(column: Column) -> set[str]:
    return {words.plain(cell) for cell in column.coded[0]} - words.MISSING


def _check_crosses(column: Column, marks: FloatArray) -> None:
    if "x" in (said := _said(column)) and len(said) > 1 and not (marks == 0).any():
        cause = f"has x beside {listed(sorted(said - {'x'}))}, so x could mean yes or no"
        raise InputError(column.file, cause, "Write yes or no.", f"column {column.name}")


def _check_one_each(columns: Sequence[Column], marks: FloatArray) -> None:
    if (several := (marks == 1).sum(axis=0) > 1).any():
        place = f"row {columns[0].rows[np.argmax(several)]}"
        raise InputError(columns[0].file, "has several classes", "Mark the one true class.", place)


def _unticked(
    columns: Mapping[str, Column], marks: FloatArray, empty: BoolArray, reading: Reading
) -> BoolArray:
    """The empty cells that mean no, which are those of a column of ticks."""
    said = [_said(column) for column in columns.values()]
    ticked = np.array([bool(each) and each <= words.TICKS for each in said])
    for column, own, has_ticks in zip(columns.values(), marks, ticked, strict=True):
        if not has_ticks and (own == 1).any() and np.isnan(own).any() and not (own == 0).any():
            cause = "has yes and blanks but never no, so a blank could be no or a skipped row"
            fix = (
                "Write no or 0 where the label does not apply. Or mark with x: a blank is then no."
            )
            raise InputError(column.file, cause, fix, f"column {column.name}")
    if not ticked.any():
        return np.zeros_like(empty)
    file = next(iter(columns.values())).file
    reading.warn(f"{file} is marked with ticks, so a blank was read as no, not as a skipped row.")
    if (marks == 0).any():  # Where others say no, a row with no answer at all was skipped.
        return np.asarray(empty & ticked[:, None] & ~empty.all(axis=0))
    return empty
