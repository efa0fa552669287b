"""Whether the files hold label scores, masks or scored detections."""

import zipfile
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import NDArray

from metricscope.readers import formats
from metricscope.readers.decoding import npy_header
from metricscope.readers.files import InputFile
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading
from metricscope.study.base import Kind

_ARRAY_SUFFIXES = formats.suffixes("array")
_PICTURE_SUFFIXES = formats.suffixes("picture")
MASK_OPTIONS = ("min-area", "connectivity", "ignore-value", "spacing")
_MASK_KINDS = ("instances", "soft")
_TALLEST_MASK = 8
_SAMPLE_BYTES = 4_000_000


def choose_kind(inputs: Inputs, reading: Reading) -> Kind:
    for files in (inputs.truth, *inputs.predictions.values(), inputs.valid):
        formats.refuse_unread_source(files)
    guess, why = (None, "") if reading.chosen("kind") else _guess(inputs, reading)
    kind = reading.choose(
        "kind", title="What the files hold", guess=guess, among=get_args(Kind), why=why
    )
    return cast(Kind, kind)


def _guess(inputs: Inputs, reading: Reading) -> tuple[Kind, str]:
    from metricscope.readers.detections.formats import is_annotation, is_scored_detections

    sources = [files for files in (inputs.truth, *inputs.predictions.values()) if files]
    suffixes = [{file.suffix for file in files} for files in sources]
    truth_is_masks = any(file.suffix in IMAGE_SUFFIXES for file in inputs.truth)
    truth_is_masks = truth_is_masks and not is_annotation(inputs.truth)
    if not truth_is_masks and any(map(is_scored_detections, inputs.predictions.values())):
        return "detections", "the predictions are boxes or outlines"
    if any(each & _PICTURE_SUFFIXES for each in suffixes):
        return "masks", "the files are images"
    if any(is_annotation(files) for files in sources):
        return "masks", "the files are outlines drawn on images"
    if not inputs.truth or not all(each & _ARRAY_SUFFIXES for each in suffixes):
        return "labels", "the files are tables"
    arrays = [file for file in inputs.truth if file.suffix in _ARRAY_SUFFIXES]
    if reading.chosen("truth-kind") in _MASK_KINDS:
        return "masks", "only masks can be of the truth's kind"
    if len(arrays) > 1 or inputs.valid or set(MASK_OPTIONS) & set(inputs.choices):
        return "masks", "the files are arrays, one for each image"
    return _guess_from_array(arrays[0], len(inputs.images), reading)


def is_tall(shape: tuple[int, ...]) -> bool:
    """Whether an array has too many rows for its width to be a mask."""
    return shape[0] > _TALLEST_MASK * shape[1]


def _guess_from_array(file: InputFile, photos: int, reading: Reading) -> tuple[Kind, str]:
    shape, sample = _peek(file)
    if len(shape) > 2:
        return "masks", "the arrays have more than two dimensions"
    of_rows = photos > 1 and (len(shape) < 2 or is_tall(shape) or photos == shape[0])
    if photos and not of_rows:
        return "masks", "the files are arrays, one for each image"
    if len(shape) < 2 or is_tall(shape):
        return "labels", "the arrays have a row for each item"
    if shape[0] == 1 or _has_patches(sample):
        reading.note(f"{file.name} was read as one mask. If it is a table, set the kind to labels.")
        return "masks", "neighbouring values are alike, as in a mask"
    reading.note(f"{file.name} was read as rows of labels. If it is a mask, set the kind to masks.")
    return "labels", "neighbouring values are unrelated, as in a table"


def _peek(file: InputFile) -> tuple[tuple[int, ...], NDArray[Any]]:
    """The shape and the first rows. A damaged file has no shape; its reader will explain."""
    try:
        with file.open() as outer:
            archive = zipfile.ZipFile(outer) if file.suffix == ".npz" else None
            with archive.open(archive.namelist()[0]) if archive else outer as stream:
                shape, fortran, dtype = npy_header(stream)
                data = stream.read(_SAMPLE_BYTES)
        width = shape[0 if fortran else -1]
        rows = len(data) // (width * dtype.itemsize)
        return shape, np.frombuffer(data, dtype, rows * width).reshape(rows, width)
    except Exception:  # NumPy and zipfile raise a dozen kinds of error for damaged bytes.
        return (), np.empty((0, 0))


def _has_patches(values: NDArray[Any]) -> bool:
    """Whether values change much less often than chance, both across and down."""
    if min(values.shape) < 2:
        return False
    shares = np.unique(values, return_counts=True)[1] / values.size
    chance = 1 - np.sum(shares**2)
    changes = max(np.mean(values[1:] != values[:-1]), np.mean(values[:, 1:] != values[:, :-1]))
    return bool(changes <= 0.7 * chance)
