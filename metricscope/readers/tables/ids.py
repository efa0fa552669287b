"""Which column identifies a row."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from metrics_core.arrays import IntArray
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.table import INDEX, NONE, Table

_FEWEST_IDS = 20


def choose_ids(tables: Sequence[Table], reading: Reading) -> None:
    """Set each table's `id`. The first table is the truth, which the others will be joined to."""
    truth, others = tables[0], tables[1:]
    guesses = [_guess(truth, others), *(_guess(table, [truth]) for table in others)]
    for table, guess in zip(tables, guesses, strict=True):
        is_array = guess is None and all(name.isdigit() for name in table.columns)
        if is_array and not table.chosen(reading, "id-column"):
            continue
        name = guess.name if guess else NONE
        why = "its name or its values identify the rows" if guess else "no column looks like an id"
        unclear = table is not truth and _is_unclear(guesses[0], guess)
        if unclear:
            why = (
                "its unnamed first column numbers the rows in another order than the truth's, "
                "so rows could be joined by that number or as they stand"
            )
        title = "The column that identifies a row"
        choice = table.choose(reading, "id-column", title, None if unclear else name, why, NONE)
        table.id = None if choice == NONE else table.named(choice)[0]
        table.columns.pop(INDEX, None)
        if table.id is not None and not words.has(table.id.name, words.TEXT - {"message"}):
            table.remove([table.id])


def is_plain_id(column: Column) -> bool:
    """`id` or `row_id`, unlike `customer_id`, can only mean the row itself."""
    return words.only(column.name, words.PLAIN_ID) and words.has(column.name, words.ID)


def repeated_ids(table: Table, reading: Reading) -> IntArray | None:
    """A number for each id, if any has several rows. A `store_id` with a few values is no id."""
    if table.id is None or table.id.is_unique or not table.id.sample:
        return None
    ids, codes = table.id.coded
    if len(ids) < _FEWEST_IDS and not is_plain_id(table.id):
        return None
    numbers, blank = codes.astype(np.int64), codes < 0
    numbers[blank] = len(ids) + np.arange(np.count_nonzero(blank))
    reading.note(
        f"For ranges and promises, the rows that share a value of {table.id.name} are one example: "
        f"{len(table):,} rows count as {numbers.max() + 1:,}."
    )
    return numbers


def is_counter(column: Column) -> bool:
    """Whether this is the 0, 1, 2 that pandas writes, or the 1, 2, 3 of R: no real id."""
    if column.name != INDEX or not column.is_numeric:
        return False
    values = column.numbers()
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_unclear(ours: Column | None, theirs: Column | None) -> bool:
    """One index may have been shuffled with its rows, or the other reset after a shuffle."""
    if ours is None or theirs is None or not ours.name == theirs.name == INDEX:
        return False
    return is_counter(ours) != is_counter(theirs) and _overlap(ours, theirs) == 1


def _overlap(ours: Column, theirs: Column) -> float:
    fewer, more = sorted((ours, theirs), key=len)
    return float(pc.mean(pc.is_in(fewer.text, more.text.combine_chunks())).as_py())


def _is_named(column: Column) -> bool:
    name = words.words(column.name)
    if words.has(column.name, words.TRUTH | words.MODEL) or not column.sample:
        return False
    is_id = name[-1] in words.ID or name[0] in words.ID or words.only(column.name, words.PLAIN_ID)
    return name[-1] == "id" or (is_id and not column.has_fractions and not column.is_yes_no)


def _could_identify(column: Column) -> bool:
    if not column.sample or words.has(column.name, words.TRUTH | words.MODEL):
        return False
    return not column.is_yes_no and not column.has_fractions and column.is_unique


def _guess(table: Table, others: Sequence[Table]) -> Column | None:
    if len(table.columns) == 1 and not any(map(is_plain_id, table)):
        return None
    ranked = [(rank, column) for column in table if (rank := _rank(column, table, others))]
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _rank(column: Column, table: Table, others: Sequence[Table]) -> int:
    """Higher for a likelier id, and 0 for a column that is none."""
    if column.name == INDEX:
        return int(column.is_unique and not column.has_fractions)
    twins = [twin for other in others if (twin := other.find(column.name)) is not None]
    if _is_named(column):
        if not (words.has(column.name, words.ID) or column.is_unique or twins):
            return 0
        return 3 + 4 * bool(twins) + 2 * is_plain_id(column) + 3 * column.is_unique
    is_first = column.name == next(iter(table.columns))
    if not (twins or is_first) or not _could_identify(column):
        return 0
    if not others:
        return 2 * (len(table) > 2 and _holds_codes(column))
    firsts = [next(iter(other)) for other in others]
    twins = twins or [first for first in firsts if first.name != INDEX and not first.is_yes_no]
    return 8 * any(twin.is_unique and _overlap(column, twin) >= 0.5 for twin in twins)


def _holds_codes(column: Column) -> bool:
    is_described = words.has(column.name, words.TEXT | words.TIME)
    cells = "".join(column.sample)
    return not (is_described or column.looks_numeric or " " in cells or cells.isalpha())
