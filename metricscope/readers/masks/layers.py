"""A mask read by its decided meaning: one plane for each label."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray
from metrics_core.grid import full_scale
from metricscope.errors import InputError
from metricscope.readers.images.arrays import volume_error
from metricscope.readers.masks.profile import MOST_CLASSES_IN_IMAGE
from metricscope.readers.masks.stored import Stored, distinct
from metricscope.readers.masks.survey import value_text

if TYPE_CHECKING:
    from metricscope.readers.detections import ShapeImage

FOREGROUND = "foreground"
NO_CLASS = "(no class)"

Shape = tuple[int, int]
# Names, and each pixel's position among them.
ClassMap = tuple[list[str], NDArray[Any]]


@dataclass(frozen=True)
class Meaning:
    """How to read every mask of one source.

    `kind` is binary, soft, instances, classes or scores, and `label` names the one label of a
    study that has no classes. `names` holds the class of each value, of each plane of a stack
    along `axis`, or of each kind of shape. `rest` is the class of the pixels that nothing covers.
    """

    kind: str
    label: str | None = None
    colours: bool = False
    background: int = 0
    ignore: int | None = None
    step: int = 1
    names: dict[int, str] = field(default_factory=dict)
    axis: int | None = None
    planes: int = 1
    rest: str | None = None
    rest_below: float = 0.5

    @property
    def hard(self) -> bool:
        return self.kind != "scores"

    def name(self, value: int) -> str:
        value //= self.step
        return self.names.get(value) or value_text(value, self.colours)


class Layers(ABC):
    """A plane is bool, instance ids or scores, according to the meaning."""

    shape: Shape
    labels: list[str]

    @abstractmethod
    def plane(self, label: str) -> NDArray[Any] | None:
        """None if the mask has nothing of this label."""

    def ignored(self, label: str | None = None) -> BoolArray | None:
        """The pixels that do not count, for one label or for all."""
        return None

    def class_map(self) -> ClassMap | None:
        """Each pixel's one class, where there are classes."""
        return None


def layers_of(name: str, stored: Stored, meaning: Meaning) -> Layers:
    if meaning.axis is not None:
        return _Stack(name, stored, meaning)
    if stored.form == "stack":
        raise volume_error(name, stored.values.shape)
    return (_Classes if meaning.kind == "classes" else _Single)(name, stored, meaning)


class _Flat(Layers):
    def __init__(self, name: str, stored: Stored, meaning: Meaning) -> None:
        self.meaning, self.lossy = meaning, stored.lossy
        self.values = stored.colours() if meaning.colours else stored.values
        self.shape = self.values.shape
        marked = None if meaning.ignore is None else self.values == meaning.ignore
        self._ignored: BoolArray | None = marked if marked is not None and marked.any() else None

    def ignored(self, label: str | None = None) -> BoolArray | None:
        return self._ignored


class _Single(_Flat):
    def __init__(self, name: str, stored: Stored, meaning: Meaning) -> None:
        super().__init__(name, stored, meaning)
        self.labels = [meaning.label or FOREGROUND]
        if meaning.kind == "soft":
            self.values = stored.brightness()

    def plane(self, label: str) -> NDArray[Any]:
        values, kind, background = self.values, self.meaning.kind, self.meaning.background
        if kind == "scores":
            return values
        if kind == "soft":
            unit = not self.lossy and values.max() <= 1
            return values >= (1 if unit else full_scale(values.dtype) or 255) / 2
        present: BoolArray = values != background
        if self._ignored is not None:
            present &= ~self._ignored
        if kind == "binary":
            return present
        ids = values.astype(np.int64) if background or values.dtype.kind not in "iu" else values
        return np.asarray((ids - background) * present)


class _Classes(_Flat):
    def __init__(self, name: str, stored: Stored, meaning: Meaning) -> None:
        super().__init__(name, stored, meaning)
        self.codes = distinct(self.values)
        if len(self.codes) > MOST_CLASSES_IN_IMAGE:
            raise InputError(
                name,
                f"has {len(self.codes):,} values, over the limit of {MOST_CLASSES_IN_IMAGE} "
                "classes in one mask",
                "Save it without smoothing or lossy compression.",
            )
        self.names = [
            NO_CLASS if code == meaning.ignore else meaning.name(int(code)) for code in self.codes
        ]
        self.labels = [name for name in dict.fromkeys(self.names) if name != NO_CLASS]

    def plane(self, label: str) -> NDArray[Any] | None:
        codes = [code for code, name in zip(self.codes, self.names, strict=True) if name == label]
        if not codes:
            return None
        return np.asarray(np.logical_or.reduce([self.values == code.item() for code in codes]))

    def class_map(self) -> ClassMap:
        if self.values.dtype != np.uint8:
            return self.names, np.searchsorted(self.codes, self.values)
        names = dict(zip(self.codes.tolist(), self.names, strict=True))
        return [names.get(code, NO_CLASS) for code in range(max(names) + 1)], self.values


class _Stack(Layers):
    def __init__(self, name: str, stored: Stored, meaning: Meaning) -> None:
        values = stored.values
        if values.ndim != 3 or values.shape[meaning.axis or 0] != meaning.planes:
            raise InputError(
                name,
                f"has shape {values.shape}, where the other files have {meaning.planes} planes",
                "Save a plane for every class in every file.",
            )
        self.meaning, self.planes = meaning, np.moveaxis(values, meaning.axis or 0, 0)
        self.shape = self.planes.shape[1:]
        self.labels = list(meaning.names.values())

    def plane(self, label: str) -> NDArray[Any] | None:
        for index, name in self.meaning.names.items():
            if name == label:
                scores = np.ascontiguousarray(self.planes[index])
                return scores != 0 if self.meaning.hard else scores
        return None

    def class_map(self) -> ClassMap:
        top = self.planes.argmax(axis=0)
        if self.meaning.rest is not None:
            scale = 1 if self.meaning.hard else full_scale(self.planes.dtype) or 1
            top[self.planes.max(axis=0) < self.meaning.rest_below * scale] = len(self.labels)
        return [*self.labels, self.meaning.rest or NO_CLASS], top


class ShapeLayers(Layers):
    """Drawn outlines. Under one label, the classes are merged and every object is kept."""

    def __init__(self, image: "ShapeImage", shape: Shape, meaning: Meaning) -> None:
        self.image, self.shape, self.meaning = image, shape, meaning
        self.size = shape[1], shape[0]
        self.classes = list(meaning.names.values())
        self.labels = self.classes if meaning.label is None else [meaning.label]

    def plane(self, label: str) -> NDArray[Any] | None:
        merged = None
        for name in self._classes(label):
            ids = self.image.instances(name, self.size)
            merged = ids if merged is None else np.where(ids > 0, ids + merged.max(), merged)
        return merged if merged is not None and merged.any() else None

    def ignored(self, label: str | None = None) -> BoolArray | None:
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


class Resized(Layers):
    """Ids and classes take the nearest pixel; only scores are interpolated."""

    def __init__(self, layers: Layers, shape: Shape, hard: bool) -> None:
        self.layers, self.shape, self.hard, self.labels = layers, shape, hard, layers.labels

    def plane(self, label: str) -> NDArray[Any] | None:
        plane = self.layers.plane(label)
        if plane is None:
            return None
        return nearest(plane, self.shape) if self.hard else _bilinear(plane, self.shape)

    def class_map(self) -> ClassMap | None:
        found = self.layers.class_map()
        return found and (found[0], nearest(found[1], self.shape))


def nearest(values: NDArray[Any], shape: Shape) -> NDArray[Any]:
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in zip(values.shape, shape, strict=False)
    )
    return np.ascontiguousarray(values[rows][:, columns])


def _bilinear(scores: NDArray[Any], shape: Shape) -> NDArray[Any]:
    smooth = scores.astype(np.float64)
    for axis, new in enumerate(shape):
        old = smooth.shape[axis]
        position = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        below = position.astype(np.intp)
        low, high = smooth.take(below, axis), smooth.take(np.minimum(below + 1, old - 1), axis)
        smooth = low + (high - low) * np.expand_dims(position - below, 1 - axis)
    return (smooth if scores.dtype.kind == "f" else np.rint(smooth)).astype(scores.dtype)
