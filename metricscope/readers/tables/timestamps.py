"""Dates and times, as the clock on the wall showed them."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column

_TIME = r"([T ,]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?)?"
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?" + _TIME)
_YEAR_LAST = re.compile(r"\d\d?[-/.]\d\d?([-/.]\d{4}|/\d\d)" + _TIME)
_MONTH_NAMED = re.compile(
    r"([A-Za-z]{3,9},? )?(\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?),?[ -]\d{4}" + _TIME
)
_ZONE = r"(\d:\d\d(?:[.,]\d+)?) ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$"
_DAY_FIRST, _MONTH_FIRST = "day first", "month first"
_DAY = 86_400
# The numbers that stand for the years from about 1980 to 2070, their unit in seconds and origin.
_COUNTED_FROM = (
    (3e8, 3.2e9, 1, "1970-01-01", "seconds since 1970, in UTC"),
    (3e11, 3.2e12, 1e-3, "1970-01-01", "milliseconds since 1970, in UTC"),
    (29_000, 62_000, _DAY, "1899-12-30", "a spreadsheet's day numbers"),
)


def as_timestamps(column: Column, source: str, reading: Reading) -> pd.Series | None:
    """None unless every filled cell is a date. An offset from UTC is dropped, not applied."""
    if pa.types.is_timestamp(column.cells.type):
        return pd.Series(column.cells.to_pandas()).dt.tz_localize(None)
    sample = [re.sub(_ZONE, r"\1", cell) for cell in column.sample if _is_filled(cell)]
    patterns = (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAMED)
    pattern = next((p for p in patterns if sample and all(map(p.fullmatch, sample))), None)
    if pattern is None:
        return _from_numbers(column, reading)
    cells, codes = column.coded
    text = pc.replace_substring_regex(pa.array(cells), _ZONE, r"\1").to_pandas()
    filled = ~text.str.lower().isin(words.MISSING)
    if pattern is _YEAR_LAST:
        text = _year_first(text.where(filled), column, source, reading)
    parsed = pd.to_datetime(text.where(filled), format="ISO8601", errors="coerce")
    try:
        if (rest := parsed.isna() & filled).any():
            parsed[rest] = pd.to_datetime(text[rest], format="mixed")
    except (ValueError, TypeError, OverflowError):
        reading.note(f"{column.file}: {column.name} was kept as text, as not all of it is dates.")
        return None
    return pd.Series(parsed.array.take(codes, allow_fill=True))


def _is_filled(cell: str) -> bool:
    return cell.lower() not in words.MISSING


def _year_first(text: pd.Series, column: Column, source: str, reading: Reading) -> pd.Series:
    parts = text.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.](\d+)(.*)")
    could_be_month = [not (pd.to_numeric(parts[at]) > 12).any() for at in (0, 1)]
    is_open = all(could_be_month)
    order = _DAY_FIRST if could_be_month[1] else _MONTH_FIRST
    if is_open:
        order = reading.choose(
            "date-order",
            title=f"The order of dates in {column.file}",
            guess=_DAY_FIRST,
            among=(_DAY_FIRST, _MONTH_FIRST),
            why="no date shows which it is",
            source=source,
            file=column.file,
        )
        reading.note(
            f"{column.file}: the dates in {column.name}, such as {column.sample[0]}, could be day "
            f"first or month first, and were read {order}. Set --date-order to change that."
        )
    day, month = (parts[0], parts[1]) if order == _DAY_FIRST else (parts[1], parts[0])
    century = (parts[2] < "69").map({True: "20", False: "19"})
    year = parts[2].where(parts[2].str.len() > 2, century + parts[2])
    iso = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[3].str.replace(",", "")
    return pd.Series(iso.fillna(text))


def _from_numbers(column: Column, reading: Reading) -> pd.Series | None:
    if not words.has(column.name, words.TIME) or not column.is_numeric:
        return None
    values = pd.Series(column.numbers(), dtype="float64")
    if values.min() >= 1900_01_01 and values.max() <= 2099_12_31:
        dates = pd.to_datetime(values.map("{:.10g}".format), format="%Y%m%d", errors="coerce")
        if dates.count() == values.count():
            reading.note(f"{column.file}: the numbers in {column.name} were read as YYYYMMDD.")
            return pd.Series(dates)
    for low, high, unit, origin, meaning in _COUNTED_FROM:
        is_duration = unit == _DAY and words.has(column.name, frozenset({"time"}))
        if low <= values.min() and values.max() <= high and not is_duration:
            reading.note(f"{column.file}: the numbers in {column.name} were read as {meaning}.")
            elapsed = pd.to_timedelta(values * unit, "s").dt.round("ms")
            return pd.Series(pd.Timestamp(origin) + elapsed)
    return None
