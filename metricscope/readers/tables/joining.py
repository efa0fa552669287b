"""Lining other tables up with the truth's rows, and saying what did not line up."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.arrays import BoolArray, IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import TEXT, Column
from metricscope.readers.tables.header import NO_HEADER
from metricscope.readers.tables.ids import is_counter, is_plain_id
from metricscope.readers.tables.table import INDEX, Table, tell_left_out

_LISTED = 20


def item_names(table: Table, first: int = 1) -> pa.ChunkedArray:
    """The ids, or else the rows' numbers counted from `first`."""
    numbers = pa.chunked_array([np.arange(len(table)) + first]).cast(TEXT)
    if table.id is None:
        return numbers
    if not table.id.cells.null_count:
        return table.id.text
    prefix, between = pa.scalar("item", TEXT), pa.scalar(" ", TEXT)
    return pc.coalesce(table.id.text, pc.binary_join_element_wise(prefix, numbers, between))


def list_ids(ids: pa.ChunkedArray, which: BoolArray) -> str:
    positions = np.flatnonzero(which)
    shown = ", ".join(str(name) for name in ids.take(positions[:_LISTED]).to_pylist())
    return shown if len(positions) <= _LISTED else f"{shown} and {len(positions) - _LISTED:,} more"


def first_rows(codes: IntArray) -> IntArray:
    """For each row, the first row that has the same code."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return first[inverse]


def differs_from_first(column: Column, first: IntArray) -> BoolArray:
    later = np.flatnonzero(first != np.arange(len(first)))
    here, there = column.cells.take(later), column.cells.take(first[later])
    blank = pc.and_(here.is_null(nan_is_null=True), there.is_null(nan_is_null=True))
    differs = np.zeros(len(first), dtype=bool)
    differs[later] = ~pc.or_(pc.equal(here, there).fill_null(False), blank).to_numpy()
    return differs


def drop_repeats(table: Table, codes: IntArray, what: str, reading: Reading) -> BoolArray:
    """Keep one of the rows that share a code if they agree, and none if not. Says which stay."""
    first = first_rows(codes)
    later: BoolArray = first != np.arange(len(first))
    if not later.any():
        return ~later
    disputed = np.zeros(len(first), dtype=bool)
    for column in table:
        disputed[first[differs_from_first(column, first)]] = True
    copied = np.isin(np.arange(len(first)), first[later]) & ~disputed
    for which, outcome in (
        (copied, "in identical rows, and counted once"),
        (disputed, "in rows that disagree, which are left out"),
    ):
        if which.any():
            count, ids = plural(int(which.sum()), f"duplicate {what}"), item_names(table)
            text = f"{table.file} has {count} {outcome}: {list_ids(ids, which)}."
            lost = int(disputed[first].sum()) if which is disputed else 0
            tell_left_out(reading, lost, len(table), text)
    keep: BoolArray = ~later & ~disputed
    if not keep.any():
        fix = "Set --id-column to a column that identifies a row, or to (none)."
        raise InputError(table.file, f"every {what} is repeated in rows that disagree", fix)
    table.keep_rows(np.flatnonzero(keep))
    return keep


def join(truth: Table, others: list[Table], reading: Reading) -> None:
    """Give each of the other tables the truth's rows, in the truth's order."""
    _skip_numbered_header(truth, others, reading)
    keys = [_truth_key(truth, table) for table in others]
    in_step = [
        table.id is None or key is None or key.text.equals(table.id.text)
        for table, key in zip(others, keys, strict=True)
    ]
    for table, key, is_in_step in zip(others, keys, in_step, strict=True):
        if is_in_step:
            _check_lengths(truth, table, reading, by_position=key is None or table.id is None)
    if any(key is truth.id and not step for key, step in zip(keys, in_step, strict=True)):
        kept = _one_row_an_id(truth, reading)
        for table in (table for table, step in zip(others, in_step, strict=True) if step):
            table.keep_rows(kept)
    else:
        _note_repeats(truth, reading)
    for table in (table for table, step in zip(others, in_step, strict=True) if not step):
        _one_row_an_id(table, reading)
        _join_by_id(truth, table, reading)


def _skip_numbered_header(truth: Table, others: list[Table], reading: Reading) -> None:
    """pandas heads nameless columns with 0 and 1, which over labels look like labels.

    They are names if every other table has such names too, and one row fewer.
    """

    def header_row(table: Table) -> str | None:
        guess = reading.guesses.get(f"header-row:{table.source}")
        return guess.value if guess else None

    if not others or truth.id or any(column.sample[:1] != [column.name] for column in truth):
        return
    if header_row(truth) != NO_HEADER or reading.chosen("header-row", truth.source):
        return
    if all(
        header_row(table) == "1" and "0" in table.columns and len(table) == len(truth) - 1
        for table in others
    ):
        truth.keep_rows(np.arange(1, len(truth)))
        key, why = f"header-row:{truth.source}", "the predictions' columns are numbered too"
        reading.guesses[key] = replace(reading.guesses[key], value="1", why=why)
        reading.note(f"{truth.file}: its first row numbers the columns, so it is not an item.")


def _truth_key(truth: Table, table: Table) -> Column | None:
    """The truth's column to join on: its id, or for metadata a shared one such as `patient`."""
    if table.id is None:
        return None
    if table.source == "meta" and (shared := truth.find(table.id.name)) is not None:
        return shared
    if truth.id is None:
        return None
    counters = is_counter(truth.id), is_counter(table.id)
    if truth.id.name == table.id.name == INDEX and any(counters) and len(truth) == len(table):
        # A fresh index says nothing, unless the other holds the same numbers in a new order.
        is_shuffled = pc.all(pc.is_in(truth.id.text, table.id.text.combine_chunks())).as_py()
        return truth.id if is_shuffled else None
    return None if any(counters) else truth.id


def _check_lengths(truth: Table, table: Table, reading: Reading, by_position: bool) -> None:
    if len(table) != len(truth):
        raise InputError(
            table.file,
            f"has {plural(len(table), 'row')} but {truth.file} has {len(truth):,}, "
            "and they share no id to be joined by",
            "Give both an id column, or the same rows in the same order. "
            "If a first row was misread as names or as data, set --header-row.",
        )
    if by_position:
        table.id = None
        reading.note(f"{table.file} shares no id with {truth.file}, so rows were joined in order.")


def _one_row_an_id(table: Table, reading: Reading) -> IntArray:
    assert table.id is not None
    if table.id.is_unique and not table.id.cells.null_count:
        return np.arange(len(table), dtype=np.int64)
    codes = table.id.coded[1].astype(np.int64)
    blank = codes < 0
    if blank.any():
        rows = listed(table.rows[blank].tolist(), _LISTED)
        count = plural(int(blank.sum()), "row")
        reading.note(f"{table.file} has {count} with no id, which cannot be joined: row {rows}.")
        codes[blank] = -1 - np.arange(blank.sum())
    return np.flatnonzero(drop_repeats(table, codes, "id", reading))


def _note_repeats(truth: Table, reading: Reading) -> None:
    """With nothing to look up, every row counts. A `customer_id` that repeats is metadata."""
    if truth.id is None or truth.id.is_unique:
        return
    first = first_rows(truth.id.coded[1].astype(np.int64))
    positions = np.arange(len(first))
    repeated = np.isin(positions, first[first != positions]) & truth.id.cells.is_valid().to_numpy()
    if not is_plain_id(truth.id):
        truth.columns[truth.id.name] = truth.id
    if repeated.any():
        reading.note(
            f"{truth.file} has {plural(int(repeated.sum()), 'duplicate id')} in {truth.id.name}, "
            f"and every row was counted: {list_ids(truth.id.text, repeated)}."
        )


def _join_by_id(truth: Table, table: Table, reading: Reading) -> None:
    key = _truth_key(truth, table) or truth.id
    assert key is not None
    assert table.id is not None
    ours, theirs = key.text, table.id.text
    positions = _look_up(ours, theirs)
    _match_loosely(ours, theirs, positions, table.file, reading)
    if (positions < 0).all():
        raise InputError(
            table.file,
            f"none of its ids ({listed(table.id.sample[:3])}) is in {truth.file} "
            f"({listed(key.sample[:3])})",
            "Set --id-column to columns that match, or to (none) to join the rows in order.",
            f"column {table.id.name}",
        )
    if _count_from_0_and_1(ours, theirs, positions):
        reading.warn(
            f"The ids of {truth.file} and {table.file} seem to count the same rows, one from 0 and "
            "one from 1, so each row met its neighbour. --id-column '(none)' joins them in order."
        )
    if table.source == "meta":
        note_absent(table, positions < 0, "whose metadata is blank", item_names(truth), reading)
    if (extra := _unused(theirs, positions)).any():
        reading.note(
            f"{table.file} has {plural(int(extra.sum()), 'id')} that the truth lacks, "
            f"left out: {list_ids(theirs, extra)}."
        )
        if truth.source != "truth" and table.source != "meta":
            spread = {name: dict(family) for name, family in table.spread.items()}
            table.unmatched = replace(table, columns=dict(table.columns), spread=spread)
            table.unmatched.keep_rows(np.flatnonzero(extra))
    table.keep_rows(positions)


def _count_from_0_and_1(
    ours: pa.ChunkedArray, theirs: pa.ChunkedArray, positions: IntArray
) -> bool:
    if len(ours) != len(theirs) or len(lost := np.flatnonzero(positions < 0)) != 1:
        return False
    left_over = ours.take(lost).to_pylist() + theirs.filter(_unused(theirs, positions)).to_pylist()
    return set(left_over) == {"0", str(len(ours))}


def note_absent(
    table: Table, absent: BoolArray, effect: str, ids: pa.ChunkedArray, reading: Reading
) -> None:
    if absent.any():
        reading.note(
            f"{table.file} has no row for {plural(int(absent.sum()), 'id')} in the truth, "
            f"{effect}: {list_ids(ids, absent)}."
        )


def _look_up(ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> IntArray:
    found = pc.index_in(ours, theirs.combine_chunks(), skip_nulls=True)
    return np.array(found.fill_null(-1).to_numpy(), dtype=np.int64)


def _unused(theirs: pa.ChunkedArray, positions: IntArray) -> BoolArray:
    unused = np.array(theirs.is_valid().to_numpy())
    unused[positions[positions >= 0]] = False
    return unused


def _loose(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without what a spreadsheet or a script changes: leading zeros, `.0` and letter case."""
    folded = pc.utf8_lower(pc.utf8_normalize(ids, "NFKC"))
    return pc.replace_substring_regex(folded, r"^'?0*(\d+)(?:[.,]0+)?$", r"\1")


def _match_loosely(
    ours: pa.ChunkedArray, theirs: pa.ChunkedArray, positions: IntArray, file: str, reading: Reading
) -> None:
    """Fill in `positions` for the ids left over on both sides, where only one id could be meant."""
    left, right = np.flatnonzero(positions < 0), np.flatnonzero(_unused(theirs, positions))
    if not len(left) or not len(right):
        return
    wanted, offered = _loose(ours.take(left)), _loose(theirs.take(right))
    found = _look_up(wanted, offered)
    spelling = _look_up(ours.take(left), ours.take(left))
    rivals = np.bincount(_look_up(offered, offered), minlength=len(right))
    claims = np.bincount(
        found[(found >= 0) & (spelling == np.arange(len(left)))], minlength=len(right)
    )
    sure = (found >= 0) & (rivals[found] == 1) & (claims[found] == 1)
    positions[left[sure]] = right[found[sure]]
    if sure.any():
        row = left[sure][0]
        reading.note(
            f"{file}: {plural(int(sure.sum()), 'id')} matched the truth's only without leading "
            f"zeros, a closing .0 or letter case, such as {theirs[positions[row]]} for {ours[row]}."
        )
