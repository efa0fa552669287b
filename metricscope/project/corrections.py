"""Corrections to the truth. They are kept apart from the files, and laid over what was read."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metricscope.formatting import decimal, joined, plural
from metricscope.study.base import Study

# In place of a label: an image is kept or left out as a whole.
WHOLE = ""
FLATTERS = "Correcting only where the model disagrees flatters the model."


@dataclass(frozen=True)
class Correction:
    """`truth` is None for unknown, or for an image that is left out. It may confirm the files.

    `of` tells the truth that it was made on. A `random` one is of an item that was no suspect.
    """

    truth: bool | None
    of: str
    random: bool = False


# By an item's name and a label.
Corrections = Mapping[tuple[str, str], Correction]


def as_read(study: Study) -> Study:
    return study.uncorrected or study


def item_names(study: Study) -> pd.Index:
    """The ids. Rows that share one are told apart, as in `a #1` and `a #2`."""

    def name() -> pd.Index:
        ids = pd.Series(study.ids.astype(str))
        if (shared := ids.duplicated(keep=False)).any():
            ids = ids.mask(shared, ids + " #" + (ids.groupby(ids).cumcount() + 1).astype(str))
        names: pd.Index = pd.Index(ids)
        return names

    return as_read(study).remember("item names", name)


def places(study: Study, names: list[str]) -> list[int]:
    """Of these items; -1 for a name that none has, or that several have."""
    every = item_names(study)
    if every.is_unique:
        return list(every.get_indexer(pd.Index(names, dtype=every.dtype)).tolist())
    lone = {every[at]: at for at in np.flatnonzero(~every.duplicated(keep=False)).tolist()}
    return [lone.get(name, -1) for name in names]


def truth_at(study: Study, item: int, label: str) -> bool | None:
    if label == WHOLE:
        return True
    return study.truth_of(item, label)


def made_on(study: Study, label: str) -> str:
    """Rows may have only numbers, so a correction holds for the very truth that it was made on."""
    read = as_read(study)

    def of_ids() -> bytes:
        return hashlib.sha256(pd.util.hash_array(read.ids.to_numpy(object)).tobytes()).digest()

    def digest() -> str:
        truth = read.presence(read.models[0], label, "objects")
        marks = np.nan_to_num(truth, nan=-1).astype(np.int8).tobytes()
        return hashlib.sha256(read.remember("ids digest", of_ids) + marks).hexdigest()[:16]

    return "" if label == WHOLE else read.remember(("truth digest", label), digest)


def correction(study: Study, label: str, truth: bool | None, random: bool = False) -> Correction:
    return Correction(truth, made_on(study, label), random)


def in_force(study: Study, corrections: Corrections) -> dict[tuple[int, str], Correction]:
    """Those that were made on this truth, by item and label."""
    labels = set(study.labels) if study.of_rows else {WHOLE}
    items = places(study, [name for name, _ in corrections])
    return {
        (item, label): each
        for item, ((_, label), each) in zip(items, corrections.items(), strict=True)
        if item >= 0 and label in labels and each.of == made_on(study, label)
    }


def corrected(study: Study, corrections: Corrections) -> Study:
    """The study with the corrections made, and a warning that gives its headline either way."""
    read = as_read(study)
    if not corrections:
        return read
    key = frozenset(corrections.items())
    return read.remember_corrected(key, lambda: _corrected(read, corrections))


def _corrected(read: Study, corrections: Corrections) -> Study:
    made = in_force(read, corrections)
    changes = {at: each.truth for at, each in made.items() if each.truth != truth_at(read, *at)}
    warnings = []
    if not read.of_rows and len(changes) == len(read.ids):
        changes, warnings = {}, ["The corrections would leave out every image, so none is used."]
    study = read.with_truth(changes)
    if changes:
        warnings.append(f"{_headline(read, study, changes)} {FLATTERS} {_by_chance(read, made)}")
    if changes and read.of_rows and _lost_its_form(read, study):
        warnings.append("With the corrections, some rows no longer have exactly one class.")
    if unused := len(corrections) - len(made):
        warnings.append(f"Not used, as made on another truth: {plural(unused, 'correction')}.")
    if not warnings:
        return read
    digest = hashlib.sha256(repr(sorted(changes.items())).encode()).hexdigest()
    return replace(
        study,
        notes=(*study.notes, *warnings),
        warnings=(*study.warnings, *warnings),
        digests={**study.digests, **({"corrections": digest} if changes else {})},
    )


def _lost_its_form(read: Study, study: Study) -> bool:
    model = read.models[0]
    return read.class_confusion(model) is not None and study.class_confusion(model) is None


def _headline(read: Study, study: Study, changes: Mapping[tuple[int, str], object]) -> str:
    count = plural(len({item for item, _ in changes}), read.nouns.item)
    what = f"The truth of {count} is corrected." if read.of_rows else f"Left out: {count}."
    moves = [
        f"from {decimal(read.mean_average_precision(model), 4)} to "
        f"{decimal(study.mean_average_precision(model), 4)} for {model}"
        for model in read.models
    ]
    return f"{what} That moves the overall score (mAP) {joined(moves, 4)}."


def _by_chance(read: Study, made: Mapping[tuple[int, str], Correction]) -> str:
    drawn = {at: each for at, each in made.items() if each.random}
    noun = read.nouns.item
    if not drawn:
        return f"No {noun} that it agrees with is on record as checked."
    wrong = {at[0] for at, each in drawn.items() if each.truth != truth_at(read, *at)}
    count = plural(len({item for item, _ in drawn}), f"random {noun}")
    return f"Of {count} that it agrees with, {len(wrong):,} had to be changed."
