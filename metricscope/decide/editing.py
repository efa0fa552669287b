"""Changes to a label's costs, goal and threshold, checked before they are made."""

import math
from collections.abc import Iterable
from dataclasses import replace

import pyarrow.compute as pc

from metrics_core.decide.advice import GoalKind, check_goal
from metrics_core.policy import EVERYTHING, NOTHING
from metricscope.errors import InputError
from metricscope.exports import from_text
from metricscope.formatting import listed, plural, threshold_text
from metricscope.project.settings import MAX_AMOUNT, Goal, Settings
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.opening import open_table
from metricscope.readers.tables.table import Table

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
_LABEL_HEADINGS = ("label", "class", "name")
_COST_HEADINGS = {
    "cost_fp": ("cost_fp", "false alarm", "false alarm cost", "cost of a false alarm", "fp_cost"),
    "cost_fn": ("cost_fn", "miss", "miss cost", "cost of a miss", "fn_cost"),
}
_LAYOUT = "Use the columns label, cost_fp (a false alarm) and cost_fn (a miss)."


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


def _find(table: Table, headings: Iterable[str]) -> Column | None:
    return next((found for name in headings if (found := table.find(name)) is not None), None)


def _costs(column: Column) -> list[float]:
    if column.is_text:
        column = replace(
            column, cells=pc.replace_substring_regex(column.cells, r"\s*\p{Sc}\s*", "")
        )
    costs: list[float] = column.numbers().tolist()
    for row, cost in enumerate(costs):
        if cost < 0 or cost > MAX_AMOUNT:
            raise column.error(row, "is not a possible cost", "Give a number, 0 or more.")
    return costs


def import_costs(file: InputFile, labels: Iterable[str], settings: Settings) -> list[str]:
    """Set the costs that a table gives, and say what was done. A fault changes nothing."""
    table, known = open_table(file, Reading(), "costs"), set(labels)
    named = _find(table, _LABEL_HEADINGS)
    columns = {
        f: c for f, names in _COST_HEADINGS.items() if (c := _find(table, names)) is not None
    }
    if named is None or not columns:
        raise InputError(file.name, f"has the columns {listed(table.columns)}", _LAYOUT)
    names = [cell if cell in known else from_text(cell or "") for cell in named.text.to_pylist()]
    changes: dict[str, dict[str, float]] = {name: {} for name in names if name in known}
    if not changes:
        fix = f"Use these: {listed(sorted(known), 20)}."
        raise InputError(file.name, f"names none of the loaded labels, only {listed(names)}", fix)
    for field, column in columns.items():
        for row, (name, cost) in enumerate(zip(names, _costs(column), strict=True)):
            if (
                name in known
                and not math.isnan(cost)
                and changes[name].setdefault(field, cost) != cost
            ):
                raise column.error(row, f"is a second cost for {name}", "Keep one row a label.")
    changes = {name: costs for name, costs in changes.items() if costs}
    for name, costs in changes.items():
        settings.update_label(name, **costs)
    notes = [f"Costs were set for {plural(len(changes), 'label')}."]
    if unknown := dict.fromkeys(name for name in names if name and name not in known):
        notes.append(f"Not among the loaded labels: {listed(unknown)}.")
    if partial := [name for name, costs in changes.items() if len(costs) < len(columns)]:
        notes.append(f"One cost was blank, and was left as it was, for: {listed(partial)}.")
    if untouched := sorted(known - changes.keys()):
        notes.append(f"Left as they were: {listed(untouched)}.")
    return notes
