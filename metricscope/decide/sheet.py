"""The table of all labels: what it shows, and what an edit to a cell does."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from metrics_core.measures import AP
from metrics_core.policy import NOTHING, Policy
from metricscope.decide.editing import (
    GOAL_NAMES,
    USUAL_TARGETS,
    goal_from,
    prevalence_from,
    threshold_from,
    to_percent,
    typed_target,
)
from metricscope.decide.recommendation import recommend
from metricscope.decide.saving import change_of
from metricscope.decide.totals import label_costs
from metricscope.decide.wording import STATUS_NAMES, money_range
from metricscope.formatting import threshold_text
from metricscope.project.settings import MAX_AMOUNT, Settings
from metricscope.study.base import Study

_MARKS = {"ok": "✓", "provisional": "◐", "not_enough_data": "?"}
_GOAL_KINDS = {name: kind for kind, name in GOAL_NAMES.items()}
_COST_FIELDS = {"Miss": "cost_fn", "False alarm": "cost_fp"}
COLUMNS = (
    *("Label", "Positives", "AP", "Miss", "False alarm", "Live %", "Goal", "Target"),
    *("Recommended", "In use", "Expected cost", "95% range", "Status"),
)
_NUMBERS = ("Positives", "AP", "Miss", "False alarm", "Live %", "Target", "Expected cost")


def prepare(study: Study, model: str, label: str, settings: Settings) -> None:
    """Do the slow work behind one label's row and its part of the totals."""
    label_costs(study, model, label, settings)
    change_of(study, model, label, settings)
    study.value(AP, model, label)


def _results(study: Study, model: str, label: str, settings: Settings) -> dict[str, Any]:
    advice = recommend(study, model, label, settings)
    row = {
        "Positives": study.counts(model, label, Policy(NOTHING), settings.unit).positives,
        "AP": study.value(AP, model, label),
        "Status": f"{_MARKS.get(advice.status, '✕')} {STATUS_NAMES[advice.status]}",
    }
    if (usable := advice.usable).applied is not None:
        row["Recommended"], row["Expected cost"] = threshold_text(usable.applied), usable.cost
        row["95% range"] = money_range(usable.cost_low, usable.cost_high, settings.currency)
    return row


def label_sheet(
    study: Study, model: str, settings: Settings, pending: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each label. Those that are `pending` show only what the user has set."""
    rows = []
    for label in study.labels:
        chosen = settings.label(label)
        row = {
            "Label": label,
            **{title: getattr(chosen, field) for title, field in _COST_FIELDS.items()},
            "Live %": to_percent(chosen.prevalence),
            "Goal": GOAL_NAMES[chosen.goal.kind],
            "Target": typed_target(chosen.goal),
            "In use": threshold_text(settings.policy(model, label).threshold),
        }
        waiting = {"Status": "Working it out"}
        rows.append(
            row | (waiting if label in pending else _results(study, model, label, settings))
        )
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(_NUMBERS, float))


def same_cell(shown: Any, typed: Any) -> bool:
    return bool(pd.isna(shown) if typed is None else shown == typed)


def edit(settings: Settings, model: str, label: str, column: str, value: Any) -> None:
    """Make one cell's change, or raise ValueError with the reason in words for the user."""
    kind = settings.label(label).goal.kind
    if column in _COST_FIELDS:
        if value is None or not 0 <= value <= MAX_AMOUNT:
            raise ValueError("a cost is a number, 0 or more")
        settings.update_label(label, **{_COST_FIELDS[column]: float(value)})
    elif column == "Goal":
        settings.update_label(label, goal=goal_from(_GOAL_KINDS.get(value, "cost")))
    elif column == "Target":
        if kind not in USUAL_TARGETS:
            raise ValueError("this goal has no target, so choose another goal first")
        settings.update_label(label, goal=goal_from(kind, value))
    elif column == "Live %":
        settings.update_label(label, prevalence=prevalence_from(value))
    elif column == "In use":
        settings.set_threshold(model, label, threshold_from(value or ""))
