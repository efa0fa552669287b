"""Giving the truth and every model the same labels, and saying where they differed."""

import numpy as np

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import Marks
from metricscope.readers.tables.gaps import Scores
from metricscope.readers.tables.label_cells import Spellings
from metricscope.readers.tables.truth import Truth


def reconcile(
    truth: Truth, models: dict[str, Scores], dropped: dict[str, int], reading: Reading
) -> tuple[dict[str, Marks], dict[str, Scores]]:
    marks = dict(truth.marks)
    for model, scores in models.items():
        _settle_extra_labels(model, scores, marks, truth, reading)
    if not any(label in scores for scores in models.values() for label in marks):
        cause = f"has none of the truth's labels ({listed(marks)})"
        raise InputError(listed(models), cause, "Use the same names for labels in both.")
    # One score for one of two classes, or for a class that the user picked, makes one label.
    single = {label for scores in models.values() if len(scores) == 1 for label in scores}
    is_two_class = len(marks) == 2 and truth.others is not None and not truth.has_lists
    is_picked = "positive-label" in reading.guesses and (truth.is_choice or truth.has_lists)
    if len(single) == 1 and (is_two_class or is_picked):
        if not is_two_class and (unscored := [label for label in marks if label not in single]):
            reading.note(f"Only {listed(single)} has scores; left out: {listed(unscored, 20)}.")
        marks = {label: marks[label] for label in single}
    if empty := [label for label in marks if not (marks[label] == 1).any()]:
        reading.note(
            f"No item truly has {listed(empty, 20)}, so AP and recall are undefined there."
        )
    for name, scores in models.items():
        _warn_of_hidden_positives(name, scores, marks, dropped, reading)
    completed = {name: _completed(name, each, marks, reading) for name, each in models.items()}
    _note_reversed(marks, completed, reading)
    return marks, completed


def _settle_extra_labels(
    model: str, scores: Scores, marks: dict[str, Marks], truth: Truth, reading: Reading
) -> None:
    """A label that no cell of the truth names has no positives; one with no column is unknown."""
    extra = {name: scores.pop(name) for name in list(scores) if name not in marks}
    if truth.others is None:
        if extra:
            reading.note(f"{model} has labels that the truth lacks, left out: {listed(extra)}.")
        return
    earlier = Spellings(label for label in marks if label not in truth.marks)
    for name, values in extra.items():
        label = earlier.find(name) or name
        marks[label], scores[label] = truth.others, values


def _completed(model: str, scores: Scores, marks: dict[str, Marks], reading: Reading) -> Scores:
    if lacking := [label for label in marks if label not in scores]:
        reading.warn(
            f"{model} has no scores for {plural(len(lacking), 'label')}, left out of its figures: "
            f"{listed(lacking, 20)}."
        )
    blank = np.full(len(next(iter(marks.values()))) if lacking else 0, np.nan, dtype=np.float32)
    return {label: scores.get(label, blank) for label in marks}


def _warn_of_hidden_positives(
    model: str, scores: Scores, marks: dict[str, Marks], dropped: dict[str, int], reading: Reading
) -> None:
    gaps = ((label, np.isnan(scores[label])) for label in marks if label in scores)
    counts = {
        label: np.count_nonzero(marks[label][gap] == 1) + dropped.get(label, 0)
        for label, gap in gaps
    }
    if hidden := [f"{label} ({count:,})" for label, count in counts.items() if count]:
        reading.warn(
            f"{model} is not scored on some rows that truly have a label, so its recall leaves "
            f"them out and may be too high: {listed(hidden, 4)}."
        )


def _note_reversed(marks: dict[str, Marks], models: dict[str, Scores], reading: Reading) -> None:
    """Scores for the wrong one of two classes give plausible but wrong figures."""
    if len(marks) != 1:
        return
    ((label, truth),) = marks.items()
    for model, scores in models.items():
        yes, no = (scores[label][(truth == mark) & ~np.isnan(scores[label])] for mark in (1, 0))
        if len(yes) and len(no) and np.median(yes) < np.median(no):
            reading.note(
                f"{model} scores the items that are {label} lower than the rest. "
                "Check that its scores are not for the other class."
            )
