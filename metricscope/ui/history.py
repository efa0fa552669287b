"""The Data page's History: the log of changes, named decisions and versions of a model."""

import streamlit as st

from metricscope.decide.change_words import change_text
from metricscope.errors import InputError
from metricscope.project.naming import time_text
from metricscope.ui.controls import show_error
from metricscope.ui.history_decisions import named_decisions
from metricscope.ui.history_versions import model_versions
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

_PAGE = 10


def history_section(tab: Tab) -> None:
    """Nothing in it is worked out until it is opened."""
    section = st.expander("History", icon=":material/history:", key="history", on_change="rerun")
    if not section.open:
        return
    parts = {"Changes": _changes, "Decisions": named_decisions, "Model versions": model_versions}
    with section:
        shown = st.tabs([*parts], key="history-part", on_change="rerun")
        for part, show in zip(shown, parts.values(), strict=True):
            if part.open:
                with part:
                    try:
                        show(tab)
                    except InputError as error:
                        show_error(error)


def _changes(tab: Tab) -> None:
    if refusal := st.session_state.pop("history-refusal", None):
        show_error(refusal)
    limit = st.session_state.get("history-limit", _PAGE)
    changes = tab.work.ledger.history(limit + 1)
    if not changes:
        st.caption("Nothing has been changed yet. Each change will be listed here, to undo.")
    undone = set[int]()
    for change in changes[:limit]:
        is_undone = change.number in undone
        if change.undoes and not is_undone:
            undone.add(change.undoes)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(time_text(change.time)), width=170)
            st.markdown(plain(change_text(change)), width="stretch")
            st.button(
                "Undone" if is_undone else "Undo",
                key=f"undo-{change.number}",
                disabled=is_undone,
                on_click=_undo,
                args=(tab, change.number),
            )
    if len(changes) > limit:
        more = {"history-limit": 3 * limit}
        st.button(
            "Show earlier changes", type="tertiary", on_click=st.session_state.update, args=(more,)
        )


def _undo(tab: Tab, number: int) -> None:
    try:
        tab.work.ledger.undo(number)
    except InputError as error:
        st.session_state["history-refusal"] = InputError(*error.args)
