"""Opens the Items page on the items behind a figure."""

import streamlit as st

from metricscope.items.selection import Selection
from metricscope.ui.navigation import go_later
from metricscope.ui.session import Tab

_WAITING = "selection to open"


def open_items(tab: Tab, selection: Selection) -> None:
    """From a callback."""
    tab.model = selection.model
    if selection.label is not None and selection.label in tab.study.labels:
        tab.label = selection.label
    st.session_state[_WAITING] = selection
    go_later("items")


def opened() -> Selection | None:
    """What the Items page was opened on, once. From then on the URL holds it."""
    selection: Selection | None = st.session_state.pop(_WAITING, None)
    return selection
