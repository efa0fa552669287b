"""A table of scores often repeats the truth, which must not pass for a perfect model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow.compute as pc

from metrics_core.arrays import BoolArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.class_numbers import is_confidence
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.joining import item_names, list_ids
from metricscope.readers.tables.label_cells import Spellings, memberships, separator_in
from metricscope.readers.tables.outputs import Output
from metricscope.readers.tables.table import Table
from metricscope.readers.tables.truth import Truth
from metricscope.readers.tables.truth_columns import is_generic
from metricscope.study.labels.study import UNKNOWN


def _disagreeing(ours: Column, theirs: Column) -> BoolArray:
    if ours.is_yes_no and theirs.is_yes_no:
        first, second = ours.marks(), theirs.marks()
        return np.asarray((first != second) & (first != UNKNOWN) & (second != UNKNOWN))
    return np.asarray(pc.not_equal(ours.text, theirs.text).fill_null(False).to_numpy())


def drop_copied_truth(table: Table, truth: Truth, is_shared: bool, reading: Reading) -> None:
    """`is_shared`: the truth came from another model's table, so this one should hold the same."""
    copies = _copies(table, truth)
    if not copies:
        return
    differs = np.any([_disagreeing(*pair) for pair in copies.items()], axis=0)
    is_truth = is_shared or any(words.has(each.name, words.SURE_TRUTH) for each in copies.values())
    if is_truth or not differs.any():
        table.remove(list(copies.values()))
    if not differs.any():
        return
    names, file = listed(each.name for each in copies.values()), truth.columns[0].file
    cause = f"{names} differs from the truth in {file} in {plural(int(differs.sum()), 'row')}"
    if is_truth and table.id is None:
        fix = "The rows may be in another order: give both files an id column."
        raise InputError(table.file, cause, fix, f"row {table.rows[differs][0]}")
    effect = f"{file} was believed" if is_truth else "it was read as the model's decision"
    reading.note(f"{table.file}: {cause}; {effect}: {list_ids(item_names(table), differs)}.")


def dropped_positives(
    tables: Iterable[Table], truth: Truth, name: str, is_flipped: bool
) -> dict[str, int]:
    """By label, the positives in later models' copies of the truth. `name` is its column."""
    found: dict[str, set[str]] = defaultdict(set)
    for rows in (table.unmatched for table in tables if table.unmatched is not None):
        for label, positive in _positives(rows, truth, name, int(not is_flipped)).items():
            found[label].update(item_names(rows).filter(positive).to_pylist())
    return {label: len(ids) for label, ids in found.items() if ids}


def _positives(rows: Table, truth: Truth, name: str, yes: int) -> Mapping[str, BoolArray]:
    if truth.others is not None:
        if (column := rows.find(name)) is None:
            return {}
        find = Spellings(truth.marks, truth.aliases).find
        separator = separator_in(column.coded[0], lambda cell: find(cell) is not None)
        return memberships(column, separator, lambda uses: {n: find(n) or n for n in uses})
    pairs = zip(truth.marks, truth.columns, strict=False)
    copies = {label: each for label, column in pairs if (each := rows.find(column.name))}
    columns = rows.spread.get(name, copies)
    return {label: each.marks() == yes for label, each in columns.items() if each.is_yes_no}


def without_one_hot_truth(outputs: list[Output], truth: Truth) -> list[Output]:
    """Beside a column of classes there may be a 0/1 column for each, which says the same."""

    def is_copy(output: Output) -> bool:
        if not output.is_hard or any(words.names_output(each.name) for each in output.columns):
            return False
        shared = output.scores.keys() & truth.marks.keys()
        return all(
            ((output.scores[name] == 1) == (truth.marks[name] == 1)).all() for name in shared
        )

    is_one_hot = truth.others is not None
    return [each for each in outputs if not (is_one_hot and is_copy(each))] or outputs


def _names_top_class(ours: Column, theirs: Column, table: Table) -> bool:
    """A `label` in the model's own words, such as `LABEL_1` or `POSITIVE`, is its prediction."""
    if words.has(theirs.name, words.SURE_TRUTH) or theirs.looks_numeric:
        return False
    if not set(ours.sample).isdisjoint(theirs.sample):
        return False
    is_numbered = all(words.class_number(cell) is not None for cell in theirs.sample)
    return is_numbered or any(map(is_confidence, table))


def _copies(table: Table, truth: Truth) -> dict[Column, Column]:
    """For each column of the truth its namesake here, unless those are all the output there is."""
    copies = {ours: theirs for ours in truth.columns if (theirs := table.find(ours.name))}
    if not copies and len(truth.columns) == 1:
        stated = (
            each for each in table if is_generic(each) and words.has(each.name, words.SURE_TRUTH)
        )
        copies = dict(zip(truth.columns, stated, strict=False))
    if any(each.has_fractions or each.name.isdigit() for each in copies.values()):
        return {}
    if any(_names_top_class(ours, theirs, table) for ours, theirs in copies.items()):
        return {}
    others = (each for each in table if each not in copies.values())
    has_output = any(each.has_fractions or words.names_output(each.name) for each in others)
    return copies if has_output else {}
