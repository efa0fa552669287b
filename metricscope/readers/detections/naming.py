"""Annotations with names for their classes and images, checked against the truth."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import Annotations, numbered_in_order
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.detections.class_trials import ClassTrials
from metricscope.readers.detections.coco import COCO
from metricscope.readers.detections.formats import read_annotations
from metricscope.readers.detections.namings import TRUTH_IDS, Naming, likeliest, tiers_of_namings
from metricscope.readers.detections.overlaps import Sample
from metricscope.readers.detections.place_trials import check_places
from metricscope.readers.detections.result_images import with_image_names
from metricscope.readers.doubts import check_reading
from metricscope.readers.files import Files
from metricscope.readers.mapping import AS_READ, LABEL_MAP, LabelMap, choose_map
from metricscope.readers.reading import Reading

OPTION, TITLE = "class-names", "Names of the class numbers"
_FIX = "Give the list of names that the model was trained with (--names)"
_MAPPED_NUMBER = re.compile(r"(?:^|,)\s*(\d+)\s*=")


@dataclass(frozen=True)
class Named:
    """`stated` says that the classes' names are no guess. `photos` may give the images' sizes."""

    annotations: Annotations
    source: str
    stated: bool
    photos: Files = ()


@dataclass(frozen=True)
class _Choice:
    naming: Naming
    offered: tuple[Naming, ...] = ()
    by_user: bool = False


def read_named(
    files: Files,
    given: Files,
    reading: Reading,
    source: str,
    truth: Named | None = None,
    spare: Files = (),
    photos: Files = (),
) -> Named:
    """`given` are the user's names files. The truth may fall back on the models', `spare`."""
    found, known = read_annotations(files, reading, source), truth.annotations if truth else None
    if known and found.format == COCO and found.images and not found.image_ids:
        found = with_image_names(found, known, reading, source)
    choice = _choose(
        found, known, tiers_of_namings(found, files, given, known, spare), reading, source
    )
    names: LabelMap = choice.naming.names
    is_mapped = known is not None and reading.chosen(LABEL_MAP, source) not in (None, AS_READ)
    if not is_mapped and (unnamed := [n for n in found.classes if n not in names]):
        cause = f"{choice.naming.option} has no name for class {listed(unnamed)}"
        raise _question(found, choice, source, cause)
    if truth is not None and len(found.label):
        sample = Sample(truth.annotations, truth.photos, found)
        check_places(sample, reading)
        mapping = _mapped(sample, choice.naming, reading, source)
        _check_classes(sample, mapping, choice, truth.stated, reading, source)
        names = {**names, **mapping}
    stated = choice.by_user or choice.naming.stated
    return Named(_renamed(found, names, reading, source), source, stated, photos)


def _choose(
    found: Annotations,
    truth: Annotations | None,
    ways: Iterable[list[Naming]],
    reading: Reading,
    source: str,
) -> _Choice:
    if not found.numbered or not found.classes:
        own = {name: name for name in found.classes}
        return _Choice(Naming("", "the file names them", own, borrowed=False, stated=True))
    tiers = [tier for tier in ways if tier]
    offered: dict[str, Naming] = {}
    for tier in tiers:
        renumbered = (way for each in tier for way in each.renumbered if way.covers(found))
        for way in chain(tier, renumbered):
            offered.setdefault(way.option, way)
    first, *rivals = tiers[0]
    best = likeliest(first, found, truth)
    guess = Guess(OPTION, TITLE, best.option, tuple(offered), best.why)
    if any(rival.names != first.names for rival in rivals):
        guess = replace(guess, value=None, why="several files name the classes differently")
    option, is_chosen = choose_for_source(reading, guess, source, found.origin)
    naming = offered[option]
    if option == TRUTH_IDS and found.format == COCO and truth and truth.image_ids:
        unlisted = {n: f"category {n}" for n in found.classes if n not in naming.names}
        naming = replace(naming, names={**naming.names, **unlisted})
    if naming.neighbour:
        reading.neighbours.setdefault(naming.neighbour.location, naming.neighbour)
    if naming.borrowed and not is_chosen:
        reading.note(f"The class numbers of {source} were named by {naming.option}: {naming.why}.")
    return _Choice(naming, tuple(offered.values()), is_chosen)


def _mapped(sample: Sample, naming: Naming, reading: Reading, source: str) -> LabelMap:
    """For the classes that the model uses, and any other number that the user maps."""
    found = sample.found
    parts = [found.classes[at] for at in np.flatnonzero(np.bincount(found.label)).tolist()]
    if found.numbered:
        parts += _MAPPED_NUMBER.findall(reading.chosen(LABEL_MAP, source) or "")
        parts.sort(key=lambda number: (len(number), number))
    return choose_map(
        reading,
        source,
        title=f"The true class for each class of {source}",
        guess={part: naming.names.get(part) for part in parts},
        among=list(dict.fromkeys([*sample.truth.classes, *naming.names.values()])),
        why=naming.why,
        file=found.origin,
    )


def _check_classes(
    sample: Sample,
    mapping: LabelMap,
    choice: _Choice,
    truth_stated: bool,
    reading: Reading,
    source: str,
) -> None:
    found, truth, naming = sample.found, sample.truth, choice.naming
    lone = [*dict.fromkeys(naming.names.values()), *truth.classes]
    if len(lone) == 2 and not all(name.isdecimal() for name in lone):
        return  # One class a side is the same class.
    by_user = choice.by_user or reading.chosen(LABEL_MAP, source) is not None
    named = by_user or (naming.stated and truth_stated)
    trials, warnings = ClassTrials(sample, mapping), len(reading.warnings)
    check = partial(
        check_reading, reading, file=found.origin, measure="class accuracy", named=named
    )
    if rivals := [each for each in choice.offered if each.covers(found)]:
        check(reading.guesses[f"{OPTION}:{source}"], partial(trials.by_naming, rivals))
    if len(reading.warnings) == warnings:
        check(reading.guesses[f"{LABEL_MAP}:{source}"], trials.by_any_map)
    if by_user:
        return
    if naming.option == TRUTH_IDS and truth.image_ids and found.format == COCO:
        unlisted = [number for number in mapping if number not in truth.class_ids]
        if "0" in unlisted and set(mapping) <= set(map(str, range(len(truth.class_ids)))):
            raise _question(found, choice, source, "counts its classes from 0, unlike the truth")
        if unlisted:
            reading.warn(f"{source} uses category ids that the truth lacks: {listed(unlisted)}.")
    if naming.borrowed and len(reading.warnings) == warnings and trials.agreeing < trials.count / 2:
        reading.warn(
            f"The class numbers of {source} were named by a guess ({naming.option}), under which "
            f"{trials.agreeing:,} of {plural(trials.count, 'object')} found have the true class."
        )


def _renamed(found: Annotations, names: LabelMap, reading: Reading, source: str) -> Annotations:
    kept = {part: name for part, name in names.items() if name is not None}
    classes, positions = numbered_in_order(kept.values())
    position = dict(zip(kept, positions.tolist(), strict=True))
    label = np.array([position.get(n, -1) for n in found.classes], dtype=np.int64)[found.label]
    class_ids = kept if found.numbered else found.class_ids
    found = replace(found, classes=classes, label=label, class_ids=class_ids, numbered=False)
    if dropped := int(np.count_nonzero(label < 0)):
        parts = listed(part for part, name in names.items() if name is None)
        reading.warn(
            f"Left out {plural(dropped, 'detection')} of {source} in classes that stand for "
            f"nothing: {parts}."
        )
        return found.take(np.flatnonzero(label >= 0))
    return found


def _question(found: Annotations, choice: _Choice, source: str, cause: str) -> InputError:
    options = tuple(naming.option for naming in choice.offered)
    fix = f"{_FIX}, or set --{OPTION} {source}=CHOICE to one of: {listed(options, 20)}."
    question = Guess(f"{OPTION}:{source}", TITLE, None, options, cause)
    return InputError(found.origin, cause, fix, question=question)
