"""Likely labelling mistakes: items on which a good model is sure that the truth is wrong."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, sorted_scores
from metrics_core.confusion import Counts

_LEAST_EXAMPLES = 10
_CREDIBLE = 0.8  # the precision of the model's surer half
_CLEAN = 0.95


@dataclass(frozen=True)
class Suspect:
    """`labelled` is what the truth says. `doubt`, from 0 to 1, ranks the suspects."""

    item: int
    labelled: bool
    doubt: float
    score: float | None = None


def suspect_rows(rows: IntArray, truth: BoolArray, scores: FloatArray) -> list[Suspect]:
    """Rows past the other class's median or, if the classes barely mix, anywhere in its bulk."""
    having, lacking = sorted_scores(scores[truth]), sorted_scores(scores[~truth])
    if min(len(having), len(lacking)) < _LEAST_EXAMPLES:
        return []
    if np.isin(scores, (scores.min(), scores.max())).all():
        return []  # Two scores are yes and no, which cannot say how sure the model is.
    high, low = having[len(having) // 2], lacking[len(lacking) // 2]
    if high <= low or truth[scores >= high].mean() < _CREDIBLE:
        return []
    bulk_high, bulk_low = having[len(having) // 10], lacking[-1 - len(lacking) // 10]
    if bulk_high > bulk_low and truth[(scores >= bulk_high) & (scores <= high)].mean() >= _CLEAN:
        high, low = bulk_high, bulk_low
    found = []
    for row in np.flatnonzero(np.where(truth, scores <= low, scores >= high)):
        other = lacking if truth[row] else having
        below = sum(np.searchsorted(other, scores[row], side) for side in ("left", "right"))
        doubt = abs(below / (2 * len(other)) - bool(truth[row]))
        found.append(Suspect(int(rows[row]), bool(truth[row]), doubt, float(scores[row])))
    return found


def unlabelled_objects(objects: Counts, thresholds: FloatArray) -> list[Suspect]:
    """Images with a spurious detection that is surer than most of the right ones."""
    sweep = objects.sum()
    if not len(sweep.tp) or sweep.tp[0] < _LEAST_EXAMPLES:
        return []
    level = np.flatnonzero(2 * sweep.tp >= sweep.tp[0])[-1]
    if sweep.precision[level] < _CREDIBLE:
        return []
    found = []
    for image in np.flatnonzero(objects.fp[:, level]):
        last = np.flatnonzero(objects.fp[image])[-1]
        doubt = 1 - sweep.tp[last] / sweep.tp[0]
        found.append(Suspect(int(image), False, doubt, float(thresholds[last])))
    return found


def empty_masks(pixels: Counts) -> list[Suspect]:
    """Images whose truth lacks the label, where the model sees half its usual area or more."""
    present = pixels.positives > 0
    if np.count_nonzero(present) < _LEAST_EXAMPLES or not pixels.total().precision >= _CREDIBLE:
        return []
    size = pixels.fp / np.median(pixels.positives[present])
    images = np.flatnonzero(~present & (size >= 0.5))
    return [Suspect(int(image), False, min(1.0, size[image])) for image in images]
