"""What is done with a score."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics_core.arrays import BoolArray, flag
from metrics_core.confusion import Outcomes
from metrics_core.recipes import Recipe

NOTHING, EVERYTHING = math.inf, -math.inf
Action = Literal["threshold", "flag_nothing", "flag_everything"]
TRIVIAL: dict[Action, float] = {"flag_nothing": NOTHING, "flag_everything": EVERYTHING}


class Zone(IntEnum):
    IGNORE = 0
    REVIEW = 1
    ACT = 2


Zones = NDArray[np.int8]


@dataclass(frozen=True)
class Policy:
    """Flag where `score >= threshold`. NOTHING and EVERYTHING need no model.

    With a band, a person reviews where `review <= score < threshold`. An empty band is none.
    In masks, a `recipe` makes objects of the flagged pixels. One that changes nothing is none.
    """

    threshold: float = 0.5
    review: float | None = None
    recipe: Recipe | None = None

    def __post_init__(self) -> None:
        if self.review is not None and not self.review < self.threshold:
            object.__setattr__(self, "review", None)
        if self.recipe == Recipe():
            object.__setattr__(self, "recipe", None)

    @property
    def low(self) -> float:
        """Scores under this are ignored."""
        return self.threshold if self.review is None else self.review

    @property
    def action(self) -> Action:
        return next((name for name, cut in TRIVIAL.items() if cut == self.threshold), "threshold")

    def flags(self, scores: ArrayLike) -> BoolArray:
        return flag(scores, self.threshold)

    def zones(self, scores: ArrayLike) -> Zones:
        """Each score's `Zone`. NaN is ignored."""
        return np.add(flag(scores, self.low), self.flags(scores), dtype=np.int8)

    def at_stake(
        self, false_alarm: float, miss: float, counts: Outcomes[Any, Any]
    ) -> tuple[float, float]:
        """The two prices, with 0 for a mistake that it cannot make.

        Flagging everything can still miss objects, which have no true negatives.
        """
        catches_all = self.threshold == EVERYTHING and counts.tn is not None
        return false_alarm * (self.threshold != NOTHING), miss * (not catches_all)

    def band(self) -> dict[str, float | None] | None:
        """As JSON holds it, with None for an open end."""
        if self.review is None:
            return None
        return {"low": _finite(self.review), "high": _finite(self.threshold)}

    def entry(self) -> dict[str, Any]:
        """As JSON holds it. That has no infinity, so the trivial choices are an action alone."""
        entry: dict[str, Any] = {"action": self.action, "threshold": _finite(self.threshold)}
        if self.recipe is not None:
            entry["recipe"] = asdict(self.recipe)
        return entry if self.review is None else {**entry, "review": self.band()}

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> "Policy":
        action = entry["action"]
        threshold = float(entry["threshold"]) if action == "threshold" else TRIVIAL[action]
        recipe = Recipe(**entry.get("recipe") or {})
        if not (band := entry.get("review")):
            return cls(threshold, recipe=recipe)
        return cls(threshold, EVERYTHING if band["low"] is None else float(band["low"]), recipe)


def _finite(threshold: float) -> float | None:
    return threshold if math.isfinite(threshold) else None
