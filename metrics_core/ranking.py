"""How well scores rank the items, whatever the threshold: the PR curve, AP and mAP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import (
    FloatArray,
    as_numbers,
    binary_pair,
    defined_mean,
    ratio,
)
from metrics_core.scores import RowScores
from metrics_core.sweep import Ordered, between_positives

TILE_ROWS, TILE_COLUMNS = 2048, 16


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
    actual, values = binary_pair(truth, scores)
    thresholds, below, places = Ordered(actual, values).ranks()
    positives = len(places)
    # In place: on a million rows, fresh arrays cost more than the sort does.
    tp = between_positives(np.arange(positives, -1.0, -1), places, len(thresholds))
    precision = tp / np.subtract(len(values), below, out=below)
    recall = np.divide(tp, positives or np.nan, out=tp)
    ap = ratio(precision.take(places).sum(), positives)
    return PRCurve(thresholds, precision, recall, ap, ratio(positives, len(values)))


def average_precision(truth: ArrayLike, scores: ArrayLike) -> float:
    """The mean, over the positives, of the precision of `score >= that positive's score`.

    This is the step sum, as in scikit-learn; tied scores cross together. `truth` is 0/1 and
    `scores` has its shape; several columns are pooled. NaN when there are no positives.
    """
    actual, values = binary_pair(truth, scores)
    return RowScores(actual, values, np.ones(len(values), dtype=bool)).sweep.average_precision


def _columns(table: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Each column, contiguous. A row-major table is turned in tiles, so as to be read only once."""
    if table.flags.f_contiguous:
        yield from table.T
        return
    for left in range(0, table.shape[1], TILE_COLUMNS):
        block = table[:, left : left + TILE_COLUMNS]
        turned = np.empty(block.shape[::-1], dtype=table.dtype)
        for top in range(0, len(table), TILE_ROWS):
            turned[:, top : top + TILE_ROWS] = block[top : top + TILE_ROWS].T
        yield from turned


def _column_names(truth: object, scores: object) -> list[str] | None:
    """The names that data frames bring with them."""
    first, second = (list(getattr(table, "columns", ())) for table in (truth, scores))
    if first != second and set(first) == set(second):
        raise ValueError("truth and scores have their columns in different orders; use one order")
    return first or second or None


def mean_average_precision(
    truth: ArrayLike, scores: ArrayLike, *, labels: Sequence[str] | None = None
) -> MeanAveragePrecision:
    """Each label's AP, and their mean over the labels that have a positive.

    `truth` (0/1) and `scores` have shape (items, labels), with the columns in the same order.
    `labels` names the columns; without it they go by a data frame's names, or by position from 0.
    """
    actual, values = as_numbers(truth, "truth"), as_numbers(scores, "scores")
    if actual.ndim != 2 or actual.shape != values.shape:
        raise ValueError(
            f"truth has shape {actual.shape} and scores {values.shape}; "
            "give both as (items, labels), or use average_precision for one label"
        )
    if labels is None:
        labels = _column_names(truth, scores)
    names: list[str | int] = list(range(actual.shape[1]) if labels is None else labels)
    if not len(names) == len(set(names)) == actual.shape[1]:
        raise ValueError(f"there are {actual.shape[1]} columns; give as many distinct labels")
    by_label = {}
    for name, *pair in zip(names, _columns(actual), _columns(values), strict=True):
        try:
            by_label[name] = average_precision(*pair)
        except ValueError as error:
            raise ValueError(f"label {name!r}: {error}") from None
    left_out = tuple(name for name, ap in by_label.items() if np.isnan(ap))
    return MeanAveragePrecision(defined_mean(list(by_label.values())), by_label, left_out)
