"""One label's column of a long table, which may be blank for nearly every item."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from metrics_core.arrays import FloatArray, IntArray
from metricscope.readers.tables.column import Column


class SparseColumn(Column):
    """Holds only the `given` cells and their `places`, and spreads them out when asked."""

    given: Column
    places: IntArray
    length: int

    def __init__(self, given: Column, places: IntArray, length: int) -> None:
        own = {"given": given, "places": places, "length": length}
        vars(self).update(own, name=given.name, file=given.file, decimal_mark=given.decimal_mark)

    def __len__(self) -> int:
        return self.length

    def _positions(self) -> IntArray:
        positions = np.full(self.length, -1)
        positions[self.places] = np.arange(len(self.places))
        return positions

    @property
    def cells(self) -> pa.ChunkedArray:
        positions = self._positions()
        return self.given.cells.take(pa.array(positions, mask=positions < 0))

    @property
    def rows(self) -> IntArray:
        return np.append(self.given.rows, 0)[self._positions()]

    @cached_property
    def sample(self) -> list[str]:
        return self.given.sample

    @property
    def _parsed(self) -> tuple[FloatArray, int]:
        given, first_bad = self.given._parsed
        values = np.full(self.length, np.nan, dtype=given.dtype)
        if first_bad >= 0:
            return values, int(self.places[first_bad])
        values[self.places] = given
        return values, -1

    def take(self, positions: pa.Array, rows: IntArray) -> Column:
        found = np.append(self._positions(), -1)[positions.fill_null(-1).to_numpy()]
        places = np.flatnonzero(found >= 0)
        given = self.given.take(pa.array(found[places]), self.given.rows[found[places]])
        return SparseColumn(given, places, len(found))
