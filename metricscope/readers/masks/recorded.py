"""How a model's masks were read beside their truth, kept so that new ones need no truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from metricscope.study.base import Study
from metricscope.study.masks.pair import Rubric
from metricscope.study.masks.source import Meaning
from metricscope.study.masks.study import MaskStudy

# The fields of a `Meaning` that say what a prediction's planes are.
_KEPT = (
    *("kind", "label", "colours", "background", "ignore", "step"),
    *("names", "axis", "planes", "inverted", "mirror"),
)


@dataclass(frozen=True)
class Recorded:
    """`bounded` says that the scores lay from 0 to 1, and is None where that is not known."""

    meaning: Meaning
    bounded: bool | None = None

    def entry(self) -> dict[str, Any]:
        return {key: getattr(self.meaning, key) for key in _KEPT} | {"bounded": self.bounded}

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> "Recorded":
        fields = {key: entry[key] for key in _KEPT}
        fields["names"] = {int(value): name for value, name in entry["names"].items()}
        return cls(Meaning(**fields), entry["bounded"])


def _is_bounded(rubric: Rubric) -> bool:
    grid = rubric.thresholds
    return bool(grid[0] >= 0 and grid[-1] <= 1 and rubric.prediction.mirror)


def recorded_masks(study: Study) -> dict[str, Recorded]:
    """By model, for those whose masks are files of pixels."""
    if not isinstance(study, MaskStudy):
        return {}
    return {
        model: Recorded(rubric.prediction, _is_bounded(rubric))
        for model, rubric in study.pixels.rubrics.items()
        # Outlines number their classes within their own file.
        if not (rubric.prediction.kind == "instances" and rubric.prediction.names)
    }
