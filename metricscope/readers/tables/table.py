"""A table, whatever format it came in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column

NONE = "(none)"
INDEX = "(index)"
EACH_LABEL = "(one for each label)"
# Marks the Parquet that holds a table from memory.
ONLY_DATA = b"metricscope.only_data"
_MUCH = 0.2


@dataclass(frozen=True)
class Cells:
    """What a format's reader finds: named arrays, and the file's row number for the first cell.

    With `only_data`, every row is an item, even one that is blank or looks like a total.
    """

    names: Sequence[str]
    arrays: Sequence[pa.ChunkedArray | pa.Array]
    first_row: int = 1
    separator: str = ""
    only_data: bool = False


@dataclass(eq=False)
class Table:
    """Readers remove each column that they use, so what remains is metadata.

    `spread` holds the columns of a long table that vary within an item: by name, then by label.
    Once joined to the truth, `rows` is 0 for an item that this table lacks. `model_column`
    is what it was split by, if it is one model's part of a file. Where the truth came from another
    model's table, `unmatched` holds the rows which that one lacks.
    """

    file: str
    source: str
    columns: dict[str, Column]
    rows: IntArray
    id: Column | None = None
    spread: dict[str, dict[str, Column]] = field(default_factory=dict)
    model_column: str = ""
    unmatched: "Table | None" = None

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Column]:
        return iter(list(self.columns.values()))

    def find(self, name: str) -> Column | None:
        """The column of this name, or else the only one with another spelling of it."""
        if name in self.columns:
            return self.columns[name]
        wanted = words.key(name)
        alike = [column for column in self if column.key == wanted]
        return alike[0] if len(alike) == 1 else None

    def remove(self, columns: Sequence[Column]) -> None:
        for column in columns:
            self.columns.pop(column.name, None)

    def keep_rows(self, positions: IntArray) -> None:
        """Rearrange the rows; -1 gives a blank one. Only one column is held twice at a time."""
        if len(positions) == len(self) and (positions == np.arange(len(self))).all():
            return
        wanted = pa.array(positions, mask=positions < 0)
        self.rows = np.where(positions < 0, 0, self.rows[positions])
        for group in (self.columns, *self.spread.values()):
            for name in group:
                group[name] = group[name].take(wanted, self.rows)
        if self.id is not None:
            self.id = self.id.take(wanted, self.rows)

    def named(self, text: str) -> list[Column]:
        """The columns that an option names: one, or several with commas between."""
        if (column := self.find(text)) is not None:
            return [column]
        found = [self.find(part.strip()) for part in text.split(",")]
        return [] if None in found else [each for each in found if each is not None]

    def chosen(self, reading: Reading, option: str) -> list[Column]:
        """The columns that the user set for this option, if any."""
        text = reading.chosen(option, self.source)
        return self.named(text) if text else []

    def choose(
        self, reading: Reading, option: str, title: str, guess: str | None, why: str, *others: str
    ) -> str:
        """Offer the columns, after `others` and any list of columns that the user typed."""
        if not self.columns:
            fix = "Give the truth and the scores a column each, in one table or in two."
            raise InputError(self.file, f"lacks {title.lower()}", fix)
        typed = [reading.chosen(option, self.source) or ""] if self.chosen(reading, option) else []
        among = dict.fromkeys([*([guess] if guess else []), *others, *typed, *self.columns])
        return self.ask(reading, option, f"{title} in {self.file}", guess, tuple(among), why)

    def ask(
        self,
        reading: Reading,
        option: str,
        title: str,
        guess: str | None,
        among: Sequence[str],
        why: str,
    ) -> str:
        """A choice about this table's source and file."""
        return reading.choose(
            option,
            title=title,
            guess=guess,
            among=among,
            why=why,
            source=self.source,
            file=self.file,
        )


def tell_left_out(reading: Reading, count: int, total: int, text: str) -> None:
    """A note, or a warning if so much was left out that the figures are of something else."""
    (reading.warn if count >= _MUCH * total else reading.note)(text)


def as_choice(columns: Sequence[Column]) -> str | None:
    """These columns as the value of an option."""
    names = [column.name for column in columns]
    if len(names) > 6 or (len(names) > 1 and any("," in name for name in names)):
        return EACH_LABEL
    return ", ".join(names) or None
