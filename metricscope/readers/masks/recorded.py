"""How a model's masks were read beside their truth, kept so that new ones need no truth."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from metricscope.readers.images.frames import Turn
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.volumes import stated_frames
from metricscope.study.base import Study
from metricscope.study.masks.pair import Rubric
from metricscope.study.masks.source import Mask, Meaning
from metricscope.study.masks.study import MaskStudy

# The fields of a `Meaning` that say what a prediction's planes are.
_KEPT = (
    *("kind", "label", "colours", "background", "ignore", "step"),
    *("names", "axis", "planes", "inverted", "mirror"),
)
_ARRAYS = (".npy", ".npz")


@dataclass(frozen=True)
class Recorded:
    """`bounded` says that the scores lay from 0 to 1, and is None where that is not known.

    `turn` laid most of the masks as their truth lay, and `spacing` is the truth's commonest.
    `arrays` says that they were plain arrays, which have no orientation of their own.
    """

    meaning: Meaning
    bounded: bool | None = None
    volume: bool = False
    spacing: tuple[float, ...] | None = None
    turn: Turn | None = None
    arrays: bool = False

    def entry(self) -> dict[str, Any]:
        turn = self.turn and {
            "order": self.turn.order,
            "flips": self.turn.flips,
            "arrays": self.arrays,
        }
        space = {"volume": self.volume, "spacing": self.spacing, "turn": turn}
        meaning = {key: getattr(self.meaning, key) for key in _KEPT}
        return (
            meaning | {"bounded": self.bounded} | {k: value for k, value in space.items() if value}
        )

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> "Recorded":
        """Raises ValueError if its parts disagree."""
        fields = {key: entry[key] for key in _KEPT}
        fields["names"] = {int(value): name for value, name in entry["names"].items()}
        volume, spacing, turn = entry.get("volume", False), entry.get("spacing"), entry.get("turn")
        axes = list(range(2 + volume))
        if spacing and len(spacing) != len(axes):
            raise ValueError(f"the spacing needs {len(axes)} lengths")
        if turn and (
            sorted(turn["order"]) != axes or sorted({*turn["flips"]} & {*axes}) != turn["flips"]
        ):
            raise ValueError(f"the turn must be of the axes 0 to {axes[-1]}")
        planes = range(entry["planes"])
        if entry["axis"] is not None and not (
            entry["axis"] in (0, len(axes)) and all(plane in planes for plane in fields["names"])
        ):
            raise ValueError("the names must be of planes, along the first or the last axis")
        return cls(
            Meaning(**fields),
            entry["bounded"],
            volume,
            spacing and tuple(spacing),
            turn and Turn(tuple(map(int, turn["order"])), tuple(map(int, turn["flips"]))),
            bool(turn and turn["arrays"]),
        )

    def turn_of(self, mask: MaskFile) -> Turn | None:
        """What held for arrays says nothing of files with a header, or the other way round."""
        return self.turn if _is_array(mask) == self.arrays else None


def _is_array(mask: MaskFile) -> bool:
    return mask.file.suffix in _ARRAYS


def recorded_masks(study: Study) -> dict[str, Recorded]:
    """By model, for those whose masks are files of pixels."""
    if not isinstance(study, MaskStudy):
        return {}
    loader, found = study.pixels, {}
    for model, rubric in loader.rubrics.items():
        cases = [loader.runner.cases[case] for case in loader.measured[model]]
        masks = (case.predictions[model] for case in cases)
        if files := [mask for mask in masks if isinstance(mask, MaskFile)]:
            found[model] = _recorded(rubric, files, [case.truth for case in cases])
    return found


def _recorded(rubric: Rubric, masks: list[MaskFile], truths: list[Mask]) -> Recorded:
    grid, meaning = rubric.thresholds, rubric.prediction
    bounded = bool(grid[0] >= 0 and grid[-1] <= 1 and meaning.mirror)
    frames = stated_frames(truths, masks[0].volume)
    ((spacing, _),) = Counter(frame.spacing for frame in frames).most_common(1)
    (((turn, arrays), _),) = Counter((mask.turn, _is_array(mask)) for mask in masks).most_common(1)
    return Recorded(
        meaning, bounded, masks[0].volume, rubric.truth.spacing or spacing, turn, arrays
    )
