"""A study of rows that have labels and confidence scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from metrics_core import Confusion, Counts, Sweep, average_precision, confusion, score_sweep
from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.policy import Policy
from metricscope.study.base import ClassConfusion, Kind, Study, Unit
from metricscope.study.names import NO_CLASS

UNKNOWN = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelStudy(Study):
    """One array per label: truth is 1, 0 or UNKNOWN, and a missing score is NaN."""

    kind: ClassVar[Kind] = "labels"

    truth: Mapping[str, NDArray[np.int8]]
    scores: Mapping[str, Mapping[str, FloatArray]]
    text_column: str | None = None

    def known(self, model: str, label: str) -> BoolArray:
        known: BoolArray = (self.truth[label] != UNKNOWN) & ~np.isnan(self.scores[model][label])
        return known

    def pair(self, model: str, label: str) -> tuple[BoolArray, FloatArray]:
        """The truth and the scores of the known rows."""
        known = self.known(model, label)
        rows = slice(None) if known.all() else known
        return self.truth[label][rows] == 1, self.scores[model][label][rows]

    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        return self.remember_large(
            ("sweep", model, label), lambda: score_sweep(*self.pair(model, label))
        )

    def average_precision(self, model: str, label: str) -> float:
        return self.remember(
            ("ap", model, label), lambda: average_precision(*self.pair(model, label))
        )

    def counts(self, model: str, label: str, policy: Policy, unit: Unit = "objects") -> Confusion:
        return confusion(*self.pair(model, label), policy.threshold)

    def item_counts(self, model: str, label: str, policy: Policy, unit: Unit = "objects") -> Counts:
        known, actual = self.known(model, label), self.truth[label] == 1
        flagged = policy.flags(self.scores[model][label])
        cells = (flagged & actual, flagged & ~actual, ~flagged & actual, ~flagged & ~actual)
        return Counts(*((cell & known).astype(np.int64) for cell in cells))

    def is_hard(self, model: str) -> bool:
        return self.remember(
            ("hard", model),
            lambda: all(
                bool(((scores == 0) | (scores == 1) | np.isnan(scores)).all())
                for scores in self.scores[model].values()
            ),
        )

    def class_confusion(self, model: str) -> ClassConfusion | None:
        """True against top-scored classes; of tied classes, the first. Unscored rows are left out.

        A model of yes/no decisions that picks nothing for a row gives it NO_CLASS.
        """
        return self.remember(("class confusion", model), lambda: self._class_confusion(model))

    def _class_confusion(self, model: str) -> ClassConfusion | None:
        actual = self._true_classes()
        if actual is None:
            return None
        best, top = np.full(len(actual), -np.inf), np.full(len(actual), -1)
        for position, label in enumerate(self.labels):
            scores = self.scores[model][label]
            is_higher = scores > best
            best[is_higher], top[is_higher] = scores[is_higher], position
        counted, classes = (actual >= 0) & (top >= 0), self.labels
        if self.is_hard(model) and (counted & (best == 0)).any():
            top[best == 0], classes = len(classes), (*classes, NO_CLASS)
        size = len(classes)
        counts = np.bincount((actual * size + top)[counted], minlength=size * size)
        return ClassConfusion(classes, counts.reshape(size, size))

    def _true_classes(self) -> IntArray | None:
        """Each row's class, or -1 if unknown; None unless every known row has exactly one."""
        actual = np.full(len(self.ids), -1, dtype=np.int64)
        is_unsure = np.zeros(len(actual), dtype=bool)
        for position, label in enumerate(self.labels):
            has = self.truth[label] == 1
            if (actual[has] >= 0).any():
                return None
            actual[has] = position
            is_unsure |= self.truth[label] == UNKNOWN
        return actual if len(self.labels) > 1 and ((actual >= 0) | is_unsure).all() else None
