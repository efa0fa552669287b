"""Data from production, which has no truth."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from metrics_core.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class LiveSample:
    """Unlabelled items from live use: their metadata, and scores (NaN if missing) by label."""

    name: str
    meta: pd.DataFrame
    scores: Mapping[str, FloatArray]
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return max([len(self.meta), *map(len, self.scores.values())])
