"""Changes to a label's costs, goal and threshold, checked before they are made."""

import math

from metrics_core.decide.advice import GoalKind, check_goal
from metrics_core.policy import EVERYTHING, NOTHING
from metricscope.formatting import threshold_text
from metricscope.project.settings import Goal

GOAL_NAMES: dict[GoalKind, str] = {
    "cost": "Lowest cost",
    "precision": "Precision at least",
    "recall": "Recall at least",
    "specificity": "Specificity at least",
    "f1": "Best F1",
    "capacity": "Flag at most",
    "iou": "Best IoU",
}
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


def from_percent(typed: float) -> float:
    return float(f"{typed / 100:.12g}")


def to_percent(share: float | None) -> float | None:
    return None if share is None else float(f"{share * 100:.12g}")


def typed_target(goal: Goal) -> float | None:
    return goal.target if goal.kind == "capacity" else to_percent(goal.target)


def goal_from(kind: GoalKind, typed: float | None = None) -> Goal:
    """Raises ValueError, in words for the user."""
    if kind not in USUAL_TARGETS:
        return Goal(kind)
    target = USUAL_TARGETS[kind] if typed is None else float(typed)
    if kind != "capacity":
        if not 1 <= target < 100:
            raise ValueError("a target is a percentage from 1 to just under 100, such as 95")
        target = from_percent(target)
    check_goal(kind, target)
    return Goal(kind, target)


def prevalence_from(typed: float | None) -> float | None:
    if typed is not None and not 0 < typed < 100:
        raise ValueError("the live rate is a percentage above 0 and below 100")
    return None if typed is None else from_percent(typed)


def threshold_from(text: str) -> float:
    for trivial in (NOTHING, EVERYTHING):
        if text.strip().lower().removeprefix("flag ") == threshold_text(trivial).split()[-1]:
            return trivial
    try:
        threshold = float(text)
    except ValueError:
        threshold = math.nan
    if math.isnan(threshold):
        raise ValueError("a threshold is a number such as 0.35, flag nothing or flag everything")
    return threshold
