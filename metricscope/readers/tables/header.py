"""Where the column names are, among titles, export details and units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.numerals import is_fraction, is_number

Row = Sequence[str]
HEAD_ROWS = 60

NO_HEADER = "none"
_HEADINGS = (words.TRUTH | words.MODEL | words.ID | words.TEXT) - {"true"}


@dataclass(frozen=True)
class Header:
    """The data starts at row `body`, counted from 0."""

    names: list[str]
    body: int


def has_heading(row: Row) -> bool:
    return any(words.only(cell, _HEADINGS) for cell in row if cell)


def is_remark(row: Row) -> bool:
    return bool(row) and (row[0].startswith(("# ", "```")) or row[0].endswith(":"))


def find_header(rows: Sequence[Row], file: str, reading: Reading, source: str) -> Header:
    """`rows` are the first of the file, trimmed, blank ones included."""
    if not any(map(any, rows)):
        raise InputError(file, "is empty", "Export it again.")
    first, is_header = _first_row(rows)
    numbers = [str(at + 1) for at, row in enumerate(rows) if any(row) and at < max(10, first + 1)]
    choice = reading.choose(
        "header-row",
        title=f"The row of column names in {file}",
        guess=str(first + 1) if is_header else NO_HEADER,
        among=(*numbers, NO_HEADER),
        why="it is the first row of names" if is_header else "the first row holds values",
        source=source,
        file=file,
    )
    at = first if choice == NO_HEADER else int(choice) - 1
    if above := sum(any(row) for row in rows[:at]):
        reading.note(f"{file}: skipped {plural(above, 'row')} above the table.")
    if choice == NO_HEADER:
        reading.note(f"{file} has no column names, so its columns are numbered from 0.")
        return Header([str(number) for number in range(len(rows[at]))], at)
    names = _with_groups(rows[at], rows[at - 1] if at else ())
    if _is_units(rows[at + 1 :]):
        reading.note(f"{file}: skipped row {at + 2}, which holds units and no values.")
        return Header(names, at + 2)
    return Header(names, at + 1)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in ("true", "false", "yes", "no")


def _first_row(rows: Sequence[Row]) -> tuple[int, bool]:
    """Where the table starts, and whether that row holds names."""
    most = max(map(_filled, rows))
    wide = [
        at
        for at, row in enumerate(rows)
        if any(row)
        and (2 * _filled(row) > most or (not row[0] and _filled(row) == most - 1))
        and not (is_remark(row) and (_filled(row) < most or not has_heading([row[0][2:], *row])))
    ] or [next(at for at, row in enumerate(rows) if any(row))]
    valued = [at for at in wide if any(map(_is_value, rows[at])) and not has_heading(rows[at])]
    if 2 * len(valued) < len(wide) - 3 or not valued or valued[0] == wide[0]:
        headed = [at for at in wide[:5] if sum(has_heading([cell]) for cell in rows[at]) > 1]
        first = (headed or wide)[0]
        return first, not _is_data(rows[first], [row for row in rows[first + 1 :] if any(row)])
    leading = [at for at in wide if at < valued[0]]
    best = max(leading, key=lambda at: (len(set(rows[at]) - {""}), has_heading(rows[at])))
    return (leading[0] if _filled(rows[best]) < _filled(rows[leading[0]]) else best), True


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    if any(map(is_fraction, row)):
        return not has_heading(row)
    if has_heading(row):
        return False
    under = [[other[at] for other in below if at < len(other)] for at in range(len(row))]
    numbered = [at for at, cell in enumerate(row) if is_number(cell)]
    if not numbered:
        recurs = any(cell and cell in under[at] for at, cell in enumerate(row))
        return recurs and (all(map(_is_value, row)) or len(row) == 1 or row not in below)
    # Class numbers head columns of scores, and pandas numbers the columns that have no name.
    cells = [row[at] for at in numbered]
    over_scores = all(any(map(is_fraction, under[at])) for at in numbered)
    if len(cells) == 1:
        is_series = cells == ["0"] and "0" not in under[numbered[0]] and over_scores
        return not is_series and not (len(row) == 2 and not row[0])
    counting = any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))
    return not (
        (over_scores and len(set(cells)) == len(cells)) or (counting and len(cells) > 2)
    ) and bool(row[0])


def _with_groups(names: Row, above: Row) -> list[str]:
    """Repeated names are told apart by a row of groups over them, such as Truth and Score."""
    names = [names[0].removeprefix("# "), *names[1:]]
    repeated = {name for name in names if name and names.count(name) > 1} if any(above) else set()
    if _filled(above) < 2 or not repeated:
        return names
    padded = [*above, *[""] * len(names)]
    groups: Iterable[str] = accumulate(padded, lambda last, cell: cell or last)
    return [
        f"{group} {name}".strip() if name in repeated else name
        for group, name in zip(groups, names, strict=False)
    ]


def _is_units(rows: Sequence[Row]) -> bool:
    """Whether the first of these rows has only words, and only over columns of numbers."""
    if len(rows) < 2 or len(rows[0]) < 2 or not any(rows[0]):
        return False
    cells = {at: cell for at, cell in enumerate(rows[0]) if cell}
    if any(map(_is_value, cells.values())) or all(
        words.plain(cell) in words.MISSING - {"-"} for cell in cells.values()
    ):
        return False
    return all(
        cell[0] in "([" or all(is_number(row[at]) for row in rows[1:6] if at < len(row) and row[at])
        for at, cell in cells.items()
    ) and any(map(is_number, rows[1]))
