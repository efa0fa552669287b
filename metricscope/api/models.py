"""Whether `pred` is one model or several."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from metricscope.api import values
from metricscope.api.tables import heading
from metricscope.api.values import Images, Paths, Value, sorted_out
from metricscope.cli.inputs import UNNAMED_MODEL
from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading
from metricscope.readers.sources import collect
from metricscope.readers.tables import words

# A model's name, or None where it is called after its path, and what it predicted.
Model: TypeAlias = "tuple[str | None, Value]"


def models_in(pred: Any, truth: "Value | None", reading: Reading) -> list[Model]:
    if isinstance(pred, Mapping) and not values.is_coco(pred):
        if not pred:
            raise InputError("pred", "is an empty dict", "Give each model's name and its scores.")
        parts = {str(name): sorted_out(each, str(name)) for name, each in pred.items()}
        if not _is_one_model(parts, truth, reading):
            return list(parts.items())
    value = sorted_out(pred, "pred")
    if not isinstance(value, Paths):
        return [(UNNAMED_MODEL, value)]
    is_file_each = isinstance(truth, Paths) and len(truth.paths) > 1 and len(value.paths) > 1
    if is_file_each and all(os.path.splitext(each)[1] in IMAGE_SUFFIXES for each in value.paths):
        return [(UNNAMED_MODEL, value)]
    return [(None, Paths((path,))) for path in value.paths]


def _is_one_model(parts: Mapping[str, Value], truth: "Value | None", reading: Reading) -> bool:
    """Whether the keys are the truth's images, or columns of one table."""
    if all(map(values.is_column, parts.values())):
        return truth is None or _are_columns(list(parts), truth, reading)
    if not all(map(values.is_image, parts.values())):
        return False
    return bool(pair_names(_image_names(truth), parts).pairs)


def _image_names(truth: "Value | None") -> list[str]:
    if isinstance(truth, Images):
        return list(truth.names or ())
    if isinstance(truth, values.Coco) and isinstance(truth.content, Mapping):
        return [str(each.get("file_name")) for each in truth.content.get("images", ())]
    if isinstance(truth, Paths):
        files = collect([Path(path).expanduser() for path in truth.paths])
        return [file.name for file in files] if len(files) > 1 else []
    return []


def _are_columns(keys: list[str], truth: Value, reading: Reading) -> bool:
    if any(words.only(key, words.PLAIN_ID) and words.has(key, words.ID) for key in keys):
        return True
    labels = {words.key(label) for label in _labels(truth)}
    named = [key for key in keys if words.key(key) in labels]
    if named and len(named) < len(keys):
        cause = f"could be models or columns, as the truth has the label {listed(named, 3)}"
        fix = "Make a DataFrame of one model's columns, or give the models other names."
        raise InputError("pred", cause, fix)
    if named:
        reading.note("The keys of pred are the truth's labels, so it was read as one model.")
    return bool(named)


def _labels(truth: Value) -> set[str]:
    """The headings of several columns, or the cells of one."""
    if isinstance(truth, pd.DataFrame | pa.Table) and truth.shape[1] > 1:
        names = truth.column_names if isinstance(truth, pa.Table) else truth.columns
        return set(map(heading, names))
    if isinstance(truth, pd.DataFrame):
        return {*map(heading, truth.columns), *values.texts_in(truth.to_numpy().ravel())}
    return values.texts_in(values.as_series(truth)) if values.is_column(truth) else set()
