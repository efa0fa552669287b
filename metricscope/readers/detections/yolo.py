"""YOLO text: one file for each image, one line for each box or segment, in fractions."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from metricscope.errors import InputError
from metricscope.readers.detections.annotations import (
    Annotations,
    Entry,
    Page,
    from_pages,
    origin_of,
    read_pages,
)
from metricscope.readers.detections.geometry import number
from metricscope.readers.detections.text import head, text_of
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import bounding_box

YOLO = "YOLO"
LAST, SECOND = "last", "second"
_SAMPLE_FILES = 100
# Detectors let a box overhang the image, but not by this much.
_LOWEST, _HIGHEST = -0.5, 1.5
_FIX = "Write each line as: class, centre x, centre y, width, height, as fractions of the image."
_LINE = re.compile(r"\d+(\.0*(e\+0\d)?)?([\s,;]+[-+.\de]+){4,}[\s,;]*", re.ASCII | re.IGNORECASE)

# How many of these objects lie on a true one.
Fit = Callable[[Annotations], int]


def looks_like_yolo(file: InputFile) -> bool:
    """A whole number and then four or more, some with fractions: unlike a table of 0s and 1s."""
    lines = list(_lines(head(file, 4096)))
    if not lines:
        return False
    words = _words(lines[0][1])
    return (
        len(words) >= 5
        and bool(_LINE.fullmatch(" ".join(words[:6])))
        and any(re.search(r"\.\d*[1-9]|\de-", word) for word in words[1:])
    )


def read_yolo(files: Files, reading: Reading, source: str, fit: Fit | None) -> Annotations:
    """The classes are left as numbers."""
    column = _confidence_column(files, reading, source, fit)
    found = read_pages(YOLO, files, partial(_page, column=column), reading)
    if found.scores is not None and (found.scores > 1).any() and not (found.scores % 1).any():
        reading.note(f"The confidences of {source} are whole numbers: they may be track ids.")
    return replace(found, normalised=True, numbered=True)


def _confidence_column(files: Files, reading: Reading, source: str, fit: Fit | None) -> str:
    """Read a sample both ways, and see which lands on the truth or else inside the images."""
    filled = [file for file in files if head(file, 64).strip()]
    sample = tuple(filled[:: max(1, len(filled) // _SAMPLE_FILES)])
    trials = {column: _trial(sample, column, origin_of(files)) for column in (LAST, SECOND)}
    if all(trial.scores is None for trial in trials.values()):
        return reading.chosen("confidence-column", source) or LAST
    guess, why = LAST, "that is its usual place, and nothing in the files says otherwise"
    for measure, reason in (
        (fit, "read this way, more of the objects lie on true ones"),
        (_inside, "read this way, more of the objects lie inside their images"),
    ):
        counts = {column: measure(trial) if measure else 0 for column, trial in trials.items()}
        if counts[LAST] != counts[SECOND] and (measure is _inside or _is_clear(*counts.values())):
            guess, why = max(counts, key=counts.__getitem__), reason
            break
    return reading.choose(
        "confidence-column",
        title="Column of the confidence",
        guess=guess,
        among=(LAST, SECOND),
        why=why,
        source=source,
        file=origin_of(files),
    )


def _is_clear(one: int, other: int) -> bool:
    return max(one, other) >= 2 * min(one, other)


def _trial(files: Files, column: str, origin: str) -> Annotations:
    pages = []
    for file in files:
        with suppress(InputError):  # The full reading reports it.
            pages.append(_page(file, column))
    return replace(from_pages(YOLO, origin, pages), normalised=True, numbered=True)


def _inside(trial: Annotations) -> int:
    corners = np.hstack([trial.boxes[:, :2], trial.boxes[:, :2] + trial.boxes[:, 2:]])
    return int(np.count_nonzero((np.abs(corners - 0.5) <= 0.51).all(axis=1)))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for index, line in enumerate(text.splitlines(), 1):
        if content := line.partition("#")[0].strip(" \t\x1a\xa0"):
            yield index, content


def _words(line: str) -> list[str]:
    """A comma is a decimal point where spaces or semicolons already part the values."""
    words = line.split()
    if "," not in line and ";" not in line:
        return words
    words = [word.strip(",") for word in line.replace(";", " ").split()]
    if len(words) < 5:
        return line.replace(",", " ").split()
    return [word.replace(",", ".") for word in words if word]


def _page(file: InputFile, column: str) -> Page:
    entries = []
    for index, line in _lines(text_of(file)):
        try:
            entries.append(_entry(_words(line), column))
        except ValueError as error:
            raise InputError(file.name, str(error), _FIX, f"line {index}") from error
    return Page(file.name, None, entries)


def _entry(words: list[str], column: str) -> Entry:
    if len(words) < 5:
        raise ValueError(f"there are only {len(words)} of the 5 values that a box needs")
    label, *values = _numbers(words)
    if label < 0 or label % 1:
        raise ValueError(f"the class is {words[0]:.40}, not a whole number")
    score = values.pop(-1 if column == LAST else 0) if len(values) % 2 else math.nan
    if min(values) < _LOWEST or max(values) > _HIGHEST:
        raise ValueError(f"the coordinate {max(values, key=abs):g} is not a fraction of the image")
    if len(values) > 4:
        outline = (np.array(values),)
        return Entry(str(int(label)), bounding_box(outline), outline, score)
    x, y, width, height = values
    if width < 0 or height < 0:
        raise ValueError("the width or height is negative")
    return Entry(str(int(label)), (x - width / 2, y - height / 2, width, height), None, score)


def _numbers(words: list[str]) -> list[float]:
    try:
        values = list(map(float, words))
        if math.isfinite(sum(values)):
            return values
    except ValueError:
        pass
    return [number(word, f"value {index}") for index, word in enumerate(words, 1)]
