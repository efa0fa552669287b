"""What the Trust page asks for: a floor, and a file of live data."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from metricscope.catalogue import title_of
from metricscope.decide.typed import share_from
from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.project.project import LiveFile
from metricscope.ui.controls import number_box, show_error
from metricscope.ui.questions import ask
from metricscope.ui.rewording import question_of
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.ui.upload import release_uploads
from metricscope.views.rewording import without_flags


def floor_input(tab: Tab) -> None:
    def store(text: str) -> None:
        tab.settings.floor = share_from(text) if text.strip() else None

    name = title_of(tab.study.floor_measure)
    number_box(
        f"Floor for {name}",
        placeholder="none, or 0 to 1",
        key=f"floor-{tab.revision}",
        value=tab.settings.floor,
        store=store,
        help=f"The lowest {name} that you accept. Any slice under it is flagged, however small.",
        width=210,
    )


def live_input(tab: Tab) -> None:
    try:
        live = tab.project.live_sample(tab.study, tab.model)
    except InputError as error:  # Its file has gone, or no longer fits the data.
        show_error(error)
        _remove_button(tab)
        st.stop()
    title = "Add live data" if live is None else f"Live data: {plural(live.size, 'row')}"
    # A new key closes it once the file is added or removed.
    with st.popover(title, icon=":material/sensors:", key=f"live-{live is None}"):
        if live is not None:
            for line in (f"From {live.name}.", *live.notes):
                st.markdown(plain(without_flags(line)))
            _remove_button(tab)
            return
        uploads = st.file_uploader(
            "A table of unlabelled items from live use, with this model's scores, "
            "the same metadata columns, or both.",
            accept_multiple_files=True,
            key=f"upload-live-{tab.revision}-{st.session_state.get('live_uploads', 0)}",
        )
        if uploads:
            _read(tab, uploads)


def _remove_button(tab: Tab) -> None:
    if st.button("Remove the live data"):
        del tab.project.live_files[tab.model]
        st.rerun()


def _read(tab: Tab, uploads: Sequence[UploadedFile]) -> None:
    """Read the upload; where that takes an answer, ask for it and try again."""
    answers = st.session_state.setdefault(f"live-answers-{uploads[0].file_id}", {})
    try:
        live = LiveFile(tab.work.keep((file.name, file) for file in uploads), dict(answers))
        live.read(tab.study, tab.model, tab.project.choices)
        tab.project.live_files[tab.model] = live
    except InputError as error:
        if (question := question_of(error)) is None:
            show_error(error)
        elif answer := ask(error, question):
            answers[question.key] = answer
            st.rerun()
        return
    finally:
        tab.work.tidy()
    st.session_state["live_uploads"] = st.session_state.get("live_uploads", 0) + 1
    release_uploads()
    st.rerun()
