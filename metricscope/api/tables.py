"""A table in memory as the bytes of a Parquet file, which keep every number as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from metricscope.api.values import Cells, Table
from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.formats import named_format
from metricscope.readers.tables.table import ONLY_DATA
from metricscope.readers.tables.typed_formats import check_width


@dataclass
class Rows:
    """Only what came from pandas has an `index`. `name` is what messages call it."""

    name: str
    names: list[str]
    arrays: list[pa.Array | pa.ChunkedArray]
    index: pd.Index | None = None

    def __len__(self) -> int:
        return len(self.arrays[0])

    def column(self, name: str) -> pd.Index:
        values: pd.Index = pd.Index(self.arrays[self.names.index(name)].to_pandas())
        return values

    def add_first(self, name: str, values: pd.Index) -> None:
        self.names.insert(0, name)
        self.arrays.insert(0, _from_pandas(values.to_series()))

    def remove(self, name: str) -> None:
        del self.arrays[self.names.index(name)]
        self.names.remove(name)

    def as_file(self) -> InputFile:
        table = pa.Table.from_arrays(self.arrays, self.names, metadata={ONLY_DATA: b"yes"})
        stream = pa.BufferOutputStream()
        parquet.write_table(
            table, stream, compression="none", use_dictionary=False, write_statistics=False
        )
        return InputFile(_file_name(self.name), stream.getvalue().to_pybytes())


def _file_name(name: str) -> str:
    """A model's name must not pass for a folder, or for a file of another format."""
    name = name.replace("/", " ")
    return f"{name} table" if named_format(InputFile(name, b"")) else name


def rows_of(value: "Table | np.ndarray", name: str, role: str) -> Rows:
    index = value.index if isinstance(value, pd.DataFrame | pd.Series) else None
    names, arrays = _columns(value, name)
    if not arrays or not len(arrays[0]):
        raise InputError(name, "is empty", "Give a row for each item.")
    if names == [""] or (len(names) == 1 and role == "pred" and names[0] == "0"):
        names = [_usual_name(arrays[0], role)]
    return Rows(name, names, arrays, index)


def _columns(value: "Table | np.ndarray", name: str) -> tuple[list[str], list[Any]]:
    if isinstance(value, pa.Table):
        return list(value.column_names), list(value.columns)
    if isinstance(value, Cells):
        return [""], [_from_objects(value.cells)]
    if isinstance(value, pd.Series):
        return ["" if value.name is None else heading(value.name)], [_from_pandas(value)]
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return [""], [_from_numpy(value)]
    check_width(name, value.shape[1])
    if isinstance(value, pd.DataFrame):
        return [*map(heading, value.columns)], [_from_pandas(each) for _, each in value.items()]
    return [*map(str, range(value.shape[1]))], [_from_numpy(each) for each in value.T]


def heading(name: object) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _usual_name(cells: pa.Array, role: str) -> str:
    """What the readers will take a lone column for."""
    if role == "meta":
        return role
    if role == "truth":
        return "labels" if pa.types.is_nested(cells.type) else "truth"
    if pa.types.is_floating(cells.type):
        values = cells.cast(pa.float64())
        if pc.any(pc.less(pc.floor(values), values)).as_py():
            return "score"
    return "prediction"


def _from_numpy(values: np.ndarray) -> pa.Array:
    if values.dtype.kind in "OV":
        return _from_objects(values.tolist())
    plain = np.ascontiguousarray(np.ma.getdata(values), values.dtype.newbyteorder("="))
    return pa.array(plain, mask=np.ma.getmaskarray(values) if np.ma.is_masked(values) else None)


def _from_pandas(column: "pd.Series[Any]") -> pa.Array:
    kind = column.dtype
    if isinstance(kind, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _from_pandas(kind.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if isinstance(kind, pd.SparseDtype):
        return _from_pandas(pd.Series(np.asarray(column)))
    if isinstance(kind, pd.IntervalDtype | pd.PeriodDtype) or kind.kind == "c":
        return _as_text(column.tolist())
    return _from_objects(column.tolist()) if kind == np.dtype("O") else pa.array(column)


def _from_objects(cells: Sequence[Any]) -> pa.Array:
    listed = [
        sorted(each, key=str) if isinstance(each, set | frozenset) else each for each in cells
    ]
    try:
        return pa.array(listed, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return _as_text(listed)


def _as_text(cells: Sequence[Any]) -> pa.Array:
    """Cells of mixed types are read as they would be from a CSV file."""
    return pa.array([None if pd.isna(each) is True else str(each) for each in cells], pa.string())
