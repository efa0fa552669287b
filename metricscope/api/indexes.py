"""Joining pandas objects on their index. It becomes a column of ids, which the readers join on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metricscope.api.tables import Rows, heading
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.table import NONE

BY_INDEX = "index"
_IN_ORDER = f"--id-column '{NONE}' joins the rows in order"
_ON_INDEX = f"--id-column '{BY_INDEX}' joins them on the index"


def settle_indexes(given: Sequence[Rows | None], id_column: object, reading: Reading) -> None:
    """The truth comes first, and None stands for a file. `id_column` is the keyword's value."""
    truth, others = given[0], [each for each in given[1:] if each]
    tables = [truth, *others] if truth else others
    if id_column == NONE:
        return
    if id_column not in (None, BY_INDEX):
        for table in tables:
            keep_index(table, only_named=True)
        return
    is_forced = id_column == BY_INDEX
    if truth is not None:
        _lift_columns(truth, others)
    indexed = [table for table in tables if table.index is not None]
    if any(each is None or (each.index is None and _has_ids(each)) for each in given):
        for table in indexed if truth is None or truth.index is None else [truth]:
            _check_index_is_ids(table)
    if truth is None or truth.index is None:
        _settle_without_truth(truth, indexed, is_forced)
        return
    by_column = [] if is_forced else [each for each in others if _share_ids(truth, each)]
    joined = [each for each in indexed[1:] if each not in by_column]
    differing = [each for each in joined if not _index(each).equals(_index(truth))]
    if by_column and differing:
        cause = f"could be joined only on its index, and {by_column[0].name} on a column of ids"
        raise InputError(differing[0].name, cause, f"Give all the same ids, or {_ON_INDEX}.")
    for table in differing:
        _check_joinable(truth, table, is_forced, reading)
    if not differing and not _index(truth).is_unique:
        reading.note(f"The index of {truth.name} repeats values, so rows were joined in order.")
        keep_index(truth, only_named=True)
    elif differing or (joined and not by_column and (is_forced or not is_fresh(_index(truth)))):
        name = "row id" if any("id" in map(words.key, each.names) for each in tables) else "id"
        for table in (truth, *joined):
            table.add_first(name, _index(table))
    elif not by_column:
        keep_index(truth)


def is_fresh(index: pd.Index) -> bool:
    """Whether it is the 0, 1, 2 that pandas gives to rows that have no index of their own."""
    is_unnamed_count = index.name is None and index.dtype.kind in "iu"
    return is_unnamed_count and np.array_equal(index, np.arange(len(index)))


def _index(table: Rows) -> pd.Index:
    """With one level."""
    index = table.index
    assert index is not None
    if isinstance(index, pd.MultiIndex):
        index = table.index = pd.Index(["/".join(map(str, each)) for each in index])
    return index


def keep_index(table: Rows, only_named: bool = False) -> None:
    """As pandas would write it to a file."""
    if table.index is None or is_fresh(index := _index(table)):
        return
    name = "" if index.name is None else heading(index.name)
    if (name or not only_named) and name not in table.names:
        table.add_first(name, index)


def _lift_columns(truth: Rows, others: Sequence[Rows]) -> None:
    """Where one table has the ids as its index and another as a column, both go by the index."""
    for first, second in (pair for each in others for pair in ((truth, each), (each, truth))):
        name = None if first.index is None else first.index.name
        has_own = second.index is not None and second.index.name == name
        if isinstance(name, str) and name in second.names and not has_own:
            second.index = second.column(name).rename(name)
            second.remove(name)


def _has_ids(table: Rows) -> bool:
    return len(table.names) > 1 and any(words.has(name, words.ID) for name in table.names)


def _check_index_is_ids(table: Rows) -> None:
    """The numbers that filtering or shuffling leaves in an index may match any ids by chance."""
    index = _index(table)
    if index.name is None and index.dtype.kind in "iu" and not (is_fresh(index) or _has_ids(table)):
        cause = "has an unnamed index of numbers, which may or may not be the other tables' ids"
        fix = f"If it is, name it with rename_axis('id'). Otherwise {_IN_ORDER}."
        raise InputError(table.name, cause, fix)


def _share_ids(truth: Rows, table: Rows) -> bool:
    """A column of ids in both says more than an index does."""
    shared = (name for name in truth.names if name in table.names)
    return any(
        words.has(name, words.ID)
        and not words.has(name, words.TRUTH | words.MODEL)
        and (words.only(name, words.PLAIN_ID) or truth.column(name).is_unique)
        for name in shared
    )


def _settle_without_truth(truth: Rows | None, indexed: Sequence[Rows], is_forced: bool) -> None:
    """A truth with no index is met in order, unless it has ids of its own."""
    if is_forced and truth is not None:
        fix = "Make it a pandas object, or leave out --id-column."
        raise InputError(truth.name, "has no index to join on", fix)
    if truth is None or _has_ids(truth):
        for table in indexed:
            keep_index(table)
        return
    for table in indexed[1:]:
        if not _index(table).equals(_index(indexed[0])):
            cause = f"has another index than {indexed[0].name}, and {truth.name} has none"
            raise InputError(table.name, cause, f"Give the truth an index, or {_IN_ORDER}.")


def _check_joinable(truth: Rows, table: Rows, is_forced: bool, reading: Reading) -> None:
    ours, theirs = _index(truth), _index(table)

    def refuse(cause: str, *fixes: str) -> InputError:
        ways = [*([_IN_ORDER] if len(ours) == len(theirs) else []), *fixes]
        return InputError(table.name, cause, f"Give both the same index{'; '.join(['', *ways])}.")

    for owner, index in ((truth, ours), (table, theirs)):
        if not index.is_unique:
            repeated = listed(index[index.duplicated()].unique(), 3)
            raise refuse(f"its index is not {truth.name}'s, and {owner.name}'s repeats {repeated}")
    shared = int(ours.isin(theirs).sum())
    if not shared:
        ends = f"({theirs[:3].tolist()}) is in that of {truth.name} ({ours[:3].tolist()})"
        raise refuse(f"none of its index {ends}")
    fresh = [each for each in (truth, table) if is_fresh(_index(each))]
    if fresh and not is_forced:
        # A count from 0 may be the rows' own numbers, or only what a new Series is given.
        doubt = f"the index of {fresh[0].name} only counts its rows"
        if len(fresh) > 1 or shared < len(table if fresh[0] is truth else truth):
            raise refuse(f"its index is not {truth.name}'s, and {doubt}", _ON_INDEX)
        if len(ours) == len(theirs):
            reading.warn(
                f"{table.name} is in another order than {truth.name} and was joined on the index, "
                f"but {doubt}. {_IN_ORDER}, and {_ON_INDEX} without this warning."
            )
            return
    if shared == len(ours) == len(theirs):
        reading.note(f"{table.name} is in another order than {truth.name}; joined on the index.")
    else:
        (reading.note if shared == len(ours) else reading.warn)(
            f"{table.name} and {truth.name} were joined on the index, and share "
            f"{plural(shared, 'row')} of their {len(theirs):,} and {len(ours):,}."
        )
