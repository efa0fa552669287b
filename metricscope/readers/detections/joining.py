"""One list of images and one of classes for the truth, every model and the photos, by name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import IntArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.detections.annotations import Annotations
from metricscope.readers.detections.namings import class_key
from metricscope.readers.detections.yolo import YOLO
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.pairing import Pairing, pair_names
from metricscope.readers.reading import Reading
from metricscope.study.names import FOREGROUND

LEFT_OUT = -1
# Leaving out more than this share of the images changes what the figures mean.
_MANY = 0.2


@dataclass(frozen=True, eq=False)
class Joined:
    """A source, with the study's position for each of its images (or LEFT_OUT) and classes."""

    source: str
    found: Annotations
    image: IntArray
    label: IntArray
    unreadable: IntArray


@dataclass(frozen=True, eq=False)
class Join:
    images: list[str]
    labels: list[str]
    photos: list[InputFile | None]
    truth: Joined
    models: list[Joined]


def join(
    truth: Annotations, predictions: Mapping[str, Annotations], photos: Files, reading: Reading
) -> Join:
    if not truth.images:
        raise InputError(truth.origin, "names no images", "Give the truth for one image or more.")
    images = [*truth.images, *_unlabelled(truth, predictions, photos, reading)]
    labels = list(truth.classes)
    models = []
    for model, found in predictions.items():
        position = _image_positions(images, truth, found, model, reading)
        label = _label_positions(labels, truth, found, model, reading)
        readable, unreadable = np.split(position, [len(found.images)])
        models.append(Joined(model, found, readable, label, unreadable[unreadable != LEFT_OUT]))
    same = (np.arange(count) for count in (len(truth.images), len(truth.classes), 0))
    paired_photos = _photos(images, photos, reading)
    return Join(
        images, labels or [FOREGROUND], paired_photos, Joined("truth", truth, *same), models
    )


def _unlabelled(
    truth: Annotations, predictions: Mapping[str, Annotations], photos: Files, reading: Reading
) -> list[str]:
    """Images that only the predictions or photos name, if they are to count as empty."""
    is_yolo = truth.format == YOLO
    others = [found.images for found in predictions.values()]
    names, extra = [*truth.images, *truth.unreadable], list[str]()
    for theirs in [*others, [photo.name for photo in photos]] if is_yolo else others:
        if not set(theirs) <= set(names):
            extra += pair_names(names + extra, theirs).right_only
    if not extra:
        return []
    choice = reading.choose(
        "unlabelled",
        title="Images that the truth leaves out",
        guess="empty" if is_yolo else "skip",
        among=("empty", "skip"),
        why="YOLO has no file for an image with no objects" if is_yolo else "they have no truth",
    )
    if choice == "skip":
        return []
    reading.note(
        f"Took {plural(len(extra), 'image')} that the truth does not name to hold no objects: "
        f"{listed(extra)}."
    )
    return extra


def _image_positions(
    images: list[str], truth: Annotations, found: Annotations, model: str, reading: Reading
) -> IntArray:
    """For the model's images, and then for its unreadable files."""
    theirs = [*found.images, *found.unreadable]
    pairing = pair_names(images, theirs)
    _check_pairing(pairing, truth, found, model, reading)
    if pairing.right_only:
        tell = reading.warn if len(pairing.right_only) > _MANY * len(theirs) else reading.note
        tell(
            f"Left out the detections of {model} on {plural(len(pairing.right_only), 'image')} "
            f"with no truth: {listed(pairing.right_only)}."
        )
    if pairing.left_only:
        filled = {truth.images[image] for image in np.unique(truth.image).tolist()}
        is_most = len(filled.intersection(pairing.left_only)) > len(filled) / 2
        (reading.warn if is_most else reading.note)(
            f"{model} names no detections on {plural(len(pairing.left_only), 'image')}, where any "
            f"true objects count as missed: {listed(pairing.left_only, 3)}."
        )
    position = {pairing.pairs.get(name): index for index, name in enumerate(images)}
    return np.array([position.get(name, LEFT_OUT) for name in theirs], dtype=np.int64)


def _check_pairing(
    pairing: Pairing, truth: Annotations, found: Annotations, model: str, reading: Reading
) -> None:
    if pairing.ambiguous:
        cause = f"these names could each mean several images: {listed(pairing.ambiguous)}"
        raise InputError(found.origin, cause, "Use the same names and folders as the truth.")
    if found.images and not any(name in pairing.pairs for name in truth.images):
        cause = (
            f"none of its images ({listed(found.images, 3)}) is among the truth's "
            f"({listed(truth.images, 3)})"
        )
        fix = "Name them alike; a list of COCO results needs the truth whose ids it uses."
        raise InputError(found.origin, cause, fix)
    if pairing.loose:
        ours, theirs = next(iter(pairing.pairs.items()))
        reading.note(f"Images of {model} were paired by part of their name: {theirs} with {ours}.")


def _label_positions(
    labels: list[str], truth: Annotations, found: Annotations, model: str, reading: Reading
) -> IntArray:
    """Classes that only this model detects are added to `labels`."""
    used = [found.classes[label] for label in np.unique(found.label)]
    partners = _partners(used, labels)
    if used and truth.classes and not _partners(found.classes, truth.classes):
        partners = _lone_partner(truth, found)
    if renamed := [f"{name} as {true}" for name, true in partners.items() if name != true]:
        reading.note(f"Read the classes of {model} under the truth's names: {listed(renamed)}.")
    if added := [name for name in used if name not in partners]:
        reading.note(
            f"The truth lacks these classes of {model}, so all are false: {listed(added)}."
        )
        labels += added
    position = {name: index for index, name in enumerate(labels)}
    names = (partners.get(name, name) for name in found.classes)
    return np.array([position.get(name, LEFT_OUT) for name in names], dtype=np.int64)


def _partners(names: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    exact, keys = set(labels), Counter(map(class_key, labels))
    alike = {class_key(label): label for label in labels if keys[class_key(label)] == 1}
    partners = {name: name if name in exact else alike.get(class_key(name)) for name in names}
    return {name: label for name, label in partners.items() if label is not None}


def _lone_partner(truth: Annotations, found: Annotations) -> dict[str, str]:
    """With no class in common. One class a side, of which one is nameless, is the same class."""
    names = [*found.classes, *truth.classes]
    if all(name.isdecimal() for name in names):
        return {}
    if len(names) == 2 and any(name == FOREGROUND or name.isdecimal() for name in names):
        return {names[0]: names[1]}
    cause = (
        f"none of its classes ({listed(found.classes, 5)}) is among the truth's "
        f"({listed(truth.classes, 5)})"
    )
    raise InputError(found.origin, cause, "Name them alike, or use --names or --label-map.")


def _photos(images: list[str], photos: Files, reading: Reading) -> list[InputFile | None]:
    if not photos:
        return [None] * len(images)
    named = {photo.name: photo for photo in photos}
    pairing = pair_names(images, named)
    if pairing.left_only:
        count = plural(len(pairing.left_only), "image")
        reading.note(f"There is no photo for {count}: {listed(pairing.left_only)}.")
    if pairing.right_only:
        count = plural(len(pairing.right_only), "photo")
        reading.note(f"Left out {count} with no truth: {listed(pairing.right_only)}.")
    return [named.get(pairing.pairs.get(name, "")) for name in images]
