"""Can I believe these numbers?"""

import streamlit as st

from metricscope.audit import audit
from metricscope.ui import controls
from metricscope.ui.session import workspace
from metricscope.ui.trust_evidence import show_evidence
from metricscope.ui.trust_inputs import floor_input, live_input
from metricscope.ui.trust_summary import FORMULA, show_summary

work = workspace()

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(work)
    if not work.study.is_class_map:
        controls.unit_switch(work)
    floor_input(work)
    live_input(work)
    st.caption("Judged at the current thresholds.", help=FORMULA, width="content")

with controls.progress_bar():
    result = audit(work.study, work.model, work.settings, work.live.get(work.model))

show_summary(result)
show_evidence(work, result)
