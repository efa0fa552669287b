"""A study's conditions: its metadata or, with none, properties of the images or text."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, ratio
from metricscope.audit.conditions import Condition, category, conditions_of
from metricscope.errors import InputError
from metricscope.progress import progress
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.study.labels.study import LabelStudy

_PHOTO_PROPERTIES = ("brightness", "contrast", "sharpness")
_UNITS = dict.fromkeys(_PHOTO_PROPERTIES, "%") | {
    "object size": " pixels",
    "crowding": " objects",
    "text length": " characters",
}
_LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)
_SAMPLES_A_SIDE = 256


def conditions(study: Study) -> tuple[Condition, ...]:
    """Everything that the study can be sliced by. The group column is never among them."""

    def derive() -> tuple[Condition, ...]:
        return tuple(
            replace(condition, units=_UNITS[name])
            for name, values in _derived(study).items()
            for condition in conditions_of(name, pd.Series(values))
            if condition.varies
        )

    given = tuple(condition for condition in _given(study) if condition.varies)
    return given or study.remember("derived conditions", derive)


def sampling_conditions(study: Study) -> tuple[Condition, ...]:
    """What can show a biased sample. That includes a column with one value, unlike live data."""
    return tuple(condition for condition in _given(study) if not condition.slices_only)


def _given(study: Study) -> tuple[Condition, ...]:
    text = study.text_column if isinstance(study, LabelStudy) else None
    names = [name for name in study.meta.columns if name not in (study.group_column, text)]
    return study.remember(
        ("conditions", study.group_column),
        lambda: tuple(each for name in names for each in conditions_of(name, study.meta[name])),
    )


def group_condition(study: Study) -> Condition | None:
    """The groups as levels: for listing them, never for testing."""
    name = study.group_column
    if name is None:
        return None
    return study.remember(("group condition", name), lambda: category(name, study.meta[name]))


def _derived(study: Study) -> dict[str, FloatArray]:
    if isinstance(study, ImageStudy):
        return _photo_properties(study) | _object_properties(study)
    if isinstance(study, LabelStudy) and study.text_column is not None:
        lengths = study.meta[study.text_column].astype("string").str.len()
        return {"text length": np.asarray(lengths.astype(np.float64))}
    return {}


def _object_properties(study: ImageStudy) -> dict[str, FloatArray]:
    count, area = np.zeros(len(study.ids)), np.zeros(len(study.ids))
    for label in study.labels:
        true = [study.image_sweeps(model, label).objects.take((..., 0)) for model in study.models]
        objects = np.max([counts.positives for counts in true], axis=0)
        count += objects
        area += np.nan_to_num(study.mean_object_area(label)) * objects
    return {"object size": np.round(ratio(area, count)), "crowding": count}


def _photo_properties(study: ImageStudy) -> dict[str, FloatArray]:
    total = len(study.ids)
    table = np.empty((total, len(_PHOTO_PROPERTIES)))
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        rows = pool.map(lambda image: _measure_photo(study, image), range(total))
        try:
            for image, row in enumerate(rows):
                table[image] = row
                progress("Measuring the photos", image + 1, total)
        finally:
            pool.shutdown(cancel_futures=True)
    return dict(zip(_PHOTO_PROPERTIES, table.T, strict=True))


def _measure_photo(study: ImageStudy, image: int) -> tuple[float, float, float]:
    """Mean grey, its spread, and the step between neighbours against that spread; all in %."""
    try:
        photo = study.photo(image)
    except InputError:
        photo = None  # It goes in the blank slice, and says why when it is opened.
    if photo is None or min(photo.shape[:2]) < 2:
        return (np.nan, np.nan, np.nan)
    step = max(1, min(photo.shape[:2]) // _SAMPLES_A_SIDE)
    grey, right, below = (
        part[::step, ::step] @ _LUMA for part in (photo[:-1, :-1], photo[:-1, 1:], photo[1:, :-1])
    )
    edges = np.sqrt(np.mean((right - grey) ** 2 + (below - grey) ** 2) / 2)
    return float(grey.mean()) / 2.55, float(grey.std()) / 2.55, 100 * ratio(edges, grey.std())
