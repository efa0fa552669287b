"""What a slider can set. Its `target` names one of `POSITIONS`, or else it sets a threshold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from metrics_core.policy import Policy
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


def _band_end(pick: Callable[[Policy], float], band: Callable[[float, float], Policy]) -> Position:
    """A release tells where the `other` handle is too, since handles that meet store no band."""

    def now(settings: Settings, target: Target) -> list[float]:
        return [pick(settings.policy(model, target["label"])) for model in target["models"]]

    def move(settings: Settings, release: Target, value: float) -> None:
        for model in release["models"]:
            settings.policies[model, release["label"]] = band(value, float(release["other"]))

    return Position(now, move)


POSITIONS = {
    "threshold": Position(_thresholds, _move_thresholds),
    # A handle that passes the other takes it along.
    "act": _band_end(lambda policy: policy.threshold, Policy),
    "review": _band_end(lambda policy: policy.low, lambda low, high: Policy(max(low, high), low)),
}


def position_of(target: Target) -> Position:
    return POSITIONS[target.get("position", "threshold")]
