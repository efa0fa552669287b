"""A project's files that have moved or changed, and the ways to go on."""

import streamlit as st

from metricscope.errors import InputError
from metricscope.project.kept_files import KeptFile, problems_of
from metricscope.readers.files import Files, InputFile
from metricscope.ui.controls import show_error
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.ui.upload import release_uploads


def show_file_problems(tab: Tab) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        lines = (*tab.file_problems, "The rest of the work is safe.")
        st.warning("  \n".join(map(plain, lines)), icon=":material/warning:")
        with st.popover("Mend it"):
            try:
                if _is_mended(tab):
                    tab.save()
                    tab.work.workspace.rest()
                    tab.check_files()
                    st.rerun()
            except InputError as error:
                show_error(error)


def _is_mended(tab: Tab) -> bool:
    if st.button("I have put them back"):
        return True
    if st.button("Use the changed files as they are now") and tab.kept:
        tab.kept.accept_files()
        return True
    uploads = st.file_uploader(
        "Or upload the same files, or a ZIP of them, to keep them in the project",
        accept_multiple_files=True,
        key=f"upload-moved-{st.session_state.get('mended', 0)}",
    )
    if not uploads:
        return False
    _take_in(tab, tab.work.keep((file.name, file) for file in uploads))
    st.session_state["mended"] = st.session_state.get("mended", 0) + 1
    release_uploads()
    return True


def _take_in(tab: Tab, uploads: Files) -> None:
    """They are told by their content, so their names and folders do not matter."""
    by_digest = {file.digest(): file for file in uploads}
    used: list[InputFile] = []

    def found(file: InputFile) -> InputFile:
        upload = by_digest.get(file.sha256) if isinstance(file, KeptFile) else None
        if upload is not None and problems_of([file]):
            used.append(upload)
            return InputFile(file.name, upload.location, near=file.near)
        return file

    def mended(files: Files) -> Files:
        return tuple(map(found, files))

    project = tab.project
    dataset = project.dataset.with_files(mended)
    live = {model: each.with_files(mended) for model, each in project.live_files.items()}
    if not used:
        cause = "holds none of the files that the project is missing"
        raise InputError("The upload", cause, "Give them exactly as they were.")
    project.dataset, project.live_files = dataset, live
