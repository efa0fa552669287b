"""Tables that give an item several rows: one for each label, or one for each model."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.readers.limits import check_dense
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import TEXT, Column
from metricscope.readers.tables.joining import differs_from_first, drop_repeats, first_rows
from metricscope.readers.tables.label_cells import JOINER, check_label_count, usual_spellings
from metricscope.readers.tables.sparse_column import SparseColumn
from metricscope.readers.tables.table import Table

_LABEL_WORDS = (words.TRUTH - words.SURE_TRUTH) | {"name", "id", "variable"} | words.PREDICTION
_MODEL_COLUMNS = ("model", "modelname", "classifier")
_MOST_MODELS = 50


def split_models(table: Table, reading: Reading) -> dict[str, Table]:
    """By name, where a `model` column says whose score each row holds; else just the table."""
    column = next((each for each in table if each.key in _MODEL_COLUMNS), None)
    if column is None or column.looks_numeric or column.cells.null_count:
        return {"": table}
    names, codes = column.coded
    is_stacked = any(words.names_output(other.name) for other in table if other is not column)
    if table.id is not None and not is_stacked:
        # Whatever the scores are called, each model has a row for nearly every id.
        ids, items = table.id.coded
        pairs = len(np.unique(items.astype(np.int64) * len(names) + codes))
        is_stacked = pairs >= 0.75 * max(len(ids) * len(names), len(table))
    repeats = table.id is None or not table.id.is_unique
    if not 1 < len(names) <= _MOST_MODELS or not is_stacked or not repeats:
        return {"": table}
    if table.id is None and len(set(np.bincount(codes))) > 1:
        return {"": table}
    table.remove([column])
    reading.note(f"{table.file} was split by {column.name} into {len(names)} models.")
    parts = {
        name: replace(table, columns=dict(table.columns), spread={}, model_column=column.name)
        for name in names
    }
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
    reading.note(f"{table.file} was read as long: a row for each {table.id.name} and {name}.")
    _pivot(table, table.named(name)[0].name, reading)


def _label_column(table: Table, is_alone: bool) -> Column | None:
    if table.id is None or table.id.is_unique:
        return None
    first = first_rows(table.id.coded[1].astype(np.int64))
    columns = sorted(table, key=lambda column: not words.only(column.name, _LABEL_WORDS))
    return next((each for each in columns if _names_labels(each, table, first, is_alone)), None)


def _names_labels(column: Column, table: Table, first: IntArray, is_alone: bool) -> bool:
    """Whether this column tells apart the rows of an item, as a long table's labels do."""
    is_named = words.only(column.name, _LABEL_WORDS)
    if column.has_fractions or (column.looks_numeric and not is_named):
        return False
    labels, codes = column.coded
    items, pairs = len(np.unique(first)), len(np.unique(first * (len(labels) + 1) + codes + 1))
    if column.is_yes_no:
        # Only where a model scores both classes of every item.
        has_scores = is_named and not is_alone and any(each.has_fractions for each in table)
        return has_scores and len(table) == pairs == 2 * items
    repeats, is_full = len(table) - items, pairs >= 0.9 * items * len(labels)
    if 2 * (len(table) - pairs) >= repeats or any(map(table.find, labels[:5])):
        return False
    others = [other for other in table if other is not column]
    if is_alone:
        # Otherwise a customer's purchases in several categories would pass for one item.
        truths = [each for each in others if _could_be_truth(each)]
        varies = any(differs_from_first(each, first).any() for each in truths)
        is_label = words.has(column.name, words.LIKELY_TRUTH)
        return (
            bool(truths)
            and 4 * repeats >= len(table)
            and (is_label or (is_full and (is_named or varies)))
        )
    if not any(map(_holds_values, others)):
        # A few repeated ids are mistakes, unless the rows list nothing but labels.
        return is_named and (4 * repeats >= len(table) or len(labels) > 2)
    # Past a cut-off, few items keep a second label.
    is_cut = is_named and pairs == len(table) and repeats > 2
    return is_cut or (4 * repeats >= len(table) and (is_named or is_full))


def _could_be_truth(column: Column) -> bool:
    is_stated = words.has(column.name, words.SURE_TRUTH)
    return (column.is_yes_no or is_stated) and not words.names_output(column.name)


def _holds_values(column: Column) -> bool:
    is_named = words.has(column.name, words.ROLE | {"value", "present"})
    return is_named and (column.is_yes_no or column.has_fractions)


def _pivot(table: Table, name: str, reading: Reading) -> None:
    assert table.id is not None
    if table.id.cells.null_count:
        position = pc.index(table.id.cells.is_null(), True).as_py()
        place = f"row {table.rows[position]}, column {table.id.name}"
        raise InputError(table.file, "has no id", "Give every row its item's id.", place)
    labels, codes = _labels(table.columns[name], reading)
    items = table.id.coded[1].astype(np.int64)
    label_column = table.columns.pop(name)
    keep = drop_repeats(table, items * (len(labels) + 1) + codes + 1, "id and label", reading)
    codes, first = codes[keep], first_rows(items[keep])
    starts, items = np.unique(first, return_inverse=True)
    label_column = label_column.take(pa.array(np.flatnonzero(keep)), table.rows)
    varying = [
        column
        for column in table
        if _holds_values(column) or differs_from_first(column, first).any()
    ]
    if varying:
        check_dense(table.file, len(starts), len(labels), len(items))
    table.remove(varying)
    table.keep_rows(starts)
    values = [column for column in varying if column.looks_numeric or column.is_yes_no]
    if unused := [column.name for column in varying if column not in values]:
        reading.note(f"{table.file}: left out {', '.join(unused)}, which varies within an item.")
    if not any(column.is_yes_no or column.has_fractions for column in values):
        table.columns[name] = _as_lists(label_column, items, table)
    order = np.lexsort((items, codes))
    groups = np.split(order, np.searchsorted(codes[order], np.arange(len(labels))))[1:]
    for column in values:
        table.spread[column.name] = {
            label: _at(column.take(pa.array(own), column.rows[own]), items[own], len(starts))
            for label, own in zip(labels, groups, strict=True)
        }


def _at(given: Column, places: IntArray, length: int) -> Column:
    return given if len(places) == length else SparseColumn(given, places, length)


def _labels(column: Column, reading: Reading) -> tuple[list[str], IntArray]:
    names, codes = column.coded
    check_label_count(column, len(names))
    counts = np.bincount(codes[codes >= 0], minlength=len(names)).tolist()
    usual = usual_spellings(Counter(dict(zip(names, counts, strict=True))), column.file, reading)
    places = {label: at for at, label in enumerate(dict.fromkeys(map(usual.__getitem__, names)))}
    return list(places), np.array([*(places[usual[name]] for name in names), -1])[codes]


def _as_lists(labels: Column, items: IntArray, table: Table) -> Column:
    offsets = np.concatenate([[0], np.cumsum(np.bincount(items))])
    ordered = labels.text.fill_null("").take(np.argsort(items, kind="stable")).combine_chunks()
    joined = pc.binary_join(
        pa.LargeListArray.from_arrays(offsets, ordered), pa.scalar(JOINER, TEXT)
    )
    return replace(labels, cells=pa.chunked_array([joined]), rows=table.rows)
