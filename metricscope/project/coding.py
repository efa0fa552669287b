"""Entries as JSON, by the types of their dataclasses. Infinity is written as Python writes it."""

import json
import math
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, get_args, get_origin

import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from metricscope.project.entries import Key, type_at
from metricscope.project.project import Dataset
from metricscope.readers.files import InputFile

# What a value of the wrong shape raises, from `json`, `cattrs` or a dataclass's own check.
MISFITS = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError),
    cattrs.errors.CattrsError,
)


class Coder:
    """The store and the exported file differ only in how they write and read a file.

    A field that is missing takes its default. One that is unknown is refused, not dropped.
    """

    def __init__(
        self, write_file: Callable[[InputFile], Any], read_file: Callable[[Any], InputFile]
    ) -> None:
        self._converter = converter = cattrs.Converter(
            forbid_extra_keys=True, detailed_validation=False
        )
        for kind in (str, int, bool, float):
            converter.register_structure_hook(kind, _strictly)
            converter.register_unstructure_hook(kind, kind)
        converter.register_unstructure_hook(datetime, datetime.isoformat)
        converter.register_structure_hook(datetime, _time)
        converter.register_unstructure_hook(InputFile, write_file)
        converter.register_structure_hook(InputFile, lambda record, _: read_file(record))
        converter.register_unstructure_hook_factory(_has_tuple_keys, self._pairs_writer)
        converter.register_structure_hook_factory(_has_tuple_keys, self._pairs_reader)
        converter.register_unstructure_hook(
            Dataset, make_dict_unstructure_fn(Dataset, converter, _cattrs_include_init_false=True)
        )
        self._unmarked = make_dict_structure_fn(Dataset, converter)
        converter.register_structure_hook(Dataset, self._dataset)

    def write(self, key: Key, value: Any) -> Any:
        return self._converter.unstructure(value, type_at(key))

    def read(self, key: Key, data: Any) -> Any:
        """Raises one of MISFITS."""
        return self._converter.structure(data, type_at(key))

    def _dataset(self, data: Any, kind: type) -> Dataset:
        dataset = self._unmarked({name: data[name] for name in data if name != "mark"}, kind)
        object.__setattr__(dataset, "mark", _strictly(data.get("mark", dataset.mark), str))
        return dataset

    def _pairs_writer(self, kind: Any) -> Callable[[Any], Any]:
        return lambda value: self._converter.unstructure(list(value.items()), _pairs(kind))

    def _pairs_reader(self, kind: Any) -> Callable[[Any, Any], Any]:
        return lambda data, _: dict(self._converter.structure(data, _pairs(kind)))


def as_text(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"))


def key_from(data: Any) -> Key:
    return tuple(_strictly(part, str) for part in _strictly(data, list))


def _strictly(data: Any, kind: type) -> Any:
    if kind is float and type(data) is int:
        return float(data)
    if type(data) is not kind or (isinstance(data, float) and math.isnan(data)):
        raise ValueError(f"{data!r:.40} is not of the kind {kind.__name__}")
    if isinstance(data, str):
        data.encode()  # Half of a surrogate pair could never be shown.
    return data


def _time(data: Any, _: type) -> datetime:
    time = datetime.fromisoformat(data).astimezone(UTC)
    if not 1970 < time.year < 9999:
        raise ValueError(f"{data} is not a likely time")
    return time


def _has_tuple_keys(kind: Any) -> bool:
    return get_origin(kind) is dict and get_origin(get_args(kind)[0]) is tuple


def _pairs(kind: Any) -> Any:
    return list[tuple[get_args(kind)]]  # type: ignore[misc]
