"""What did I load, and how was it read?"""

import streamlit as st

from metricscope.examples import EXAMPLES
from metricscope.formatting import listed
from metricscope.readers.templates import templates
from metricscope.ui import navigation
from metricscope.ui.history import history_section
from metricscope.ui.loading import show_attempt
from metricscope.ui.projects import keep_form, project_list
from metricscope.ui.reading import show_guesses, show_preview, show_summary
from metricscope.ui.session import current_tab, delete_workspace
from metricscope.ui.text import plain
from metricscope.ui.upload import clear_form, upload_form

tab = current_tab()
if st.session_state.pop("deleted", False):
    st.toast("Your data was deleted.", icon=":material/delete:")
    st.success("Deleted: your uploads, thresholds, costs and goals are gone, except in projects.")
left, loaded = st.columns(2, gap="large")
above, form, below = left.container(), left.container(), left.container()

with form:
    st.subheader("Load your data", anchor=False)
    upload_form(tab)
    with st.expander("Template files"):
        for kind, files in templates().items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{kind}**", width=90)
                for name, content in files.items():
                    st.download_button(plain(name), content, name, on_click="ignore")

with loaded:
    keep_form(tab)
    for own in tab.work.visitor.own():
        if own is not tab.work.workspace:
            models = plain(listed(own.ledger.project().dataset.inputs.predictions))
            st.button(
                f"Return to your data: {models}",
                key=f"return-{own.address.value}",
                on_click=tab.open,
                args=(own.address,),
            )
    st.subheader("How it was read", anchor=False)
    if show_attempt(tab):
        clear_form()
        st.rerun()
    if st.session_state.pop("just_loaded", False):
        now = tab.settings
        work = {"volume": now.volume, "currency": now.currency, "costs and goals": now.labels}
        names = [name for name, value in work.items() if value]
        kept = f" Kept from before: your {listed(names)}." if names else ""
        st.success(f"Loaded. Check how it was read, then move the threshold.{kept}")
    show_summary(tab)
    with st.container(horizontal=True):
        st.page_link(navigation.page("threshold"), label="Move the threshold")
        if tab.study.overlap:
            st.page_link(navigation.page("outline"), label="Compare outline and count")
    show_preview(tab)
    show_guesses(tab)
    with st.popover("Delete my data", icon=":material/delete:"):
        st.write(
            "Unsaved uploads, thresholds and costs are kept on the computer that runs Metricscope, "
            "until it stops or for 24 hours after your last visit. This removes them now. "
            "Projects stay: delete those from their list."
        )
        st.button("Delete it now", type="primary", on_click=delete_workspace)

with form:
    st.subheader("Or open a synthetic example", anchor=False)
    for example in EXAMPLES.values():
        opening, blurb = st.columns([1, 2], vertical_alignment="center")
        blurb.caption(example.blurb)
        if opening.button(f"Open {example.title}", width="stretch"):
            with opening, st.spinner("Preparing it"):
                tab.open_example(example.name)
            st.rerun()

project_list(tab, above, if_empty=below)
history_section(tab)
