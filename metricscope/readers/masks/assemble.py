"""A study from what the passes found, with a note for whatever was left out or changed."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.images.pairing import image_ids
from metricscope.readers.masks.classes import Classes, background_last
from metricscope.readers.masks.photos import Photo, flat_photo, note_photos, photo_volume
from metricscope.readers.masks.plan import Plan
from metricscope.readers.masks.sources import tell_of
from metricscope.readers.reading import Reading
from metricscope.study.base import ClassConfusion
from metricscope.study.masks.loader import Loader
from metricscope.study.masks.passes import ModelPass, Pass, Runner
from metricscope.study.masks.study import MaskModel, MaskStudy
from metricscope.study.masks.tally import Tally
from metricscope.study.masks.volumes import VolumeStudy
from metricscope.study.names import NO_CLASS

_ERRORS_EXPLAINED = 5


def assemble(
    runner: Runner,
    plan: Plan,
    found: Pass,
    photos: Sequence[Photo | None],
    images: int,
    reading: Reading,
) -> MaskStudy:
    """The truth has this many `images`, predicted or not."""
    models = {model: found.models[model] for model in plan.rubrics}
    for model, result in models.items():
        _note_changes(model, result, runner, reading)
    known = {model: result.tallies.known for model, result in models.items()}
    kept = np.flatnonzero(np.logical_or.reduce(list(known.values())))
    labels = _labels(models, plan.classes)
    results = {}
    for model, result in models.items():
        grid = plan.grids[model]
        tallies = {
            label: Tally(grid.thresholds, grid.complete, result.tallies.take(label, kept))
            for label in labels
        }
        by_image = [result.confusion.get(case, []) for case in kept.tolist()]
        classed = _confusion(by_image, labels, plan.classes) if plan.classes else ()
        hard = plan.rubrics[model].prediction.hard
        results[model] = MaskModel(known[model][kept], hard, tallies, *classed)
    framed = [(photos[case], found.shapes[case]) for case in kept.tolist()]
    note_photos(framed, reading)
    measured = {model: np.flatnonzero(each).tolist() for model, each in known.items()}
    ids = image_ids([runner.cases[case].truth.name for case in kept.tolist()])
    shown = [partial(flat_photo, *each) for each in framed]
    kind: Callable[..., MaskStudy] = MaskStudy
    if len(framed[0][1]) == 3:
        kind = partial(VolumeStudy, photos=[partial(photo_volume, *each) for each in framed])
    study = kind(
        ids=pd.Index(ids, name="image"),
        labels=tuple(labels),
        models=tuple(models),
        meta=pd.DataFrame(index=range(len(ids))),
        rules=next(iter(plan.rubrics.values())).rules,
        results=results,
        unpredicted=images - len(kept),
        pixels=Loader(runner, plan.rubrics, kept, measured, shown, reading.scheduler),
    )
    _note_empty_truth(study, reading)
    return study


def _labels(models: Mapping[str, ModelPass], classes: Classes | None) -> list[str]:
    names = {label for result in models.values() for label in result.tallies.labels}
    if not names:
        fix = "Check the value to ignore and the legend."
        raise InputError("truth", "the masks hold no class to evaluate", fix)
    return list(names) if classes is None else background_last(classes.ordered(names))


def _confusion(
    by_image: Sequence[Sequence[tuple[str, str, int]]], labels: Sequence[str], classes: Classes
) -> tuple[ClassConfusion, IntArray]:
    present = {name for found in by_image for cell in found for name in cell[:2]}.union(labels)
    names = classes.ordered(present - {NO_CLASS}) + [NO_CLASS] * (NO_CLASS in present)
    place = {name: position for position, name in enumerate(names)}
    counts = np.zeros((len(names), len(names)), dtype=np.int64)
    rows = (
        (image, place[actual], place[predicted], pixels)
        for image, found in enumerate(by_image)
        for actual, predicted, pixels in found
    )
    cells = np.array([*rows], dtype=np.int64).reshape(-1, 4)
    np.add.at(counts, (cells[:, 1], cells[:, 2]), cells[:, 3])
    return ClassConfusion(tuple(names), counts), cells


def _note_changes(model: str, result: ModelPass, runner: Runner, reading: Reading) -> None:
    errors = list(result.errors.values())
    if not result.tallies.known.any():
        raise errors[0]
    if errors:
        what = f"Left out {plural(len(errors), 'unusable image')} for {model}"
        tell_of([error.file for error in errors], what, True, reading)
    for error in errors[:_ERRORS_EXPLAINED]:
        reading.note(str(error))
    if result.resized:
        names = listed(runner.cases[case].predictions[model].name for case in result.resized)
        reading.warn(
            f"Resized {plural(len(result.resized), 'prediction')} of {model} to the truth's size, "
            f"ids and classes by the nearest pixel and scores bilinearly: {names}."
        )


def _note_empty_truth(study: MaskStudy, reading: Reading) -> None:
    model = study.models[0]
    sweeps = {label: study.sweep(model, label, "pixels") for label in study.labels}
    if absent := [label for label, sweep in sweeps.items() if not sweep.positives[0]]:
        reading.note(f"No true mask has a {study.nouns.scored} of {listed(absent)}.")
