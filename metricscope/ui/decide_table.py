"""The Decide page's table of labels."""

import math
import secrets
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import orjson
import streamlit as st

from metrics_core.decide.advice import GoalKind
from metricscope.catalogue import json_path
from metricscope.decide.editing import BOTH_GOALS, GOAL_NAMES
from metricscope.decide.sheet import Cell, Row, chosen_cells, edit, label_sheet
from metricscope.decide.wording import period
from metricscope.decide.workload import can_review, has_team
from metricscope.formatting import jsonable
from metricscope.glossary import TERMS
from metricscope.ui.components import component
from metricscope.ui.controls import refusal
from metricscope.ui.navigation import visits
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.rewording import without_flags

_KEY = "decide-sheet"
_DEAREST_FIRST = {"key": "cost", "sign": -1}


def tell(kind: str, text: str) -> None:
    """Keep a `success`, `warning` or `error` for the page's next run."""
    st.session_state.setdefault("decide-messages", []).append((kind, text))


def show_messages() -> None:
    for kind, text in st.session_state.pop("decide-messages", []):
        getattr(st, kind)(plain(without_flags(text)))


def goal_kinds(tab: Tab) -> list[GoalKind]:
    """Not those that aim at a measure which the study lacks."""
    has = {path[-1] for measure in tab.study.measures if (path := json_path(measure))}
    return [kind for kind in GOAL_NAMES if kind in has or kind in ("cost", "capacity")]


def goal_names(tab: Tab) -> list[str]:
    return [GOAL_NAMES[kind] for kind in goal_kinds(tab)] + [BOTH_GOALS] * can_review(tab.study)


def _columns(tab: Tab, rows: list[Row]) -> list[dict[str, Any]]:
    live_help = f"{TERMS['prevalence']} Give it where live use differs from the loaded data."
    columns = {
        "label": ("Label", "label", "Click one to see its recommendation explained below."),
        "positives": ("Positives", "number", "How many true cases the loaded data holds."),
        "ap": ("AP", "number", TERMS["ap"]),
        "cost_fn": ("Miss cost", "typed", f"The cost of one miss. {TERMS['miss']}"),
        "cost_fp": ("False alarm cost", "typed", f"The cost of one. {TERMS['false_alarm']}"),
        "prevalence": ("Live %", "typed", live_help),
        "goal": ("Goal", "choice", "What the recommended threshold aims at."),
        "target": ("Target", "typed", "A percentage; for Flag at most, a number a day."),
        "recall": ("And recall", "typed", "A percentage to promise beside the precision."),
        "recommended": ("Recommended", "number", "Point at one for its exact value."),
        "band": ("To a person", "number", "The recommended band. Its top score is acted on."),
        "threshold": ("In use", "typed", "A number, flag nothing or flag everything."),
        "review": ("Review from", "typed", "Where the band in use starts. Blank for no band."),
        "cost": ("Expected cost", "number", f"As recommended, {period(tab.settings, tab.study)}."),
        "range": ("95% range", "number", TERMS["interval"]),
        "status": ("Status", "text", "Point at one for the reason."),
    }
    staffed = can_review(tab.study) and has_team(tab.settings)
    for key in ("prevalence", "recall", *(() if staffed else ("band", "review"))):
        if not any(key in row and row[key].text for row in rows):
            del columns[key]
    if "band" in columns or "review" in columns:
        # The bands take their room, so that the status stays on the screen.
        for key in ("positives", "ap", "range"):
            del columns[key]
    options = {"goal": goal_names(tab)}
    return [
        {"key": key, "title": title, "kind": kind, "help": help, "options": options.get(key)}
        for key, (title, kind, help) in columns.items()
    ]


@dataclass
class _Edits:
    """What came of the edits on one visit: the last one's ticket, and the reasons for refusals.

    A new `listener` tells the table that the server has forgotten it, as after a long drop.
    """

    visit: object
    listener: str = field(default_factory=lambda: secrets.token_hex(4))
    heard: str = ""
    refusals: dict[tuple[str, str], tuple[str, Cell]] = field(default_factory=dict)

    def store(self, tab: Tab) -> None:
        edited = set()
        for sent in st.session_state.get(_KEY, {}).get("edits") or ():
            self.heard, label, column = sent["ticket"], sent["label"], sent["column"]
            if self.heard in tab.work.heard or sent["revision"] != tab.work.revision:
                continue
            tab.work.heard.append(self.heard)
            tab.label = label
            self.refusals.pop((label, column), None)
            try:
                if sent.get("late") and (label, column) not in edited:
                    now = chosen_cells(sent["model"], label, tab.settings)[column].text
                    if now not in (sent["was"], sent["text"]):
                        raise ValueError("it was changed elsewhere while this page was cut off")
                edited.add((label, column))
                edit(tab.study, sent["model"], label, tab.settings, column, sent["text"])
            except ValueError as error:
                kept = chosen_cells(sent["model"], label, tab.settings)[column]
                self.refusals[label, column] = (refusal(error), kept)

    def standing(self, tab: Tab) -> dict[str, dict[str, str]]:
        """By label and column, the refusals of cells that nothing has changed since."""
        reasons: dict[str, dict[str, str]] = {}
        for (label, column), (reason, kept) in self.refusals.items():
            if chosen_cells(tab.model, label, tab.settings)[column] == kept:
                reasons.setdefault(label, {})[column] = reason
        return reasons


def _sortable(cell: Cell) -> dict[str, Any]:
    """JSON has no infinity, and flagging nothing must still sort above every threshold."""
    order = cell.order
    if isinstance(order, float) and math.isinf(order):
        order = math.copysign(1e300, order)
    return {**vars(cell), "order": order}


def show_table(tab: Tab, pending: list[str]) -> None:
    rows = label_sheet(tab.study, tab.model, tab.settings, set(pending))
    visit = (visits(), tab.revision, tab.model)
    edits: _Edits | None = st.session_state.get("decide-edits")
    if edits is None or edits.visit != visit:
        edits = st.session_state["decide-edits"] = _Edits(visit)
    content = {
        "subject": {"revision": tab.revision, "model": tab.model},
        "columns": _columns(tab, rows),
        "rows": [{key: _sortable(cell) for key, cell in row.items()} for row in rows],
        "sort": _DEAREST_FIRST,
        "chosen": tab.label,
        "heard": edits.heard,
        "listener": edits.listener,
        "refusals": list(edits.standing(tab).items()),
    }
    data = {"json": orjson.dumps(content, default=jsonable).decode()}
    component("sheet.js")(key=_KEY, data=data, on_edits_change=partial(edits.store, tab))
