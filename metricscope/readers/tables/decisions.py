"""Columns of predicted classes or label lists, with or without a confidence."""

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.label_cells import labels_in, memberships, separator_in
from metricscope.readers.tables.outputs import Output, Wanted


def _separator(column: Column, wanted: Wanted) -> str | None:
    return separator_in(column.coded[0], lambda name: wanted.spellings.find(name) is not None)


def names_labels(column: Column, wanted: Wanted) -> bool:
    if column.has_fractions and not any("," in cell for cell in column.sample):
        return False
    if words.only(column.name, words.SCORE) or not column.sample:
        return False
    separator = _separator(column, wanted)
    names = [name for cell in column.sample for name in labels_in(cell, separator)]
    known = sum(wanted.spellings.find(name) is not None for name in names)
    return 2 * known >= len(names) or (known > 0 and not column.looks_numeric)


def decision_output(column: Column, wanted: Wanted, kind: str | None) -> Output:
    """1 for each label that a row names. A blank list names none; a blank class is missing."""
    separator = None if kind == "classes" else _separator(column, wanted)
    is_plural = words.has(column.name, words.PLURAL) and column.cells.null_count > 0
    if separator is None and kind != "classes":
        separator = "," if kind == "lists" or wanted.has_lists or is_plural else None
    rows = memberships(
        column,
        separator,
        lambda uses: {
            name: label or name
            for name in uses
            if (label := wanted.spellings.find(name)) or words.plain(name) not in words.MISSING
        },
    )
    nothing = np.zeros(len(column), dtype=np.float32)
    if separator is None:
        nothing[~np.any([*rows.values(), nothing], axis=0)] = np.nan
    scores: dict[str, FloatArray] = dict.fromkeys(wanted.labels, nothing)
    scores.update({label: nothing + holds for label, holds in rows.items()})
    return Output(column.name, scores, [column], "classes" if separator is None else "lists")


def is_top_class(decision: Output, confidence: Column, wanted: Wanted) -> bool:
    """Whether the score is the confidence in whichever class was predicted."""
    if decision.kind == "lists" or not confidence.in_unit_range:
        return False
    scores = confidence.numbers()
    if len(wanted.labels) > 2:
        # The likeliest of k classes has at least a kth of the probability.
        return not (scores < 1 / len(wanted.labels) - 0.01).any()
    said = decision.scores[wanted.labels[-1]]
    yes, no = (scores[(said == answer) & ~np.isnan(scores)] for answer in (1, 0))
    if not len(yes) or not len(no) or min(yes.min(), no.min()) < 0.5:
        return False
    # One class's score would put all its predictions on one side of a threshold.
    return bool(yes.min() <= no.max() and no.min() <= yes.max())


def top_class_output(decision: Output, confidence: Column, reading: Reading) -> Output:
    sure = confidence.numbers()
    is_two_class = len(decision.scores) <= 2
    # Rounding makes 1 - 0.9 the 0.1 that was meant.
    rest = np.round(1 - sure, np.finfo(sure.dtype).precision)
    if not is_two_class:
        rest[~np.isnan(rest)] = 0
    scores = {
        label: np.where(np.isnan(said), np.nan, np.where(said == 1, sure, rest))
        for label, said in decision.scores.items()
    }
    others = "the other class has the rest" if is_two_class else "the other classes score 0"
    reading.note(
        f"{confidence.file}: {confidence.name} was read as the confidence in the class that "
        f"{decision.name} names; {others}."
    )
    return Output(confidence.name, scores, [*decision.columns, confidence], "top-class")


def ranked_output(names: Column, columns: list[Column], wanted: Wanted) -> Output | None:
    """A list of labels beside a list of scores, each row in its own order; None if it is not."""
    cells, codes = names.coded
    separator = _separator(names, wanted)
    lists = [labels_in(cell, separator) for cell in cells]
    if len(columns) < 2 or {len(each) for each in lists} != {len(columns)}:
        return None
    values = np.column_stack([column.numbers() for column in columns])
    scores = {}
    for name in dict.fromkeys(name for each in lists for name in each):
        places = np.array([*(each.index(name) if name in each else -1 for each in lists), -1])[
            codes
        ]
        found = np.where(places < 0, np.nan, values[np.arange(len(places)), places])
        scores[wanted.spellings.find(name) or name] = found
    return Output("scores", scores, [names, *columns])
