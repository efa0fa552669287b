"""Building small tables, and reading them as the product does."""

import io
from dataclasses import replace

import numpy as np
import pytest

from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading
from metricscope.readers.tables import read_label_study


def as_files(content, stem="table"):
    """Text is CSV, with ` / ` between rows; an array is NPY."""
    if content is None or isinstance(content, tuple):
        return content or ()
    if isinstance(content, InputFile):
        return (content,)
    if isinstance(content, np.ndarray):
        stream = io.BytesIO()
        np.save(stream, content)
        return (InputFile(f"{stem}.npy", stream.getvalue()),)
    if isinstance(content, str):
        content = content.replace(" / ", "\n").encode()
    return (InputFile(f"{stem}.csv", content),)


def read(pred, truth=None, meta=None, names=None, choices=None, **options):
    """The study, with its notes and guesses. `pred` is one table, or one for each model."""
    models = pred if isinstance(pred, dict) else {"m": pred}
    chosen = {name.replace("_", "-"): value for name, value in options.items()} | (choices or {})
    inputs = Inputs(
        {name: as_files(table, name) for name, table in models.items()},
        as_files(truth, "truth"),
        meta=as_files(meta, "meta"),
        names=as_files(names, "names"),
        choices=chosen,
    )
    reading = Reading(chosen)
    study = read_label_study(inputs, reading)
    return replace(
        study,
        notes=tuple(reading.notes),
        warnings=tuple(reading.warnings),
        origins=reading.origins,
        previews=tuple(reading.previews),
        guesses=tuple(reading.guesses.values()),
    )


def refusal(*tables, **options):
    with pytest.raises(InputError) as caught:
        read(*tables, **options)
    return caught.value


def truth_of(study):
    return {label: study.truth[label].tolist() for label in study.labels}


def scores_of(study):
    """By model and label, with None for a missing score."""
    return {
        model: {
            label: [None if np.isnan(score) else score for score in by_label[label].tolist()]
            for label in study.labels
        }
        for model, by_label in study.scores.items()
    }


def noted(study, *phrases):
    return any(all(phrase in note for phrase in phrases) for note in study.notes)
