"""CVAT's XML, for images or for a video: one file for the whole set."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from metricscope.errors import InputError
from metricscope.readers.detections.annotations import (
    Annotations,
    Entry,
    Page,
    from_pages,
    note_without_area,
)
from metricscope.readers.detections.figures import ellipse, rectangle, turned
from metricscope.readers.detections.geometry import (
    checked_polygons,
    confidence,
    number,
    stated_size,
)
from metricscope.readers.detections.text import as_name, head, text_of
from metricscope.readers.detections.voc import xml_root
from metricscope.readers.files import InputFile
from metricscope.readers.limits import check_file_count
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import Outline, Rle, Size, bounding_box, from_pixels

CVAT = "CVAT"
_WITH_AREA = ("box", "polygon", "ellipse", "mask")
_SCORE = re.compile(r'name="(score|confidence)"\s*>\s*[.\d]|\sscore="[.\d]', re.IGNORECASE)
_OUTLINE = re.compile(r"<(polygon|ellipse|mask)\s")
# An image's name and size, and its shapes with their labels.
_Frame = tuple[str, Size | None, list[tuple[str | None, Element]]]


def is_cvat(file: InputFile) -> bool:
    return bool(re.search(r"<annotations[\s>]", head(file)))


def is_cvat_scored_or_boxes(file: InputFile) -> bool:
    text = text_of(file)
    return bool(_SCORE.search(text)) or not _OUTLINE.search(text)


def read_cvat(file: InputFile, reading: Reading) -> Annotations:
    root = xml_root(file, "annotations")
    pages: dict[str, Page] = {}
    skipped: Counter[str] = Counter()
    place = ""
    try:
        for name, size, shapes in (
            _images(file, root) if root.findall("image") else _video(file, root)
        ):
            if name in pages:
                raise ValueError(f"two images are named {name}")
            place = f"image {name}"
            entries = [_entry(*each, size) for each in shapes if each[1].tag in _WITH_AREA]
            pages[name] = Page(name, size, [entry for entry in entries if entry])
            skipped.update(shape.tag for _, shape in shapes if shape.tag not in _WITH_AREA)
            place = ""
    except ValueError as error:
        raise InputError(file.name, str(error), "Correct it in CVAT.", place) from error
    note_without_area(skipped, file.name, reading)
    listed = ((name.text or "").strip() for name in root.iterfind("meta/*/labels/label/name"))
    class_ids = {str(at): as_name(name, "a label") for at, name in enumerate(filter(None, listed))}
    return replace(from_pages(CVAT, file.name, list(pages.values())), class_ids=class_ids)


def _images(file: InputFile, root: Element) -> Iterator[_Frame]:
    for image in root.iterfind("image"):
        size = stated_size(file.name, image.get("width"), image.get("height"))
        shapes = [(shape.get("label"), shape) for shape in image if shape.get("outside") != "1"]
        yield as_name(image.get("name"), "an image's name"), size, shapes


def _video(file: InputFile, root: Element) -> Iterator[_Frame]:
    """Every frame of the task, under the name that CVAT gives it in other exports."""

    def stated(path: str, default: int) -> int:
        return int(number(root.findtext(f"meta/*/{path}") or default, path))

    if len({track.get("task_id") for track in root.iterfind("track")}) > 1:
        raise ValueError("it has the frames of several videos, which must be exported one by one")
    step = re.search(r"step=([1-9]\d*)", root.findtext("meta/*/frame_filter") or "")
    first, last = stated("start_frame", 0), stated("stop_frame", stated("size", 0) - 1)
    check_file_count(file.name, last - first)
    frames: dict[int, list[tuple[str | None, Element]]] = {
        frame: [] for frame in range(first, last + 1, int(step[1]) if step else 1)
    }
    for track in root.iterfind("track"):
        for shape in track:
            if shape.get("outside") != "1":
                frame = int(number(shape.get("frame"), "a shape's frame"))
                frames.setdefault(frame, []).append((track.get("label"), shape))
    sides = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    size = stated_size(file.name, *sides)
    return ((f"frame_{frame:06}", size, frames[frame]) for frame in sorted(frames))


def _entry(label: str | None, shape: Element, size: Size | None) -> Entry | None:
    def values(*names: str) -> list[float]:
        return [number(shape.get(name), name) for name in names]

    more = {each.get("name", "").lower(): each.text or "" for each in shape.iterfind("attribute")}
    marked = {name for name, text in more.items() if text.strip().lower() in ("1", "true")}
    angle = number(shape.get("rotation", 0), "rotation") % 360
    outline: Outline
    if shape.tag == "mask":
        outline = _mask(shape.get("rle", ""), values("left", "top", "width", "height"), size)
    elif shape.tag == "polygon":
        outline = checked_polygons([re.split("[,;]", shape.get("points", ""))])
    else:
        is_box = shape.tag == "box"
        stated = values("xtl", "ytl", "xbr", "ybr") if is_box else values("cx", "cy", "rx", "ry")
        points = rectangle(*stated) if is_box else ellipse(*stated)
        outline = checked_polygons(
            [turned(points, points.mean(axis=0), angle) if angle else points]
        )
    if not outline:
        return None
    return Entry(
        as_name(label, "the label"),
        bounding_box(outline),
        None if shape.tag == "box" and not angle else outline,
        confidence(more.get("score") or more.get("confidence") or shape.get("score")),
        difficult="difficult" in marked,
        crowd=not marked.isdisjoint(("iscrowd", "is_crowd")),
    )


def _mask(runs: str, window: list[float], size: Size | None) -> Rle:
    """The runs go along the rows of the mask's own box, and start with the background."""
    left, top, width, height = map(int, window)
    if size is None or not (0 <= left <= size[0] and 0 <= top <= size[1]):
        raise ValueError("a mask lies outside its image, or the image has no size")
    counts = [int(number(count, "a run of a mask")) for count in runs.split(",")]
    fits = 0 < width <= size[0] + 1 and 0 < height <= size[1] + 1
    if not fits or min(counts) < 0 or sum(counts) != width * height:
        raise ValueError(f"a mask's runs do not describe {width} x {height} pixels of its image")
    patch = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(height, width)
    pixels = np.zeros(size[::-1], dtype=bool)
    pixels[top : top + height, left : left + width] = patch[: size[1] - top, : size[0] - left]
    return from_pixels(pixels)
