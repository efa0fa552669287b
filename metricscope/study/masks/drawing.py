"""What is drawn of one true mask with one prediction."""

import numpy as np

from metrics_core import markers
from metrics_core.arrays import FloatArray
from metrics_core.policy import Policy
from metricscope.study.masks.pair import Pair
from metricscope.study.scenes import MaskScene


def scene_of(pair: Pair, label: str, thresholds: FloatArray) -> MaskScene:
    """With a recipe in the rubric, there is one threshold."""
    truth, plane, rules = pair.truth_of(label), pair.prediction.plane(label), pair.rules
    if (recipe := pair.rubric.recipe) is not None:
        (threshold,) = thresholds.tolist()
        cases = [pair.splitter(label, truth).objects(Policy(threshold, recipe=recipe))]
        ends, reached = [0, 1], cases[0].pixels.astype(np.uint16)
    elif pair.rubric.prediction.hard:
        # The first stops predict everything, the next the mask, and the last nothing.
        ends = [0, *np.searchsorted(thresholds, [0, 1], side="right").tolist(), len(thresholds)]
        cases = [pair.everything(truth), pair.objects_in(plane, truth.valid), pair.objects_in(None)]
        reached = pair.levels(cases[1].pixels, truth, thresholds)
    else:
        reached = pair.levels(plane, truth, thresholds)
        marked = markers.object_markers(truth.ids, truth.n, reached, len(thresholds), rules)
        return MaskScene(truth.pixels, truth.valid, reached, *marked)
    missed, spurious = [np.empty((0, 4), np.int64)], [np.empty((0, 4), np.int64)]
    for first, end, (_, ids, m) in zip(ends, ends[1:], cases, strict=False):
        if first < end:
            marks = markers.match_markers(truth.ids, truth.n, ids, m, rules)
            for rows, points in zip((missed, spurious), marks, strict=True):
                rows.append(np.hstack([points, np.tile([first, end - 1], (len(points), 1))]))
    return MaskScene(truth.pixels, truth.valid, reached, np.vstack(missed), np.vstack(spurious))
