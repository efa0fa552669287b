"""Numbers written as text: decimal commas, thousands marks and percentages."""

import re
from collections.abc import Iterable
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from metricscope.readers.tables import words

DecimalMark = Literal["point", "comma"]

_NUMBER = re.compile(r"[-+−]?(\d[\d.,\s']*|[.,]\d+)(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_FRACTION = re.compile(r"[-+−]?(\d*[.,]\d+(e[-+]?\d+)?|\d+e-\d+|[\d.,]+\s?%)", re.IGNORECASE)
_MARKED = re.compile(r"[-+−]?[\d.,\s']*([.,])\d+(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_COULD_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")
_MARKS = {"point": (r"\.", "[, ']"), "comma": (",", "[. ']")}
_MISSING = pa.array(sorted(words.MISSING), pa.large_string())


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_fraction(cell: str) -> bool:
    return _FRACTION.fullmatch(cell) is not None


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove, and `?` for a number like 1,234."""
    found = set()
    for cell in cells:
        if not (marked := _MARKED.fullmatch(cell)) or cell.count(marked[1]) > 1:
            continue
        if not _COULD_BE_THOUSANDS.fullmatch(cell) or ("." in cell and "," in cell):
            found.add(marked[1])
        elif marked[1] == ",":
            found.add("?")
    return found


def parse_numbers(text: pa.ChunkedArray, mark: DecimalMark) -> tuple[pa.ChunkedArray, int]:
    """Correctly rounded doubles, and the position of the first cell that is no number, or -1.

    The other decimal mark is used if only it makes sense of the whole column.
    """
    if mark == "point":
        try:
            return text.cast(pa.float64()), -1
        except pa.ArrowInvalid:
            pass
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    text = pc.ascii_lower(text)
    text = pc.if_else(pc.is_in(text, _MISSING), None, text)
    values, first_bad = _parse(text, mark)
    if first_bad < 0:
        return values, first_bad
    other = _parse(text, "comma" if mark == "point" else "point")
    return other if other[1] < 0 else (values, first_bad)


def _parse(text: pa.ChunkedArray, mark: DecimalMark) -> tuple[pa.ChunkedArray, int]:
    point, thousands = _MARKS[mark]
    whole = rf"(\d+|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    number = rf"^[-+]?(({whole}({point}\d*)?|{point}\d+)(e[-+]?\d+| ?%)?|inf|infinity)$"
    valid = pc.match_substring_regex(text, number)
    text = pc.if_else(valid, text, None)
    for separator in thousands[1:-1]:
        text = pc.replace_substring(text, separator, "")
    # An exponent, unlike a division by 100, makes 7% the very same double as 0.07.
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2")
    return text.cast(pa.float64()), pc.index(valid, False).as_py()
