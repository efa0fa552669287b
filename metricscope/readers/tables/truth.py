"""The truth, as 1, 0 or unknown for each label."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.mapping import AS_READ, LABEL_MAP, choose_map
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import TEXT, Column, Marks
from metricscope.readers.tables.label_cells import (
    JOINER,
    memberships,
    separator_in,
    usual_spellings,
)
from metricscope.readers.tables.offers import Offers, looks_like_probability
from metricscope.readers.tables.outputs import UNNAMED_LABEL, other_class
from metricscope.readers.tables.relabelling import shared_map_is_for, without_shared_map
from metricscope.readers.tables.table import Table, tell_left_out
from metricscope.readers.tables.truth_columns import choose_truth_columns, is_generic, label_name
from metricscope.study.labels.study import UNKNOWN

TRUTH_KINDS = ("binary", "classes", "lists", "long")


@dataclass(frozen=True, eq=False)
class Truth:
    """`others` is the truth of a label that no cell names, where cells name labels.

    `aliases` gives the label for a class number, and `is_named_by_order` says that the names are
    only those of a model's columns, in their order.
    """

    marks: dict[str, Marks]
    columns: list[Column]
    others: Marks | None = None
    has_lists: bool = False
    aliases: dict[str, str] = field(default_factory=dict)
    is_named_by_order: bool = False

    @cached_property
    def is_choice(self) -> bool:
        """Whether a row has one class of several; two opposite columns of yes and no do too."""
        if self.others is not None:
            return not self.has_lists
        first, *others = self.marks.values()
        return len(others) == 1 and bool(((first == 1) == (others[0] == 0)).all())


def read_truth(table: Table, offers: Offers, names: list[str], reading: Reading) -> Truth:
    """Take the truth out of the table. `names` are the user's names for numbered classes."""
    families = [name for name in table.spread if _is_truth_family(name, table)]
    if families and not table.chosen(reading, "truth-column"):
        truth = _from_long(table, families, reading)
    else:
        columns = choose_truth_columns(table, offers, reading)
        table.remove(columns)
        truth = _from_columns(columns, table, offers, reading)
    if all((marks == UNKNOWN).all() for marks in truth.marks.values()) and truth.others is None:
        fix = "Fill in the truth, or set --truth-column."
        raise InputError(table.file, "every cell of the truth is blank", fix)
    return _with_names(truth, names, offers, reading)


def _choose_kind(guess: str, why: str, table: Table, reading: Reading) -> str:
    title = f"What the truth in {table.file} holds"
    return table.ask(reading, "truth-kind", title, guess, TRUTH_KINDS, why)


def _is_truth_family(name: str, table: Table) -> bool:
    columns = [column for column in table.spread[name].values() if column.sample]
    yes_no = sum(column.is_yes_no for column in columns)
    return not words.names_output(name) and yes_no > 0 and not any(c.has_fractions for c in columns)


def _from_long(table: Table, families: list[str], reading: Reading) -> Truth:
    _choose_kind("long", "an item has a row for each label", table, reading)
    likely = [name for name in families if words.has(name, words.TRUTH)] or families
    title = f"The column that holds the truth in {table.file}"
    guess = likely[0] if len(likely) == 1 else None
    why = "it holds yes and no" if len(likely) == 1 else f"{listed(likely)} could each be it"
    name = table.ask(reading, "truth-column", title, guess, families, why)
    return Truth(_yes_no(table.spread.pop(name), reading), [])


def _from_columns(columns: list[Column], table: Table, offers: Offers, reading: Reading) -> Truth:
    if len(columns) > 1:
        _choose_kind("binary", "each label has a column of yes and no", table, reading)
        labels = [label_name(column, offers) for column in columns]
        if len(set(labels)) < len(labels):
            labels = [column.name for column in columns]
        return Truth(_yes_no(dict(zip(labels, columns, strict=True)), reading), columns)
    column = columns[0]
    _refuse_scores(column)
    separator = None if column.is_yes_no else separator_in(column.coded[0], offers.is_scored)
    kind = _choose_kind(*_guess_kind(column, separator, offers), table, reading)
    if kind == "binary":
        is_unnamed = is_generic(column) or column.name.isdigit()
        label = UNNAMED_LABEL if is_unnamed else label_name(column, offers)
        return Truth(_yes_no({label: column}, reading), columns)
    return _from_cells(column, None if kind == "classes" else separator or ",", offers, reading)


def _refuse_scores(column: Column) -> None:
    could_be_lists = words.has(column.name, words.PLURAL) and "," in "".join(column.sample)
    if looks_like_probability(column) and not could_be_lists:
        position = int(np.argmax(np.floor(column.numbers()) < column.numbers()))
        fix = "The truth needs 0 and 1 or labels' names. Were truth and scores swapped?"
        raise column.error(position, "looks like a score", fix)


def _guess_kind(column: Column, separator: str | None, offers: Offers) -> tuple[str, str]:
    if column.answers:
        scored = [offers.is_scored(number) for number in ("-1", "0", "2")]
        if not (scored[1] and (scored[0] or scored[2])):
            return "binary", "it holds only yes and no"
    elif not column.sample or _has_a_slip(column, offers):
        return "binary", "nearly all of it is yes and no"
    if separator == JOINER:
        return "long", "an item has a row for each of its labels"
    if separator is not None:
        return "lists", "some cells list several labels"
    if _has_empty_lists(column, offers):
        return "lists", "its name is plural, so a blank cell is an empty list"
    return "classes", "each cell names one class"


def _has_empty_lists(column: Column, offers: Offers) -> bool:
    names = set(column.sample)
    has_blanks = column.cells.null_count > 0 or "none" in map(str.lower, names)
    is_binary = len(names) == 2 and not any(map(offers.is_predicted, names))
    return words.has(column.name, words.PLURAL) and has_blanks and not is_binary


def _has_a_slip(column: Column, offers: Offers) -> bool:
    """Yes and no, but for a stray word that no model knows as a class."""
    cells, codes = column.coded
    strays = [
        code
        for code, cell in enumerate(cells)
        if words.plain(cell) not in words.YES | words.NO | words.MISSING
    ]
    has_answers = (
        sum(words.plain(cell) in ("0", "1", "yes", "no", "true", "false") for cell in cells) > 1
    )
    if not has_answers or any(offers.is_predicted(cells[code]) for code in strays):
        return False
    is_numbered = all(cells[code].isdigit() for code in strays)
    return bool(np.isin(codes, strays).mean() < (0.01 if is_numbered else 0.35))


def _yes_no(columns: dict[str, Column], reading: Reading) -> dict[str, Marks]:
    file = next(iter(columns.values())).file
    answers = {answer for column in columns.values() for answer in column.answers or ()}
    minus_one = UNKNOWN if answers & words.NO else 0
    if "-1" in answers:
        meaning = "unknown" if minus_one else "no"
        reading.note(f"{file}: a truth of -1 was read as {meaning}.")
    if answers & words.TICKS:
        reading.note(f"{file}: in a column of ticks, a blank was read as no.")
    marks = {label: column.marks(minus_one) for label, column in columns.items()}
    unknown = {label: int(np.count_nonzero(each == UNKNOWN)) for label, each in marks.items()}
    if total := sum(unknown.values()):
        counts = listed(f"{label} ({count:,})" for label, count in unknown.items() if count)
        tell_left_out(
            reading,
            total,
            sum(map(len, marks.values())),
            f"{file} has {plural(total, 'blank or unknown truth cell')}, "
            f"left out for that label: {counts}.",
        )
    return marks


def _from_cells(column: Column, separator: str | None, offers: Offers, reading: Reading) -> Truth:
    rows = memberships(
        column, separator, lambda uses: _labels(uses, column, offers, reading), offers.cells
    )
    others = np.zeros(len(column), dtype=np.int8)
    blank = ~np.any([*rows.values(), others], axis=0)
    count = plural(int(blank.sum()), "row")
    if separator is None and blank.any():
        others[blank] = UNKNOWN
        text = f"{column.file} has {count} with a blank or unknown truth, left out."
        tell_left_out(reading, int(blank.sum()), len(blank), text)
    elif blank.any():
        reading.note(f"{column.file} lists no label in {count}, read as having none.")
    marks = {label: others + holds.view(np.int8) for label, holds in rows.items()}
    return Truth(marks, [column], others, has_lists=separator is not None)


def _labels(uses: Counter[str], column: Column, offers: Offers, reading: Reading) -> dict[str, str]:
    """`NA` is a label only if a model knows it, and `None` also if it is one of two classes."""
    is_two_class = len(uses) == 2 and not words.has(column.name, words.PLURAL)
    for name in list(uses):
        is_label = is_two_class and name.lower() in ("none", "unknown")
        if words.plain(name) in words.MISSING and not (is_label or offers.is_predicted(name)):
            reading.note(f"{column.file}: no model has a label {name}, so it was read as a blank.")
            del uses[name]
    return usual_spellings(uses, column.file, reading, offers.spellings)


def _with_names(truth: Truth, names: list[str], offers: Offers, reading: Reading) -> Truth:
    """Numbered classes take the names given, or those of the first model's columns."""
    labels = list(truth.marks)
    if len(labels) < 2 or not all(label.isascii() and label.isdigit() for label in labels):
        return truth
    is_guessed = not names
    if is_guessed and not any(map(offers.is_scored, labels)):
        scores = [column for column in offers.tables[0] if column.has_fractions]
        scores = [column for column in scores if column.in_unit_range] or scores
        names = [words.stem(column.name, words.SCORE | words.PREDICTION) for column in scores]
        names = names if len(names) == len(labels) == len(set(names)) else []
    numbers = [words.natural_order(label)[1] for label in labels]
    start = int(min(numbers) == 1 and max(numbers) == len(names))
    if max(numbers) - start >= len(names):
        if names:
            reading.note(
                f"The {len(names)} names were not used: a class is numbered {max(numbers)}."
            )
        return truth
    aliases = {str(number): name for number, name in enumerate(names, start)}
    # A map for all sources is the truth's only if it starts with numbers whose names were guessed.
    is_ours = is_guessed and shared_map_is_for(reading, {*aliases, AS_READ})
    own = reading if is_ours else without_shared_map(reading)
    chosen = choose_map(
        own,
        "truth",
        title="The name of each class number in the truth",
        guess=aliases,
        among=names,
        why="it is the order of the scores' columns" if is_guessed else "you gave the names",
        file=truth.columns[0].file if truth.columns else "truth",
    )
    aliases = {number: name or number for number, name in chosen.items()}
    if len(set(aliases.values())) < len(aliases):
        cause = "two of the truth's class numbers have the same name"
        raise InputError(f"--{LABEL_MAP}", cause, "Give each a name of its own.")
    pairs = listed(f"{number} is {name}" for number, name in aliases.items())
    reading.note(f"The truth's labels are numbers, and were named: {pairs}.")
    marks = {aliases[str(n)]: each for n, each in zip(numbers, truth.marks.values(), strict=True)}
    return replace(truth, marks=marks, aliases=aliases, is_named_by_order=is_guessed)


def with_positive_class(truth: Truth, reading: Reading) -> Truth:
    """A lone column of yes and no, turned round if the user makes "no" the positive class."""
    if len(truth.marks) != 1 or truth.others is not None or not truth.columns:
        return truth
    ((label, marks),) = truth.marks.items()
    yes, no = (_spelling(truth.columns[0], marks, mark) for mark in (1, 0))
    # Any other value names one of a model's two classes, and is left for its reader.
    said = words.plain(reading.choices.get("positive-label", ""))
    is_no = said in words.NO | {words.plain(no)} and said != words.plain(label)
    is_said = is_no or said in words.YES | {words.plain(yes), words.plain(label)}
    if is_said:
        reading.chosen("positive-label")
    title, why = "The class that a high score stands for", "it is the truth's yes"
    reading.guesses["positive-label"] = Guess(
        "positive-label", title, no if is_no else yes, (yes, no), "your choice" if is_said else why
    )
    if not is_no:
        return truth
    turned = np.where(marks == UNKNOWN, marks, 1 - marks)
    return replace(truth, marks={other_class(label): turned})


def _spelling(column: Column, marks: Marks, mark: int) -> str:
    at = int(np.argmax(marks == mark))
    cell = column.cells[at : at + 1].cast(TEXT)[0].as_py() if marks[at] == mark else None
    return str(mark) if cell is None else str(cell)
