"""What stands in for every page while the tab's data cannot be read."""

import streamlit as st

from metricscope.errors import InputError
from metricscope.examples import FIRST_EXAMPLE
from metricscope.ui import navigation
from metricscope.ui.address import keep_in_address, which_data
from metricscope.ui.controls import show_error
from metricscope.ui.header import show_notices
from metricscope.ui.projects import project_list
from metricscope.ui.session import Tab
from metricscope.ui.text import plain


def show_unreadable(tab: Tab, error: InputError) -> None:
    start = st.Page(lambda: None, title="Metricscope", default=True)
    st.navigation([start, *map(navigation.page, navigation.PAGES)], position="hidden")
    keep_in_address(which_data(tab))
    name = tab.work.ledger.name
    st.subheader(f"The files of {plain(name or 'this work')} cannot be read", anchor=False)
    tab.check_files()
    del tab.notices[: show_notices(tab)]
    if not tab.file_problems:
        show_error(error)
    if st.button("Leave it for now, and load other data"):
        tab.link = {}
        tab.open_example(FIRST_EXAMPLE)
        navigation.go_to("data")
    place = st.container(width=700)
    project_list(tab, place, if_empty=place)
