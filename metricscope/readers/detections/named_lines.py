"""Text with a class's name and a box on each line, and one file for each image."""

import math
import re
from dataclasses import replace

import numpy as np

from metricscope.errors import Guess
from metricscope.readers.detections.annotations import Annotations, Entry, Page, read_pages
from metricscope.readers.detections.box_layouts import (
    CXCYWH,
    XYWH,
    XYXY,
    could_be_corners,
    laid_out,
)
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.detections.geometry import LARGEST_FRACTION, number
from metricscope.readers.detections.lines import (
    CONFIDENCE_COLUMN,
    CONFIDENCE_TITLE,
    LAST,
    SECOND,
    lines_of,
    read_lines,
    sample_lines,
)
from metricscope.readers.detections.text import as_name, head
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading

NAMED_LINES = "plain text"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_FIX = "Write each line as: class, confidence if there is one, left, top, right, bottom."
_SMALLEST_IMAGE = 16


def looks_like_named_lines(file: InputFile) -> bool:
    """Its boxes are in pixels, unlike the scores in a table with no header."""
    try:
        rows = [_split(words)[1] for _, words in list(lines_of(head(file, 4096)))[:20]]
    except ValueError:
        return False
    return bool(rows) and min(map(max, rows)) >= _SMALLEST_IMAGE


def read_named_lines(files: Files, reading: Reading, source: str) -> Annotations:
    column = _confidence_column(files, reading, source)

    def entry(words: list[str]) -> Entry:
        name, values, difficult = _split(words)
        score = values.pop(-1 if column == LAST else 0) if len(values) == 5 else math.nan
        return Entry(name, values, None, score, difficult)

    def page(file: InputFile) -> Page:
        return Page(file.name, None, read_lines(file, entry, _FIX))

    found = read_pages(NAMED_LINES, files, page, reading)
    if len(found.boxes) and found.boxes.max() <= LARGEST_FRACTION:
        found = replace(found, normalised=True)
        usual, why = CXCYWH, "they are fractions, as in YOLO"
    else:
        usual, why = XYWH, "the last two are not always past the first two, as corners would be"
    if could_be_corners(found.boxes):
        usual, why = XYXY, "the last two are always past the first two, as corners are"
    return laid_out(found, usual, why, reading, source)


def _confidence_column(files: Files, reading: Reading, source: str) -> str:
    rows = [row for page in sample_lines(files, _split) for _, row, _ in page if len(row) == 5]
    if not rows:
        return reading.chosen(CONFIDENCE_COLUMN, source) or SECOND
    largest = np.max(rows, axis=0)
    usual, why = SECOND, "that is its usual place after a name"
    if largest[-1] <= 1 < largest[:-1].max():
        usual, why = LAST, "the last values are all 1 or less"
    guess = Guess(CONFIDENCE_COLUMN, CONFIDENCE_TITLE, usual, (LAST, SECOND), why)
    return choose_for_source(reading, guess, source, files[0].name)[0]


def _split(words: list[str]) -> tuple[str, list[float], bool]:
    """The name, which may be several words, the numbers, and whether the object is difficult."""
    difficult = words[-1:] == ["difficult"]
    words = words[: len(words) - difficult]
    first = next((at for at, word in enumerate(words) if _NUMBER.fullmatch(word)), len(words))
    if not first:
        raise ValueError("the line does not start with a class's name")
    if (count := len(words) - first) not in (4, 5):
        raise ValueError(f"there are {count} values after the name, not 4 or 5")
    values = [number(word, f"value {at}") for at, word in enumerate(words[first:], 1)]
    return as_name(" ".join(words[:first]), "the name"), values, difficult
