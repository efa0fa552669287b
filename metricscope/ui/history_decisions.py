"""Decisions that were saved under a name: saving, comparing and restoring them."""

import pandas as pd
import streamlit as st

from metricscope.decide import earlier
from metricscope.decide.change_words import setting_text
from metricscope.formatting import capitalised, money
from metricscope.project.naming import name_of, time_text
from metricscope.project.project import NamedDecision
from metricscope.ui.session import Tab
from metricscope.ui.text import plain


def named_decisions(tab: Tab) -> None:
    _save_form(tab)
    decisions = tab.project.decisions
    if not decisions:
        return
    names = sorted(decisions, key=lambda name: decisions[name].saved, reverse=True)
    name = st.selectbox("Compare with the present", names, width=400)
    decision = decisions[name]
    st.caption(plain(f"Saved {time_text(decision.saved)}. {decision.note}"))
    differs = _compare(tab, decision)

    def restore() -> None:
        earlier.restore_decision(tab.project, name, tab.study)

    def remove() -> None:
        tab.project.decisions.pop(name, None)

    with st.container(horizontal=True):
        help = "Puts back its thresholds, costs and goals. You can undo that under Changes."
        st.button("Restore it", on_click=restore, disabled=not differs, help=help)
        st.button("Remove it", on_click=remove)


def _save_form(tab: Tab) -> None:
    state = st.session_state

    def save() -> None:
        try:
            earlier.save_decision(tab.project, state["decision-name"], state["decision-note"])
        except ValueError as error:
            state["decision-refusal"] = str(error)
        else:
            state["decision-name"] = state["decision-note"] = ""

    with st.form("save-decision", border=False):
        st.caption("Save the present thresholds, costs and goals, to compare or restore later.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Name of the decision", key="decision-name", width=240)
            st.text_input("Note", key="decision-note", placeholder="Why, and who agreed")
            st.form_submit_button("Save the decision", on_click=save)
    if refusal := state.pop("decision-refusal", None):
        st.error(plain(refusal))


def _compare(tab: Tab, decision: NamedDecision) -> bool:
    """Whether anything differs."""
    sides = (decision.settings, tab.settings)
    rows = [
        (capitalised(name_of(edit.key)), *(setting_text(side, edit.key) for side in sides))
        for edit in earlier.changes_since(tab.project, decision)
    ]
    if not (rows := [row for row in rows if row[1] != row[2]]):
        st.markdown("It is the same as the present one.")
        return False
    then, now = (
        money(earlier.cost_under(tab.study, tab.model, side, tab.settings), tab.settings.currency)
        for side in sides
    )
    period = earlier.cost_period(tab.settings)
    st.markdown(
        plain(
            f"At the present costs, {tab.model} costs {then} {period} with the saved thresholds, "
            f"and {now} with those in use. Both are as measured on the loaded data."
        )
    )
    table = pd.DataFrame(rows, columns=["What differs", "Saved", "Now"])
    st.dataframe(table, hide_index=True)
    return True
