"""Which rows or images are behind a figure?"""

import streamlit as st

from metricscope.errors import InputError
from metricscope.items.listing import select
from metricscope.items.selection import Selection
from metricscope.ui import controls, correcting
from metricscope.ui.items_address import current_selection, show
from metricscope.ui.items_filters import filters_in_force, main_filters
from metricscope.ui.items_list import show_list, show_total
from metricscope.ui.session import current_tab

tab = current_tab()

try:
    listing = select(tab.study, tab.settings, current_selection(tab))
except InputError as error:
    controls.show_error(error)
    st.button("Clear the filters", on_click=show, args=(Selection(tab.model, tab.label),))
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    main_filters(tab, listing)
    is_correcting = correcting.switch()
if is_correcting:
    correcting.show_queue(tab, listing)
    st.stop()
with st.container(horizontal=True, vertical_alignment="center"):
    show_total(listing)
    filters_in_force(listing)
show_list(tab, listing)
