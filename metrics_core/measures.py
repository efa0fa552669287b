"""Every measure, declared once: its key, what it needs, its direction and its function."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from metrics_core.arrays import ratio
from metrics_core.stats import slopes
from metrics_core.stats.calibration import BINS

if TYPE_CHECKING:
    from metrics_core.scores import Scores
    from metrics_core.sweep import Sweep

# From `ItemCounts`, amounts that each add up over items. Most need only tp, fp, fn and tn.
Parts = Callable[[Any], Sequence[Any]]
MEASURES: dict[str, "Measure"] = {}
# The IoUs 0.5, 0.55 ... 0.95, over which `MEAN_F1` averages.
MATCH_TWENTIETHS = range(10, 20)


class Needs(Flag):
    """What a study must have, beyond hits, misses and false alarms."""

    NOTHING = 0
    NEGATIVES = auto()
    PIXELS = auto()
    MATCHES = auto()
    IMAGES = auto()
    OBJECTS = auto()
    # Objects made of pixels, matched one to one at every IoU.
    MATCHING = auto()
    # Distances between boundaries. They are no sweep, so they are taken only when asked for.
    BOUNDARIES = auto()
    # Every label of a row at once, which makes it a measure of the whole model.
    WHOLE_ROWS = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Measure:
    """Creating one declares it. With no `better` direction it describes, and ranks nothing.

    Over several labels, the counts are `pooled` first, or the values get a `mean` or a `sum`.
    It is as sure as its rarest kind of `cases` allows; a ratio's are its denominator. Noise alone
    may raise it by `lean` standard errors.
    """

    key: str
    needs: Needs = Needs.NOTHING
    better: Literal["higher", "lower"] | None = "higher"
    span: tuple[float, float] = (0, 1)
    over_labels: Literal["pooled", "mean", "sum"] = "mean"
    cases: Parts | None = None
    lean: float = 0.0

    def __post_init__(self) -> None:
        MEASURES[self.key] = self

    @property
    def of_model(self) -> bool:
        return Needs.WHOLE_ROWS in self.needs

    @property
    def of_boundaries(self) -> bool:
        return Needs.BOUNDARIES in self.needs


@dataclass(frozen=True, eq=False, kw_only=True)
class CountMeasure(Measure):
    """Taken at a threshold: `combine` of the sums of the `parts`.

    Models are compared at the threshold that is best for `tuned_for`. `step` is the most that one
    mistake adds to the first part.
    """

    parts: Parts
    combine: Callable[..., Any] = ratio
    over_labels: Literal["pooled", "mean", "sum"] = "pooled"
    tuned_for: 'CountMeasure | Literal["itself", "mistakes", "cost"]' = "cost"
    step: Callable[[Any], float] = lambda _: 1.0

    def of(self, counts: Any) -> Any:
        """Entry by entry: of each threshold, or of each item alone."""
        if Needs.NEGATIVES in self.needs and counts.tn is None:
            return ratio(counts.tp, 0)
        return self.combine(*self.parts(counts))

    def total(self, counts: Any) -> Any:
        """Of all the items together, which run along the first axis."""
        return self.combine(*(np.sum(part, axis=0) for part in self.parts(counts)))


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreMeasure(Measure):
    """Of the scores, whatever the threshold. `slopes` give its intervals; see `stats.slopes`."""

    of: Callable[["Scores"], float]
    slopes: Callable[["Scores", "Sweep"], slopes.Slopes]
    cases: Parts


def _everything(c: Any) -> Any:
    return c.positives + c.fp + c.tn


def _both_classes(c: Any) -> tuple[Any, Any]:
    return c.positives, c.fp + c.tn


def _matthews(*counts: Any) -> Any:
    """In floats, as the products of pixel counts overflow 64-bit integers."""
    tp, fp, fn, tn = (np.asarray(each, dtype=np.float64) for each in counts)
    margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return ratio(tp * tn - fp * fn, np.sqrt(np.maximum(margins, 0)))


def _roc_auc(scores: "Scores") -> float:
    """The chance that a positive outscores a negative, with a tie as half."""
    sweep = scores.sweep
    if sweep.tn is None or not len(sweep.tn):
        return math.nan
    positives, negatives = (float(each[0]) for each in _both_classes(sweep))
    wins = -np.diff(sweep.tp, append=0) @ (sweep.tn + scores.tied / 2)
    return float(ratio(wins + sweep.fn[0] * (sweep.tn[0] / 2), positives * negatives))


def _where_defined(values: Any) -> tuple[Any, Any]:
    """The parts of a mean that leaves out NaN."""
    return np.nan_to_num(values), ~np.isnan(values)


def _image_iou(c: Any) -> tuple[Any, Any]:
    return _where_defined((IOU if c.matched_iou is None else MATCHED_IOU).of(c))


def _distance(key: str) -> CountMeasure:
    """Tuned for itself, it would gain by predicting nothing in the hard images."""

    def parts(c: Any) -> tuple[Any, Any]:
        return _where_defined(getattr(c.boundaries, key))

    return _boundary(
        key=key,
        better="lower",
        span=(0, math.inf),
        parts=parts,
        # A few images hold most of a mean distance, so a slice may just have missed the worst.
        step=lambda c: float(parts(c)[0].max(initial=0)),
    )


PRECISION = CountMeasure(key="precision", parts=lambda c: (c.tp, c.predicted))
RECALL = CountMeasure(key="recall", parts=lambda c: (c.tp, c.positives))
F1 = CountMeasure(
    key="f1", parts=lambda c: (2 * c.tp, c.predicted + c.positives), tuned_for="itself"
)
ACCURACY = CountMeasure(
    key="accuracy",
    needs=Needs.NEGATIVES,
    parts=lambda c: (c.tp + c.tn, _everything(c)),
    tuned_for="mistakes",
)
SPECIFICITY = CountMeasure(
    key="specificity", needs=Needs.NEGATIVES, parts=lambda c: (c.tn, c.fp + c.tn)
)
NPV = CountMeasure(key="npv", needs=Needs.NEGATIVES, parts=lambda c: (c.tn, c.tn + c.fn))
MCC = CountMeasure(
    key="mcc",
    needs=Needs.NEGATIVES,
    span=(-1, 1),
    parts=lambda c: (c.tp, c.fp, c.fn, c.tn),
    combine=_matthews,
    cases=_both_classes,
    tuned_for="itself",
)
BALANCED_ACCURACY = CountMeasure(
    key="balanced_accuracy",
    needs=Needs.NEGATIVES,
    parts=lambda c: (*RECALL.parts(c), *SPECIFICITY.parts(c)),
    combine=lambda tp, positives, tn, negatives: (ratio(tp, positives) + ratio(tn, negatives)) / 2,
    cases=_both_classes,
    tuned_for="itself",
)
EXACT_MATCH = CountMeasure(
    key="exact_match",
    needs=Needs.WHOLE_ROWS,
    parts=lambda c: (c.known & (c.fp + c.fn == 0), c.known),
    tuned_for="mistakes",
)
POSITIVE_RATE = CountMeasure(
    key="positive_rate",
    needs=Needs.NEGATIVES,
    better=None,
    parts=lambda c: (c.positives, _everything(c)),
)
AP = ScoreMeasure(
    key="ap",
    of=lambda scores: scores.sweep.average_precision,
    slopes=slopes.average_precision,
    cases=lambda c: (c.positives,),
)

ROC_AUC = ScoreMeasure(
    key="roc_auc", needs=Needs.NEGATIVES, of=_roc_auc, slopes=slopes.roc_auc, cases=_both_classes
)
BRIER = ScoreMeasure(
    key="brier",
    needs=Needs.NEGATIVES,
    better="lower",
    of=lambda scores: scores.calibration.brier if scores.calibration else math.nan,
    slopes=slopes.brier,
    cases=lambda c: (_everything(c),),
)
ECE = ScoreMeasure(
    key="ece",
    needs=Needs.NEGATIVES,
    better="lower",
    of=lambda scores: scores.calibration.error if scores.calibration else math.nan,
    slopes=slopes.calibration_error,
    cases=lambda c: (_everything(c),),
    # The noise in each bin adds to its gap, whichever way it falls.
    lean=math.sqrt(2 * BINS / math.pi),
)

_overlap = partial(CountMeasure, over_labels="mean", tuned_for="itself")
IOU = _overlap(key="iou", needs=Needs.PIXELS, parts=lambda c: (c.tp, c.positives + c.fp))
MATCHED_IOU = _overlap(
    key="matched_iou",
    needs=Needs.MATCHES,
    parts=lambda c: (c.matched_iou, c.tp),
    step=lambda _: 0.25,
)
MEAN_IMAGE_IOU = _overlap(key="mean_image_iou", needs=Needs.IMAGES, parts=_image_iou)

_matched = partial(_overlap, needs=Needs.OBJECTS | Needs.MATCHING)
PANOPTIC_QUALITY = _matched(
    key="panoptic_quality", parts=lambda c: (2 * c.matching.iou_sum, c.predicted + c.positives)
)
MEAN_F1 = _matched(
    key="mean_f1",
    parts=lambda c: (c.matching.matches / len(MATCH_TWENTIETHS) * 2, c.predicted + c.positives),
)

_boundary = partial(_overlap, needs=Needs.BOUNDARIES, tuned_for=IOU)
HD95 = _distance("hd95")
ASSD = _distance("assd")
NSD = _boundary(key="nsd", parts=lambda c: _where_defined(c.boundaries.nsd))
BOUNDARY_MEASURES = (HD95, ASSD, NSD)

_per_item = partial(CountMeasure, better="lower", span=(0, math.inf), over_labels="sum")
_per_image = partial(_per_item, needs=Needs.OBJECTS, tuned_for="mistakes")
COUNT_MAE = _per_image(key="count_mae", parts=lambda c: (abs(c.fp - c.fn), c.known))
COUNT_BIAS = _per_image(
    key="count_bias",
    better=None,
    span=(-math.inf, math.inf),
    parts=lambda c: (c.fp - c.fn, c.known),
)
MISTAKES = _per_image(key="mistakes", parts=lambda c: (c.fp + c.fn, c.known))
COST = _per_item(
    key="cost",
    parts=lambda c: (c.fp * c.prices[0] + c.fn * c.prices[1], c.known),
    step=lambda c: max(c.prices),
)
