"""Annotations as masks, drawn one image at a time."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from hotcoco import mask as rle_tools
from numpy.typing import NDArray

from metrics_core import ObjectRules
from metrics_core.arrays import BoolArray
from metrics_core.regions import instance_ids
from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.readers.detections.annotations import Annotations
from metricscope.readers.detections.geometry import Runs, number, rle_at
from metricscope.readers.detections.kaggle import KAGGLE
from metricscope.readers.detections.labelme import LABELME
from metricscope.readers.detections.naming import Named, read_named
from metricscope.readers.detections.run_order import ORDER, choose_direction, is_relative
from metricscope.readers.files import Files
from metricscope.readers.reading import Reading
from metricscope.study.detections.outlines import Outline, Rle, Size, box_polygons, to_pixels
from metricscope.study.masks.source import ClassMap, Extent, Layers, Meaning
from metricscope.study.names import FOREGROUND, NO_CLASS

Shapes = dict[str, list[Outline | Runs]]


@dataclass(frozen=True, eq=False)
class ShapeImage:
    """One image's shapes by class. Asked for at another size than its own, it is stretched.

    With `split`, a connectivity, the shapes are whole masks whose separate parts are the objects.
    With `void`, every class has the same crowds, whose pixels count for no class at all.
    """

    name: str
    size: Size | None
    normalised: bool = False
    split: int | None = None
    void: bool = False
    objects: Shapes = field(default_factory=dict)
    crowds: Shapes = field(default_factory=dict)

    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.size, self.normalised, self.split, self.void)).encode())
        for role, shapes in enumerate((self.objects, self.crowds)):
            for name, members in sorted(shapes.items()):
                digest.update(repr((role, name, [_plain(shape) for shape in members])).encode())
        return digest.hexdigest()

    def open(self) -> "ShapeImage":
        return self

    portable = open

    def profile(self) -> None:
        return None

    def layers(self, meaning: Meaning, shape: Extent | None) -> Layers | None:
        shape = (self.size[1], self.size[0]) if self.size else shape
        return _ShapeLayers(self, shape, meaning) if shape else None

    def instances(self, class_name: str, size: Size | None = None) -> NDArray[np.int32]:
        """Ids from 1, in the file's order. Where objects overlap, the smaller lies on top."""
        width, height = size = self._size(size)
        rles = self._rles(self.objects.get(class_name, []), size)
        ids = np.zeros((height, width), dtype=np.int32)
        for index in sorted(range(len(rles)), key=lambda i: -rle_tools.area(rles[i])):
            left, top, across, down = rle_tools.to_bbox(rles[index]).astype(int)
            window = np.s_[top : top + down, left : left + across]
            ids[window][to_pixels(rles[index])[window]] = index + 1
        if self.split is None:
            return ids
        return instance_ids(ids, keep_ids=False, rules=ObjectRules(connectivity=self.split))[0]

    def crowd(self, class_name: str, size: Size | None = None) -> BoolArray | None:
        if class_name not in self.crowds:
            return None
        rles = self._rles(self.crowds[class_name], self._size(size))
        return np.ascontiguousarray(to_pixels(rle_tools.merge(rles)))

    def _size(self, wanted: Size | None) -> Size:
        if (size := wanted or self.size) is None:
            fix = "Add the photos (--images), or a width and a height to the annotations."
            raise InputError(self.name, "has annotations but no size", fix)
        return int(size[0]), int(size[1])

    def _rles(self, shapes: list[Outline | Runs], size: Size) -> list[Rle]:
        own = (1, 1) if self.normalised else self.size or size
        scale = size[0] / own[0], size[1] / own[1]
        try:
            return [rle_at(shape, size, scale) for shape in shapes]
        except ValueError as error:
            raise InputError(self.name, str(error), "Check the image's size.") from error


class _ShapeLayers(Layers):
    """Drawn outlines. Under one label, the classes are merged and every object is kept."""

    def __init__(self, image: ShapeImage, shape: Extent, meaning: Meaning) -> None:
        self.image, self.shape, self.meaning = image, shape, meaning
        self.size, self.spacing, self.unit = (shape[1], shape[0]), meaning.spacing, meaning.unit
        self.classes = list(meaning.names.values())
        self.labels = self.classes if meaning.label is None else [meaning.label]

    def plane(self, label: str) -> NDArray[Any] | None:
        merged = None
        for name in self._classes(label):
            ids = self.image.instances(name, self.size)
            merged = ids if merged is None else np.where(ids > 0, ids + merged.max(), merged)
        return merged if merged is not None and merged.any() else None

    def ignored(self, label: str | None = None) -> BoolArray | None:
        if self.image.void:
            marked = next(iter(self.image.crowds), None)
            return None if label or marked is None else self.image.crowd(marked, self.size)
        if label is None:
            return None
        found = (self.image.crowd(name, self.size) for name in self._classes(label))
        crowds = [crowd for crowd in found if crowd is not None]
        if not crowds:
            return None
        crowd, ids = np.logical_or.reduce(crowds), self.plane(label)
        return np.asarray(crowd if ids is None else crowd & (ids == 0))

    def class_map(self) -> ClassMap | None:
        """Crowds, and pixels that two classes cover, have no one class."""
        if self.meaning.label is not None:
            return None
        top = np.zeros(self.shape, dtype=np.int32)
        for position, name in enumerate(self.classes, start=2):
            if (ids := self.plane(name)) is not None:
                top[ids > 0] = np.where(top[ids > 0] == 0, position, 1)
            if (crowd := self.ignored(name)) is not None:
                top[crowd] = 1
        return [self.meaning.rest or NO_CLASS, NO_CLASS, *self.classes], top

    def _classes(self, label: str) -> list[str]:
        if self.meaning.label is not None:
            return self.classes
        return [label] if label in self.classes else []


@dataclass(frozen=True, eq=False)
class ShapeMasks:
    classes: tuple[str, ...]
    images: dict[str, ShapeImage]
    read: Named

    @property
    def awaits_sizes(self) -> bool:
        return any(isinstance(shape, Runs) for shape in self.read.annotations.outlines)

    def turn_runs(self, extents: Mapping[str, Extent], reading: Reading) -> None:
        """Choose the direction of the runs again, now that some images' sizes are known."""
        sized = [
            (shape, (width, height))
            for name, (height, width) in extents.items()
            for members in self.images[name].objects.values()
            for shape in members
        ]
        source, file = self.read.source, self.read.annotations.origin
        relative = is_relative(str(reading.guesses[f"{ORDER}:{source}"].value))
        if not choose_direction(sized, relative, reading, source, file):
            return
        for image in self.images.values():
            for members in image.objects.values():
                members[:] = [
                    replace(s, by_rows=True) if isinstance(s, Runs) else s for s in members
                ]


def read_shape_masks(
    files: Files, reading: Reading, source: str, truth: ShapeMasks | None = None, names: Files = ()
) -> ShapeMasks:
    """For predictions, `truth` gives names to the ids in COCO results and to YOLO's classes."""
    named = read_named(files, names, reading, source, truth.read if truth else None)
    found = named.annotations
    if found.format != LABELME and (boxes := found.outlines.count(None)):
        reading.note(f"In {source}, {plural(boxes, 'object')} had only a box, which was filled in.")
    split = _connectivity(found, reading, source)
    images = [
        ShapeImage(name, size, found.normalised, split, found.format == LABELME)
        for name, size in zip(found.images, found.sizes, strict=True)
    ]
    for row in _confident_rows(found, reading, source):
        image = images[found.image[row]]
        shapes = image.crowds if found.crowd[row] else image.objects
        shape = found.outlines[row] or box_polygons(found.boxes[row])
        shapes.setdefault(found.classes[found.label[row]], []).append(shape)
    classes = tuple(found.classes) or (FOREGROUND,)
    return ShapeMasks(classes, {image.name: image for image in images}, named)


def _confident_rows(found: Annotations, reading: Reading, source: str) -> Iterable[int]:
    """A mask has no confidence, so scored predictions are cut once. The truth is kept whole."""
    if found.scores is None or source == "truth":
        return range(len(found.image))
    least = reading.choose(
        "min-confidence",
        title="The least confidence of an object that is drawn",
        guess="0.5",
        why="the objects have confidences, but masks do not",
        source=source,
    )
    try:
        rows = np.flatnonzero(found.scores >= number(least, "the value"))
    except ValueError as error:
        raise InputError("--min-confidence", str(error), "Give a number.") from error
    reading.note(
        f"The masks of {source} hold the {len(rows):,} of its {len(found.scores):,} objects "
        f"whose confidence is {least} or more (min-confidence)."
    )
    return list(rows)


def _connectivity(found: Annotations, reading: Reading, source: str) -> int | None:
    """How to split Kaggle rows into objects, if each is a whole image's mask."""
    if found.format != KAGGLE:
        return None
    groups = found.image * len(found.classes) + found.label
    repeats = len(np.unique(groups)) < len(groups)
    rows = reading.choose(
        "rle-rows",
        title="What a row of runs holds",
        guess="objects" if repeats else "masks",
        among=("objects", "masks"),
        why=f"{'some images have' if repeats else 'no image has'} several rows of one class",
        source=source,
        file=found.origin,
    )
    return reading.object_rules().connectivity if rows == "masks" else None


def _plain(shape: Outline | Runs) -> object:
    if isinstance(shape, Runs):
        return shape.starts.tolist(), shape.ends.tolist(), shape.by_rows
    return shape if isinstance(shape, dict) else [polygon.tolist() for polygon in shape]
