"""Keeping work as a project, and the Data page's list of projects."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.exchange import SUFFIX
from metricscope.project.store import MAX_NAME_LENGTH, Listed
from metricscope.readers.files import InputFile
from metricscope.server.workspace import Address
from metricscope.ui.controls import download, show_error
from metricscope.ui.session import Tab, workspaces
from metricscope.ui.text import plain
from metricscope.ui.upload import release_uploads

_WHO = "Everyone who can open this server can open, change and delete its projects."
_ROWS_IN_SIGHT, _ROW_HEIGHT = 5, 66


@contextmanager
def _errors_shown(doing: str) -> Iterator[None]:
    try:
        with st.spinner(doing):
            yield
    except InputError as error:
        show_error(error)


def _asked_name(action: str, start: str = "", key: str = "") -> str | None:
    """The name, once the button is pressed."""
    form = st.form(f"project-name-{key}", border=False)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the project", start, max_chars=MAX_NAME_LENGTH)
        return name if st.form_submit_button(action, type="primary") else None


def keep_form(tab: Tab) -> None:
    with st.container(border=True, key="keeping", gap="xsmall"):
        if (name := tab.work.ledger.name) is not None and not tab.not_saved:
            st.markdown(f"**{plain(name)}** is a project, so every change is saved as you make it.")
            st.caption(f"To show a colleague what you see, send the address of the page. {_WHO}")
            return
        name = _asked_name("Keep as a project", key="keep")
        st.caption(f"This work is unsaved and private. A project saves every change. {_WHO}")
        if name is not None:
            with _errors_shown("Saving the project"):
                if tab.kept:  # Its store has failed, and only this tab has the latest.
                    _open(tab, workspaces().store.keep(name, tab.project.copy()).id)
                workspaces().keep(tab.work.visitor, tab.work.workspace, name)
                st.rerun()


def project_list(tab: Tab, place: DeltaGenerator, if_empty: DeltaGenerator) -> None:
    try:
        projects = workspaces().store.list()
    except InputError as error:
        with place:
            show_error(error)
        return
    with place if projects else if_empty:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Projects", anchor=False)
            importing = st.button("Import a project", icon=":material/upload:", type="tertiary")
        if not projects:
            st.caption("None is kept yet.")
        many = len(projects) > _ROWS_IN_SIGHT
        with st.container(height=_ROWS_IN_SIGHT * _ROW_HEIGHT if many else "content"):
            for project in projects:
                _row(tab, project)
    if importing:
        _import(tab)


def _row(tab: Tab, project: Listed) -> None:
    is_open = tab.work.workspace.address == Address("project", project.id)
    actions: dict[str, Callable[[Tab, Listed], None]] = {"Delete": _delete}
    if project.problem is None:
        actions = {"Rename": _rename, "Copy": _copy, "Export": _export, **actions}
    with st.container(horizontal=True, vertical_alignment="center", key=f"project-{project.id}"):
        when = project.changed and f"{project.changed.astimezone():%d %b %Y, %H:%M %Z}"
        state = f":gray[Changed {when}]" if when else f":red[{plain(project.problem or '')}]"
        st.markdown(f"**{plain(project.name)}**  \n:small[{state}]", width="stretch")
        opening = st.button(
            "On show" if is_open else "Open",
            key=f"open-{project.id}",
            disabled=is_open or project.problem is not None,
        )
        action = st.menu_button("More", list(actions), key=f"more-{project.id}")
    if opening:
        with _errors_shown("Opening the project"):
            _open(tab, project.id)
    if action:
        actions[action](tab, project)


def _open(tab: Tab, project: str) -> None:
    tab.open(Address("project", project))
    st.rerun()


@st.dialog("Rename the project")
def _rename(_: Tab, project: Listed) -> None:
    st.caption("Links to it keep working. Commands need its new name.")
    if (name := _asked_name("Rename", project.name)) is not None:
        with _errors_shown("Renaming it"):
            workspaces().store.rename(project.id, name)
            st.rerun()


@st.dialog("Copy the project")
def _copy(_: Tab, project: Listed) -> None:
    st.caption(f"Changes to the copy leave the original as it is. {_WHO}")
    start = f"Copy of {project.name}"[:MAX_NAME_LENGTH]
    if (name := _asked_name("Make the copy", start)) is not None:
        with _errors_shown("Copying it"):
            workspaces().store.copy(project.id, name)
            st.rerun()


@st.dialog("Export the project")
def _export(_: Tab, project: Listed) -> None:
    st.write(f"One file, with the data of **{plain(project.name)}**, to import on any computer.")
    with _errors_shown("Packing it"):
        if left_out := workspaces().store.export(project.id, packed := io.BytesIO()):
            st.warning(plain(f"Left out, because their files are gone: {listed(left_out)}."))
        content, stem = packed.getvalue(), re.sub(r"\W+", "-", project.name).strip("-")
        download(f"Download ({len(content) / 1e6:.1f} MB)", content, stem or "project", SUFFIX)


@st.dialog("Delete the project")
def _delete(tab: Tab, project: Listed) -> None:
    st.write(
        f"Delete **{plain(project.name)}**, with its uploads and history, for everyone? This "
        "cannot be undone. Files that were given by their path stay where they are."
    )
    with st.container(horizontal=True):
        confirmed, cancelled = st.button("Delete for good", type="primary"), st.button("Cancel")
    if confirmed:
        with _errors_shown("Deleting it"):
            workspaces().delete_project(project.id)
            st.rerun()
    if cancelled:
        st.rerun()


@st.dialog("Import a project")
def _import(tab: Tab) -> None:
    upload = st.file_uploader("A file that Metricscope exported", key="upload-project-file")
    name = st.text_input(
        "Name of the project", placeholder="as in the file", max_chars=MAX_NAME_LENGTH
    )
    st.caption(_WHO)
    if st.button("Import and open", type="primary", disabled=upload is None) and upload:
        with _errors_shown("Importing it"):
            file = InputFile(upload.name, upload.getvalue())
            imported = workspaces().store.import_(file, name.strip() or None)
            release_uploads()
            _open(tab, imported.id)
