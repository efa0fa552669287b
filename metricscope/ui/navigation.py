"""The pages, and moving between them."""

import copy
from collections.abc import Callable
from typing import Literal, NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from metricscope.assets import app_folder
from metricscope.project.settings import Settings
from metricscope.ui.session import Tab

PAGES = {
    "data": ("Data", "upload_file"),
    "threshold": ("Threshold", "tune"),
    "outline": ("Outline vs count", "center_focus_strong"),
    "decide": ("Decide", "rule"),
    "items": ("Items", "table_rows"),
    "trust": ("Trust", "verified_user"),
    "check": ("Check", "fact_check"),
    "report": ("Report", "description"),
    "present": ("Present", "co_present"),
    "stories": ("Stories", "auto_stories"),
}
_SHARING = ("report", "present", "stories")


def page(name: str, listed: bool = True) -> StreamlitPage:
    title, icon = PAGES[name]
    script = app_folder() / "pages" / f"{name}.py"
    shown: Literal["visible", "hidden"] = "visible" if listed else "hidden"
    return st.Page(script, title=title, icon=f":material/{icon}:", url_path=name, visibility=shown)


def menu(tab: Tab, home: Callable[[], None]) -> StreamlitPage:
    """A page that cannot apply to the loaded data is not listed, but its URL still answers."""
    start = st.Page(home, title="Metricscope", default=True, visibility="hidden")
    own = [page(n, n != "outline" or bool(tab.study.overlap)) for n in PAGES if n not in _SHARING]
    return st.navigation({"": [start, *own], "Share": [*map(page, _SHARING)]}, position="top")


def go_to(name: str) -> NoReturn:
    st.switch_page(page(name))


def go_later(name: str) -> None:
    """For callbacks, which cannot change the page themselves."""
    st.session_state["go_to"] = name


def arrive(tab: Tab, current: StreamlitPage) -> None:
    """Move on if a callback asked for that, and otherwise count each change of page."""
    if name := st.session_state.pop("go_to", None):
        go_to(name)
    if current.url_path != "outline":
        tab.trial = None
    if st.session_state.get("page") != current.url_path:
        st.session_state.update(page=current.url_path, visits=visits() + 1)


def visits() -> int:
    return int(st.session_state.get("visits", 0))


def open_image(
    tab: Tab, image: int, label: str | None = None, settings: Settings | None = None
) -> None:
    """From a callback, show one image on the Outline vs count page, at `settings` if given."""
    tab.trial = copy.deepcopy(settings)
    tab.label = label or tab.label
    tab.show_image(int(image))
    go_later("outline")
