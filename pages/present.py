"""The recommendation for a room of people who have never heard of precision."""

from dataclasses import replace

import streamlit as st

from metrics_core.policy import Policy
from metricscope.decide.story import live_rate_note
from metricscope.ui import controls, navigation
from metricscope.ui.charts import show_view
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain
from metricscope.views.mistakes import mistakes_view
from metricscope.views.presentation import Briefing, pitch, whole_pitch
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import plain_view

MOST_LABELS = 3

tab = current_tab()
study, settings = tab.study, tab.settings


def choose(label: str) -> None:
    tab.label, st.session_state["presented"] = label, tab.revision


words, pickers = st.columns([4, 1], vertical_alignment="center")
with pickers, st.container(horizontal=True, horizontal_alignment="right"):
    controls.model_picker(tab)
model = tab.model
with controls.progress_bar():
    briefing = Briefing.of(study, model, tab.project)
    said = whole_pitch(study, model, settings)
words.title(plain(said.action), anchor=False)
with st.container(key="large-type-benefit"):
    st.markdown(plain(said.benefit))
    (st.markdown if briefing.sound else st.warning)(plain(briefing.rating))
if note := live_rate_note(study, settings):
    st.caption(plain(note))

label = briefing.labels[0]
if len(study.labels) > 1:
    st.header("The labels that matter most", anchor=False)
    most = briefing.labels[:MOST_LABELS]
    for card, name in zip(st.columns(len(most), border=True), most, strict=True):
        said = pitch(Subject(study, model, name, settings))
        card.subheader(plain(said.action), anchor=False)
        card.markdown(plain(said.benefit))
    # A tab starts on the first label by name, which is no choice of the user's.
    if tab.label != study.labels[0] or st.session_state.get("presented") == tab.revision:
        label = tab.label
    controls.bound(
        st.selectbox, "Label", briefing.labels, key="shown", value=label, store=choose, width=300
    )

applied = Subject(study, model, label, settings).advice.usable.applied
start = settings.policy(model, label).threshold if applied is None else applied
# The room may play with the slider without moving the analyst's thresholds.
played = st.session_state.setdefault(f"played-{tab.revision}", {})
trial = played.setdefault((model, label, start), {(model, label): Policy(start)})
subject = Subject(
    study, model, label, replace(settings, policies=trial), (start,), tab.project.display
)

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
    on_event=lambda event: navigation.open_image(tab, event["value"], label, subject.settings),
)

caveats = {
    "Where the model does worst": briefing.worst,
    "What was not tested": [*briefing.audit.untested, "Situations that do not occur in this data."],
}
with st.container(key="large-type-caveats"):
    for box, (heading, lines) in zip(st.columns(2, border=True), caveats.items(), strict=True):
        box.header(heading, anchor=False)
        box.markdown("\n".join(f"- {plain(line)}" for line in lines))
