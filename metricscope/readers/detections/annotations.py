"""What every annotation format is read into: one row per object, not yet joined to anything."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.progress import steps
from metricscope.readers.detections.geometry import MAX_COORDINATE, Runs
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import Outline, Size

MAX_CLASSES = 50_000


@dataclass(frozen=True)
class Rival:
    """Another `answer` to a guess about where the objects are.

    `read` takes some of the objects as they were read, and gives their images as this answer would
    have them, in the same order; or None if it cannot be.
    """

    guess: Guess
    answer: str
    words: str
    read: Callable[["Annotations"], "Annotations | None"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Annotations:
    """`image` and `label` are positions in `images` and `classes`.

    Boxes are left, top, width and height: in pixels, or fractions of the image if `normalised`.
    `numbered` classes, and the images of a list of results, are ids that still need names.
    `image_ids` and `class_ids` give the names behind the ids of a COCO data set. Results that
    name their files keep their ids as `result_ids`; `from_one` marks the layout of a tool that
    counts classes from 1.
    """

    format: str
    origin: str
    images: Sequence[str]
    sizes: Sequence[Size | None]
    classes: Sequence[str]
    image: IntArray
    label: IntArray
    boxes: FloatArray
    outlines: Sequence[Outline | Runs | None]
    scores: FloatArray | None
    crowd: BoolArray
    difficult: BoolArray
    normalised: bool = False
    numbered: bool = False
    image_ids: dict[str, str] = field(default_factory=dict)
    class_ids: dict[str, str] = field(default_factory=dict)
    result_ids: Sequence[str] = ()
    from_one: bool = False
    unreadable: Sequence[str] = ()
    rivals: tuple[Rival, ...] = ()

    def __post_init__(self) -> None:
        if len(far := np.flatnonzero(np.abs(self.boxes) > MAX_COORDINATE) // 4):
            cause = f"a box reaches past the limit of {MAX_COORDINATE:,} pixels"
            place = f"image {self.images[self.image[far[0]]]}"
            raise InputError(self.origin, cause, "Correct that box.", place)
        if len(self.classes) > MAX_CLASSES:
            cause = f"has {len(self.classes):,} classes, over the limit of {MAX_CLASSES:,}"
            raise InputError(self.origin, cause, "Check which field holds the class.")

    def take(self, rows: IntArray) -> "Annotations":
        return replace(
            self,
            image=self.image[rows],
            label=self.label[rows],
            boxes=self.boxes[rows],
            outlines=[self.outlines[row] for row in rows.tolist()],
            scores=None if self.scores is None else self.scores[rows],
            crowd=self.crowd[rows],
            difficult=self.difficult[rows],
        )

    def described(self) -> str:
        shapes = "outlines" if any(self.outlines) else "boxes"
        scored = "" if self.scores is None else "scored "
        return f"{scored}{shapes} in {self.origin}, {self.format} format"


class Entry(NamedTuple):
    """One object."""

    label: str
    box: Sequence[float]
    outline: Outline | Runs | None = None
    score: float = math.nan
    difficult: bool = False
    crowd: bool = False


class Page(NamedTuple):
    """One image's objects."""

    name: str
    size: Size | None
    entries: list[Entry]


def from_pages(format: str, origin: str, pages: Sequence[Page]) -> Annotations:
    entries = [entry for page in pages for entry in page.entries]
    classes, label = numbered_in_order(entry.label for entry in entries)
    image = np.repeat(np.arange(len(pages)), [len(page.entries) for page in pages])
    scores = np.array([entry.score for entry in entries], dtype=np.float64)
    return Annotations(
        format=format,
        origin=origin,
        images=[page.name for page in pages],
        sizes=[page.size for page in pages],
        classes=classes,
        image=image,
        label=label,
        boxes=np.array([entry.box for entry in entries], dtype=np.float64).reshape(-1, 4),
        outlines=[entry.outline for entry in entries],
        scores=None if np.isnan(scores).all() else scores,
        crowd=np.array([entry.crowd for entry in entries], dtype=bool),
        difficult=np.array([entry.difficult for entry in entries], dtype=bool),
    )


def numbered_in_order(values: Iterable[str]) -> tuple[list[str], IntArray]:
    """The distinct values as they first appear, and each value's position among them."""
    every = list(values)
    position = {value: index for index, value in enumerate(dict.fromkeys(every))}
    return list(position), np.fromiter(map(position.__getitem__, every), np.int64, len(every))


def read_pages(
    format: str, files: Sequence[InputFile], read: Callable[[InputFile], Page], reading: Reading
) -> Annotations:
    """A file for each image. The unreadable ones must be fewer than the others."""
    pages, failures = [], {}
    for file in steps("Reading annotations", files):
        try:
            pages.append(read(file))
        except InputError as error:
            failures[file.name] = error
    if failures:
        first = next(iter(failures.values()))
        if len(failures) >= len(pages):
            raise first
        reading.warn(
            f"Left out the images of {plural(len(failures), 'annotation file')} that could not be "
            f"read: {listed(failures)}. {first}"
        )
    return replace(from_pages(format, origin_of(files), pages), unreadable=list(failures))


def note_without_area(kinds: Counter[str], origin: str, reading: Reading) -> None:
    if kinds:
        count = plural(kinds.total(), "annotation")
        reading.note(f"Left out {count} with no area in {origin}: {listed(kinds)}.")


def origin_of(files: Sequence[InputFile]) -> str:
    return listed((file.name for file in files), 1)
