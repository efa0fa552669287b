"""A study of rows that have labels and confidence scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics_core import Confusion, Counts, Sweep, average_precision, confusion, score_sweep
from metrics_core.arrays import BoolArray, FloatArray, flag
from metricscope.study.base import Kind, Study, Unit

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class LiveSample:
    """Unlabelled items from live use: their metadata, and scores (NaN if missing) by label."""

    name: str
    meta: pd.DataFrame
    scores: Mapping[str, FloatArray]
    notes: tuple[str, ...] = ()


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

    def counts(self, model: str, label: str, threshold: float, unit: Unit = "objects") -> Confusion:
        return confusion(*self.pair(model, label), threshold)

    def item_counts(
        self, model: str, label: str, threshold: float, unit: Unit = "objects"
    ) -> Counts:
        known, actual = self.known(model, label), self.truth[label] == 1
        flagged = flag(self.scores[model][label], threshold)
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
