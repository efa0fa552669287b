"""The one way from files to a study, for uploads, examples and the command line alike."""

from dataclasses import replace
from pathlib import Path

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.decoding import with_encoding
from metricscope.readers.digests import source_digests
from metricscope.readers.groups import choose_group
from metricscope.readers.inputs import READING_OPTIONS, Inputs
from metricscope.readers.kinds import choose_kind
from metricscope.readers.reading import Reading
from metricscope.study.base import Kind, Study


def load_study(inputs: Inputs, scheduler: str | None = None) -> Study:
    """Read the files. Whatever was given and not used is named in the study's notes."""
    _check_models(inputs)
    reading = Reading(inputs.choices, scheduler)
    kind = choose_kind(inputs, reading)
    study = _read(kind, inputs, reading)
    meta = study.meta
    if inputs.meta and kind != "labels":
        from metricscope.readers.image_meta import join_image_meta

        meta = join_image_meta(inputs.meta, study.ids, meta, reading)
    if inputs.images and kind == "labels":
        from metricscope.readers.row_photos import row_photos

        study = replace(study, row_photos=row_photos(inputs.images, study, reading))
    group_column = choose_group(study, meta, reading)
    _note_unused(kind, inputs, reading)
    used = replace(inputs, names=(*inputs.names, *reading.neighbours.values()))
    return replace(
        study,
        meta=meta,
        group_column=group_column,
        notes=tuple(reading.notes),
        warnings=tuple(reading.warnings),
        neighbours=tuple(each for each in reading.neighbours if isinstance(each, Path)),
        origins=reading.origins,
        previews=tuple(reading.previews),
        guesses=tuple(reading.guesses.values()),
        digests=source_digests(used),
    )


def _check_models(inputs: Inputs) -> None:
    if not inputs.predictions:
        raise InputError("Predictions", "none were given", "Add a model's scores or masks.")
    for model, files in inputs.predictions.items():
        if not files:
            raise InputError(model, "has no files", "Add this model's scores or masks.")


def _read(kind: Kind, inputs: Inputs, reading: Reading) -> Study:
    if kind == "labels":
        from metricscope.readers.tables import read_label_study

        return read_label_study(inputs, reading)
    if not inputs.truth:
        raise InputError(
            listed(inputs.predictions),
            f"there is no truth to compare these {kind} with",
            "Add the true masks or annotations (--truth).",
        )
    inputs = _with_encodings(inputs, reading)
    if kind == "masks":
        from metricscope.readers.masks.read import read_mask_study

        return read_mask_study(inputs, reading)
    from metricscope.readers.detections.study import read_detection_study

    return read_detection_study(inputs, reading)


def _with_encodings(inputs: Inputs, reading: Reading) -> Inputs:
    models = inputs.predictions.items()
    return replace(
        inputs,
        predictions={model: with_encoding(files, reading, model) for model, files in models},
        truth=with_encoding(inputs.truth, reading, "truth"),
        names=with_encoding(inputs.names, reading, "names"),
    )


def _note_unused(kind: Kind, inputs: Inputs, reading: Reading) -> None:
    if inputs.valid and kind != "masks":
        reading.note(f"The masks of the valid region were not used: they do not apply to {kind}.")
    if reading.scheduler and kind != "masks":
        reading.note("The scheduler was not used: only masks are shared out to a cluster.")
    for key, value in inputs.choices.items():
        option, _, source = key.partition(":")
        # A live file is read later, against the finished study.
        if key in reading.consulted or source == "live":
            continue
        setting = f"{option} = {value}" + (f" for {source}" if source else "")
        why = "it does not apply to these files" if option in READING_OPTIONS else "it is unknown"
        reading.note(f"The option {setting} was not used: {why}.")
