"""What sort of thing a Python value is: a path, COCO, a table, an array or a list of images."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from metricscope.errors import InputError

_KINDS = "Give a list, an array, a pandas or Polars object, a COCO dict or a path."
_COCO_FIELDS = {"bbox", "segmentation", "category_id"}


@dataclass(frozen=True)
class Paths:
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Coco:
    content: Any


@dataclass(frozen=True)
class Cells:
    """One column whose cells are not plain numbers: text, lists of labels, or blanks."""

    cells: list[Any]


@dataclass(frozen=True)
class Images:
    """Without `names`, they are known by their places."""

    arrays: Sequence[NDArray[Any]]
    names: Sequence[str] | None = None


Table: TypeAlias = "pd.DataFrame | pd.Series[Any] | pa.Table | Cells"
# An array has one or two dimensions: with more, it is `Images`.
Value: TypeAlias = "Paths | Coco | Images | Table | NDArray[Any]"


def is_coco(value: Any) -> bool:
    if isinstance(value, Mapping):
        notes = value.get("annotations")
        return isinstance(notes, list) and ("images" in value or is_coco(notes))
    is_records = isinstance(value, list | tuple) and value and isinstance(value[0], Mapping)
    return bool(is_records and "image_id" in value[0] and _COCO_FIELDS & set(value[0]))


def sorted_out(value: Any, name: str) -> Value:
    """`name` is what messages call it."""
    if isinstance(value, str | os.PathLike):
        return Paths((os.fsdecode(value),))
    if isinstance(value, pd.Series) and len(value) and _depth(value.iloc[0]) > 1:
        return _from_series_of_images(value, name)
    if isinstance(value, pd.DataFrame | pd.Series | Paths):
        return value
    if is_coco(content := getattr(value, "dataset", value)):  # As pycocotools holds it.
        return Coco(content)
    if isinstance(value, Mapping):
        return _from_mapping(value, name)
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(value, name=getattr(value, "name", None))
    if (table := _from_arrow(value)) is not None:
        return table
    if isinstance(value, list | tuple | range):
        return _from_list(list(value), name)
    return _from_array(as_array(value, name), name)


def as_array(value: Any, name: str) -> NDArray[Any]:
    """A masked array stays masked."""
    try:
        dense = value.toarray() if hasattr(value, "toarray") else value
        array = dense if np.ma.isMaskedArray(dense) else np.asarray(dense)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(name, f"cannot be made an array ({error})", _KINDS) from error
    if not array.ndim:
        raise InputError(name, f"is a single {type(value).__name__}, which is not read", _KINDS)
    if array.dtype.kind == "c" or (array.dtype.kind == "f" and array.itemsize > 8):
        raise InputError(name, f"holds {array.dtype}", "Give real numbers of up to 64 bits.")
    return array


def _from_arrow(value: Any) -> pa.Table | None:
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return pa.table({"": value})
    if not hasattr(value, "__arrow_c_stream__"):
        return None
    if hasattr(value, "columns"):
        return value.to_arrow() if hasattr(value, "to_arrow") else pa.table(value)
    cells = value.to_arrow() if hasattr(value, "to_arrow") else pa.chunked_array(value)
    return pa.table({getattr(value, "name", ""): cells})


def _from_mapping(value: Mapping[Any, Any], name: str) -> Value:
    """Columns by name, or images by name."""
    parts = {str(key): sorted_out(each, f"{name}[{key!r}]") for key, each in value.items()}
    if parts and all(map(is_column, parts.values())):
        return _from_columns(parts, name)
    if parts and all(map(is_image, parts.values())):
        return Images([as_array(each, name) for each in value.values()], list(parts))
    fix = "Give a column for each name, or an array for each image's name."
    raise InputError(name, "is a dict, but neither of columns nor of images", fix)


def _from_series_of_images(value: "pd.Series[Any]", name: str) -> Images:
    """Its index names them, so that two in different orders never pair by place."""
    if not value.index.is_unique:
        raise InputError(name, "its index repeats values", "Give each image a name of its own.")
    return Images([as_array(each, name) for each in value], [*map(str, value.index)])


def is_image(value: Value) -> bool:
    """Whether it could be one picture, with or without an axis of classes."""
    return isinstance(value, np.ndarray) or (isinstance(value, Images) and not value.names)


def is_column(value: Value) -> bool:
    if isinstance(value, pa.Table):
        return bool(value.num_columns == 1)
    return isinstance(value, Cells) or getattr(value, "ndim", None) == 1


def as_series(column: Any) -> "pd.Series[Any]":
    if isinstance(column, pa.Table):
        return pd.Series(pd.arrays.ArrowExtensionArray(column.column(0)))
    return pd.Series(column.cells, dtype=object) if isinstance(column, Cells) else pd.Series(column)


def _from_columns(parts: Mapping[str, Any], name: str) -> pd.DataFrame:
    columns = {key: as_series(each) for key, each in parts.items()}
    if len({len(each) for each in columns.values()}) > 1:
        raise InputError(name, "its columns differ in length", "Give each a value for every row.")
    first, *others = [each.index for each in parts.values() if isinstance(each, pd.Series)] or [
        next(iter(columns.values())).index
    ]
    if not all(map(first.equals, others)):
        fix = "Make a DataFrame of them, which lines them up."
        raise InputError(name, "its columns have different indexes", fix)
    return pd.DataFrame({key: each.set_axis(first) for key, each in columns.items()})


def _are_paths(items: Sequence[Any]) -> bool:
    """Names of classes are not paths, even where there are folders of those names."""
    if all(isinstance(each, os.PathLike) for each in items):
        return True
    return all(
        isinstance(each, str | os.PathLike)
        and (PurePath(each).suffix or os.sep in os.fspath(each))
        and os.path.exists(os.path.expanduser(each))
        for each in items
    ) and len(set(items)) == len(items)


def _from_list(items: list[Any], name: str) -> Value:
    if not items:
        return Cells([])
    if _are_paths(items):
        return Paths(tuple(map(os.fsdecode, items)))
    first = items[0]
    if all(isinstance(each, Mapping) for each in items):
        return pd.DataFrame(items)
    if _depth(first) > 1:
        return Images([as_array(each, name) for each in items])
    try:
        array = np.ma.array(items) if np.ma.isMaskedArray(first) else np.asarray(items)
    except (TypeError, ValueError, RuntimeError):  # Lists of labels differ in length.
        return Cells(items)
    # NumPy would make text of a number or a NaN that stands among texts.
    return Cells(items) if array.dtype.kind in "OUS" else _from_array(as_array(array, name), name)


def _depth(value: Any) -> int:
    if isinstance(value, list | tuple):
        return 1 + (_depth(value[0]) if value else 0)
    is_array = hasattr(value, "__array__") or hasattr(value, "__array_interface__")
    return np.ndim(value) if is_array and not isinstance(value, Mapping) else 0


def _from_array(array: NDArray[Any], name: str) -> Value:
    if array.dtype.names:
        return pd.DataFrame({field: array[field] for field in array.dtype.names})
    if array.dtype.kind == "O" and not np.ma.isMaskedArray(array):
        return pd.DataFrame(array) if array.ndim == 2 else _from_list(array.tolist(), name)
    while array.ndim in (2, 3) and array.shape[-1] == 1:
        array = array[..., 0]
    return Images(list(array)) if array.ndim > 2 else array


def texts_in(values: Iterable[Any]) -> set[str]:
    """The distinct values as text, with those in lists of labels."""
    nested = (
        each if isinstance(each, list | tuple | set | np.ndarray) else [each] for each in values
    )
    return {str(part) for each in nested for part in each}
