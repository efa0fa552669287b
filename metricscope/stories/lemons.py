"""The best outline is not the best count."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from metrics_core.recipes import Recipe
from metricscope.examples.loaded import LoadedExample
from metricscope.stories.exhibits import by_recipe, side_by_side
from metricscope.stories.step import Step
from metricscope.study.images import ImageStudy
from metricscope.views.outlines import Outlines

TREE = 0
COMBINED = Recipe("seeds", seeds="dots", seed_threshold=0.5)


def steps(loaded: LoadedExample) -> Iterator[Step]:
    study = cast(ImageStudy, loaded.study)
    label = study.labels[0]
    outlines, dots = (Outlines(study, model, label) for model in ("outlines", "dots"))
    neat, dotted = (each.of_image(TREE, np.array([0.5])).iloc[0] for each in (outlines, dots))
    yield Step(
        "A grower wants to count lemons",
        "Two models looked at the same tree. Blue is lemon that a model marked; orange is lemon "
        "that it left out. The usual score, IoU, measures that overlap from 0 to 1. One model "
        f"scores {neat['iou']:.2f} and the other {dotted['iou']:.2f}.",
        side_by_side(study, label, TREE, ("iou",)),
        "Which model would you pick?",
        {"outlines": "It has the better score. Now count.", "dots": "A bold pick, and right."},
    )
    yield Step(
        "The better score counts worse",
        f"The tree has {neat['true']:.0f} lemons. “outlines” counts {neat['predicted']:.0f}, "
        "because it runs touching lemons together into one blob. “dots” covers little of each "
        f"lemon but keeps them apart, and counts {dotted['predicted']:.0f}. Rings mark the lemons "
        "that were lost. Drag the slider to make both models more or less cautious.",
        side_by_side(study, label, TREE, ("iou", "predicted", "missed")),
    )
    yield Step(
        "No threshold rescues it",
        f"Press “Best count” for each model. Over all {len(study.ids)} trees, “outlines” still "
        f"gets {outlines.best.mistakes} lemons wrong, and “dots” gets {dots.best.mistakes} wrong. "
        "Judge a model by the job that it has to do.",
        side_by_side(study, label, TREE, ("iou", "predicted", "missed", "spurious"), True),
    )
    both = (
        Outlines(study, "outlines", label, recipe=COMBINED).of_image(TREE, np.array([0.5])).iloc[0]
    )
    yield Step(
        "Together they do both",
        "Keep the outline of “outlines”, and let each dot of “dots” claim one lemon within it. "
        f"The IoU is {both['iou']:.2f}, and the count is {both['predicted']:.0f} of "
        f"{both['true']:.0f}. On the Outline vs count page, that is splitting by seeds.",
        by_recipe(study, "outlines", label, TREE, ("iou", "predicted", "missed"), COMBINED),
    )
