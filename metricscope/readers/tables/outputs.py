"""A model's output as found in a table, and the labels that it is matched to."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.label_cells import Spellings
from metricscope.study.labels.study import UNKNOWN


@dataclass(frozen=True, eq=False)
class Wanted:
    """`labels` are in the order that unnamed columns of scores are taken to have.

    `is_open`: the truth names labels in cells, so a label that it never names has no positives.
    `may_guess`: a column may be taken as a score for its values alone.
    """

    labels: tuple[str, ...]
    is_open: bool = False
    aliases: dict[str, str] = field(default_factory=dict)
    truth_name: str = ""
    has_lists: bool = False
    truth_file: str = ""
    may_guess: bool = True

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
    """One model. `name` tells it from the others in its table."""

    name: str
    scores: dict[str, FloatArray]
    columns: list[Column]
    kind: str = "scores"

    @property
    def is_hard(self) -> bool:
        return self.kind in ("classes", "lists") or all(each.is_yes_no for each in self.columns)


def scores_in(column: Column) -> FloatArray:
    """Numbers as they are; yes and no as 1 and 0."""
    if column.answers and (
        column.answers == {"-1", "1"} or not column.looks_numeric or column.answers <= words.TICKS
    ):
        marks = column.marks()
        return np.where(marks == UNKNOWN, np.nan, marks.astype(np.float64))
    return column.numbers()
