"""Likely labelling mistakes: items on which a good model is sure that the truth is wrong."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray
from metrics_core.confusion import Counts
from metrics_core.scores import RowScores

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


def suspect_rows(rows: RowScores) -> list[Suspect]:
    """Rows past the other class's median or, if the classes barely mix, anywhere in its bulk."""
    every, having = rows.ordered.every, rows.ordered.positive
    if min(len(having), len(every) - len(having)) < _LEAST_EXAMPLES:
        return []
    if every[every.searchsorted(every[0], "right") % len(every)] == every[-1]:
        return []  # Two scores are yes and no, which cannot say how sure the model is.

    def precision(least: float, most: float) -> float:
        hits, flagged = (
            each.searchsorted(most, "right") - each.searchsorted(least) for each in (having, every)
        )
        return float(hits / flagged)

    high = having[len(having) // 2]
    if precision(high, every[-1]) < _CREDIBLE:
        return []
    lacking = rows.ordered.negative
    if high <= (low := lacking[len(lacking) // 2]):
        return []
    bulk_high, bulk_low = having[len(having) // 10], lacking[-1 - len(lacking) // 10]
    if bulk_high > bulk_low and precision(bulk_high, high) >= _CLEAN:
        high, low = bulk_high, bulk_low
    wrong = (rows.truth & (rows.scores <= low)) | (~rows.truth & (rows.scores >= high))
    items = np.flatnonzero(wrong & rows.known)
    truth, scores = rows.truth[items], rows.scores[items].astype(every.dtype)
    doubt = np.where(truth, 1 - _share_below(lacking, scores), _share_below(having, scores))
    return [*map(Suspect, items.tolist(), truth.tolist(), doubt.tolist(), scores.tolist())]


def _share_below(ordered: FloatArray, scores: FloatArray) -> FloatArray:
    """A tie counts as half."""
    below = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return below / (2 * len(ordered))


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
