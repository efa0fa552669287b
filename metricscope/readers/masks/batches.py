"""Files whose first axis holds separate images."""

import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.readers import limits
from metricscope.readers.files import InputFile
from metricscope.readers.images.arrays import size_text
from metricscope.readers.images.decode import read_raster
from metricscope.readers.images.frames import Frame
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.photos import Photo, placed_photo
from metricscope.readers.masks.placing import as_volume, is_placed, placed
from metricscope.readers.masks.volumes import Space
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import Case
from metricscope.study.masks.source import Mask

# A last axis as short as this, and shorter than the first, is far likelier to hold classes.
_NARROWEST = 8


def unbatched(
    cases: Sequence[Case], photos: Sequence[InputFile | None], reading: Reading
) -> tuple[list[Case], list[InputFile | None]]:
    """A case and a photo for each image. Scans are first put on one grid, as volumes are."""
    if any(map(is_placed, cases)):
        cases = placed(cases, Space(volume=True), reading)
    splitter, parts = _Splitter(), []
    for case, file in zip(cases, photos, strict=True):
        _check_width(as_volume(case.truth))
        truths = splitter.masks(case.truth)
        count, blank = len(truths), [None] * len(truths)
        models = {model: splitter.masks(mask, count) for model, mask in case.predictions.items()}
        regions = splitter.masks(case.valid, count) if case.valid else blank
        shown = splitter.photos(placed_photo(case, file, reading), count, reading) or blank
        parts += [
            (Case(truth, {model: each[k] for model, each in models.items()}, regions[k]), shown[k])
            for k, truth in enumerate(truths)
        ]
    reading.note(
        f"{plural(len(cases), 'true file')} gave {plural(len(parts), 'separate image')} along the "
        "first axis. An object that is in several of them is counted in each."
    )
    return [case for case, _ in parts], [photo for _, photo in parts]


def _check_width(truth: MaskFile) -> None:
    shape = truth.header().shape
    if len(shape) == 3 and shape[2] <= _NARROWEST < shape[0]:
        cause = f"has the shape {size_text(shape)}, so its last axis seems to hold classes"
        raise InputError(truth.name, cause, "Save true classes as one map of class numbers.")


class _Splitter:
    """The images are kept in memory, so that no file is decoded once for each."""

    def __init__(self) -> None:
        self.held = 0

    def masks(self, mask: Mask, count: int | None = None) -> list[MaskFile]:
        mask = as_volume(mask)
        stated = mask.frame or mask.header().frame
        frame = Frame(stated.spacing and stated.spacing[-2:], stated.unit)
        flat = replace(mask, array=None, volume=False, turn=None, frame=frame)
        return [replace(flat, file=file) for file in self._files(mask, count)]

    def photos(self, photo: Photo | None, count: int, reading: Reading) -> list[InputFile]:
        if photo is None:
            return []
        cause = photo.refusal
        try:
            if cause is None:
                return self._files(MaskFile(photo.file, volume=True, turn=photo.turn), count)
        except InputError as error:
            cause = error.cause
        reading.note(f"Masks are shown without their photo for {photo.file.name}, which {cause}.")
        return []

    def _files(self, mask: MaskFile, count: int | None) -> list[InputFile]:
        file, header = mask.file, mask.header()
        if len(header.shape) < 3:
            cause = "is one image, where the true files hold several"
            raise InputError(file.name, cause, "Save its images in the same way as the truth's.")
        values = read_raster(file, mask.array, True, mask.turn).values
        if header.depth and values.ndim - header.colour == 4:
            values = values.swapaxes(0, 1)  # Such a file's classes come before its slices.
        if count not in (None, len(values)):
            cause = f"has {len(values):,} images along its first axis, but its truth has {count:,}"
            raise InputError(file.name, cause, "Save the same images in the same order.")
        self.held += values.nbytes
        limits.check_batches(file.name, self.held)
        folder, digits = file.name[: -len(file.suffix)], len(str(len(values) - 1))
        files = []
        for number, image in enumerate(values):
            np.save(stream := io.BytesIO(), image)
            files.append(InputFile(f"{folder}/{number:0{digits}}.npy", stream.getvalue()))
        return files
