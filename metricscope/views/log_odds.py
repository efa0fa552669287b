"""A threshold axis that spreads out both ends of scores within 0 to 1."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.arrays import FloatArray

NEAR_AN_END = 0.1
_USUAL_DECADES, _MOST_DECADES = 3, 9


def from_an_end(score: float) -> float:
    return min(score, 1 - score)


@dataclass(frozen=True)
class LogOdds:
    """Its last ticks are `decades` powers of ten from each end. assets/scale.js draws it."""

    decades: int = _USUAL_DECADES

    @classmethod
    def showing(cls, threshold: float | None) -> "LogOdds":
        if threshold is None or not 0 < threshold < 1:
            return cls()
        needed = math.ceil(-math.log10(from_an_end(threshold)))
        return cls(min(max(needed, _USUAL_DECADES), _MOST_DECADES))

    @property
    def softening(self) -> float:
        """Added to both sides of the odds, so that 0 and 1 have a place too."""
        return 10.0**-self.decades / 3

    def place(self, scores: ArrayLike) -> FloatArray:
        scores = np.asarray(scores, dtype=np.float64)
        return np.asarray(np.log((scores + self.softening) / (1 - scores + self.softening)))

    def round_numbers(self, per_decade: int) -> FloatArray:
        """Numbers of two digits from either end, about evenly spaced along the axis."""
        digits = np.geomspace(10, 100, per_decade, endpoint=False).round()
        whole = 10.0 ** np.arange(2, self.decades + 3)[:, None]
        near = digits / whole < 0.5
        ends = [(digits / whole)[near], ((whole - digits) / whole)[near]]
        return np.unique(np.concatenate([[0, 0.5, 1], *ends]))

    def spread(self, thresholds: FloatArray, count: int) -> FloatArray:
        """At most `count` of these ascending thresholds, evenly along the axis, with both ends."""
        places = self.place(thresholds)
        found = np.searchsorted(places, np.linspace(places[0], places[-1], count))
        return thresholds[np.unique(found)]

    def for_slider(self) -> dict[str, Any]:
        """The ticks come in order of importance: a narrow axis leaves out the later ones."""
        ticks = ["0", "1", "0.5"]
        for zeros in range(self.decades):
            ticks += [f"0.{'0' * zeros}1", f"0.{'9' * zeros}9"]
        return {"softening": self.softening, "ticks": ticks}


# For thresholds that are known only on an even grid, which has few of them near an end.
ON_A_GRID = LogOdds(2)
