"""Each row's top class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.policy import Policy, Zone, Zones


@dataclass(frozen=True, eq=False)
class TopClass:
    """Each row's highest score and its class, of ties the first. With no score: NaN and -1."""

    classes: int
    number: IntArray
    score: FloatArray

    @classmethod
    def of(cls, by_class: Sequence[FloatArray]) -> "TopClass":
        score = np.full(by_class[0].shape, np.nan, np.result_type(*{c.dtype for c in by_class}))
        number = np.full(score.shape, -1, dtype=np.int64)
        for place, scores in enumerate(by_class):
            higher = (scores > score) | ((number < 0) & ~np.isnan(scores))
            score[higher], number[higher] = scores[higher], place
        return cls(len(by_class), number, score)

    def zones(self, policy: Policy) -> Zones:
        """Rows by classes."""
        is_top = self.number[..., None] == np.arange(self.classes)
        accepted = policy.flags(self.score)[..., None]
        return np.where(accepted, np.where(is_top, Zone.ACT, Zone.IGNORE), Zone.REVIEW).astype(
            np.int8
        )
