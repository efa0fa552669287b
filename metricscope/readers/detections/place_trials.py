"""Whether another reading of the images or the coordinates puts the detections on true objects."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.readers.detections.annotations import Rival
from metricscope.readers.detections.overlaps import Sample, Scene
from metricscope.readers.detections.result_images import IMAGE_IDS
from metricscope.readers.doubts import NEAR_CHANCE, Contest, check_reading
from metricscope.readers.reading import Reading

_IMAGES = 100
# Counted as misses, so that one lucky box proves nothing.
_CAUTION = 2


def check_places(sample: Sample, reading: Reading) -> None:
    if not sample.found.rivals:
        return
    images = sample.images[:: 1 + len(sample.images) // _IMAGES]
    part = sample.part(images)
    own = _fits(sample.scenes(part, images), None)
    # Pairing every name again is slow, and images that fit this well are paired rightly.
    are_paired = own[:, 0].sum() > NEAR_CHANCE * own[:, 1].sum()
    for guess in dict.fromkeys(rival.guess for rival in part.rivals):
        if are_paired and guess.key.startswith(IMAGE_IDS):
            continue
        read = [(rival, rival.read(part)) for rival in part.rivals if rival.guess == guess]
        rivals = [(rival, sample.scenes(other, images)) for rival, other in read if other]
        trial = partial(_contest, own, rivals)
        check_reading(reading, guess, trial, file=part.origin, measure="mean IoU")


def _contest(
    own: FloatArray, rivals: Sequence[tuple[Rival, list[Scene]]], random: np.random.Generator | None
) -> Contest | None:
    contests = (_against(own, rival, _fits(scenes, random)) for rival, scenes in rivals)
    return max(contests, key=lambda contest: contest.rival_skill, default=None)


def _against(own: FloatArray, rival: Rival, other: FloatArray) -> Contest:
    """What both readings find says nothing of either: a large box overlaps under any layout."""
    total = np.maximum(own[:, 1], other[:, 1]).sum()
    shared = np.minimum(own[:, 0], other[:, 0]).sum()
    ours, theirs = own[:, 0].sum(), other[:, 0].sum()
    skill, rival_skill = ((each - shared) / (total - shared + _CAUTION) for each in (ours, theirs))
    return Contest(
        skill, rival_skill, rival.answer, rival.words, lambda: (ours / total, theirs / total)
    )


def _fits(scenes: Sequence[Scene], random: np.random.Generator | None) -> FloatArray:
    """For each image, the summed IoU of its surest detections that are on objects, and how many.

    As many are taken as there are true objects, which `random` first scatters.
    """
    fits = np.zeros((len(scenes), 2))
    for at, scene in enumerate(scenes):
        if count := min(len(scene.true_boxes), len(scene.boxes)):
            true = scene.true_boxes if random is None else _scattered(scene.true_boxes, random)
            best = scene._replace(true_boxes=true, boxes=scene.boxes[:count]).overlaps().max(axis=1)
            fits[at] = best[best >= 0.5].sum(), count
    return fits


def _scattered(boxes: FloatArray, random: np.random.Generator) -> FloatArray:
    """Shuffling the images would not move the objects of a lone image or a fixed camera."""
    sizes = boxes[:, 2:]
    reach = (boxes[:, :2] + sizes).max(axis=0)
    return np.hstack([random.random(sizes.shape) * reach - sizes / 2, sizes])
