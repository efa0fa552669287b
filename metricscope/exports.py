"""Files to hand over, in which users' text stays text."""

import hashlib
import re

import pandas as pd

# A spreadsheet runs a cell that starts like a formula, and turns 007, 1-2 or TRUE into a value.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n']")  # noqa: RUF001
_VALUE = re.compile(r"\s*(?:[\d.,:/%+\- ]*\d[\d.,:/%+\- ]*(?:e[+-]?\d+)?|true|false)\s*", re.I)


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would not leave as it is."""
    if isinstance(cell, str) and (_FORMULA.match(cell) or _VALUE.fullmatch(cell)):
        return f"'{cell}"
    return cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if as_text(cell[1:]) == cell else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs; numbers in full, NaN blank, and no index."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for column in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[column]):
            safe[column] = safe[column].astype(object).map(as_text)
    header = [str(as_text(str(name))) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def download_name(stem: str, suffix: str, content: bytes) -> str:
    """A file name with a digest in it, since Streamlit can confuse two downloads of one name."""
    return f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}{suffix}"
