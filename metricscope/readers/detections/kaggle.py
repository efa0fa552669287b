"""Kaggle's table of run-length encoded masks: a row for each object, or for each image."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.detections.annotations import Annotations, Entry, Page, from_pages
from metricscope.readers.detections.geometry import Runs, confidence, parse_runs, stated_size
from metricscope.readers.detections.run_order import are_relative, choose_direction, runs_of
from metricscope.readers.detections.text import as_name, head
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import bounding_box
from metricscope.study.names import FOREGROUND

KAGGLE = "Kaggle RLE"
_ID_AND_CLASS = ("imageidclassid", "imagelabel")
_COLUMNS = {
    "runs": ("encodedpixels", "rle", "rlemask", "maskrle"),
    "id": ("imageid", "id", "image", "img", "imagename", "filename", "file", *_ID_AND_CLASS),
    "class": ("classid", "class", "classname", "categoryid", "category", "label", "celltype"),
    "width": ("width", "imgwidth", "imagewidth"),
    "height": ("height", "imgheight", "imageheight"),
    "score": ("score", "confidence", "conf"),
}
# These say "runs" only when the cells below them look like runs.
_VAGUE_RUN_COLUMNS = ("annotation", "segmentation", "encoding", "predicted", "pixels", "mask")
_LOOKS_LIKE_RUNS = re.compile(r"(?<![^,;\t|\"])\d+ \d+(?: \d+ \d+){2}")
_NO_BOX = (math.nan,) * 4


class _Row(NamedTuple):
    page: Page
    label: str
    pairs: IntArray
    score: float


def is_kaggle(file: InputFile) -> bool:
    text = head(file)
    return _header_holds(text, _COLUMNS["runs"]) or (
        _header_holds(text, _VAGUE_RUN_COLUMNS) and bool(_LOOKS_LIKE_RUNS.search(text))
    )


def has_score_column(file: InputFile) -> bool:
    return _header_holds(head(file), _COLUMNS["score"])


def read_kaggle(file: InputFile, reading: Reading, source: str) -> Annotations:
    from metricscope.readers.tables import read_table

    table = read_table(file, reading, source)
    columns = _roles(file, [str(name) for name in table.columns])
    cells = table[list(columns.values())].astype(object)
    class_in_id = _plain(columns["id"]) in _ID_AND_CLASS
    pages: dict[str, Page] = {}
    rows: dict[int, _Row] = {}
    for index, values in enumerate(cells.where(cells.notna(), None).to_numpy().tolist(), 1):
        with _at_row(file, index):
            if row := _row(pages, file, dict(zip(columns, values, strict=True)), class_in_id):
                rows[index] = row
    relative = are_relative([row.pairs for row in rows.values()], reading, source, file.name)
    for index, (page, label, pairs, score) in rows.items():
        with _at_row(file, index):
            page.entries.append(Entry(label, _NO_BOX, runs_of(pairs, relative), score))
    sized = [(e.outline, page.size) for page in pages.values() for e in page.entries if page.size]
    by_rows = choose_direction(sized, relative, reading, source, file.name)
    return from_pages(KAGGLE, file.name, [_placed(file, page, by_rows) for page in pages.values()])


@contextmanager
def _at_row(file: InputFile, index: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        fix = "Correct that row, or export the file again."
        raise InputError(file.name, str(error), fix, f"data row {index:,}") from error


def _plain(header: str) -> str:
    return re.sub(r"[\W_]", "", header).lower()


def _header_holds(text: str, names: Sequence[str]) -> bool:
    lines = [line for line in text.splitlines()[:50] if line.strip()][:10]
    rows = ({_plain(cell) for cell in re.split(r"[,;\t|]", line)} for line in lines)
    return any(row.intersection(names) and row.intersection(_COLUMNS["id"]) for row in rows)


def _roles(file: InputFile, headers: list[str]) -> dict[str, str]:
    named = {_plain(header): header for header in headers}
    wanted = {**_COLUMNS, "runs": _COLUMNS["runs"] + _VAGUE_RUN_COLUMNS}
    found = {role: [named[n] for n in names if n in named] for role, names in wanted.items()}
    if not found["runs"] or not found["id"]:
        cause = f"has the columns {listed(headers)}"
        raise InputError(file.name, cause, "Name two of them ImageId and EncodedPixels.")
    return {role: matches[0] for role, matches in found.items() if matches}


def _row(
    pages: dict[str, Page], file: InputFile, row: dict[str, object], class_in_id: bool
) -> _Row | None:
    """None if its mask is empty. Its image is added to `pages` either way."""
    name, label = as_name(row["id"], "the image's id"), row.get("class", FOREGROUND)
    if class_in_id:
        name, _, label = name.rpartition("_")
    size = stated_size(file.name, row.get("width"), row.get("height"))
    page = pages.setdefault(as_name(name, "the image's id"), Page(name, size, []))
    if size not in (None, page.size):
        raise ValueError(f"{name} has another size than in an earlier row")
    if (pairs := parse_runs(str(row["runs"] or ""))) is None:
        return None
    return _Row(page, as_name(label, "the class"), pairs, confidence(row.get("score")))


def _placed(file: InputFile, page: Page, by_rows: bool) -> Page:
    def place(entry: Entry) -> Entry:
        assert isinstance(entry.outline, Runs)
        runs = replace(entry.outline, by_rows=by_rows)
        if page.size is None:
            return entry._replace(outline=runs)
        rle = runs.to_rle(page.size)
        return entry._replace(outline=rle, box=bounding_box(rle))

    try:
        return page._replace(entries=[place(entry) for entry in page.entries])
    except ValueError as error:
        fix = "Check its width and height."
        raise InputError(file.name, str(error), fix, f"image {page.name}") from error
