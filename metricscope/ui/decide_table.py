"""The Decide page's table of labels."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from metrics_core.decide.advice import GoalKind
from metricscope.catalogue import json_path
from metricscope.decide.editing import GOAL_NAMES
from metricscope.decide.sheet import edit, label_sheet, same_cell
from metricscope.decide.wording import period
from metricscope.glossary import TERMS
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

ROW_HEIGHT, MOST_ROWS = 32, 10
_WORKED_OUT = ("Label", "Positives", "AP", "Recommended", "Expected cost", "95% range", "Status")


def tell(kind: str, text: str) -> None:
    """Keep a `success`, `warning` or `error` for the page's next run."""
    st.session_state.setdefault("decide-messages", []).append((kind, text))


def show_messages() -> None:
    for kind, text in st.session_state.pop("decide-messages", []):
        getattr(st, kind)(plain(text))


def goal_kinds(tab: Tab) -> list[GoalKind]:
    """Not those that aim at a measure which the study lacks."""
    has = {path[-1] for measure in tab.study.measures if (path := json_path(measure))}
    return [kind for kind in GOAL_NAMES if kind in has or kind in ("cost", "capacity")]


def _columns(tab: Tab, sheet: pd.DataFrame) -> dict[str, Any]:
    number, text = st.column_config.NumberColumn, st.column_config.TextColumn
    cost = partial(number, min_value=0.0, required=True, format="plain")
    goals = [GOAL_NAMES[kind] for kind in goal_kinds(tab)]
    target_help = "A percentage; for Flag at most, a number a day."
    live_help = f"{TERMS['prevalence']} Give it where live use differs from the loaded data."
    return {
        "Positives": number(format="%,d", help="How many true cases the loaded data holds."),
        "AP": number(format="%.3f", help=TERMS["ap"]),
        "Miss": cost("Miss cost", width=85, help=f"The cost of one miss. {TERMS['miss']}"),
        "False alarm": cost(
            "False alarm cost", width=125, help=f"The cost of one. {TERMS['false_alarm']}"
        ),
        "Live %": number(help=live_help, format="plain") if sheet["Live %"].notna().any() else None,
        "Goal": st.column_config.SelectboxColumn(options=goals, required=True, width=140),
        "Target": number(help=target_help, width=70, format="plain"),
        "Recommended": text(width=110),
        "In use": text(width=100, help="A number, flag nothing or flag everything."),
        "Expected cost": number(
            format="%,.2f", help=f"Cross-validated, {period(tab.settings, tab.study)}."
        ),
        "95% range": text(help=TERMS["interval"]),
    }


def _new_edits(key: str, sheet: pd.DataFrame) -> list[tuple[str, str, Any]]:
    """The editor remembers every edit. These are the ones that differ from the sheet."""
    edited = st.session_state.get(key, {}).get("edited_rows", {})
    return [
        (str(sheet["Label"].iloc[int(row)]), column, value)
        for row, cells in edited.items()
        for column, value in cells.items()
        if not same_cell(sheet[column].iloc[int(row)], value)
    ]


def show_table(tab: Tab, pending: list[str]) -> None:
    sheet = label_sheet(tab.study, tab.model, tab.settings, set(pending))

    def key() -> str:
        return f"decide-sheet-{tab.revision}-{st.session_state.get('decide-sheets', 0)}"

    def store() -> None:
        for label, column, value in _new_edits(key(), sheet):
            try:
                edit(tab.settings, tab.model, label, column, value)
            except ValueError as error:
                tell("error", f"{label} was not changed: {error}.")
            tab.label = label

    # A fresh editor loses the sort order, so take one only when old edits would hide new values.
    if _new_edits(key(), sheet):
        st.session_state["decide-sheets"] = st.session_state.get("decide-sheets", 0) + 1
    st.data_editor(
        sheet,
        key=key(),
        on_change=store,
        hide_index=True,
        placeholder="",
        disabled=_WORKED_OUT,
        column_config=_columns(tab, sheet),
        row_height=ROW_HEIGHT,
        height="content" if len(sheet) <= MOST_ROWS else ROW_HEIGHT * (MOST_ROWS + 1),
    )
