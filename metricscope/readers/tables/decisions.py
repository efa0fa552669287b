"""Columns of predicted classes or label lists, with or without a confidence."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.readers.limits import check_dense
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.class_numbers import by_order
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.label_cells import labels_in, memberships, separator_in
from metricscope.readers.tables.outputs import Output, Wanted, complement

_RANK = re.compile(r"[0-9]{1,6}")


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
    if not known and _holds_class_numbers(column, wanted):
        return bool(by_order(_filled(names), wanted))
    return 2 * known >= len(names) or (known > 0 and not column.looks_numeric)


def _filled(names: Iterable[str]) -> set[str]:
    return {name for name in names if words.plain(name) not in words.MISSING}


def _holds_class_numbers(column: Column, wanted: Wanted) -> bool:
    """Against two classes, a column of 0 and 1 is a decision about the positive one."""
    is_named = words.has(column.name, words.PREDICTION) or column.name.isdigit()
    return not column.looks_numeric or (is_named and len(wanted.labels) > 2)


def decision_output(column: Column, wanted: Wanted, kind: str | None) -> Output:
    """1 for each label that a row names. A blank list names none; a blank class is missing."""
    separator = None if kind == "classes" else _separator(column, wanted)
    is_plural = words.has(column.name, words.PLURAL) and column.cells.null_count > 0
    if separator is None and kind != "classes":
        separator = "," if kind == "lists" or wanted.has_lists or is_plural else None
    labels: dict[str, str] = {}

    def rename(uses: Counter[str]) -> dict[str, str]:
        numbered = by_order(filled := _filled(uses), wanted)
        for name in sorted(uses, key=words.natural_order):
            if (label := wanted.spellings.find(name) or numbered.get(name)) or name in filled:
                labels[name] = label or name
        return labels

    rows = memberships(column, separator, rename, wanted.room)
    nothing = np.zeros(len(column), dtype=np.float32)
    if separator is None:
        nothing[~np.any([*rows.values(), nothing], axis=0)] = np.nan
    scores: dict[str, FloatArray] = dict.fromkeys(wanted.labels, nothing)
    scores.update({label: nothing + holds for label, holds in rows.items()})
    parts = {label: name for name, label in labels.items()}
    kind = "classes" if separator is None else "lists"
    return Output(column.name, scores, [column], kind, parts, nothing)


def _is_pipeline_label(column: Column) -> bool:
    """Hugging Face gives each row's top class as `label`, and that class's `score`."""
    return column.name == "label" and not column.looks_numeric


def _shares(confidence: Column) -> FloatArray:
    """A `confidence` of 87 is a percentage, though a `score` of 87 need not be."""
    values = confidence.numbers()
    is_chance = words.has(confidence.name, words.SCORE - {"score", "scores", "logit", "logits"})
    return values / 100 if is_chance and not confidence.in_unit_range else values


def is_top_class(decision: Output, confidence: Column, wanted: Wanted) -> bool:
    """Whether the score is the confidence in whichever class was predicted."""
    if decision.kind == "lists" or not confidence.looks_numeric:
        return False
    scores = _shares(confidence)
    if (((scores < 0) | (scores > 1)) & np.isfinite(scores)).any():
        return False
    if len(wanted.labels) > 2:
        # The likeliest of k classes has at least a kth of the probability.
        return not (scores < 1 / len(wanted.labels) - 0.01).any()
    said = decision.scores[wanted.labels[-1]]
    yes, no = (scores[(said == answer) & ~np.isnan(scores)] for answer in (1, 0))
    if _is_pipeline_label(decision.columns[0]) or decision.parts.keys().isdisjoint(wanted.labels):
        return not (scores < 0.5).any()
    if not len(yes) or not len(no) or min(yes.min(), no.min()) < 0.5:
        return False
    # One class's score would put all its predictions on one side of a threshold.
    return bool(yes.min() <= no.max() and no.min() <= yes.max())


def top_class_output(
    decision: Output, confidence: Column, reading: Reading, classes: int | None = None
) -> Output:
    """`classes` is their number, where the model and the truth call them by different names."""
    sure = _shares(confidence)
    is_two_class = (classes or len(decision.scores)) <= 2
    rest = complement(sure) if is_two_class else np.where(np.isnan(sure), sure, 0)

    def spread(said: FloatArray) -> FloatArray:
        return np.where(np.isnan(said), np.nan, np.where(said == 1, sure, rest))

    unsaid = None if decision.rest is None else spread(decision.rest)
    scores = {
        label: spread(said) if unsaid is None or label in decision.parts else unsaid
        for label, said in decision.scores.items()
    }
    is_lone = len(scores) == 1
    parts = dict.fromkeys(scores, confidence.name) if is_lone else decision.parts
    others = "the other class has the rest" if is_two_class else "the other classes score 0"
    if not np.array_equal(sure, confidence.numbers(), equal_nan=True):
        reading.note(f"{confidence.file}: {confidence.name} is a percentage, so 87 is 0.87.")
    reading.note(
        f"{confidence.file}: {confidence.name} was read as the confidence in the class that "
        f"{decision.name} names; {others}."
    )
    return Output(
        confidence.name, scores, [*decision.columns, confidence], "top-class", parts, unsaid
    )


def ranked_output(names: Column, columns: list[Column], wanted: Wanted) -> Output | None:
    """A list of labels beside a list of scores, each row in its own order; None if it is not."""
    cells, codes = names.coded
    separator = _separator(names, wanted)
    lists = [labels_in(cell, separator) for cell in cells]
    if len(columns) < 2 or {len(each) for each in lists} != {len(columns)}:
        return None
    values = np.column_stack([column.numbers() for column in columns])
    scores, parts = {}, {}
    every = dict.fromkeys(name for each in lists for name in each)
    check_dense(names.file, len(values), len(every), values.size)
    numbered = by_order(every, wanted)
    for name in every:
        places = np.array([*(each.index(name) if name in each else -1 for each in lists), -1])[
            codes
        ]
        found = np.where(places < 0, np.nan, values[np.arange(len(places)), places])
        label = wanted.spellings.find(name) or numbered.get(name, name)
        scores[label], parts[label] = found, name
    return Output("scores", scores, [names, *columns], parts=parts)


def top_few_output(columns: list[Column], wanted: Wanted) -> Output | None:
    """`label_1,score_1,label_2,score_2`: each row's likeliest labels; None if they are not."""
    names: dict[int, Column] = {}
    chances: dict[int, Column] = {}
    for column in columns:
        if len(numbers := _RANK.findall(column.name)) == 1:
            if column.has_fractions and words.has(_RANK.sub(" ", column.name), words.SCORE):
                chances[int(numbers[0])] = column
            elif not column.is_yes_no and names_labels(column, wanted):
                names[int(numbers[0])] = column
    if len(names) < 2 or names.keys() != chances.keys():
        return None
    ranks = sorted(names)
    values = np.column_stack([chances[rank].numbers() for rank in ranks])
    every = sorted(_filled(cell for each in names.values() for cell in each.coded[0]))
    place = {name: at for at, name in enumerate(every)}
    coded = (names[rank].coded for rank in ranks)
    places = np.column_stack(
        [np.array([*(place.get(cell, -1) for cell in cells), -1])[codes] for cells, codes in coded]
    )
    # Numbered models would sometimes agree, and be surer than the one before.
    ordered = np.sort(places, axis=1)
    if ((np.diff(ordered) == 0) & (ordered[:, 1:] >= 0)).any() or (np.diff(values) > 0).any():
        return None
    check_dense(columns[0].file, len(values), len(every), values.size)
    spread = np.full((len(every) + 1, len(values)), np.nan)
    spread[places, np.arange(len(values))[:, None]] = values
    numbered = by_order(every, wanted)
    parts = {wanted.spellings.find(name) or numbered.get(name, name): name for name in every}
    scores = {label: spread[place[name]] for label, name in parts.items()}
    return Output("scores", scores, [*names.values(), *chances.values()], parts=parts)
