"""YOLO text: one file for each image, one line for each box, segment or pose, in fractions."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from metricscope.errors import Guess, InputError
from metricscope.readers.detections.annotations import (
    Annotations,
    Entry,
    Page,
    Rival,
    from_pages,
    origin_of,
    read_pages,
)
from metricscope.readers.detections.box_layouts import BOX_LAYOUT, LAYOUT_TITLE
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.detections.coco import ORIENTED
from metricscope.readers.detections.geometry import LARGEST_FRACTION, number
from metricscope.readers.detections.lines import (
    CONFIDENCE_COLUMN,
    CONFIDENCE_TITLE,
    LAST,
    NO_CONFIDENCE,
    SECOND,
    lines_of,
    read_lines,
    sample_lines,
)
from metricscope.readers.detections.text import head
from metricscope.readers.detections.yolo_layouts import (
    Row,
    are_oriented_boxes,
    ends_in_track_ids,
    keypoints_in,
    likely_column,
)
from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import bounding_box

YOLO = "YOLO"
POLYGON, POSE = "polygon", "pose"
_WORDS = {
    POLYGON: "with each line as an outline",
    POSE: "with each line as a box and keypoints",
    LAST: "with the confidence last",
    SECOND: "with the confidence second",
}
_FIX = "Write each line as: class, centre x, centre y, width, height, as fractions of the image."
_LINE = re.compile(r"\d+(\.0*(e\+0\d)?)?([\s,;]+[-+.\de]+){4,}[\s,;]*", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class _Layout:
    """`keypoints` counts the values after the box that are passed over."""

    keypoints: int = 0
    tracked: bool = False
    column: str = LAST

    def trimmed(self, row: Row) -> Row:
        """Without the keypoints, or a track id that follows the confidence."""
        row = row[:4] + row[4 + self.keypoints :]
        has_id = self.tracked and len(row) > 5 and row[-1] >= 1 and not row[-1] % 1
        return row[:-1] if has_id else row

    def split(self, row: Row) -> tuple[Row, float]:
        """The coordinates and the confidence."""
        row = self.trimmed(row)
        if not len(row) % 2:
            return row, math.nan
        if self.column == NO_CONFIDENCE:
            is_second = not row[0] % 1 and (row[-1] % 1 or row[0] > 1)
            return row[1:] if is_second else row[:-1], math.nan
        return (row[:-1], row[-1]) if self.column == LAST else (row[1:], row[0])


def looks_like_yolo(file: InputFile) -> bool:
    """A whole number and then four or more, some with fractions: unlike a table of 0s and 1s."""
    _, words = next(lines_of(head(file, 4096)), (0, []))
    return (
        len(words) >= 5
        and bool(_LINE.fullmatch(" ".join(words[:6])))
        and any(re.search(r"\.\d*[1-9]|\de-", word) for word in words[1:])
    )


def read_yolo(files: Files, reading: Reading, source: str) -> Annotations:
    """The classes are left as numbers."""
    pages = sample_lines(files, lambda words: _numbers(words)[1:])
    rows, origin = [row for page in pages for row in page], origin_of(files)
    rivals: list[Rival] = []

    def choose(guess: Guess, layouts: dict[str, _Layout]) -> _Layout:
        guess = replace(guess, among=tuple(layouts))
        answer, _ = choose_for_source(reading, guess, source, origin)
        guess = reading.guesses[f"{guess.key}:{source}"]
        for other, each in layouts.items():
            if other != answer and other in _WORDS:
                rivals.append(Rival(guess, other, _WORDS[other], partial(_reread, files, each)))
        return layouts[answer]

    layout = _layout_of(rows, 0)
    if keypoints := keypoints_in(rows):
        usual, why = POLYGON, "the points follow one another as an outline's do"
        if keypoints.certain:
            usual, why = POSE, "every line starts with a box that holds the other points"
        layouts = {POLYGON: layout, POSE: _layout_of(rows, keypoints.values)}
        layout = choose(Guess(BOX_LAYOUT, LAYOUT_TITLE, usual, why=why), layouts)
    odd = [[row for row in map(layout.trimmed, page) if len(row) % 2] for page in pages]
    usual, why = likely_column(odd) if any(odd) else (LAST, "")
    if any(odd) or reading.chosen(CONFIDENCE_COLUMN, source):
        layouts = {each: replace(layout, column=each) for each in (LAST, SECOND, NO_CONFIDENCE)}
        layout = choose(Guess(CONFIDENCE_COLUMN, CONFIDENCE_TITLE, usual, why=why), layouts)
    if are_oriented_boxes([layout.split(row)[0] for row in rows]):
        _refuse_oriented(reading, source, origin)
    found = read_pages(YOLO, files, partial(_page, layout), reading)
    found = _whole_confidences_checked(found, reading, source)
    return replace(found, normalised=True, numbered=True, rivals=tuple(rivals))


def _layout_of(rows: list[Row], keypoints: int) -> _Layout:
    bare = [_Layout(keypoints).trimmed(row) for row in rows]
    return _Layout(keypoints, ends_in_track_ids(bare))


def _refuse_oriented(reading: Reading, source: str, origin: str) -> None:
    guess = Guess(BOX_LAYOUT, LAYOUT_TITLE, None, (POLYGON,), ORIENTED)
    if reading.chosen(BOX_LAYOUT, source) != POLYGON:
        fix = f"Export upright boxes, or use --{BOX_LAYOUT} {POLYGON} to match them as outlines."
        raise InputError(
            origin, ORIENTED, fix, question=replace(guess, key=f"{BOX_LAYOUT}:{source}")
        )
    choose_for_source(reading, guess, source, origin)


def _whole_confidences_checked(found: Annotations, reading: Reading, source: str) -> Annotations:
    if found.scores is None or (found.scores % 1).any() or (found.scores == 1).all():
        return found
    if source == "truth":
        return replace(found, scores=None)
    if reading.chosen(CONFIDENCE_COLUMN, source) is None:
        reading.warn(
            f"The confidences of {source} are whole numbers; if they are track ids, set "
            f"{CONFIDENCE_COLUMN} to {NO_CONFIDENCE}."
        )
    return found


def _reread(files: Files, layout: _Layout, part: Annotations) -> Annotations:
    named, pages = {file.name: file for file in files}, [Page(n, None, []) for n in part.images]
    for image in np.unique(part.image).tolist():
        with suppress(InputError):
            pages[image] = _page(layout, named[part.images[image]])
    return replace(from_pages(YOLO, part.origin, pages), normalised=True)


def _page(layout: _Layout, file: InputFile) -> Page:
    return Page(file.name, None, read_lines(file, partial(_entry, layout), _FIX))


def _entry(layout: _Layout, words: list[str]) -> Entry:
    label, *row = _numbers(words)
    if label < 0 or label % 1:
        raise ValueError(f"the class is {words[0]:.40}, not a whole number")
    if layout.keypoints and not 0 <= len(row) - 4 - layout.keypoints <= 2:
        raise ValueError(f"there are {len(words)} values, unlike on the other lines of keypoints")
    values, score = layout.split(row)
    if min(values) < 1 - LARGEST_FRACTION or max(values) > LARGEST_FRACTION:
        raise ValueError(f"the coordinate {max(values, key=abs):g} is not a fraction of the image")
    if len(values) > 4:
        outline = (np.array(values),)
        return Entry(str(int(label)), bounding_box(outline), outline, score)
    x, y, width, height = values
    if width < 0 or height < 0:
        raise ValueError("the width or height is negative")
    return Entry(str(int(label)), (x - width / 2, y - height / 2, width, height), None, score)


def _numbers(words: list[str]) -> list[float]:
    if len(words) < 5:
        raise ValueError(f"there are only {len(words)} of the 5 values that a box needs")
    try:
        values = list(map(float, words))
        if math.isfinite(sum(values)):
            return values
    except ValueError:
        pass
    return [number(word, f"value {index}") for index, word in enumerate(words, 1)]
