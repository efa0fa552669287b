"""Opens the Items page on the items behind a figure."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from metrics_core.policy import Policy
from metricscope.items.query import from_link
from metricscope.items.selection import Selection
from metricscope.ui.components import component
from metricscope.ui.navigation import go_later
from metricscope.ui.session import Tab

CORRECTING = "correcting"
_WAITING, _LINKS = "selection to open", "unseen-links"


def look_at(tab: Tab, selection: Selection) -> None:
    tab.model = selection.model
    if selection.label is not None and selection.label in tab.study.labels:
        tab.label = selection.label


def open_items(tab: Tab, selection: Selection, correcting: bool = False) -> None:
    """From a callback. With `correcting`, the page shows its queue and not its list."""
    look_at(tab, selection)
    st.session_state[_WAITING] = selection
    st.session_state[CORRECTING] = correcting
    go_later("items")


def open_clicked(tab: Tab, event: Mapping[str, Any]) -> None:
    """A count of a view, at the thresholds on show, which another tab may since have changed."""
    selection = from_link(event["value"])
    if event["stops"] and selection.label is not None:
        high, low, *_ = (*map(float, event["stops"]), None)
        shown = Policy(high, low, tab.settings.policy(selection.model, selection.label).recipe)
        selection = replace(selection, policies=((selection.label, shown),))
    open_items(tab, selection)


def follow_links(tab: Tab) -> None:
    """Makes the page's buttons with a link in `data-items` work."""

    def heard() -> None:
        if link := st.session_state.get(_LINKS, {}).get("link"):
            open_items(tab, from_link(link))

    component("links.js")(key=_LINKS, on_link_change=heard)


def opened() -> Selection | None:
    """What the Items page was opened on, once. From then on the URL holds it."""
    selection: Selection | None = st.session_state.pop(_WAITING, None)
    return selection
