"""A model's output as found in a table, and the labels that it is matched to."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.label_cells import Spellings
from metricscope.study.labels.study import UNKNOWN

UNNAMED_LABEL, _UNNAMED_OTHER = "positive", "negative"


@dataclass(frozen=True, eq=False)
class Wanted:
    """`labels` are in the order that unnamed columns of scores are taken to have.

    `is_open`: the truth names labels in cells, so a label that it never names has no positives.
    `may_guess`: a column may be taken as a score for its values alone.
    `is_choice`: a row has just one of the labels. `is_flipped`: the user made "no" the positive
    class of a lone label. `names` are the user's names for class numbers. `has_map`: the user
    has said what the columns of this `source` stand for. `room` counts the predictions' cells.
    """

    labels: tuple[str, ...]
    is_open: bool = False
    aliases: dict[str, str] = field(default_factory=dict)
    truth_name: str = ""
    has_lists: bool = False
    truth_file: str = ""
    may_guess: bool = True
    is_choice: bool = False
    is_flipped: bool = False
    names: tuple[str, ...] = ()
    source: str = ""
    has_map: bool = False
    room: int = 0

    @cached_property
    def numbered(self) -> tuple[str, ...]:
        """The labels in the order of a model's class numbers."""
        named = tuple(self.spellings.find(name) or name for name in self.names)
        return named if set(named) >= set(self.labels) else self.labels

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.labels, self.aliases)

    def is_named_like_truth(self, column: Column) -> bool:
        """Predictions are often saved under the truth's heading, or as `label`."""
        if words.has(column.name, words.SURE_TRUTH) or column.name.isdigit():
            return False
        is_same = column.key == words.key(self.truth_name)
        return is_same or words.only(column.name, words.LIKELY_TRUTH | {"class"})


@dataclass(frozen=True, eq=False)
class Output:
    """One model. `name` tells it from the others in its table.

    `parts` gives, by label, the column or predicted class that its scores came from. `rest` is the
    score of a class that is never predicted.
    """

    name: str
    scores: dict[str, FloatArray]
    columns: list[Column]
    kind: str = "scores"
    parts: dict[str, str] = field(default_factory=dict)
    rest: FloatArray | None = None

    @property
    def is_hard(self) -> bool:
        return self.kind in ("classes", "lists") or all(each.is_yes_no for each in self.columns)


def other_class(label: str) -> str:
    """A name for the rows that lack a lone label."""
    if label in (UNNAMED_LABEL, _UNNAMED_OTHER):
        return _UNNAMED_OTHER if label == UNNAMED_LABEL else UNNAMED_LABEL
    return label.removeprefix("not ") if label.startswith("not ") else f"not {label}"


def complement(chances: FloatArray) -> FloatArray:
    """Rounding makes 1 - 0.9 the 0.1 that was meant."""
    return np.round(1 - chances, np.finfo(chances.dtype).precision)


def scores_in(column: Column) -> FloatArray:
    """Numbers as they are; yes and no as 1 and 0."""
    if column.answers and (
        column.answers == {"-1", "1"} or not column.looks_numeric or column.answers <= words.TICKS
    ):
        marks = column.marks()
        return np.where(marks == UNKNOWN, np.nan, marks.astype(np.float64))
    return column.numbers()
