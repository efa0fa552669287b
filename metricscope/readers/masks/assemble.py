"""A study from what the passes found, with a note for whatever was left out or changed."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import image_size, photo_at
from metricscope.readers.images.pairing import image_ids
from metricscope.readers.masks.classes import Classes, background_last
from metricscope.readers.masks.plan import Plan
from metricscope.readers.masks.sources import tell_of
from metricscope.readers.masks.survey import spread
from metricscope.readers.reading import Reading
from metricscope.study.base import ClassConfusion
from metricscope.study.masks.loader import Loader
from metricscope.study.masks.passes import ModelPass, Pass, Runner
from metricscope.study.masks.source import Extent
from metricscope.study.masks.study import MaskModel, MaskStudy
from metricscope.study.masks.tally import Tally
from metricscope.study.names import NO_CLASS

_ERRORS_EXPLAINED = 5
_PHOTOS_CHECKED = 100


def assemble(
    runner: Runner,
    plan: Plan,
    found: Pass,
    photos: Sequence[InputFile | None],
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
    sizes = [found.shapes[case][::-1] for case in kept.tolist()]
    framed = [(photos[case], size) for case, size in zip(kept.tolist(), sizes, strict=True)]
    _note_photos(framed, reading)
    measured = {model: np.flatnonzero(each).tolist() for model, each in known.items()}
    ids = image_ids([runner.cases[case].truth.name for case in kept.tolist()])
    shown = [partial(photo_at, *each) for each in framed]
    study = MaskStudy(
        ids=pd.Index(ids, name="image"),
        labels=tuple(labels),
        models=tuple(models),
        meta=pd.DataFrame(index=range(len(ids))),
        rules=reading.object_rules(),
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


def _note_photos(photos: Sequence[tuple[InputFile | None, Extent]], reading: Reading) -> None:
    unreadable, stretched = [], []
    given = [(file, size) for file, size in photos if file is not None]
    for file, size in spread(given, _PHOTOS_CHECKED):
        try:
            if image_size(file) != size:
                stretched.append(file.name)
        except InputError as error:
            unreadable.append(f"{file.name}, which {error.cause}")
    if unreadable:
        reading.note(f"Masks are shown without their photo for {listed(unreadable, 3)}.")
    if stretched:
        reading.note(f"Photos of another size are stretched to their masks: {listed(stretched)}.")


def _note_empty_truth(study: MaskStudy, reading: Reading) -> None:
    model = study.models[0]
    sweeps = {label: study.sweep(model, label, "pixels") for label in study.labels}
    if absent := [label for label, sweep in sweeps.items() if not sweep.positives[0]]:
        reading.note(f"No true mask has a pixel of {listed(absent)}.")
