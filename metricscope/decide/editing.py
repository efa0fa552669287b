"""Changes to a label's costs, goal and threshold, checked before they are made."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from metrics_core.decide.advice import GoalKind, check_goal
from metrics_core.grid import grid_for
from metricscope.decide.typed import amount_from, percentage_from
from metricscope.project.settings import Goal, Review
from metricscope.study.base import Study

GOAL_NAMES: dict[GoalKind, str] = {
    "cost": "Lowest cost",
    "precision": "Precision at least",
    "recall": "Recall at least",
    "specificity": "Specificity at least",
    "f1": "Best F1",
    "capacity": "Flag at most",
    "iou": "Best IoU",
}
BOTH_GOALS = "Precision and recall"
# As people type them: percentages, and a number of items.
USUAL_TARGETS: dict[GoalKind, float] = {
    "precision": 90.0,
    "recall": 95.0,
    "specificity": 95.0,
    "capacity": 50.0,
}
# The costs of a false alarm and of a miss.
PRESETS = {
    "A miss is 100× worse": (1.0, 100.0),
    "A miss is 10× worse": (1.0, 10.0),
    "A miss is 3× worse": (1.0, 3.0),
    "Both are equally bad": (1.0, 1.0),
    "A false alarm is 3× worse": (3.0, 1.0),
    "A false alarm is 10× worse": (10.0, 1.0),
    "A false alarm is 100× worse": (100.0, 1.0),
}
_RANGE_STEPS = 201
_SLOWEST = 0.001


def from_percent(typed: float) -> float:
    return float(f"{typed / 100:.12g}")


def to_percent(share: float | None) -> float | None:
    return None if share is None else float(f"{share * 100:.12g}")


def typed_target(goal: Goal) -> float | None:
    return goal.target if goal.kind == "capacity" else to_percent(goal.target)


def goal_from(kind: GoalKind, typed: str | None = None) -> Goal:
    """Raises ValueError, in words for the user."""
    if kind not in USUAL_TARGETS:
        return Goal(kind)
    read = amount_from if kind == "capacity" else percentage_from
    target = USUAL_TARGETS[kind] if typed is None else read(typed)
    if kind != "capacity":
        if not 1 <= target < 100:
            raise ValueError("a target is a percentage from 1 to just under 100, such as 95")
        target = from_percent(target)
    check_goal(kind, target)
    return Goal(kind, target)


def goal_name(goal: Goal) -> str:
    return GOAL_NAMES[goal.kind] if goal.recall is None else BOTH_GOALS


def with_recall(goal: Goal, typed: str | None = None) -> Goal:
    """A precision goal with a recall beside it."""
    return replace(goal, recall=goal_from("recall", typed).target)


def team_with(team: Review, field: str, typed: str, currency: str) -> Review:
    """A blank unsets the field. A cost and a wage replace each other."""
    if field == "accuracy":
        if not 50 < (right := percentage_from(typed.strip() or "100")) <= 100:
            raise ValueError("give a percentage above 50 and up to 100, such as 99")
        return replace(team, accuracy=from_percent(right))
    value = amount_from(typed, currency) if typed.strip() else None
    if field == "pace" and value is not None and value < _SLOWEST:
        raise ValueError("that is too few rows an hour")
    rival = {"cost": "wage", "wage": "cost"}.get(field)
    changes: dict[str, Any] = {
        field: value,
        **({rival: None} if rival and value is not None else {}),
    }
    return replace(team, **changes)


def prevalence_from(typed: str) -> float | None:
    if not typed.strip():
        return None
    if not 0 < (rate := percentage_from(typed)) < 100:
        raise ValueError("the live rate is a percentage above 0 and below 100")
    return from_percent(rate)


def score_range(study: Study, model: str, labels: Iterable[str]) -> tuple[float, float]:
    """Round numbers that hold all these labels' scores: 0 to 1 for probabilities."""
    sweeps = (study.sweep(model, label).thresholds for label in labels)
    ends = [float(scores[end]) for scores in sweeps if len(scores) for end in (0, -1)] or [0, 1]
    grid = grid_for(min(ends), max(ends), np.float64, _RANGE_STEPS).thresholds
    return min(float(grid[0]), *ends), max(float(grid[-1]), *ends)
