"""Metadata as conditions: columns of levels by which items can be sliced."""

import calendar
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.stats.bins import bin_starts
from metricscope.formatting import joined

BLANK = "blank"
Form = Literal["category", "number", "date", "weekday", "hour"]
_WEEKDAY, _HOUR = "{} (weekday)", "{} (hour)"
_HOURS_IN_LEVEL = 4
_MANY_NAMES = 50
_REPEATS = 5
_GRADES = (
    *("none", "very low", "low", "light", "mild", "small", "medium", "moderate"),
    *("large", "high", "heavy", "very high", "severe", "extreme"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Condition:
    """Each item's level. The first `ordered` levels ascend; a blank level comes last.

    `spans` has the lowest and highest value of each ordered level. `encode` gives the levels of
    other values of the `source` column, with `len(levels)` for one never seen. A condition that
    is `slices_only` says nothing about how the sample was drawn.
    """

    name: str
    source: str
    form: Form
    levels: tuple[str, ...]
    codes: IntArray
    encode: Callable[["pd.Series[Any]"], IntArray]
    spans: tuple[tuple[str, str], ...] = ()
    slices_only: bool = False
    units: str = ""

    @property
    def ordered(self) -> int:
        return len(self.spans)

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.codes, minlength=len(self.levels))

    @property
    def varies(self) -> bool:
        return bool(np.count_nonzero(self.sizes) > 1)

    def slices(self) -> Iterator["Slice"]:
        """Every level, and for ordered levels each run from either end up to half the items."""
        yield from (Slice(self, (level,)) for level in range(len(self.levels)))
        sizes = self.sizes
        for length in range(2, self.ordered):
            for run in (range(length), range(self.ordered - length, self.ordered)):
                if sizes[run].sum() <= 0.55 * len(self.codes):
                    yield Slice(self, tuple(run))


@dataclass(frozen=True)
class Slice:
    """The items at some levels of one condition."""

    condition: Condition
    levels: tuple[int, ...]

    @property
    def items(self) -> BoolArray:
        chosen = np.zeros(len(self.condition.levels), dtype=bool)
        chosen[list(self.levels)] = True
        return chosen[self.condition.codes]

    @property
    def name(self) -> str:
        spans, first, last = self.condition.spans, self.levels[0], self.levels[-1]
        if last < len(spans) and last - first + 1 == len(self.levels):
            return _span(spans[first][0], spans[last][1])
        return joined([self.condition.levels[level] for level in self.levels], last="or")

    @property
    def name_with_units(self) -> str:
        blank = any(self.condition.levels[level] == BLANK for level in self.levels)
        return self.name if blank else self.name + self.condition.units

    @property
    def where(self) -> str:
        """The slice as part of a sentence: "on Mondays", "where age is 60 to 74"."""
        names = [self.condition.levels[level] for level in self.levels]
        if self.condition.form == "weekday" and BLANK not in names:
            return "on " + joined([f"{name}s" for name in names], most=7)
        return f"where {self.condition.name} is {self.name_with_units}"


def conditions_of(name: str, values: "pd.Series[Any]") -> list[Condition]:
    """The conditions that one column gives: none if it is empty or names each item."""
    if values.isna().all():
        return []
    if pd.api.types.is_datetime64_any_dtype(values):
        hour = [_hour(name, values)] if has_clock(values) else []
        return [_weekday(name, values), *hour, _date(name, values)]
    if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
        return [
            replace(_binned(name, values, numbers_of, _number_text), slices_only=_counts(values))
        ]
    if values.nunique() <= max(_MANY_NAMES, len(values) / 2) and not values.dropna().is_unique:
        return [category(name, values)]
    return []


def names_made_from(name: str, values: "pd.Series[Any]") -> list[str]:
    """Those of the column's conditions that are not called after it alone, without the work."""
    if not pd.api.types.is_datetime64_any_dtype(values) or values.isna().all():
        return []
    return [_WEEKDAY.format(name), *[_HOUR.format(name)] * has_clock(values)]


def has_clock(times: "pd.Series[Any]") -> bool:
    """Whether these are more than dates."""
    known = _times(times).dropna()
    return bool((known != known.dt.normalize()).any())


def _number_text(value: float) -> str:
    if value == round(value) or abs(value) >= 1000:
        return f"{value:.0f}" if abs(value) < 10_000 else f"{value:,.0f}"
    return f"{value:.4g}" if abs(value) >= 100 else f"{value:.3g}"


def value_text(value: Any) -> str:
    if pd.isna(value):
        return BLANK
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def category(name: str, values: "pd.Series[Any]") -> Condition:
    """A level for each distinct value; in order, if they are grades such as low and high."""
    names = sorted({value_text(value) for value in values.dropna().unique()} - {BLANK})
    graded = len(names) > 2 and all(level.lower() in _GRADES for level in names)
    if graded:
        names.sort(key=lambda level: _GRADES.index(level.lower()))
    position = {level: index for index, level in enumerate(names)} | {BLANK: -1}

    def find(column: "pd.Series[Any]") -> IntArray:
        codes, distinct = pd.factorize(column)
        found = [position.get(value_text(value), len(names)) for value in distinct]
        return np.array([*found, -1], dtype=np.int64)[codes]

    spans = [(level, level) for level in names] if graded else []
    return _condition(name, name, "category", names, values, find, spans)


def _condition(
    name: str,
    source: str,
    form: Form,
    names: Sequence[str],
    values: "pd.Series[Any]",
    find: Callable[["pd.Series[Any]"], IntArray],
    spans: Sequence[tuple[str, str]] = (),
) -> Condition:
    """`find` gives -1 for a blank and `len(names)` for a value that has no level."""
    own = find(values)
    levels = (*names, BLANK) if (own < 0).any() else tuple(names)

    def coded(found: IntArray) -> IntArray:
        return np.select([found < 0, found == len(names)], [len(names), len(levels)], found)

    return Condition(
        name=name,
        source=source,
        form=form,
        levels=levels,
        codes=coded(own),
        encode=lambda column: coded(find(column)),
        spans=tuple(spans),
    )


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def numbers_of(column: "pd.Series[Any]") -> FloatArray:
    return pd.to_numeric(column, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)


def _counts(values: "pd.Series[Any]") -> bool:
    """Whether the column just numbers the items, as a row number does."""
    numbers = numbers_of(values)
    in_turn = values.is_monotonic_increasing or np.ptp(numbers) == len(numbers) - 1
    return bool(values.is_unique and in_turn and (numbers == np.round(numbers)).all())


def _times(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Local wall-clock times."""
    if not pd.api.types.is_datetime64_any_dtype(column):
        column = pd.to_datetime(column.astype("string"), errors="coerce", format="mixed", utc=True)
    return pd.Series(column.dt.tz_localize(None))


def _distinct_spans(
    starts: FloatArray, ends: FloatArray, as_text: Callable[[float], str]
) -> list[tuple[str, str]]:
    """The ends of each bin, with no more digits than it takes to tell the bins apart."""
    fewest = max(4, len(f"{np.abs([starts, ends]).max(initial=0):.0f}"))
    for write in (as_text, *(f"{{:.{digits}g}}".format for digits in range(fewest, 18))):
        spans = [(write(low), write(high)) for low, high in zip(starts, ends, strict=True)]
        if len(set(spans)) == len(spans):
            break
    return spans


def _binned(
    name: str,
    values: "pd.Series[Any]",
    as_numbers: Callable[["pd.Series[Any]"], FloatArray],
    as_text: Callable[[float], str],
) -> Condition:
    numbers = as_numbers(values)
    starts, ordered = bin_starts(numbers), np.sort(numbers[np.isfinite(numbers)])
    ends = ordered[np.searchsorted(ordered, np.append(starts, np.inf)[1:]) - 1]
    spans = _distinct_spans(starts, ends, as_text)
    is_discrete = (starts == ends).all() and len(ordered) >= _REPEATS * len(starts)

    def find(column: "pd.Series[Any]") -> IntArray:
        found = as_numbers(column)
        levels = np.searchsorted(starts[1:], found, "right")
        if is_discrete:
            levels[~np.isin(found, starts)] = len(starts)
        return np.where(np.isfinite(found), levels, -1)

    return _condition(name, name, "number", [_span(*span) for span in spans], values, find, spans)


def days_of(column: "pd.Series[Any]") -> FloatArray:
    return numbers_of((_times(column) - pd.Timestamp(0)).dt.days)


def day_text(day: float) -> str:
    return str(np.datetime64(int(day), "D"))


def _date(name: str, values: "pd.Series[Any]") -> Condition:
    # Live data is always later, so the date itself cannot show a biased sample.
    return replace(_binned(name, values, days_of, day_text), form="date", slices_only=True)


def _weekday(name: str, values: "pd.Series[Any]") -> Condition:
    def find(column: "pd.Series[Any]") -> IntArray:
        return np.asarray(_times(column).dt.day_of_week.fillna(-1), dtype=np.int64)

    return _condition(_WEEKDAY.format(name), name, "weekday", list(calendar.day_name), values, find)


def _hour(name: str, values: "pd.Series[Any]") -> Condition:
    def find(column: "pd.Series[Any]") -> IntArray:
        return np.asarray((_times(column).dt.hour // _HOURS_IN_LEVEL).fillna(-1), dtype=np.int64)

    starts = range(0, 24, _HOURS_IN_LEVEL)
    spans = [(f"{hour:02}:00", f"{hour + _HOURS_IN_LEVEL - 1:02}:59") for hour in starts]
    names = [_span(*span) for span in spans]
    return _condition(_HOUR.format(name), name, "hour", names, values, find, spans)
