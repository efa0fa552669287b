"""Tables that give an item several rows: one for each label, or one for each model."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.readers.limits import check_cells
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import TEXT, Column
from metricscope.readers.tables.joining import differs_from_first, drop_repeats, first_rows
from metricscope.readers.tables.label_cells import JOINER, check_label_count
from metricscope.readers.tables.table import Table

_LABEL_WORDS = (words.TRUTH - words.SURE_TRUTH) | {"name", "id", "variable"} | words.PREDICTION
_MODEL_COLUMNS = ("model", "modelname", "classifier")
_MOST_MODELS = 50


def split_models(table: Table, reading: Reading) -> dict[str, Table]:
    """By name, where a `model` column says whose score each row holds; else just the table."""
    column = next((each for each in table if each.key in _MODEL_COLUMNS), None)
    if column is None or column.looks_numeric or column.cells.null_count:
        return {"": table}
    names, codes = column.coded()
    is_stacked = any(words.names_output(other.name) for other in table if other is not column)
    repeats = table.id is None or not table.id.is_unique
    if not 1 < len(names) <= _MOST_MODELS or not is_stacked or not repeats:
        return {"": table}
    if table.id is None and len(set(np.bincount(codes))) > 1:
        return {"": table}
    table.remove([column])
    reading.note(f"{table.file} was split by {column.name} into {len(names)} models.")
    parts = {name: replace(table, columns=dict(table.columns)) for name in names}
    for code, part in enumerate(parts.values()):
        part.keep_rows(np.flatnonzero(codes == code))
    return parts


def widen(table: Table, option: str, is_alone: bool, reading: Reading) -> None:
    """Give each item of a long table one row. `is_alone`: it holds both truth and scores."""
    kind = reading.chosen(option, table.source)
    if kind not in (None, "long"):
        return
    guess = _label_column(table, is_alone)
    if guess is None and kind is None and not table.chosen(reading, "label-column"):
        return
    if table.id is None:
        cause = "a table with a row for each item and label needs an id column"
        raise InputError(table.file, cause, "Set --id-column, or add one.")
    why = "each id has a row for each of its values" if guess else "no column seems to name labels"
    title = "The column that names a row's label"
    name = table.choose(reading, "label-column", title, guess.name if guess else None, why)
    _pivot(table, table.named(name)[0].name, reading)


def _label_column(table: Table, is_alone: bool) -> Column | None:
    if table.id is None or table.id.is_unique:
        return None
    first = first_rows(table.id.coded()[1].astype(np.int64))
    repeats = np.count_nonzero(first != np.arange(len(first)))
    for column in table:
        if not words.only(column.name, _LABEL_WORDS) or column.has_fractions or column.is_yes_no:
            continue
        labels, codes = column.coded()
        pairs = len(np.unique(first * (len(labels) + 1) + codes + 1))
        values = [other for other in table if other is not column and _holds_values(other)]
        has_truth = any(
            other.is_yes_no or words.has(other.name, words.SURE_TRUTH)
            for other in table
            if other is not column and not words.names_output(other.name)
        )
        has_own_columns = any(table.find(label) for label in labels[:5])
        if has_own_columns or (is_alone and not has_truth) or 2 * (len(table) - pairs) >= repeats:
            continue
        # A few repeated ids are mistakes, unless the rows list nothing but labels.
        if 4 * repeats >= len(table) or (not values and len(labels) > 2):
            return column
    return None


def _holds_values(column: Column) -> bool:
    is_named = words.has(column.name, words.ROLE | {"value", "present"})
    return is_named and (column.is_yes_no or column.has_fractions)


def _pivot(table: Table, name: str, reading: Reading) -> None:
    assert table.id is not None
    if table.id.cells.null_count:
        position = pc.index(table.id.cells.is_null(), True).as_py()
        place = f"row {table.rows[position]}, column {table.id.name}"
        raise InputError(table.file, "has no id", "Give every row its item's id.", place)
    labels, codes = table.columns[name].coded()
    check_label_count(table.columns[name], len(labels))
    items = table.id.coded()[1].astype(np.int64)
    keep = drop_repeats(table, items * (len(labels) + 1) + codes + 1, "id and label", reading)
    codes, first = codes[keep], first_rows(items[keep])
    starts, items = np.unique(first, return_inverse=True)
    label_column = table.columns.pop(name)
    varying = [
        column
        for column in table
        if _holds_values(column) or differs_from_first(column, first).any()
    ]
    check_cells(table.file, len(starts), len(labels) * max(len(varying), 1))
    table.remove(varying)
    table.keep_rows(starts)
    values = [column for column in varying if column.looks_numeric or column.is_yes_no]
    if unused := [column.name for column in varying if column not in values]:
        reading.note(f"{table.file}: left out {', '.join(unused)}, which varies within an item.")
    if not any(column.is_yes_no or column.has_fractions for column in values):
        table.columns[name] = _as_lists(label_column, items, table)
    positions = np.full((len(labels) + 1, len(starts)), -1, dtype=np.int32)
    positions[codes, items] = np.arange(len(items))
    for column in values:
        table.spread[column.name] = {
            label: column.take(pa.array(found, mask=found < 0), column.rows[found])
            for label, found in zip(labels, positions, strict=False)
        }


def _as_lists(labels: Column, items: IntArray, table: Table) -> Column:
    offsets = np.concatenate([[0], np.cumsum(np.bincount(items))])
    ordered = labels.text.fill_null("").take(np.argsort(items, kind="stable")).combine_chunks()
    joined = pc.binary_join(
        pa.LargeListArray.from_arrays(offsets, ordered), pa.scalar(JOINER, TEXT)
    )
    return replace(labels, cells=pa.chunked_array([joined]), rows=table.rows)
