"""The labels that the predictions seem to speak of, which helps to find the truth."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from unicodedata import normalize

from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.label_cells import labels_in, separator_in
from metricscope.readers.tables.table import Table

_MOST_CELLS = 2000


def holds_values(column: Column) -> bool:
    return column.looks_numeric or column.is_yes_no


def looks_like_probability(column: Column) -> bool:
    return column.has_fractions and column.in_unit_range


def could_score(column: Column, others: words.Words) -> bool:
    """Whether a column named after a label, with these other words, holds a model's output.

    One named plainly may hold spoilt numbers, so that its faults are told and not passed over.
    """
    if not words.ABOUT_MODEL.isdisjoint(others):
        return False
    if not holds_values(column):
        return words.SCORE.issuperset(others) and (bool(others) or _has_figures(column))
    return not others or not words.MODEL.isdisjoint(others) or looks_like_probability(column)


def _has_figures(column: Column) -> bool:
    return all(len(cell) < 20 and re.search(r"\d[.,]\d", cell) for cell in column.sample[:5])


def _names_in(columns: Iterable[Column]) -> set[str]:
    found: set[str] = set()
    for column in columns:
        if column.is_text and not column.has_fractions:
            cells = column.coded[0][:_MOST_CELLS]
            separator = separator_in(cells, lambda _: False)
            found.update(name for cell in cells for name in labels_in(cell, separator))
    return found


def _labels_named(text: str, labels: Sequence[str]) -> set[str]:
    """The labels that end a map's pairs, before it is known which parts there are."""
    return {
        label
        for label in labels
        if re.search(rf'=\s*(not )?{re.escape(label)}\s*"?(,|$)', normalize("NFC", text))
    }


class Offers:
    def __init__(self, tables: Sequence[Table], reading: Reading) -> None:
        self.tables, self._reading = tables, reading
        self.columns = [column for table in tables for column in table]
        self._named: dict[str, list[tuple[Column, words.Words]]] = defaultdict(list)
        self.spellings: set[str] = set()
        for column in self.columns:
            for run, before, after in words.splits(column.name):
                self._named[words.key(run)].append((column, before + after))
                self.spellings.add(run)
        for family in (family for table in tables for family in table.spread.values()):
            for label, column in family.items():
                self._named[words.key(label)].append((column, ()))
                self.spellings.add(label)

    def scoring(self, label: str, besides: Column | None = None) -> list[Column]:
        """The columns that could hold this label's scores."""
        named = self._named.get(words.key(label), [])
        return [each for each, others in named if each is not besides and could_score(each, others)]

    @property
    def cells(self) -> int:
        """How many the tables of predictions hold, once a long one has been spread."""
        spread = (family for table in self.tables for family in table.spread.values())
        return sum(map(len, self.columns)) + sum(len(c) for each in spread for c in each.values())

    def mapped(self, labels: Sequence[str]) -> set[str]:
        """Those of these labels that the user has given a column of scores."""
        maps = (self._reading.chosen(LABEL_MAP, table.source) or "" for table in self.tables)
        return {label for text in maps for label in _labels_named(text, labels)}

    @cached_property
    def _predicted(self) -> set[str]:
        return _names_in(each for each in self.columns if words.names_output(each.name))

    @cached_property
    def decided(self) -> set[str]:
        """The labels in any column that could hold predicted classes or lists."""
        return self._predicted | _names_in(
            c for c in self.columns if words.only(c.name, words.TRUTH)
        )

    def is_scored(self, label: str) -> bool:
        return bool(self.scoring(label))

    def is_predicted(self, label: str) -> bool:
        """Whether a model scores this label or gives it as a decision."""
        return self.is_scored(label) or label in self._predicted

    @property
    def has_plain_output(self) -> bool:
        """Whether some column is called just `score`, `y_pred` or the like."""
        return any(
            words.names_output(column.name) and words.only(column.name, words.ROLE)
            for column in self.columns
        )
