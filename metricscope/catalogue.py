"""How each measure is shown: its title, its format, a plain line and its place in the JSON."""

from dataclasses import dataclass
from typing import Literal

from metrics_core import measures as m
from metricscope.formatting import decimal, percent
from metricscope.project.settings import Purpose

Place = Literal["threshold", "comparison"]


@dataclass(frozen=True)
class Entry:
    """`path` is where it stands in the JSON: under its key if empty, and nowhere if None.

    With no `decimals` it is a percentage. Unless the user chooses otherwise, it is shown in the
    places named in `usual`. It leads in both where masks are for the purpose that it `serves`.
    """

    title: str
    explanation: str
    decimals: int | None = None
    path: str | None = ""
    usual: tuple[Place, ...] = ()
    serves: Purpose | None = None

    def spell(self, value: float, percent_decimals: int = 1) -> str:
        return decimal(value, self.decimals) if self.decimals else percent(value, percent_decimals)


CATALOGUE: dict[m.Measure, Entry] = {
    m.PRECISION: Entry(
        "Precision", "Of everything flagged, the share that was right.", usual=("threshold",)
    ),
    m.RECALL: Entry(
        "Recall",
        "Of everything that should be flagged, the share that was caught.",
        usual=("threshold",),
    ),
    m.F1: Entry(
        "F1",
        "One number that balances precision and recall. It ignores what mistakes cost.",
        usual=("threshold",),
    ),
    m.ACCURACY: Entry(
        "Accuracy",
        "The share of all answers that were right. It flatters a model on a rare label.",
        usual=("threshold", "comparison"),
    ),
    m.SPECIFICITY: Entry(
        "Specificity", "Of everything that should not be flagged, the share that was left alone."
    ),
    m.NPV: Entry(
        "NPV", "Negative predictive value: of everything left alone, the share that was right."
    ),
    m.MCC: Entry(
        "MCC",
        "Matthews correlation between the flags and the truth: 1 is perfect, 0 is guessing and "
        "−1 is always wrong. A rare label does not flatter it.",
        decimals=3,
    ),
    m.BALANCED_ACCURACY: Entry(
        "Balanced accuracy", "The mean of recall and specificity. Guessing scores 50%."
    ),
    m.EXACT_MATCH: Entry(
        "Wholly right",
        "The share of rows with every label right. It can be far under each label's accuracy.",
    ),
    m.POSITIVE_RATE: Entry("Positive", "The share that truly has the label."),
    m.AP: Entry(
        "AP",
        "Average precision: how well the scores put the right items first, over all thresholds. "
        "1 is perfect; guessing scores about the label's share of the items.",
        decimals=3,
        usual=("comparison",),
    ),
    m.ROC_AUC: Entry(
        "ROC AUC",
        "The chance that an item with the label scores higher than one without. Guessing scores "
        "0.5. It flatters a model on a rare label.",
        decimals=3,
    ),
    m.BRIER: Entry(
        "Brier score",
        "The mean squared gap between a score and the truth. 0 is perfect. It needs scores from "
        "0 to 1, and is low for any rare label.",
        decimals=4,
    ),
    m.ECE: Entry(
        "Calibration error",
        "How far scores are from how often they come true, over ten equal bins. 0 is perfect. It "
        "needs scores from 0 to 1, and reads high on few items.",
    ),
    m.IOU: Entry(
        "IoU",
        "Intersection over union: the area that the model and the truth share, out of the area "
        "that either covers. 1 is a perfect outline.",
        decimals=3,
        usual=("threshold", "comparison"),
        serves="area",
    ),
    m.MATCHED_IOU: Entry(
        "IoU of matches",
        "How closely the detections that hit an object cover it. 1 is a perfect fit.",
        decimals=3,
        path="iou",
        usual=("comparison",),
    ),
    m.MEAN_IMAGE_IOU: Entry(
        "Mean image IoU",
        "Each image's IoU, averaged: a small object weighs as much as a big one.",
        decimals=3,
        serves="area",
    ),
    m.PANOPTIC_QUALITY: Entry(
        "Panoptic quality",
        "One number for count and outline together: an object earns its IoU if that is over a "
        "half, and every other object, true or predicted, counts against it. 1 is perfect.",
        decimals=3,
        path="objects.panoptic_quality",
        serves="count",
    ),
    m.MEAN_F1: Entry(
        "Mean object F1",
        "The F1 of objects matched one to one, averaged over required overlaps from 50% to 95%. "
        "1 is perfect.",
        decimals=3,
        path="objects.mean_f1",
        serves="count",
    ),
    m.HD95: Entry(
        "HD95",
        "How far off the boundary is at its worst, leaving out the farthest 5% of it, in an image "
        "on average. 0 is perfect. Images with an empty mask are left out.",
        decimals=2,
        path="boundary.hd95",
        serves="boundary",
    ),
    m.ASSD: Entry(
        "ASSD",
        "Average symmetric surface distance: how far apart the true and the predicted boundary "
        "are on average. 0 is perfect. Images with an empty mask are left out.",
        decimals=2,
        path="boundary.assd",
        serves="boundary",
    ),
    m.NSD: Entry(
        "NSD",
        "Normalised surface Dice: the share of the true and the predicted boundary that lies "
        "within the tolerance of the other, in an image on average.",
        path="boundary.nsd",
        serves="boundary",
    ),
    m.COUNT_MAE: Entry(
        "Count error",
        "How far an image's count is from the truth, averaged over all the images.",
        decimals=2,
        path="objects.count_mae",
        usual=("comparison",),
        serves="count",
    ),
    m.COUNT_BIAS: Entry(
        "Count bias",
        "How much an image is over-counted (+) or under-counted (−), on average.",
        decimals=2,
        path="objects.count_bias",
    ),
    m.MISTAKES: Entry(
        "Missed + spurious",
        "The objects that are missed or invented in an image, on average.",
        decimals=2,
        path=None,
        usual=("comparison",),
    ),
    m.COST: Entry(
        "Cost per item",
        "False alarms and misses, each at its price, for one row or image on average.",
        decimals=3,
        path=None,
    ),
}


def title_of(measure: m.Measure) -> str:
    return CATALOGUE[measure].title


def json_path(measure: m.Measure) -> list[str]:
    path = CATALOGUE[measure].path
    return [] if path is None else (path or measure.key).split(".")
