"""The ways in which class numbers could be named, the most trusted first."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from metricscope.errors import InputError
from metricscope.readers.detections.annotations import Annotations
from metricscope.readers.detections.coco import COCO
from metricscope.readers.detections.name_files import is_names_file, names_files_near, read_names
from metricscope.readers.detections.yolo import YOLO
from metricscope.readers.files import Files, InputFile

TRUTH_IDS = "truth-ids"
RENUMBERINGS = _FROM_1, _COCO_91 = "-from-1", "-coco-91"
# COCO's 80 classes have these ids.
_COCO_IDS = [k for k in range(1, 91) if k not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]


@dataclass(frozen=True)
class Naming:
    """A `borrowed` one, which nobody gave for these numbers, is noted.

    It is `stated` if it came with the annotations. `renumbered` are its other numberings.
    """

    option: str
    why: str
    names: Mapping[str, str]
    borrowed: bool = True
    stated: bool = False
    neighbour: InputFile | None = None
    renumbered: tuple["Naming", ...] = ()

    def covers(self, found: Annotations) -> bool:
        return all(number in self.names for number in found.classes)


def class_key(name: str) -> str:
    """Equal for names that differ only in case, Unicode form, spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def tiers_of_namings(
    found: Annotations, files: Files, given: Files, truth: Annotations | None, spare: Files
) -> Iterator[list[Naming]]:
    """`given` are the user's names files. The truth may fall back on the models', `spare`."""
    is_results = found.format == COCO
    from_truth = list(_from_truth(truth)) if truth else []
    if truth is not None and truth.image_ids and is_results:
        why = "COCO results use the truth's category ids"
        in_order = from_truth[0].renumbered if found.from_one else ()
        yield [Naming(TRUTH_IDS, why, truth.class_ids, borrowed=False, renumbered=in_order)]
    own = _from_files(filter(is_names_file, files), "it came with the annotations")
    yield [_with_renumberings(replace(each, borrowed=False, stated=True)) for each in own]
    given_names = _from_files(given, "it is the names file that you gave")
    if given and not given_names:
        raise InputError(given[0].name, "holds no class names", "Give one name to a line.")
    yield [_with_renumberings(replace(each, borrowed=False)) for each in given_names]
    if not is_results:
        yield [_with_renumberings(each) for each in _from_neighbours(files[0], truth)]
    yield _from_files(filter(is_names_file, spare), "it came with the predictions")
    if truth is not None and _is_unnamed(truth):
        yield [_numbers(found)]
    yield from ([naming] for naming in from_truth)
    yield [_numbers(found)]


def likeliest(naming: Naming, found: Annotations, truth: Annotations | None) -> Naming:
    """For a list of results, the first numbering that has a name for every number."""
    if found.format != COCO:
        return naming
    is_coco_truth = truth is not None and bool(truth.image_ids)
    ways = [naming, *naming.renumbered]
    if found.from_one and not is_coco_truth:
        ways = [*naming.renumbered, naming]
    return next((way for way in ways if way.covers(found)), naming)


def _with_renumberings(naming: Naming) -> Naming:
    """Of names that are counted from 0."""
    by_number = {int(number): name for number, name in naming.names.items()}
    ways = {_FROM_1: ("counted from 1", {str(k + 1): name for k, name in by_number.items()})}
    if sorted(by_number) == list(range(len(_COCO_IDS))):
        ways[_COCO_91] = "under COCO's ids", {str(_COCO_IDS[k]): n for k, n in by_number.items()}
    renumbered = tuple(
        replace(
            naming,
            option=naming.option + suffix,
            why=f"{naming.why}, {how}",
            names=names,
            borrowed=True,
            stated=False,
        )
        for suffix, (how, names) in ways.items()
    )
    return replace(naming, renumbered=renumbered)


def _numbers(found: Annotations) -> Naming:
    in_order = sorted(found.classes, key=lambda number: (len(number), number))
    lower = {n: str(int(n) - 1) for n in in_order if n.isdecimal() and len(n) < 10 and int(n)}
    as_coco = {str(key): str(at) for at, key in enumerate(_COCO_IDS) if str(key) in lower}
    why = "nothing names them"
    renumbered = (
        Naming(f"numbers{_FROM_1}", f"{why}, and they are counted from 1", lower),
        Naming(f"numbers{_COCO_91}", f"{why}, and they are COCO's ids", as_coco),
    )
    return Naming("numbers", why, {n: n for n in in_order}, borrowed=False, renumbered=renumbered)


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
        why = "with no names file, the truth's were taken"
        yield _with_renumberings(Naming(TRUTH_IDS, why, truth.class_ids))
    orders = {"alphabetical": ("by the alphabet", sorted(truth.classes, key=str.casefold))}
    if truth.class_ids:
        orders = {"truth-order": ("in its own order", list(truth.class_ids.values())), **orders}
    for option, (order, names) in orders.items():
        why = f"with no names file, the truth's classes were numbered {order}"
        yield _with_renumberings(Naming(option, why, {str(k): n for k, n in enumerate(names)}))
    if truth.image_ids:
        yield Naming(TRUTH_IDS, "they are the truth's category ids", truth.class_ids)
