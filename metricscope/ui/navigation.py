"""The pages, and moving between them."""

from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from metricscope.assets import app_folder
from metricscope.server.workspace import Workspace

PAGES = {
    "data": ("Data", "upload_file"),
    "threshold": ("Threshold", "tune"),
    "outline": ("Outline vs count", "center_focus_strong"),
    "decide": ("Decide", "rule"),
    "trust": ("Trust", "verified_user"),
    "report": ("Report", "description"),
    "present": ("Present", "co_present"),
    "stories": ("Stories", "auto_stories"),
}


def page(name: str) -> StreamlitPage:
    title, icon = PAGES[name]
    script = app_folder() / "pages" / f"{name}.py"
    return st.Page(script, title=title, icon=f":material/{icon}:", url_path=name)


def go_to(name: str) -> NoReturn:
    st.switch_page(page(name))


def go_later(name: str) -> None:
    """For callbacks, which cannot change the page themselves."""
    st.session_state["go_to"] = name


def arrive(current: StreamlitPage) -> None:
    """Move on if a callback asked for that, and otherwise count each change of page."""
    if name := st.session_state.pop("go_to", None):
        go_to(name)
    if st.session_state.get("page") != current.url_path:
        st.session_state.update(page=current.url_path, visits=visits() + 1)


def visits() -> int:
    return int(st.session_state.get("visits", 0))


def open_image(work: Workspace, image: int, label: str | None = None) -> None:
    """From a callback, show one image on the Outline vs count page."""
    work.image, work.label = int(image), label or work.label
    go_later("outline")
