"""The table of all labels: what it shows, and what an edit to a cell does."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from metrics_core.measures import AP
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.editing import (
    BOTH_GOALS,
    GOAL_NAMES,
    USUAL_TARGETS,
    goal_from,
    goal_name,
    prevalence_from,
    score_range,
    to_percent,
    typed_target,
    with_recall,
)
from metricscope.decide.recommendation import recommend
from metricscope.decide.review_story import band_text
from metricscope.decide.saving import change_of
from metricscope.decide.totals import label_costs
from metricscope.decide.typed import amount_from, threshold_from, typed_text
from metricscope.decide.wording import STATUS_NAMES, money_range, rough, short_threshold
from metricscope.formatting import decimal, threshold_text, whole
from metricscope.project.settings import Settings
from metricscope.study.base import Study

# A status says how firm the advice is, not how good the model is, so none has a tick.
_MARKS = {"ok": "", "provisional": "◐ ", "not_enough_data": "? "}
_GOAL_KINDS = {name: kind for kind, name in GOAL_NAMES.items()}
_COSTS = ("cost_fn", "cost_fp")
_ANY_SCORE = "any score"


@dataclass(frozen=True)
class Cell:
    """`order` is what it sorts by. `full` is all of what `text` rounds or sums up, if it does."""

    text: str
    order: float | str | None = None
    full: str = ""


Row = dict[str, Cell]


def prepare(study: Study, model: str, label: str, settings: Settings) -> None:
    """Do the slow work behind one label's row and its part of the totals."""
    label_costs(study, model, label, settings)
    change_of(study, model, label, settings)
    study.value(AP, model, label)


def _number(value: float | None) -> Cell:
    short = "" if value is None or value >= 1e6 else f"{value:.6g}"
    full = typed_text(value)
    return Cell(short, value, full) if short and short != full else Cell(full, value)


def _low_text(low: float) -> str:
    return _ANY_SCORE if low == EVERYTHING else threshold_text(low)


def chosen_cells(model: str, label: str, settings: Settings) -> Row:
    chosen, policy = settings.label(label), settings.policy(model, label)
    goal, low = goal_name(chosen.goal), policy.review
    return {
        "label": Cell(label, label),
        **{field: _number(getattr(chosen, field)) for field in _COSTS},
        "prevalence": _number(to_percent(chosen.prevalence)),
        "goal": Cell(goal, goal),
        "target": _number(typed_target(chosen.goal)),
        "recall": _number(to_percent(chosen.goal.recall)),
        "threshold": Cell(threshold_text(policy.threshold), policy.threshold),
        "review": Cell("" if low is None else _low_text(low), low),
    }


def _results(study: Study, model: str, label: str, settings: Settings) -> Row:
    advice, ap = recommend(study, model, label, settings), study.value(AP, model, label)
    positives = study.counts(model, label, Policy(NOTHING), settings.unit).positives
    status = STATUS_NAMES[advice.status] + (": goal not promised" if advice.fallback else "")
    row = {
        "positives": Cell(whole(positives), positives),
        "ap": Cell(decimal(ap, 2), ap),
        "status": Cell(f"{_MARKS.get(advice.status, '✕ ')}{status}", status, advice.message),
    }
    usable, currency = advice.usable, settings.currency
    if (applied := usable.applied) is not None:
        row["recommended"] = Cell(short_threshold(applied, "≈"), applied, threshold_text(applied))
        if (policy := usable.policy) and policy.review is not None:
            row["band"] = Cell(band_text(policy), policy.review, band_text(policy, exact=True))
        cost = rough(usable.cost, currency, usable.cost_high - usable.cost_low)
        limits = money_range(usable.cost_low, usable.cost_high, currency)
        row["cost"] = Cell(cost, usable.cost, f"likely {limits}")
        row["range"] = Cell(limits, usable.cost_high)
        if applied == settings.policy(model, label).threshold:
            row["threshold"] = row["recommended"]
    return row


def label_sheet(
    study: Study, model: str, settings: Settings, pending: Collection[str] = ()
) -> list[Row]:
    """A row for each label. Those that are `pending` show only what the user has set."""
    waiting = {"status": Cell("Working it out")}
    return [
        chosen_cells(model, label, settings)
        | (waiting if label in pending else _results(study, model, label, settings))
        for label in study.labels
    ]


def _low_from(text: str, study: Study, model: str, label: str, settings: Settings) -> float | None:
    if not (typed := text.strip().lower()):
        return None
    scores, high = score_range(study, model, [label]), settings.policy(model, label).threshold
    low = EVERYTHING if typed == _ANY_SCORE else threshold_from(text, *scores)
    if low >= high:
        raise ValueError(f"a band starts under the threshold in use, {threshold_text(high)}")
    return low


def edit(study: Study, model: str, label: str, settings: Settings, column: str, text: str) -> None:
    """Make one cell's change, or raise ValueError with the reason in words for the user."""
    goal = settings.label(label).goal
    if column in _COSTS:
        settings.update_label(label, **{column: amount_from(text, settings.currency)})
    elif column == "goal":
        both = with_recall(goal_from("precision")) if text == BOTH_GOALS else None
        settings.update_label(label, goal=both or goal_from(_GOAL_KINDS.get(text, "cost")))
    elif column == "target":
        if goal.kind not in USUAL_TARGETS:
            raise ValueError("this goal has no target, so choose another goal first")
        settings.update_label(label, goal=replace(goal_from(goal.kind, text), recall=goal.recall))
    elif column == "recall":
        if goal.kind != "precision":
            raise ValueError(f"choose the goal {BOTH_GOALS} first")
        changed = with_recall(goal, text) if text.strip() else replace(goal, recall=None)
        settings.update_label(label, goal=changed)
    elif column == "review":
        settings.set_review(model, label, _low_from(text, study, model, label, settings))
    elif column == "prevalence":
        settings.update_label(label, prevalence=prevalence_from(text))
    elif column == "threshold":
        scores = score_range(study, model, [label])
        settings.set_threshold(model, label, threshold_from(text, *scores))
