"""Can I believe these numbers?"""

import streamlit as st

from metricscope.ui import controls
from metricscope.ui.session import current_tab
from metricscope.ui.trust_evidence import show_evidence
from metricscope.ui.trust_inputs import floor_input, live_input
from metricscope.ui.trust_pending import audit_when_ready
from metricscope.ui.trust_summary import FORMULA, show_summary
from metricscope.views.alone import alone_note

tab = current_tab()

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(tab)
    if not tab.study.is_class_map:
        controls.unit_switch(tab)
    floor_input(tab)
    live_input(tab)
    st.caption("Judged at the thresholds in use.", help=FORMULA, width="content")

if note := alone_note(tab.study, tab.model, tab.settings):
    st.caption(note)

result = audit_when_ready(tab)
show_summary(result)
show_evidence(tab, result)
