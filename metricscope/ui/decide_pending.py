"""Working out the Decide page's labels, so that the page need not wait for them all."""

import time

import streamlit as st

from metricscope.decide.sheet import prepare
from metricscope.progress import steps
from metricscope.ui.session import Tab

FIRST_LOOK_SECONDS = 0.25


def start_work(tab: Tab) -> list[str]:
    """Work out what can be in a moment, so that the page shows at once. Returns what is left."""
    unhurried = st.session_state.pop("decide-finished", False)
    deadline = time.monotonic() + FIRST_LOOK_SECONDS
    for done, label in enumerate(tab.study.labels):
        if not unhurried and time.monotonic() > deadline:
            return list(tab.study.labels[done:])
        prepare(tab.study, tab.model, label, tab.settings)
    return []


def finish_work(tab: Tab, pending: list[str]) -> None:
    for label in steps("Recommending thresholds", pending):
        prepare(tab.study, tab.model, label, tab.settings)
    st.session_state["decide-finished"] = True
