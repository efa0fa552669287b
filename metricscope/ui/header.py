"""What stands above every page: the data on show, whether it is saved, and what went amiss."""

import streamlit as st

from metricscope.decide.review_story import band_text
from metricscope.errors import InputError
from metricscope.formatting import listed, plural, threshold_text
from metricscope.ui import navigation
from metricscope.ui.moved_files import show_file_problems
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.rewording import without_flags

PURPOSE = "Metricscope shows what a model's mistakes cost, and which threshold to use."


def say_what_is_loaded(tab: Tab, page: str) -> None:
    study, example, name = tab.study, tab.project.dataset.example, tab.work.ledger.name
    origin = "Synthetic example" if example else "Your data"
    if name is not None:
        origin = "Project on synthetic data" if example else "Project"
    parts = [
        f"{origin}: **{plain(name or example or listed(study.models))}**",
        plural(len(study.ids), study.nouns.item),
    ]
    if others := len(study.notes) - len(study.warnings):
        parts.append(f"{plural(others, 'note')} on the Data page")
    unsaved = name is None and bool(not example or tab.work.ledger.number)
    if name is not None:
        parts.append(":red[not saved]" if tab.not_saved else "saved")
    elif unsaved:
        parts.append(":orange[**unsaved**]")
    loaded, data = " · ".join(parts), navigation.page("data")
    with st.container(horizontal=True, vertical_alignment="center", key="loaded"):
        welcoming = example and name is None and page == "threshold"
        st.caption(f"{PURPOSE} {loaded}" if welcoming else loaded, width="content")
        if welcoming:
            st.page_link(data, label="Load your own", icon=":material/upload:")
        elif unsaved and page != "data":
            st.page_link(data, label="Keep as a project", icon=":material/save:")
    if study.warnings:
        warnings = (plain(without_flags(each, study.guesses)) for each in study.warnings)
        with st.container(key="reading-warnings"):
            st.warning("  \n".join(warnings), icon=":material/warning:")


def show_notices(tab: Tab) -> int:
    """Returns how many of `tab.notices` it showed."""
    told = len(tab.notices)
    if not (tab.not_saved or tab.notices or tab.file_problems or tab.work.offer):
        st.empty()  # So that what follows keeps its place, and is not drawn afresh.
        return 0
    with st.container(key="notices-urgent" if tab.not_saved or told else "notices", gap="xsmall"):
        if tab.not_saved:
            _say_not_saved(tab.not_saved)
        for notice in dict.fromkeys(tab.notices):
            st.warning(plain(without_flags(notice)), icon=":material/sync_problem:")
        if tab.file_problems:
            show_file_problems(tab)
        _show_offer(tab)
    return told


def _say_not_saved(error: InputError) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(
            f"**Not saved.** {plain(without_flags(error))} Your latest changes are only in this "
            "tab, so leave it open.",
            icon=":material/error:",
        )
        st.button("Try saving again")


def _show_offer(tab: Tab) -> None:
    if (offer := tab.work.offer) is None:
        return
    shown, decided = (
        threshold_text(each.threshold) + f" (review {band_text(each)})" * (each.review is not None)
        for each in (offer.shown, offer.decided)
    )
    whose = offer.label if len(tab.study.models) == 1 else f"{offer.label} with {offer.model}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            f"You are looking at the link's threshold for {plain(whose)}, **{shown}**. "
            f"The one in use is still {decided}.",
            icon=":material/link:",
        )
        st.button(f"Keep {shown}", type="primary", on_click=tab.work.accept_offer)
        st.button(f"Go back to {decided}", on_click=_decline, args=(tab,))


def _decline(tab: Tab) -> None:
    tab.work.withdraw_offer()
