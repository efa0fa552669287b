"""What did I load, and how was it read?"""

import streamlit as st

from metricscope.examples import EXAMPLES
from metricscope.readers.templates import templates
from metricscope.ui import navigation
from metricscope.ui.controls import progress_bar
from metricscope.ui.loading import show_attempt
from metricscope.ui.reading import show_guesses, show_summary
from metricscope.ui.session import delete_workspace, open_example, workspace
from metricscope.ui.text import plain
from metricscope.ui.upload import clear_form, upload_form

work = workspace()
form, loaded = st.columns(2, gap="large")

with form:
    st.subheader("Load your data", anchor=False)
    upload_form(work)
    with st.expander("Template files"):
        for kind, files in templates().items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{kind}**", width=90)
                for name, content in files.items():
                    st.download_button(plain(name), content, name, on_click="ignore")

with loaded:
    st.subheader("How it was read", anchor=False)
    if show_attempt(work):
        clear_form()
        st.rerun()
    if st.session_state.pop("just_loaded", False):
        kept = " Your costs and goals were kept." if work.settings.labels else ""
        st.success(f"Loaded. Check how it was read, then move the threshold.{kept}")
    show_summary(work)
    with st.container(horizontal=True):
        st.page_link(navigation.page("threshold"), label="Move the threshold")
        if work.study.overlap:
            st.page_link(navigation.page("outline"), label="Compare outline and count")
    show_guesses(work)
    if work.set_aside and st.button(f"Return to your data: {plain(work.set_aside.dataset.title)}"):
        with progress_bar():
            work.return_to_own_data()
        st.rerun()
    with st.popover("Delete my data", icon=":material/delete:"):
        st.write(
            "Uploads, thresholds and costs are kept on the computer that runs Metricscope, until "
            "it stops or for 24 hours after your last visit. This removes them now."
        )
        st.button("Delete it now", type="primary", on_click=delete_workspace)

with form:
    st.subheader("Or open a synthetic example", anchor=False)
    for example in EXAMPLES.values():
        opening, blurb = st.columns([1, 2], vertical_alignment="center")
        blurb.caption(example.blurb)
        if opening.button(f"Open {example.title}", width="stretch"):
            with opening, st.spinner("Preparing it"):
                open_example(work, example.name)
            st.rerun()
