"""One column of a table, read as text, numbers or yes/no on demand."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray, IntArray
from metricscope.errors import InputError
from metricscope.readers.tables import words
from metricscope.readers.tables.numerals import DecimalMark, is_number, parse_numbers
from metricscope.study.labels.study import UNKNOWN

Marks = NDArray[np.int8]
TEXT = pa.large_string()

_SAMPLE = 200
_YES_NO = words.YES | words.NO | words.TICKS | {"-1"}


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are numbers, timestamps or trimmed text; a blank is null.

    `rows` holds each cell's row in the file, counted from 1 as a spreadsheet does.
    """

    name: str
    cells: pa.ChunkedArray
    file: str
    rows: IntArray
    decimal_mark: DecimalMark = "point"

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def key(self) -> str:
        return words.key(self.name)

    @property
    def is_text(self) -> bool:
        return bool(self.cells.type == TEXT)

    @property
    def text(self) -> pa.ChunkedArray:
        return self.cells.cast(TEXT)

    @cached_property
    def sample(self) -> list[str]:
        """The first few filled cells, which settle most questions without reading the rest."""
        cells = self.cells.drop_null() if self.cells.null_count else self.cells
        return list(cells.slice(0, _SAMPLE).cast(TEXT).to_pylist())

    @cached_property
    def is_unique(self) -> bool:
        if not self.sample or len(set(self.sample)) < len(self.sample):
            return False
        distinct = pc.unique(self._hashable)  # Twice as quick as `count_distinct`.
        return bool(len(distinct) - distinct.null_count == len(self) - self.cells.null_count)

    @property
    def _hashable(self) -> pa.ChunkedArray:
        return self.cells if pa.types.is_integer(self.cells.type) else self.text

    @cached_property
    def coded(self) -> tuple[list[str], NDArray[np.signedinteger[Any]]]:
        """The distinct cells, and each row's place among them; -1 for a blank."""
        encoded = self._hashable.combine_chunks().dictionary_encode()
        cells, codes = encoded.dictionary.cast(TEXT).to_pylist(), encoded.indices.fill_null(-1)
        return cells, (codes.cast(pa.int8()) if len(cells) < 100 else codes).to_numpy()

    @cached_property
    def _parsed(self) -> tuple[FloatArray, int]:
        if pa.types.is_floating(self.cells.type):
            return self.cells.to_numpy(), -1
        if pa.types.is_integer(self.cells.type):
            return self.cells.cast(pa.float64(), safe=False).to_numpy(), -1
        values, first_bad = parse_numbers(self.text, self.decimal_mark)
        return values.to_numpy(), first_bad

    @cached_property
    def looks_numeric(self) -> bool:
        """Whether at least half of the first cells are numbers. `numbers` insists on them all."""
        if not self.is_text:
            return not pa.types.is_temporal(self.cells.type)
        cells = [cell for cell in self.sample if words.plain(cell) not in words.MISSING]
        return 2 * sum(is_number(cell) or "inf" in cell.lower()[:4] for cell in cells) >= len(cells)

    @property
    def is_numeric(self) -> bool:
        return self.looks_numeric and self._parsed[1] < 0

    def numbers(self) -> FloatArray:
        """Floats in the precision they were stored in, NaN where missing."""
        values, first_bad = self._parsed
        if first_bad >= 0:
            raise self.error(first_bad, "is not a number", "Correct it, or leave the cell empty.")
        return values

    @cached_property
    def has_fractions(self) -> bool:
        if not self.looks_numeric or pa.types.is_integer(self.cells.type) or self.is_yes_no:
            return False
        values = self._parsed[0]
        return any(bool((np.floor(part) < part).any()) for part in (values[:_SAMPLE], values))

    @cached_property
    def in_unit_range(self) -> bool:
        if not self.looks_numeric:
            return False
        values = self._parsed[0]
        return not (((values < 0) | (values > 1)) & np.isfinite(values)).any()

    @cached_property
    def answers(self) -> frozenset[str] | None:
        """The different answers in a yes/no column, or None if it is not one."""
        if not _answers(self.sample) <= _YES_NO:
            return None
        if pa.types.is_integer(self.cells.type):
            low, high = (end.as_py() or 0 for end in pc.min_max(self.cells).values())
            if low >= 0 and high <= 1:
                return frozenset({str(low), str(high)})
        found = _answers(self.coded[0])
        # F and T, or Y and X, are more often codes for something else.
        is_code = ("x" in found and found & words.YES) or found in ({"f"}, {"t", "n"})
        return found if found <= _YES_NO and not is_code else None

    @property
    def is_yes_no(self) -> bool:
        return bool(self.answers)

    def marks(self, minus_one: int = 0) -> Marks:
        """1, 0 or UNKNOWN. In a column of nothing but ticks, a blank means no."""
        if pa.types.is_integer(self.cells.type) and self.answers and "-1" not in self.answers:
            return np.asarray(self.cells.cast(pa.int8()).fill_null(UNKNOWN).to_numpy())
        meaning = {
            **dict.fromkeys(words.MISSING, UNKNOWN),
            **dict.fromkeys(words.YES | words.TICKS, 1),
            **dict.fromkeys(words.NO, 0),
            "-1": minus_one,
        }
        distinct, codes = self.coded
        marks = [meaning.get(_answer(cell)) for cell in distinct]
        if None in marks:
            row = int(np.argmax(codes == marks.index(None)))
            raise self.error(row, "is neither yes nor no", "Use 1 or 0, or leave the cell empty.")
        blank = 0 if self.answers and self.answers <= words.TICKS else UNKNOWN
        return np.array([*marks, blank], dtype=np.int8).take(codes)

    def take(self, positions: pa.Array, rows: IntArray) -> "Column":
        return replace(self, cells=self.cells.take(positions), rows=rows)

    def error(self, position: int, cause: str, fix: str) -> InputError:
        cell = str(self.cells[position].as_py())
        shown = cell if len(cell) <= 40 else f"{cell[:40]}…"
        place = f"row {self.rows[position]}, column {self.name}"
        return InputError(self.file, f"{shown!r} {cause}", fix, place)


def _answer(cell: str) -> str:
    """A cell in lower case, with 1, 1.0 and 1e+00 alike."""
    text = words.plain(cell)
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return text
    is_padded = text.isdigit() and len(text) > 1
    return str(int(number)) if number in (-1, 0, 1) and not is_padded else text


def _answers(cells: list[str]) -> frozenset[str]:
    return frozenset(_answer(cell) for cell in set(cells)) - words.MISSING
