"""Which threshold for each label, and what will it cost?"""

import streamlit as st

from metricscope.decide.plan import wants_review
from metricscope.decide.single_choice import is_on
from metricscope.ui import controls, single_choice
from metricscope.ui import decide_actions as actions
from metricscope.ui import decide_table as table
from metricscope.ui.decide_changes import show_changes
from metricscope.ui.decide_label import show_advice, show_label
from metricscope.ui.decide_models import show_calibration, show_comparison
from metricscope.ui.decide_pending import finish_work, start_work
from metricscope.ui.decide_review import show_review
from metricscope.ui.decide_totals import show_totals, today_picker
from metricscope.ui.review_inputs import team_popover
from metricscope.ui.session import current_tab

tab = current_tab()
choosing = is_on(tab.study, tab.settings)

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(tab)
    if not choosing:
        controls.label_picker(tab)
    controls.unit_switch(tab)
    controls.volume_inputs(tab)
    actions.group_picker(tab)
    if not choosing:
        today_picker(tab)
    team_popover(tab)
    single_choice.switch(tab)

if choosing:
    table.show_messages()
    single_choice.show_decision(tab)
    with st.container(horizontal=True):
        loading = st.button("Load a decision", icon=":material/upload:")
        actions.export(tab, ready=True)
    changed = st.expander("What changed", key="choice-changes", on_change="rerun")
    if changed.open:
        with changed:
            show_changes(tab)
    if loading:
        actions.load_decision(tab)
    st.stop()

pending = start_work(tab)
# With review, no label's advice is ready before all are.
shared = wants_review(tab.study, tab.settings)
summary = st.container()
with summary:
    if not pending:
        show_totals(tab)
        table.show_messages()
    elif not shared:
        show_advice(tab)

with st.container(horizontal=True, vertical_alignment="center"):
    st.button(
        "Apply all recommendations",
        type="primary",
        icon=":material/done_all:",
        disabled=bool(pending),
        on_click=actions.apply_all,
        args=(tab,),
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
    actions.export(tab, ready=not pending)

table.show_table(tab, pending)

sections = {
    "This label": show_label,
    "Review": show_review,
    "Compare models": show_comparison,
    "What changed": show_changes,
    "Calibration": show_calibration,
}
tabs = st.tabs(list(sections), key="decide-section", on_change="rerun", bind="query-params")
for section, show in zip(tabs, sections.values(), strict=True):
    if section.open and not (pending and shared):
        with section:
            show(tab)
for dialog in dialogs:
    dialog(tab)

if pending:
    with summary, controls.progress_bar():
        finish_work(tab)
    st.rerun()
