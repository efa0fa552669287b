"""Can I believe these numbers?"""

import streamlit as st

from metricscope.audit.run import audit
from metricscope.ui import controls
from metricscope.ui.session import current_tab
from metricscope.ui.trust_evidence import show_evidence
from metricscope.ui.trust_inputs import floor_input, live_input
from metricscope.ui.trust_summary import FORMULA, show_summary

tab = current_tab()

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(tab)
    if not tab.study.is_class_map:
        controls.unit_switch(tab)
    floor_input(tab)
    live_input(tab)
    st.caption("Judged at the thresholds in use.", help=FORMULA, width="content")

with controls.progress_bar():
    result = audit(tab.study, tab.model, tab.settings, tab.project.live.get(tab.model))

show_summary(result)
show_evidence(tab, result)
