"""Open Images' table of boxes: a row for each, with its corners as fractions of the image."""

import csv
import io
import re
from dataclasses import replace

from metricscope.errors import InputError
from metricscope.readers.detections.annotations import Annotations, Entry, Page, from_pages
from metricscope.readers.detections.geometry import LARGEST_FRACTION, confidence, number
from metricscope.readers.detections.text import as_name, head, text_of
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading

OPEN_IMAGES = "Open Images"
_CORNERS = ("XMin", "YMin", "XMax", "YMax")
_NEEDED = {name.lower() for name in ("ImageID", "LabelName", *_CORNERS)}
_SEPARATOR = re.compile(r"[,;\t]")


def is_open_images(file: InputFile) -> bool:
    header = head(file, 4096).lstrip().partition("\n")[0].lower()
    return {cell.strip('" \r') for cell in _SEPARATOR.split(header)} >= _NEEDED


def read_open_images(file: InputFile, reading: Reading) -> Annotations:
    text = text_of(file).lstrip()
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=_SEPARATOR.findall(text[:4096])[0])
    pages: dict[str, Page] = {}
    try:
        header = [cell.strip().lower() for cell in next(rows)]
        for cells in filter(any, rows):
            if len(cells) != len(header):
                raise ValueError(f"there are {len(cells)} cells under {len(header)} headings")
            row = dict(zip(header, cells, strict=True))
            name = as_name(row.get("imageid"), "ImageID")
            entries = pages.setdefault(name, Page(name, None, [])).entries
            if any(row.get(corner.lower()) for corner in _CORNERS):
                entries.append(_entry(row))
    except (ValueError, csv.Error) as error:
        fix = "Correct that row, or export the file again."
        raise InputError(file.name, str(error), fix, f"line {rows.line_num:,}") from error
    found = from_pages(OPEN_IMAGES, file.name, list(pages.values()))
    in_pixels = (found.boxes[:, :2] + found.boxes[:, 2:]).max(initial=0) > LARGEST_FRACTION
    if in_pixels:
        reading.note(f"The corners in {file.name} go well past 1, so they were read as pixels.")
    # The data set gives every true box a confidence of 1.
    scores = None if found.scores is None or (found.scores == 1).all() else found.scores
    return replace(found, normalised=not in_pixels, scores=scores)


def _entry(row: dict[str, str]) -> Entry:
    left, top, right, bottom = (number(row.get(name.lower()), name) for name in _CORNERS)
    if right < left or bottom < top:
        raise ValueError("XMax or YMax is less than XMin or YMin")
    return Entry(
        as_name(row.get("labelname"), "LabelName"),
        (left, top, right - left, bottom - top),
        score=confidence(row.get("score") or row.get("confidence")),
        crowd=row.get("isgroupof", "").strip().lower() in ("1", "1.0", "true"),
    )
