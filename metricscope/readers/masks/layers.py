"""A mask's file, read by its decided meaning: one plane for each label."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, as_scores
from metrics_core.grid import full_scale
from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.images.arrays import volume_error
from metricscope.readers.images.decode import read_header, read_raster
from metricscope.readers.images.frames import Frame, Turn
from metricscope.readers.images.raster import Header
from metricscope.readers.masks.stored import (
    MOST_CLASSES_IN_IMAGE,
    Stored,
    distinct,
    profile_of,
    stored_of,
)
from metricscope.study.masks.source import ClassMap, Extent, Layers, Meaning, Profile
from metricscope.study.names import FOREGROUND, NO_CLASS


@dataclass(frozen=True)
class MaskFile:
    """`array` names one of an NPZ file's arrays. With `planes`, channels are classes' scores.

    With `tagged`, the pixels that the file tags as no data are left out. `turn` makes it lie as
    the other masks of its image do, and `frame` is theirs, for a file that states no spacing.
    """

    file: InputFile
    array: str | None = None
    planes: bool = False
    tagged: bool = True
    volume: bool = False
    turn: Turn | None = None
    frame: Frame | None = None

    @property
    def name(self) -> str:
        return self.file.name

    def digest(self) -> str:
        how = self.array, self.planes, self.tagged, self.volume, self.turn, self.frame
        return f"{self.file.digest()}:{how}"

    def portable(self) -> "MaskFile":
        return replace(self, file=InputFile(self.name, self.file.read()))

    def header(self) -> Header:
        """Of the file as it is stored."""
        return read_header(self.file, self.array, self.volume)

    def open(self) -> "_Decoded":
        raster = read_raster(self.file, self.array, self.volume, self.turn)
        raster = replace(raster, frame=self.frame or raster.frame)
        stored = stored_of(self.name, raster, 2 + self.volume, self.planes, self.tagged)
        return _Decoded(self.name, stored, self.volume)


@dataclass(frozen=True)
class _Decoded:
    name: str
    stored: Stored
    volume: bool

    def profile(self) -> Profile:
        return profile_of(self.stored)

    def layers(self, meaning: Meaning, shape: Extent | None) -> Layers:
        layers, stated = self._layers(meaning), meaning if meaning.spacing else self.stored.frame
        layers.spacing, layers.unit = stated.spacing, stated.unit
        return layers

    def _layers(self, meaning: Meaning) -> Layers:
        if meaning.axis is not None:
            return _Stack(self.name, self.stored, meaning)
        if self.stored.form == "stack":
            raise volume_error(self.name, self.stored.values.shape, self.volume)
        if meaning.kind == "region":
            meaning = Meaning("soft" if self.stored.lossy else "binary")
        return (_Classes if meaning.kind == "classes" else _Single)(self.name, self.stored, meaning)


class _Flat(Layers):
    def __init__(self, name: str, stored: Stored, meaning: Meaning) -> None:
        self.meaning, self.lossy = meaning, stored.lossy
        self.values = stored.colours() if meaning.colours else stored.values
        self.shape, self.no_data = self.values.shape, stored.no_data
        marked = None if meaning.ignore is None else self.values == meaning.ignore
        self._ignored: BoolArray | None = marked if marked is not None and marked.any() else None

    def ignored(self, label: str | None = None) -> BoolArray | None:
        return self._ignored


class _Single(_Flat):
    def __init__(self, name: str, stored: Stored, meaning: Meaning) -> None:
        super().__init__(name, stored, meaning)
        self.labels = [meaning.label or FOREGROUND]
        if meaning.kind == "soft" or (meaning.kind == "scores" and stored.shades is not None):
            self.values = stored.brightness()

    def plane(self, label: str) -> NDArray[Any]:
        plane = self._as_stored()
        if not self.meaning.inverted:
            return plane
        if self.meaning.hard:
            return ~plane if self._ignored is None else ~(plane | self._ignored)
        if scale := full_scale(plane.dtype):
            return np.asarray(~plane if scale == 1 else scale - plane)
        return np.asarray(self.meaning.mirror - as_scores(plane))

    def _as_stored(self) -> NDArray[Any]:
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
        if not background and values.dtype.kind in "iu":
            return values if self._ignored is None else values * present
        is_small = max(-float(values.min()), float(values.max())) < 2**30
        ids: NDArray[Any] = values.astype(np.int32 if is_small else np.int64)
        ids -= background
        ids *= present
        return ids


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
        if stored.form != "stack" or values.shape[meaning.axis or 0] != meaning.planes:
            raise InputError(
                name,
                f"has shape {values.shape}, where the other files have {meaning.planes} planes",
                "Save a plane for every class in every file.",
            )
        self.meaning, self.planes = meaning, np.moveaxis(values, meaning.axis or 0, 0)
        self.shape = self.planes.shape[1:]
        self.labels = [name for name in dict.fromkeys(meaning.names.values()) if name != NO_CLASS]
        if stored.no_data is not None:
            self.no_data = np.asarray(stored.no_data.all(axis=meaning.axis or 0))

    def plane(self, label: str) -> NDArray[Any] | None:
        own = [self.planes[index] for index, name in self.meaning.names.items() if name == label]
        if not own:
            return None
        scores = np.ascontiguousarray(reduce(np.maximum, own))
        return scores != 0 if self.meaning.hard else scores

    def class_map(self) -> ClassMap:
        top = np.empty(self.shape, np.int32)
        # Slice by slice, as NumPy copies all the planes to find the top one.
        for part in np.ndindex(self.shape[:-2]):
            top[part] = self.planes[:, *part].argmax(axis=0)
        if self.meaning.rest is not None:
            scale = 1 if self.meaning.hard else full_scale(self.planes.dtype) or 1
            top[self.planes.max(axis=0) < self.meaning.rest_below * scale] = len(self.planes)
        return [*self.meaning.names.values(), self.meaning.rest or NO_CLASS], top
