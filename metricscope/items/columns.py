"""The columns that items can be filtered by, and the search of their text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.items.conditions import (
    BLANK,
    Condition,
    Slice,
    days_of,
    names_made_from,
    numbers_of,
)
from metricscope.items.properties import (
    derived_conditions,
    group_condition,
    made_from,
    properties,
)
from metricscope.items.selection import Where
from metricscope.study.base import Study

# 0001-01-01 and 9999-12-31, in days since 1970.
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is None for what only has levels, such as a weekday."""

    study: Study
    name: str
    values: "pd.Series[Any] | None"
    source: str | None

    @property
    def is_date(self) -> bool:
        return self.values is not None and pd.api.types.is_datetime64_any_dtype(self.values)

    @property
    def has_range(self) -> bool:
        return self.is_date or (self.values is not None and self.values.dtype.kind in "iuf")

    @cached_property
    def condition(self) -> Condition | None:
        """Its levels, as Trust slices by them. Free text has none."""
        if self.name == self.study.group_column:
            return group_condition(self.study)
        source = self.source
        made = derived_conditions(self.study) if source is None else made_from(self.study, source)
        return next((each for each in made if each.name == self.name), None)

    def numbers(self) -> FloatArray:
        assert self.values is not None
        return days_of(self.values) if self.is_date else numbers_of(self.values)


def _sources(study: Study) -> dict[str, str | None]:
    """By name, the column of the metadata that each is made from; None for a property."""

    def gather() -> dict[str, str | None]:
        own = {str(name): str(name) for name in study.meta.columns}
        made = {each: name for name in own for each in names_made_from(name, study.meta[name])}
        return {**own, **made, **dict.fromkeys(study.property_names), **own}

    return study.remember("column sources", gather)


def column_names(study: Study) -> list[str]:
    """Properties are named without being measured, which for photos takes a while."""
    return list(_sources(study))


def column(study: Study, name: str) -> Column:
    if name not in (sources := _sources(study)):
        raise InputError(name, "the data has no such column", f"Choose one of {listed(sources)}.")
    if (source := sources[name]) is None:
        return Column(study, name, pd.Series(properties(study)[name][0]), None)
    return Column(study, name, study.meta[name] if source == name else None, source)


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
        ends = (end for end in (where.low, where.high) if end is not None)
        if found.is_date and not all(_FIRST_DAY <= end <= _LAST_DAY for end in ends):
            raise InputError(found.name, "its range is not of dates", "Set it again.")
        numbers = found.numbers()
        low = -np.inf if where.low is None else where.low
        chosen |= (numbers >= low) & (numbers <= (np.inf if where.high is None else where.high))
    if where.contains and found.values is not None:
        chosen |= _containing(found.values, where.contains)
    return chosen


def searched(study: Study, text: str) -> BoolArray:
    """The items whose id or text holds these very characters, in either case."""
    found = _containing(study.ids, text)
    if (name := study.text_column) is None:
        return found
    return found | _containing(study.meta[name], text)


def named(study: Study, ids: tuple[str, ...]) -> BoolArray:
    found = pc.is_in(as_text(study.ids), pa.array(ids, pa.large_string()))
    return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)


def as_text(values: "pd.Series[Any] | pd.Index") -> pa.Array:
    return pa.array(values.astype("string[pyarrow]")).cast(pa.large_string())


def _containing(values: "pd.Series[Any] | pd.Index", text: str) -> BoolArray:
    found = pc.match_substring(as_text(values), text, ignore_case=True)
    return np.asarray(found.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)
