"""Which threshold for each label, and what will it cost?"""

import streamlit as st

from metricscope.ui import controls
from metricscope.ui import decide_actions as actions
from metricscope.ui import decide_table as table
from metricscope.ui.decide_label import show_label
from metricscope.ui.decide_models import show_calibration, show_comparison
from metricscope.ui.session import workspace

work = workspace()

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(work)
    controls.label_picker(work)
    controls.unit_switch(work)
    controls.volume_inputs(work)
    actions.group_picker(work)

pending = table.start_work(work)
summary = st.container()
with summary:
    if not pending:
        table.show_totals(work)
        table.show_messages()

with st.container(horizontal=True, vertical_alignment="center"):
    st.button(
        "Apply all recommendations",
        type="primary",
        icon=":material/done_all:",
        disabled=bool(pending),
        on_click=actions.apply_all,
        args=(work,),
    )
    dialogs = [
        dialog
        for title, icon, dialog in (
            ("Set costs and goals", "edit", actions.set_many),
            ("Import costs", "table_view", actions.import_table),
            ("Load a decision", "upload", actions.load_decision),
        )
        if st.button(title, icon=f":material/{icon}:", disabled=bool(pending))
    ]
    actions.export(work, ready=not pending)
    st.caption("Double-click a cost, goal or threshold in use to change it.")

table.show_table(work, pending)

if pending:
    with summary, controls.progress_bar():
        table.finish_work(work, pending)
    st.rerun()

sections = {
    "This label": show_label,
    "Compare models": show_comparison,
    "Calibration": show_calibration,
}
tabs = st.tabs(list(sections), key="decide-section", on_change="rerun")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab:
            show(work)
for dialog in dialogs:
    dialog(work)
