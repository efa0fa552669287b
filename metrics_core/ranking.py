"""How well scores rank the items, whatever the threshold: the PR curve, AP and mAP."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import FloatArray, as_numbers, binary_pair, defined_mean
from metrics_core.sweep import score_sweep


@dataclass(frozen=True, eq=False)
class PRCurve:
    """Entry i is the precision and recall of `score >= thresholds[i]`; thresholds ascend.

    `prevalence` is the share of positives: the precision of a model that guesses.
    """

    thresholds: FloatArray
    precision: FloatArray
    recall: FloatArray
    average_precision: float
    prevalence: float


@dataclass(frozen=True)
class MeanAveragePrecision:
    """`value` is the mean of `by_label` without the labels in `left_out`, whose AP is NaN."""

    value: float
    by_label: dict[str | int, float]
    left_out: tuple[str | int, ...]

    def __float__(self) -> float:
        return self.value


def pr_curve(truth: ArrayLike, scores: ArrayLike) -> PRCurve:
    """The precision and recall of `score >= threshold` at each distinct score, lowest first.

    `truth` is 0/1 and `scores` has its shape. No end point is added. With no positives, recall and
    AP are NaN. Draw the curve as steps: a straight line between two points overstates it.
    """
    sweep = score_sweep(truth, scores)
    precision = sweep.precision
    prevalence = float(precision[0]) if len(precision) else float("nan")
    return PRCurve(sweep.thresholds, precision, sweep.recall, sweep.average_precision, prevalence)


def average_precision(truth: ArrayLike, scores: ArrayLike) -> float:
    """The mean, over the positives, of the precision of `score >= that positive's score`.

    This is the step sum, as in scikit-learn; tied scores cross together. `truth` is 0/1 and
    `scores` has its shape; several columns are pooled. NaN when there are no positives.
    """
    actual, values = binary_pair(truth, scores)
    positive = np.sort(values[actual])
    if not len(positive):
        return float("nan")
    ordered = np.sort(values)
    tp = len(positive) - np.searchsorted(positive, positive)
    predicted = len(ordered) - np.searchsorted(ordered, positive)
    return float(np.mean(tp / predicted))


def mean_average_precision(
    truth: ArrayLike, scores: ArrayLike, *, labels: Sequence[str] | None = None
) -> MeanAveragePrecision:
    """Each label's AP, and their mean over the labels that have a positive.

    `truth` (0/1) and `scores` have shape (items, labels), with the columns in the same order.
    `labels` names the columns; without it they go by their position, from 0.
    """
    actual, values = as_numbers(truth, "truth"), as_numbers(scores, "scores")
    if actual.ndim != 2 or actual.shape != values.shape:
        raise ValueError(
            f"truth has shape {actual.shape} and scores {values.shape}; "
            "give both as (items, labels), or use average_precision for one label"
        )
    names: list[str | int] = list(range(actual.shape[1]) if labels is None else labels)
    if not len(names) == len(set(names)) == actual.shape[1]:
        raise ValueError(f"there are {actual.shape[1]} columns; give as many distinct labels")
    by_label = {
        name: average_precision(actual[:, column], values[:, column])
        for column, name in enumerate(names)
    }
    left_out = tuple(name for name, ap in by_label.items() if np.isnan(ap))
    return MeanAveragePrecision(defined_mean(list(by_label.values())), by_label, left_out)
