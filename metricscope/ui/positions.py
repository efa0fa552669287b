"""What a slider can set. Its `target` names one of `POSITIONS`, or else it sets a threshold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from metricscope.project.settings import Settings

Target = Mapping[str, Any]


@dataclass(frozen=True)
class Position:
    """`now` gives where the handle stands: once for each model, if it serves several."""

    now: Callable[[Settings, Target], list[float]]
    move: Callable[[Settings, Target, float], None]


def _thresholds(settings: Settings, target: Target) -> list[float]:
    return [settings.policy(model, target["label"]).threshold for model in target["models"]]


def _move_thresholds(settings: Settings, target: Target, value: float) -> None:
    for model in target["models"]:
        settings.set_threshold(model, target["label"], value)


POSITIONS = {"threshold": Position(_thresholds, _move_thresholds)}


def position_of(target: Target) -> Position:
    return POSITIONS[target.get("position", "threshold")]
