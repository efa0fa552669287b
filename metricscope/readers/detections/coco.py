"""COCO JSON: a data set, or a list of results."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any, TypeVar

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.detections.annotations import Annotations, numbered_in_order
from metricscope.readers.detections.coco_results import plain_results
from metricscope.readers.detections.geometry import (
    checked_polygons,
    checked_rle,
    confidence,
    number,
    stated_size,
)
from metricscope.readers.detections.text import as_name, read_json
from metricscope.readers.files import InputFile
from metricscope.study.detections.outlines import Outline, Size, bounding_box

COCO = "COCO"
ORIENTED = "holds Ultralytics oriented boxes (OBB), which are not read"
_FIX = "Correct that entry, or export the file again."
# Ultralytics has counted from 1 since before it wrote `file_name`.
_ULTRALYTICS_STEM = "predictions"
T = TypeVar("T")
CocoRow = dict[str, Any]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """JSON has no cycles, yet looking for them takes half the time of a large file."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def read_coco(file: InputFile) -> Annotations:
    if (found := plain_results(file)) is None:
        return _read_document(file)
    count = len(found.image)
    return Annotations(
        format=COCO,
        origin=file.name,
        **found._asdict(),
        sizes=[None] * len(found.images),
        outlines=[None] * count,
        crowd=np.zeros(count, dtype=bool),
        difficult=np.zeros(count, dtype=bool),
        numbered=True,
        from_one=file.stem == _ULTRALYTICS_STEM,
    )


@_collector_paused()
def _read_document(file: InputFile) -> Annotations:
    document = read_json(file)
    if not isinstance(document, dict):
        document = {"annotations": document}
    if "annotations" not in document:
        raise InputError(file.name, "has no annotations", "Give a COCO data set or results list.")
    objects, images, categories = (
        _Rows(file.name, key, document.get(key)) for key in ("annotations", "images", "categories")
    )
    if "rbox" in objects.fields and "bbox" not in objects.fields:
        raise InputError(file.name, ORIENTED, "Give upright boxes, or outlines as `segmentation`.")
    image_ids, sizes = _images(images)
    class_ids = categories.by_id(lambda row: as_name(row.get("name"), "name"))
    file_names = [] if image_ids else objects.column("file_name")
    names_files = set(map(type, file_names)) == {str} and all(file_names)
    image_names, image = objects.references(
        "file_name" if names_files else "image_id", image_ids, "images"
    )
    classes, label = objects.references("category_id", class_ids, "categories")
    outlines = _outlines(objects)
    return Annotations(
        format=COCO,
        origin=file.name,
        images=image_names,
        sizes=_with_mask_sizes(objects, sizes or [None] * len(image_names), image, outlines),
        classes=classes,
        image=image,
        label=label,
        boxes=_boxes(objects, outlines),
        outlines=outlines,
        scores=_scores(objects),
        crowd=_crowds(objects),
        difficult=np.zeros(len(image), dtype=bool),
        numbered=not class_ids,
        image_ids=image_ids,
        class_ids=class_ids,
        result_ids=_ids_of(objects, image) if names_files else (),
        from_one=not image_ids and (names_files or file.stem == _ULTRALYTICS_STEM),
    )


def _ids_of(objects: "_Rows", image: IntArray) -> list[str]:
    firsts = np.unique(image, return_index=True)[1].tolist()
    return [str(objects.rows[row].get("image_id")) for row in firsts]


class _Rows:
    """One of a document's lists. Columns are read whole, and row by row only to find a fault."""

    def __init__(self, file_name: str, key: str, rows: Any) -> None:
        self.file_name, self.key = file_name, key
        self.rows: list[CocoRow] = [] if rows is None else rows
        if not isinstance(self.rows, list) or set(map(type, self.rows)) - {dict}:
            raise InputError(
                file_name, f"its {key} are not a list of objects", "Give a file in COCO's layout."
            )
        self.fields: set[str] = set().union(*self.rows)

    def column(self, field: str) -> list[Any]:
        """Empty if no row has the field."""
        return list(map(dict.get, self.rows, repeat(field))) if field in self.fields else []

    def each(self, read: Callable[[CocoRow], T]) -> list[T]:
        values: list[T] = []
        try:
            for row in self.rows:
                values.append(read(row))
        except ValueError as error:
            raise self.fault(len(values), str(error)) from error
        return values

    def fault(self, index: int, cause: str) -> InputError:
        return InputError(self.file_name, cause, _FIX, f"entry {index + 1:,} of {self.key}")

    def by_id(self, read: Callable[[CocoRow], T]) -> dict[str, T]:
        """In the order of the ids, by which COCO breaks ties between equal scores."""
        values: dict[str, T] = {}
        keyed = self.each(lambda row: (as_name(row.get("id"), "id"), read(row)))
        for index, (key, value) in enumerate(keyed):
            if values.setdefault(key, value) != value:
                raise self.fault(index, f"the id {key} is used twice")
        numeric = all(key.isdecimal() for key in values)
        return {key: values[key] for key in sorted(values, key=lambda k: (numeric * len(k), k))}

    def references(
        self, field: str, names: dict[str, str], where: str
    ) -> tuple[list[str], IntArray]:
        """The names, or the ids if there are none, and each row's position among them."""
        values = self.column(field)
        if set(map(type, values)) != {int}:
            values = self.each(lambda row: as_name(row.get(field), field))
        distinct, positions = numbered_in_order(values)
        ids = [str(value) for value in distinct]
        if not names:
            return ids, positions
        if unknown := [key for key in ids if key not in names]:
            first = int(np.argmax(positions == ids.index(unknown[0])))
            raise self.fault(first, f"{field} {listed(unknown)} is not among the {where}")
        order = {name: index for index, name in enumerate(dict.fromkeys(names.values()))}
        return list(order), np.array([order[names[key]] for key in ids], dtype=np.int64)[positions]


def _images(images: _Rows) -> tuple[dict[str, str], list[Size | None]]:
    def read(row: CocoRow) -> tuple[str, Size | None]:
        name = as_name(row.get("file_name") or row.get("coco_url") or row.get("id"), "file_name")
        return name, stated_size(images.file_name, row.get("width"), row.get("height"))

    described = images.by_id(read)
    seen: dict[str, str] = {}
    for key, (name, _) in described.items():
        if seen.setdefault(name, key) != key:
            cause = f"the images {seen[name]} and {key} are both named {name}"
            raise InputError(images.file_name, cause, "Give each image its own file_name.")
    return {key: name for name, key in seen.items()}, [size for _, size in described.values()]


def _outlines(objects: _Rows) -> list[Outline | None]:
    def read(row: CocoRow) -> Outline | None:
        shape = row.get("segmentation")
        if not shape:
            return None
        if isinstance(shape, dict):
            return checked_rle(objects.file_name, shape)
        is_flat = isinstance(shape, list) and not isinstance(shape[0], list)
        return checked_polygons([shape] if is_flat else shape) or None

    return objects.each(read) if any(objects.column("segmentation")) else [None] * len(objects.rows)


def _with_mask_sizes(
    objects: _Rows, sizes: list[Size | None], image: IntArray, outlines: list[Outline | None]
) -> list[Size | None]:
    """An RLE mask is as large as its image."""
    for row, outline in enumerate(outlines if "segmentation" in objects.fields else ()):
        if isinstance(outline, dict):
            height, width = outline["size"]
            sizes[image[row]] = stated = sizes[image[row]] or (width, height)
            if stated != (width, height):
                cause = f"a mask is {width} x {height}, but its image is {stated[0]} x {stated[1]}"
                raise objects.fault(row, cause)
    return sizes


def _boxes(objects: _Rows, outlines: Sequence[Outline | None]) -> FloatArray:
    stated = objects.column("bbox")
    are_fours = set(map(type, stated)) == {list} and set(map(len, stated)) == {4}
    boxes = _numbers(chain.from_iterable(stated)) if are_fours else None
    if boxes is None:
        remaining = iter(outlines)
        boxes = np.array(objects.each(lambda row: _box(row.get("bbox"), next(remaining))))
    boxes = boxes.reshape(-1, 4)
    if len(negative := np.flatnonzero((boxes[:, 2:] < 0).any(axis=1))):
        raise objects.fault(int(negative[0]), "bbox has a negative width or height")
    return boxes


def _box(stated: Any, outline: Outline | None) -> Sequence[float]:
    if not stated and outline is not None:
        return bounding_box(outline)
    if not isinstance(stated, list) or len(stated) != 4:
        raise ValueError("there is neither an outline nor a bbox of left, top, width and height")
    return [number(value, "a value of bbox") for value in stated]


def _scores(objects: _Rows) -> FloatArray | None:
    def read(row: CocoRow) -> float:
        stated = row.get("score", row.get("confidence"))
        if stated is None and isinstance(attributes := row.get("attributes"), dict):
            stated = attributes.get("score")
        return confidence(stated)

    if objects.fields.isdisjoint(("score", "confidence", "attributes")):
        return None
    scores = _numbers(objects.column("score"))
    if scores is None or not len(scores):
        scores = np.array(objects.each(read), dtype=np.float64)
    return None if np.isnan(scores).all() else scores


def _crowds(objects: _Rows) -> BoolArray:
    if not any(objects.column("iscrowd")):
        return np.zeros(len(objects.rows), dtype=bool)
    if (stated := _numbers(objects.column("iscrowd"))) is not None:
        return np.asarray(stated != 0)
    return np.array(objects.each(lambda row: number(row.get("iscrowd") or 0, "iscrowd") != 0))


def _numbers(values: Iterable[Any]) -> FloatArray | None:
    """None unless all are finite numbers."""
    try:
        numbers = np.fromiter(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    return numbers if np.isfinite(numbers).all() else None
