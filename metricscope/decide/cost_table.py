"""Costs from a table that has a row for each label."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from metricscope.decide.families import matching
from metricscope.errors import InputError
from metricscope.exports import from_text
from metricscope.formatting import listed, plural
from metricscope.project.settings import MAX_AMOUNT, Settings
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.opening import open_table
from metricscope.readers.tables.table import INDEX, Table

_LABEL_WORDS = frozenset({"label", "class", "name", "category"})
_COST_WORDS = frozenset({"cost", "costs", "price", "penalty"})
_FILLERS = _COST_WORDS | {"of", "a", "per", "each", "in", "usd", "eur", "gbp", "$", "€", "£"}
_TITLES = {"cost_fp": "a false alarm", "cost_fn": "a miss"}
_MISTAKES = {
    "cost_fp": ("fp", "falsealarm", "falsealarms", "falsepositive", "falsepositives"),
    "cost_fn": ("fn", "miss", "misses", "missed", "falsenegative", "falsenegatives"),
}
# With no word for a cost, the others are as likely to head counts.
_PLAINLY_COSTS = ("falsealarm", "miss")
_LAYOUT = "Use the columns label, cost_fp (a false alarm) and cost_fn (a miss)."


def _is_cost(column: Column, field: str) -> bool:
    mistake = "".join(word for word in words.words(column.name) if word not in _FILLERS)
    if words.has(column.name, _COST_WORDS):
        return mistake in _MISTAKES[field]
    bare = mistake.removeprefix("cost").removesuffix("cost")
    return bare in _MISTAKES[field] and (bare != mistake or bare in _PLAINLY_COSTS)


def _cost_columns(table: Table) -> dict[str, Column]:
    columns = {}
    for field, title in _TITLES.items():
        found = [column for column in table if _is_cost(column, field)]
        if any(not np.array_equal(_costs(found[0]), _costs(each), True) for each in found[1:]):
            cause = f"{listed(each.name for each in found)} could each be the cost of {title}"
            raise InputError(table.file, cause, "Remove or rename all but one.")
        if found:
            columns[field] = found[0]
    return columns


def _names(column: Column, known: set[str]) -> list[str]:
    return [cell if cell in known else from_text(cell or "") for cell in column.text.to_pylist()]


def _family(name: str, known: set[str]) -> list[str]:
    """The labels that a cell stands for."""
    return [name] if name in known else matching(name, sorted(known)) if "*" in name else []


def _label_column(table: Table, known: set[str]) -> Column | None:
    """Of `class` and `name`, say, the one that names loaded labels."""
    headed = [each for each in table if words.only(each.name, _LABEL_WORDS) or each.name == INDEX]
    headed.sort(key=lambda column: column.name == INDEX)
    naming = [column for column in headed if any(_family(n, known) for n in _names(column, known))]
    rivals = [column for column in naming if column.name != INDEX]
    if len({tuple(_names(column, known)) for column in rivals}) > 1:
        cause = f"{listed(each.name for each in rivals)} could each name the labels"
        raise InputError(table.file, cause, "Remove or rename all but one.")
    # Row numbers would pass for numbered classes.
    usable = (each for each in (*naming, *headed) if each.name != INDEX or not each.looks_numeric)
    return next(usable, None)


def _costs(column: Column) -> list[float]:
    if column.is_text:
        column = replace(
            column, cells=pc.replace_substring_regex(column.cells, r"\s*\p{Sc}\s*", "")
        )
    costs: list[float] = column.numbers().tolist()
    for row, cost in enumerate(costs):
        if cost < 0 or cost > MAX_AMOUNT:
            raise column.error(row, "is not a possible cost", "Give a number, 0 or more.")
    return costs


def _by_label(column: Column, names: list[str], families: dict[str, list[str]]) -> dict[str, float]:
    """A label's own row wins over a pattern, and a pattern over one whose family holds its own."""
    costs, chosen = _costs(column), dict[str, tuple[str, float]]()
    rows = [row for row, cost in enumerate(costs) if not math.isnan(cost)]

    def breadth(name: str) -> tuple[int, bool]:
        return len(families[name]), families[name] != [name]

    for row in sorted(rows, key=lambda row: breadth(names[row])):
        name, family = names[row], set(families[names[row]])
        for label in families[name]:
            other, cost = chosen.setdefault(label, (name, costs[row]))
            narrower = breadth(other) < breadth(name) and family.issuperset(families[other])
            if cost != costs[row] and not narrower:
                raise column.error(row, f"is a second cost for {label}", "Keep one row a label.")
    return {label: cost for label, (_, cost) in chosen.items()}


def import_costs(file: InputFile, labels: Iterable[str], settings: Settings) -> list[str]:
    """Set the costs that a table gives, and say what was done. A fault changes nothing."""
    reading, known = Reading(), set(labels)
    table = open_table(file, reading, "costs")
    named, columns = _label_column(table, known), _cost_columns(table)
    if named is None or not columns:
        raise InputError(file.name, f"has the columns {listed(table.columns)}", _LAYOUT)
    names = _names(named, known)
    families = {name: _family(name, known) for name in names}
    if not any(families.values()):
        fix = f"Use these: {listed(sorted(known), 20)}."
        only = listed(filter(None, names)) or "blanks"
        raise InputError(file.name, f"names none of the loaded labels, only {only}", fix)
    changes: dict[str, dict[str, float]] = {}
    for field, column in columns.items():
        for label, cost in _by_label(column, names, families).items():
            changes.setdefault(label, {})[field] = cost
    for name, costs in changes.items():
        settings.update_label(name, **costs)
    notes = [f"Costs were set for {plural(len(changes), 'label')}."]
    if unused := [each.name for each in table if each not in (named, *columns.values())]:
        notes.append(f"These columns were not used: {listed(unused, 30)}.")
    if unknown := dict.fromkeys(name for name in names if name and not families[name]):
        notes.append(f"Not among the loaded labels: {listed(unknown)}.")
    if partial := [name for name, costs in changes.items() if len(costs) < len(columns)]:
        notes.append(f"One cost was blank, and was left as it was, for: {listed(partial)}.")
    if untouched := sorted(known - changes.keys()):
        notes.append(f"Left as they were: {listed(untouched)}.")
    return notes + reading.notes
