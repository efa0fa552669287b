"""From annotation files to a study of scored detections."""

from functools import partial

import numpy as np
import pandas as pd

from metrics_core.arrays import BoolArray
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.progress import steps
from metricscope.readers.detections.annotations import Annotations
from metricscope.readers.detections.joining import Join, Joined, join
from metricscope.readers.detections.naming import read_named
from metricscope.readers.detections.namings import RENUMBERINGS
from metricscope.readers.detections.placing import Canvases, measure, place, turn_runs
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.images.decode import photo_at
from metricscope.readers.images.pairing import image_ids
from metricscope.readers.inputs import Inputs
from metricscope.readers.limits import check_pixels
from metricscope.readers.reading import Reading
from metricscope.study.detections.coco import COCO_CAP
from metricscope.study.detections.objects import Detector, Objects, match_to_truth
from metricscope.study.detections.study import DetectionStudy

MAX_PAIRS = 400_000_000


def read_detection_study(inputs: Inputs, reading: Reading) -> DetectionStudy:
    rules = reading.object_rules()
    joined = _read_and_join(inputs, reading)
    canvases = measure(joined, reading)
    truth = _true_objects(turn_runs(joined.truth, canvases, reading), canvases, reading)
    _warn_if_misplaced("the truth", truth, canvases, reading)
    detectors = {}
    for side in steps("Matching detections", joined.models):
        found = _detections(turn_runs(side, canvases, reading), canvases, reading)
        _check_crowding(joined, side, truth, found, reading)
        by_outline = _matches_outlines(joined, side, truth, found, reading)
        matches = match_to_truth(truth, found, by_outline, rules.iou)
        detectors[side.source] = Detector(found, canvases.known[side.source], by_outline, matches)
        _warn_if_misplaced(side.source, found, canvases, reading)
    ids = pd.Index(image_ids(joined.images), dtype=str)
    return DetectionStudy(
        ids=ids,
        labels=tuple(joined.labels),
        models=tuple(detectors),
        meta=pd.DataFrame(index=pd.RangeIndex(len(ids))),
        rules=rules,
        truth=truth,
        detectors=detectors,
        sizes=canvases.sizes,
        normalised=joined.truth.found.normalised,
        photos=[
            partial(photo_at, *pair) for pair in zip(joined.photos, canvases.drawn, strict=True)
        ],
    )


def _read_and_join(inputs: Inputs, reading: Reading) -> Join:
    spare = sum(inputs.predictions.values(), ())
    # Data sets often keep their photos among their labels.
    photos = tuple(file for file in inputs.images or inputs.truth if file.suffix in IMAGE_SUFFIXES)
    truth = read_named(inputs.truth, inputs.names, reading, "truth", spare=spare, photos=photos)
    predictions = {
        model: read_named(files, inputs.names, reading, model, truth).annotations
        for model, files in inputs.predictions.items()
    }
    answers = {guess.value for guess in reading.guesses.values()}
    used = {str(answer).removesuffix(suffix) for answer in answers for suffix in RENUMBERINGS}
    if unused := [file.name for file in inputs.names if file.name not in used]:
        reading.note(f"The names in {listed(unused)} were not used: the classes have others.")
    reading.origins["truth"] = truth.annotations.described()
    reading.origins |= {f"pred:{name}": found.described() for name, found in predictions.items()}
    return join(truth.annotations, predictions, photos, reading)


def _true_objects(side: Joined, canvases: Canvases, reading: Reading) -> Objects:
    found = side.found
    if found.scores is not None:
        reading.warn(
            f"The truth ({found.origin}) has confidences, which were not used: check that the "
            "truth and the predictions are not swapped."
        )
    if crowds := int(found.crowd.sum()):
        reading.note(
            f"The truth marks {plural(crowds, 'crowd region')}: a detection inside one is neither "
            "a hit nor a false alarm."
        )
    ignored = found.crowd | _ignored_as_difficult(found, reading)
    return place(side, canvases, np.ones(len(ignored)), found.crowd, ignored)


def _ignored_as_difficult(found: Annotations, reading: Reading) -> BoolArray:
    if not found.difficult.any():
        return found.difficult
    choice = reading.choose(
        "difficult",
        title="Objects marked as difficult",
        guess="count",
        among=("count", "ignore"),
        why="they count in the other formats, which cannot mark them",
    )
    fate = {
        "count": "they count like any other (set difficult to ignore to leave them out)",
        "ignore": "they are not missed, and the detection that matches one is not counted",
    }
    count = plural(int(found.difficult.sum()), "object")
    reading.note(f"The truth marks {count} as difficult; {fate[choice]}.")
    return found.difficult & (choice == "ignore")


def _detections(side: Joined, canvases: Canvases, reading: Reading) -> Objects:
    scores, count = side.found.scores, len(side.found.image)
    if not count:
        reading.warn(f"{side.source} has no detections at all.")
    elif scores is None:
        reading.note(f"{side.source} gives no confidences, so each of its detections scores 1.")
    elif missing := int(np.isnan(scores).sum()):
        first = side.found.images[side.found.image[np.argmax(np.isnan(scores))]]
        reading.warn(
            f"Left out {plural(missing, 'detection')} of {side.source} with no confidence, "
            f"the first on {first}."
        )
    never = np.zeros(count, dtype=bool)
    return place(side, canvases, np.ones(count) if scores is None else scores, never, never)


def _warn_if_misplaced(model: str, found: Objects, canvases: Canvases, reading: Reading) -> None:
    """Corners or fractions where COCO expects a width and height in pixels would score near 0."""
    size = np.array(canvases.drawn)[found.image]
    overhanging = (found.boxes[:, :2] + found.boxes[:, 2:] > 1.1 * size).any(axis=1)
    if len(found) and (overhanging.mean() > 0.2 or 0 < found.boxes.max() <= 1 < size.min() / 10):
        fault = "reach well past their images" if overhanging.any() else "are under a pixel wide"
        reading.warn(
            f"Many boxes of {model} {fault}: check their layout (box-layout), which in COCO is "
            "left, top, width and height, in pixels."
        )


def _check_crowding(
    joined: Join, side: Joined, truth: Objects, found: Objects, reading: Reading
) -> None:
    groups, counts = np.unique(found.groups, return_counts=True)
    true_groups = np.sort(truth.groups)
    pairs = counts * (true_groups.searchsorted(groups + 1) - true_groups.searchsorted(groups))
    if pairs.max(initial=0) > MAX_PAIRS:
        label, image = divmod(int(groups[pairs.argmax()]), len(joined.images))
        cause = (
            f"its detections times its true objects of {joined.labels[label]} come to "
            f"{pairs.max():,}, over the limit of {MAX_PAIRS:,}"
        )
        place = f"image {joined.images[image]}"
        raise InputError(side.found.origin, cause, "Cut the image into tiles.", place)
    if (over := counts > COCO_CAP).any():
        images = len(np.unique(groups[over] % len(joined.images)))
        reading.note(
            f"COCO's AP takes at most {COCO_CAP} detections of a class from each image, so it "
            f"leaves out {int((counts[over] - COCO_CAP).sum()):,} of those by {side.source}, on "
            f"{plural(images, 'image')}. The counts and the other AP have no cap."
        )


def _matches_outlines(
    joined: Join, side: Joined, truth: Objects, found: Objects, reading: Reading
) -> bool:
    shares = [
        (len(each) - each.outlines.count(None)) / max(1, len(each)) for each in (truth, found)
    ]
    guess, why = "outlines", "both the truth and the predictions have outlines"
    if min(shares) < 0.5:
        lacking = "the predictions are" if shares[1] < 0.5 else "the truth is"
        guess, why = "boxes", f"{lacking} boxes"
    choice = reading.choose(
        "match-on",
        title="What is matched",
        guess=guess,
        among=("boxes", "outlines") if max(shares) else ("boxes",),
        why=why,
        source=side.source,
        file=side.found.origin,
    )
    if choice == "boxes":
        return False
    if boxes := truth.outlines.count(None) + found.outlines.count(None):
        count = plural(boxes, "object")
        reading.note(f"To match the outlines of {side.source}, boxes were filled in for {count}.")
    for name, canvas in zip(joined.images, truth.canvases, strict=True):
        check_pixels(name, *canvas)
    return True
