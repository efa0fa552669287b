"""What is drawn of one true mask with one prediction."""

from functools import partial

import numpy as np

from metrics_core import markers
from metrics_core.arrays import FloatArray
from metrics_core.policy import Policy
from metricscope.study.masks.pair import Pair
from metricscope.study.scenes import MaskScene


def scene_of(pair: Pair, label: str, thresholds: FloatArray) -> MaskScene:
    """With a recipe in the rubric, there is one threshold."""
    truth, plane, rules = pair.truth_of(label), pair.prediction.plane(label), pair.rules
    *_, high, wide = pair.spacing or (1, 1)
    corners = rules.reach(truth.ids.ndim) > 1
    scene = partial(
        MaskScene, truth.pixels, truth.valid, true_ids=truth.ids, corners=corners, tall=high / wide
    )
    if (recipe := pair.rubric.recipe) is not None or len(thresholds) == 1:
        (threshold,) = thresholds.tolist()
        cases = [pair.splitter(label, truth).objects(Policy(threshold, recipe=recipe))]
        ends, reached = [0, 1], cases[0].pixels.astype(np.uint16)
    elif pair.rubric.prediction.hard:
        # The first stops predict everything, the next the mask, and the last nothing.
        ends = [0, *np.searchsorted(thresholds, [0, 1], side="right").tolist(), len(thresholds)]
        cases = [pair.everything(truth), pair.objects_in(plane, truth.valid), pair.objects_in(None)]
        reached = pair.levels(cases[1].pixels, truth, thresholds)
    else:
        from metrics_core.specks import object_levels

        reached = pair.levels(plane, truth, thresholds)
        marked = markers.object_markers(truth.ids, truth.n, reached, len(thresholds), rules)
        in_objects = object_levels(reached, rules) if rules.min_area > 1 else None
        return scene(reached, *marked, object_levels=in_objects)
    spans = [span for span in zip(ends, ends[1:], cases, strict=False) if span[0] < span[1]]
    marks = [
        markers.match_markers(truth.ids, truth.n, ids, m, rules, (first, end - 1))
        for first, end, (_, ids, m) in spans
    ]
    missed, spurious = map(np.vstack, zip(*marks, strict=True))
    return scene(reached, missed, spurious, ids=spans[0][2].ids if len(spans) == 1 else None)
