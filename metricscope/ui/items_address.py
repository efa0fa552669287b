"""The Items page's filters and page number, which live in its URL."""

from dataclasses import replace
from typing import Any

import streamlit as st

from metricscope.decide.single_choice import is_on
from metricscope.items.query import from_query, to_query
from metricscope.items.selection import Selection
from metricscope.project.settings import TOP_CLASS
from metricscope.ui.address import keep_in_address
from metricscope.ui.navigation import open_image, visits
from metricscope.ui.opening import look_at, opened
from metricscope.ui.session import Tab

_LEFT = "list that was left"


def current_selection(tab: Tab) -> Selection:
    """Raises InputError for a link that cannot be read."""
    first_run = st.session_state.get("items visit") != visits()
    st.session_state["items visit"] = visits()
    left = st.session_state.pop(_LEFT, None) if first_run else None
    if (selection := opened()) is None:
        selection = from_query(st.query_params.to_dict(), tab.model, tab.label)
        if first_run and selection == Selection(tab.model, tab.label):
            if left is not None and left[0] == tab.revision:
                _, selection, page = left
                look_at(tab, selection)
                keep_in_address({"model": tab.model, "label": tab.label, "page": page})
            elif is_on(tab.study, tab.settings):
                selection = replace(selection, label=TOP_CLASS)
    # Thresholds that are those in use are left to follow them.
    others = [
        pair for pair in selection.policies if pair[1] != tab.settings.policy(tab.model, pair[0])
    ]
    selection = replace(selection, policies=tuple(others))
    keep_in_address(to_query(selection))
    return selection


def leave_for_image(tab: Tab, selection: Selection, image: int, label: str) -> None:
    """From a callback. Streamlit clears the URL as it leaves, so the list is kept for Back."""
    st.session_state[_LEFT] = tab.revision, selection, st.query_params.get("page")
    open_image(tab, image, label)


def show(selection: Selection) -> None:
    """From a callback. The list starts again at its first page."""
    keep_in_address({**to_query(selection), "page": None})


def change(tab: Tab, **parts: Any) -> None:
    """From a callback. Of the filters as they are by then, as several may change in one run."""
    show(replace(from_query(st.query_params.to_dict(), tab.model, tab.label), **parts))


def current_page(pages: int) -> int:
    text = st.query_params.get("page", "")
    return min(max(int(text[:12]), 1), pages) if text.isdecimal() else 1


def turn_to(page: int) -> None:
    keep_in_address({"page": str(page) if page > 1 else None})
