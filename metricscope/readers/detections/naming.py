"""Names for the numbers that YOLO files and COCO results give to classes and images."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from metricscope.errors import Guess, InputError
from metricscope.readers.detections.annotations import Annotations, numbered_in_order
from metricscope.readers.detections.coco import COCO
from metricscope.readers.detections.name_files import is_names_file, names_files_near, read_names
from metricscope.readers.detections.overlaps import class_overlaps, misnamed
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading, listed

OPTION, TITLE = "class-names", "Names of the class numbers"
_FIX = "Give the list of names that the model was trained with (--names)"


@dataclass(frozen=True)
class Naming:
    """One way to name class numbers. One that is not `sure` is borrowed from elsewhere."""

    option: str
    why: str
    names: Mapping[str, str]
    sure: bool = False


@dataclass(frozen=True)
class Named:
    """Annotations with names, and where their classes were numbers, how they could be named."""

    annotations: Annotations
    source: str
    numbers: Annotations | None = None
    offered: tuple[Naming, ...] = ()
    doubtful: bool = False


def name_classes(
    found: Annotations,
    files: Files,
    given: Files,
    reading: Reading,
    source: str,
    truth: Annotations | None = None,
    borrowed: Files = (),
) -> Named:
    """`given` are the user's names files. The truth may fall back on the models', `borrowed`."""
    if truth is not None and truth.image_ids and found.format == COCO and not found.image_ids:
        found = _with_image_names(found, truth)
    if not found.numbered or not found.classes:
        return Named(found, source)
    tiers = [tier for tier in _tiers(found, files, given, truth, borrowed) if tier]
    offered = {naming.option: naming for tier in reversed(tiers) for naming in tier}
    offered = {naming.option: offered[naming.option] for tier in tiers for naming in tier}
    best, *rivals = tiers[0]
    is_contested = any(rival.names != best.names for rival in rivals)
    naming = offered[
        reading.choose(
            OPTION,
            title=TITLE,
            guess=None if is_contested else best.option,
            among=list(offered),
            why="several files name the classes differently" if is_contested else best.why,
            source=source,
            file=found.origin,
        )
    ]
    is_chosen = reading.chosen(OPTION, source) is not None
    named = Named(found, source, found, tuple(offered.values()), not (naming.sure or is_chosen))
    if unnamed := [number for number in found.classes if number not in naming.names]:
        raise _question(named, f"{naming.option} has no name for class {listed(unnamed)}")
    if named.doubtful and naming.option != "numbers":
        reading.note(f"The class numbers of {source} were named by {naming.option}: {naming.why}.")
    return replace(named, annotations=_renamed(found, naming))


def check_names(truth: Named, predicted: Named, reading: Reading) -> None:
    """Ask, or else warn, where the objects' places show that the classes have the wrong names."""
    overlaps = class_overlaps(truth.annotations, predicted.annotations)
    swaps = [pair for pair in misnamed(overlaps) if len({class_key(name) for name in pair}) == 2]
    if not swaps or len(truth.annotations.classes) == len(predicted.annotations.classes) == 1:
        return
    examples = listed((f"{ours} lies on {theirs}" for ours, theirs in swaps), 3)
    cause = f"the classes of {predicted.source} do not agree with the truth's ({examples})"
    if predicted.doubtful:
        raise _question(predicted, cause + _better_naming(truth.annotations, predicted))
    if truth.doubtful:
        raise _question(truth, cause)
    reading.note(f"Check the class names: {cause}.")


def class_key(name: str) -> str:
    """Equal for names that differ only in letter case, spaces, hyphens or underscores."""
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _tiers(
    found: Annotations, files: Files, given: Files, truth: Annotations | None, borrowed: Files
) -> Iterator[list[Naming]]:
    """The ways to name the classes, the most trusted first."""
    is_results = found.format == COCO
    if truth is not None and truth.format == COCO and is_results:
        yield [Naming("truth-ids", "COCO results use the truth's category ids", truth.class_ids)]
    yield _from_files(filter(is_names_file, files), "it came with the annotations", sure=True)
    given_names = _from_files(given, "it is the names file that you gave")
    if given and not given_names:
        raise InputError(given[0].name, "holds no class names", "Give one name to a line.")
    yield given_names
    if not is_results:
        yield _from_neighbours(files[0], truth)
    yield _from_files(filter(is_names_file, borrowed), "it came with the predictions")
    numbers = Naming("numbers", "nothing names them", {n: n for n in _in_order(found.classes)})
    if truth is not None and all(name.isdecimal() for name in truth.classes):
        yield [numbers]
    elif truth is not None:
        yield from ([naming] for naming in _from_truth(truth))
    yield [numbers]


def _from_files(files: Iterable[InputFile], why: str, sure: bool = False) -> list[Naming]:
    read = ((file.name, sorted(read_names(file).items())) for file in files)
    return [Naming(name, why, {str(k): v for k, v in rows}, sure) for name, rows in read if rows]


def _from_neighbours(file: InputFile, truth: Annotations | None) -> list[Naming]:
    """The nearest names files that can be read and have something to do with the truth."""
    wanted = set() if truth is None else set(map(class_key, truth.classes))
    for neighbours in names_files_near(file):
        namings: list[Naming] = []
        for neighbour in neighbours:
            with suppress(InputError):
                namings += _from_files([neighbour], "it lies beside the annotations")
        if related := [
            naming
            for naming in namings
            if not wanted or wanted.intersection(map(class_key, naming.names.values()))
        ]:
            return related
    return []


def _from_truth(truth: Annotations) -> list[Naming]:
    def counted(option: str, order: str, names: Iterable[str], start: int = 0) -> Naming:
        why = f"with no names file, the truth's classes were taken {order}, from {start}"
        return Naming(option, why, {str(k): name for k, name in enumerate(names, start)})

    by_letter = counted("alphabetical", "by the alphabet", sorted(truth.classes, key=str.casefold))
    if not truth.class_ids:
        return [
            by_letter,
            counted("alphabetical-from-1", "by the alphabet", by_letter.names.values(), 1),
        ]
    in_order = [
        counted(option, "in its own order", truth.class_ids.values(), start)
        for start, option in enumerate(("truth-order", "truth-order-from-1"))
    ]
    same_ids = Naming("truth-ids", "with no names file, the truth's were taken", truth.class_ids)
    return (
        [*in_order, same_ids, by_letter]
        if truth.format == COCO
        else [same_ids, in_order[1], by_letter]
    )


def _in_order(numbers: Iterable[str]) -> list[str]:
    return sorted(numbers, key=lambda number: (len(number), number))


def _renamed(found: Annotations, naming: Naming) -> Annotations:
    classes, positions = numbered_in_order(naming.names.values())
    position = dict(zip(naming.names, positions, strict=True))
    label = np.array([position[number] for number in found.classes], dtype=np.int64)[found.label]
    return replace(
        found, classes=classes, label=label, class_ids=dict(naming.names), numbered=False
    )


def _with_image_names(found: Annotations, truth: Annotations) -> Annotations:
    """Ids that the truth does not use may be the files' names, as Ultralytics writes them."""
    known = sum(key in truth.image_ids for key in found.images)
    by_name = pair_names(truth.images, found.images)
    if known < len(found.images) and not by_name.loose and len(by_name.pairs) > known:
        return found
    names = [truth.image_ids.get(key, f"image_id {key}") for key in found.images]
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
