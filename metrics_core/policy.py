"""What is done with a score."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from metrics_core.arrays import BoolArray, flag
from metrics_core.confusion import Outcomes

NOTHING, EVERYTHING = math.inf, -math.inf
Action = Literal["threshold", "flag_nothing", "flag_everything"]
TRIVIAL: dict[Action, float] = {"flag_nothing": NOTHING, "flag_everything": EVERYTHING}


@dataclass(frozen=True)
class Policy:
    """Flag where `score >= threshold`. NOTHING and EVERYTHING need no model."""

    threshold: float = 0.5

    @property
    def action(self) -> Action:
        return next((name for name, cut in TRIVIAL.items() if cut == self.threshold), "threshold")

    def flags(self, scores: ArrayLike) -> BoolArray:
        return flag(scores, self.threshold)

    def at_stake(
        self, false_alarm: float, miss: float, counts: Outcomes[Any, Any]
    ) -> tuple[float, float]:
        """The two prices, with 0 for a mistake that it cannot make.

        Flagging everything can still miss objects, which have no true negatives.
        """
        catches_all = self.threshold == EVERYTHING and counts.tn is not None
        return false_alarm * (self.threshold != NOTHING), miss * (not catches_all)

    def entry(self) -> dict[str, Any]:
        """As JSON holds it. That has no infinity, so the trivial choices are an action alone."""
        finite = math.isfinite(self.threshold)
        return {"action": self.action, "threshold": self.threshold if finite else None}

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> "Policy":
        action = entry["action"]
        return cls(float(entry["threshold"]) if action == "threshold" else TRIVIAL[action])
