"""Files to hand over, in which users' text stays text."""

import hashlib
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# A spreadsheet runs a cell that starts like a formula, and turns 007, 1-2 or TRUE into a value.
_FORMULA_START = r"\s*[=+\-@＝＋－＠]"  # noqa: RUF001
_FORMULA = re.compile(rf"{_FORMULA_START}|[\t\r\n']")
_VALUE = re.compile(r"\s*(?:[\d.,:/%+\- ]*\d[\d.,:/%+\- ]*(?:e[+-]?\d+)?|true|false)\s*", re.I)
# A row number comes back as it went in. From 12 digits on, it would be shown as 1.23E+11.
_ROW_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_OWN_HEADINGS = ("true", "True")


def _is_live(text: str) -> bool:
    return bool(_FORMULA.match(text) or _VALUE.fullmatch(text))


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would not leave as it is."""
    if isinstance(cell, str) and _is_live(cell) and not _ROW_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def without_formulas(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """For a file that a program reads, where 007 and -5 must stay as they are."""
    starts = pc.match_substring_regex(cells, f"^{_FORMULA_START}")
    live = pc.and_not(starts, pc.match_substring_regex(cells, r"^[+-][\d.]+$"))
    return pc.if_else(live, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def from_text(cell: str) -> str:
    """Undo `as_text`, also on a row number, which older exports mark."""
    return cell[1:] if cell.startswith("'") and _is_live(cell[1:]) else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs; numbers in full, NaN blank, and no index."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for column in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[column]):
            safe[column] = safe[column].astype(object).map(as_text)
    header = [n if n in _OWN_HEADINGS else str(as_text(n)) for n in map(str, frame.columns)]
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def download_name(stem: str, suffix: str, content: bytes) -> str:
    """A file name with a digest in it, since Streamlit can confuse two downloads of one name."""
    return f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}{suffix}"
