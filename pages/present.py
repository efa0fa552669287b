"""The recommendation for a room of people who have never heard of precision."""

from dataclasses import replace

import streamlit as st

from metrics_core.policy import Policy
from metricscope.audit.run import audit
from metricscope.ui import controls, navigation
from metricscope.ui.charts import show_view
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain
from metricscope.views.mistakes import mistakes_view
from metricscope.views.presentation import pitch, warning, worst_for
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import plain_view

tab = current_tab()
study, model, label = tab.study, tab.model, tab.label
decided = Subject(study, model, label, tab.settings)
start = tab.threshold if decided.advice.usable.applied is None else decided.advice.usable.applied

# The room may play with the slider without moving the analyst's thresholds.
played = st.session_state.setdefault(f"played-{tab.revision}", {})
trial = played.setdefault((model, label, start), {(model, label): Policy(start)})
subject = Subject(study, model, label, replace(tab.settings, policies=trial), (start,))

words, pickers = st.columns([3, 2], vertical_alignment="center")
with pickers, st.container(horizontal=True, horizontal_alignment="right"):
    controls.model_picker(tab)
    controls.label_picker(tab)
said = pitch(decided)
words.title(plain(said.action), anchor=False)
with st.container(key="large-type-benefit"):
    st.markdown(plain(said.benefit))
    caution = st.empty()

show_view(
    tab.work.views(("present", subject.view_key), lambda: plain_view(subject, reset=start)),
    "present",
    [subject.threshold],
    settings=subject.settings,
    subject=f"{tab.revision} {model} {label}",
)
show_view(
    mistakes_view(subject, most=3, style="ms-large"),
    "examples",
    on_event=lambda event: navigation.open_image(tab, event["value"]),
)

with controls.progress_bar():
    recommended = tab.project.copy().settings
    recommended.set_threshold(model, label, start)
    checked = audit(study, model, recommended, tab.project.live.get(model))
if doubt := warning(checked):
    caution.warning(plain(doubt), icon=":material/warning:")
with st.container(key="large-type-caveats"):
    worst, untested = st.columns(2, border=True)
    worst.header("Where it does worst", anchor=False)
    worst.markdown(plain(worst_for(checked, label)))
    untested.header("What was not tested", anchor=False)
    lines = [*checked.untested, "Situations that do not occur in this data."]
    untested.markdown("\n".join(f"- {plain(line)}" for line in lines))
