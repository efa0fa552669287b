"""Names for the numbers that YOLO files and COCO results give to classes and images."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.detections.annotations import Annotations, numbered_in_order
from metricscope.readers.detections.choosing import choose_for_source
from metricscope.readers.detections.coco import COCO
from metricscope.readers.detections.formats import read_annotations
from metricscope.readers.detections.name_files import is_names_file, names_files_near, read_names
from metricscope.readers.detections.overlaps import class_overlaps, misnamed
from metricscope.readers.detections.yolo import YOLO
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading

OPTION, TITLE = "class-names", "Names of the class numbers"
_TRUTH_IDS = "truth-ids"
_STATED = 10
_FIX = "Give the list of names that the model was trained with (--names)"


@dataclass(frozen=True)
class Naming:
    """One way to name class numbers. A `borrowed` one, which nobody gave for them, is noted.

    `trust` is how many misnamed objects it takes to stop and ask, rather than warn.
    """

    option: str
    why: str
    names: Mapping[str, str]
    borrowed: bool = True
    trust: float = 0
    neighbour: InputFile | None = None


@dataclass(frozen=True)
class Named:
    """Annotations with names, and where their classes were numbers, how they could be named."""

    annotations: Annotations
    source: str
    numbers: Annotations | None = None
    offered: tuple[Naming, ...] = ()
    trust: float = math.inf


def read_named(
    files: Files,
    given: Files,
    reading: Reading,
    source: str,
    truth: Named | None = None,
    spare: Files = (),
) -> Named:
    """`given` are the user's names files. The truth may fall back on the models', `spare`."""
    if truth is None:
        found = read_annotations(files, reading, source)
        return _named(found, _tiers(found, files, given, None, spare), reading, source)
    known = truth.annotations
    found = read_annotations(files, reading, source, lambda t: class_overlaps(known, t).total())
    if found.format == COCO and found.images and not found.image_ids:
        found = _with_image_names(found, known, reading, source)
    named = _named(found, _tiers(found, files, given, known, ()), reading, source)
    _check_names(truth, named, reading)
    return named


def _named(
    found: Annotations, ways: Iterable[list[Naming]], reading: Reading, source: str
) -> Named:
    if not found.numbered or not found.classes:
        return Named(found, source)
    tiers = [tier for tier in ways if tier]
    offered: dict[str, Naming] = {}
    for each in chain.from_iterable(tiers):
        offered.setdefault(each.option, each)
    best, *rivals = tiers[0]
    guess = Guess(OPTION, TITLE, best.option, tuple(offered), best.why)
    if any(rival.names != best.names for rival in rivals):
        guess = replace(guess, value=None, why="several files name the classes differently")
    option, is_chosen = choose_for_source(reading, guess, source, found.origin)
    naming = offered[option]
    trust = math.inf if is_chosen else naming.trust
    named = Named(found, source, found, tuple(offered.values()), trust)
    if unnamed := [number for number in found.classes if number not in naming.names]:
        raise _question(named, f"{naming.option} has no name for class {listed(unnamed)}")
    if naming.neighbour:
        reading.neighbours.setdefault(naming.neighbour.location, naming.neighbour)
    if naming.borrowed and not is_chosen:
        reading.note(f"The class numbers of {source} were named by {naming.option}: {naming.why}.")
    return replace(named, annotations=_renamed(found, naming))


def _check_names(truth: Named, predicted: Named, reading: Reading) -> None:
    """Ask, or else warn, where the objects' places show that the classes have the wrong names."""
    overlaps = class_overlaps(truth.annotations, predicted.annotations)
    swaps = [pair for pair in misnamed(overlaps) if len({class_key(name) for name in pair}) == 2]
    if not swaps or len(truth.annotations.classes) == len(predicted.annotations.classes) == 1:
        return
    examples = listed((f"{ours} lies on {theirs}" for ours, theirs in swaps), 3)
    cause = f"the classes of {predicted.source} do not agree with the truth's ({examples})"
    evidence = sum(overlaps[pair] for pair in swaps)
    if evidence >= predicted.trust:
        raise _question(predicted, cause + _better_naming(truth.annotations, predicted))
    if evidence >= truth.trust:
        raise _question(truth, cause)
    reading.note(f"Check the class names: {cause}.")


def class_key(name: str) -> str:
    """Equal for names that differ only in case, Unicode form, spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _tiers(
    found: Annotations, files: Files, given: Files, truth: Annotations | None, spare: Files
) -> Iterator[list[Naming]]:
    """The ways to name the classes, the most trusted first."""
    is_results = found.format == COCO
    if truth is not None and truth.image_ids and is_results:
        unlisted = {n: f"category {n}" for n in found.classes if n not in truth.class_ids}
        why, trust = "COCO results use the truth's category ids", 0 if unlisted else _STATED
        yield [Naming(_TRUTH_IDS, why, truth.class_ids | unlisted, borrowed=False, trust=trust)]
    own = _from_files(filter(is_names_file, files), "it came with the annotations")
    yield [replace(naming, borrowed=False, trust=math.inf) for naming in own]
    given_names = _from_files(given, "it is the names file that you gave")
    if given and not given_names:
        raise InputError(given[0].name, "holds no class names", "Give one name to a line.")
    yield [replace(naming, borrowed=False, trust=_STATED) for naming in given_names]
    if not is_results:
        yield _from_neighbours(files[0], truth)
    yield _from_files(filter(is_names_file, spare), "it came with the predictions")
    in_order = sorted(found.classes, key=lambda number: (len(number), number))
    unchanged = {number: number for number in in_order}
    numbers = Naming("numbers", "nothing names them", unchanged, borrowed=False)
    if truth is not None and _is_unnamed(truth):
        yield [numbers]
    if truth is not None:
        yield from ([naming] for naming in _from_truth(truth))
    yield [numbers]


def _is_unnamed(truth: Annotations) -> bool:
    if truth.format == YOLO:
        return all(number == name for number, name in truth.class_ids.items())
    return all(name.isdecimal() for name in truth.classes)


def _from_files(files: Iterable[InputFile], why: str) -> list[Naming]:
    read = ((file.name, sorted(read_names(file).items())) for file in files)
    return [Naming(name, why, {str(k): v for k, v in rows}) for name, rows in read if rows]


def _from_neighbours(file: InputFile, truth: Annotations | None) -> list[Naming]:
    """The nearest names files that can be read and have something to do with the truth."""
    wanted = set() if truth is None else set(map(class_key, truth.classes))
    for neighbours in names_files_near(file):
        namings: list[Naming] = []
        for neighbour in neighbours:
            with suppress(InputError):
                found = _from_files([neighbour], "it lies beside the annotations")
                namings += [replace(naming, neighbour=neighbour) for naming in found]
        if related := [
            naming
            for naming in namings
            if not wanted or wanted.intersection(map(class_key, naming.names.values()))
        ]:
            return related
    return []


def _from_truth(truth: Annotations) -> Iterator[Naming]:
    if truth.format == YOLO:
        yield Naming(_TRUTH_IDS, "with no names file, the truth's were taken", truth.class_ids)
    orders = {"alphabetical": ("by the alphabet", sorted(truth.classes, key=str.casefold))}
    if truth.class_ids:
        orders = {"truth-order": ("in its own order", list(truth.class_ids.values())), **orders}
    for option, (order, names) in orders.items():
        for start, suffix in enumerate(("", "-from-1")):
            why = f"with no names file, the truth's classes were numbered {order} from {start}"
            yield Naming(option + suffix, why, {str(k): n for k, n in enumerate(names, start)})
    if truth.image_ids:
        yield Naming(_TRUTH_IDS, "they are the truth's category ids", truth.class_ids)


def _renamed(found: Annotations, naming: Naming) -> Annotations:
    classes, positions = numbered_in_order(naming.names.values())
    position = dict(zip(naming.names, positions, strict=True))
    label = np.array([position[number] for number in found.classes], dtype=np.int64)[found.label]
    return replace(
        found, classes=classes, label=label, class_ids=dict(naming.names), numbered=False
    )


def _with_image_names(
    found: Annotations, truth: Annotations, reading: Reading, source: str
) -> Annotations:
    """Ids that the truth does not use may be the files' names, as Ultralytics writes them."""
    shared = sum(key in truth.image_ids for key in found.images)
    if shared < len(found.images):
        by_name = pair_names(truth.images, found.images)
        if not truth.image_ids or (len(by_name.pairs) > shared and not by_name.loose):
            reading.note(f"The image ids of {source} were read as the names of the images.")
            return found
    names = [truth.image_ids.get(key, f"id {key} (not in the truth)") for key in found.images]
    return replace(found, images=names)


def _better_naming(truth: Annotations, predicted: Named) -> str:
    assert predicted.numbers is not None
    overlaps = class_overlaps(truth, predicted.numbers)
    agreed: Counter[str] = Counter()
    for naming in predicted.offered:
        for (number, true), count in overlaps.items():
            agreed[naming.option] += count * (naming.names.get(number) == true)
    option, count = agreed.most_common(1)[0]
    if count <= overlaps.total() / 2:
        return ""
    return f"; named by {option}, {count:,} of {overlaps.total():,} overlapping objects would agree"


def _question(named: Named, cause: str) -> InputError:
    options = tuple(naming.option for naming in named.offered)
    fix = f"{_FIX}, or set --{OPTION} {named.source}=CHOICE to one of: {listed(options, 20)}."
    question = Guess(f"{OPTION}:{named.source}", TITLE, None, options, cause)
    return InputError(named.annotations.origin, cause, fix, question=question)
