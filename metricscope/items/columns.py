"""The columns that items can be filtered by, and the search of their text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.items.conditions import BLANK, Condition, Slice, days_of, numbers_of
from metricscope.items.properties import (
    derived_conditions,
    given_conditions,
    group_condition,
    properties,
)
from metricscope.items.selection import Where
from metricscope.study.base import Study


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is None for what only has levels, such as a weekday; free text has no levels."""

    name: str
    values: "pd.Series[Any] | None"
    condition: Condition | None

    @property
    def is_date(self) -> bool:
        return self.values is not None and pd.api.types.is_datetime64_any_dtype(self.values)

    @property
    def has_range(self) -> bool:
        is_number = self.condition is not None and self.condition.form == "number"
        return is_number or self.is_date

    def numbers(self) -> FloatArray:
        assert self.values is not None
        return days_of(self.values) if self.is_date else numbers_of(self.values)


def column_names(study: Study) -> list[str]:
    """Properties are named without being measured, which for photos takes a while."""
    made = [condition.name for condition in given_conditions(study)]
    return list(dict.fromkeys([*map(str, study.meta.columns), *made, *study.property_names]))


def column(study: Study, name: str) -> Column:
    if name not in (names := column_names(study)):
        raise InputError(name, "the data has no such column", f"Choose one of {listed(names)}.")
    values = study.meta[name] if name in study.meta.columns else None
    if name == study.group_column:
        return Column(name, values, group_condition(study))
    given = next((each for each in given_conditions(study) if each.name == name), None)
    if name not in study.property_names or (given is not None and given.varies):
        return Column(name, values, given)
    derived = next((each for each in derived_conditions(study) if each.name == name), None)
    if derived is None and values is not None:
        return Column(name, values, given)
    return Column(name, pd.Series(properties(study)[name][0]), derived)


def where_of(part: Slice) -> Where:
    return Where(part.condition.name, tuple(part.condition.levels[at] for at in part.levels))


def meeting(study: Study, where: Where) -> BoolArray:
    found, chosen = column(study, where.column), np.zeros(len(study.ids), dtype=bool)
    has_ends = where.low is not None or where.high is not None
    if not (where.levels or has_ends or where.contains):
        return ~chosen
    if where.levels and found.condition is not None:
        wanted = set(where.levels)
        chosen |= np.array([each in wanted for each in found.condition.levels])[
            found.condition.codes
        ]
    elif BLANK in where.levels and found.values is not None:
        chosen |= found.values.isna().to_numpy()
    if has_ends:
        if not found.has_range:
            raise InputError(found.name, "holds no numbers or dates", "Choose among its values.")
        numbers = found.numbers()
        low = -np.inf if where.low is None else where.low
        chosen |= (numbers >= low) & (numbers <= (np.inf if where.high is None else where.high))
    if where.contains and found.values is not None:
        chosen |= _containing(study, ("column", found.name), found.values, where.contains)
    return chosen


def searched(study: Study, text: str) -> BoolArray:
    """The items whose id or text holds these very characters, in either case."""
    found = _containing(study, "ids", study.ids, text)
    if (name := study.text_column) is None:
        return found
    return found | _containing(study, ("column", name), study.meta[name], text)


def named(study: Study, ids: tuple[str, ...]) -> BoolArray:
    found = pc.is_in(as_text(study.ids), pa.array(ids, pa.large_string()))
    return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)


def as_text(values: "pd.Series[Any] | pd.Index") -> pa.Array:
    return pa.array(values.astype("string[pyarrow]")).cast(pa.large_string())


def _folded(texts: pa.Array) -> pa.Array:
    """By way of capitals, so that letters with two small forms, as sigma has, are one."""
    return pc.utf8_lower(pc.utf8_upper(texts))


def _containing(
    study: Study, key: object, values: "pd.Series[Any] | pd.Index", text: str
) -> BoolArray:
    texts = study.remember(("folded", key), lambda: _folded(as_text(values)))
    found = pc.match_substring(texts, _folded(pa.array([text]))[0].as_py())
    return np.asarray(found.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)
