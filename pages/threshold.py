"""What happens at this threshold?"""

import streamlit as st

from metricscope.decide.single_choice import is_on
from metricscope.ui import controls, navigation, single_choice
from metricscope.ui.charts import Event, show_view
from metricscope.ui.classes import show_classes
from metricscope.ui.display import threshold_choices
from metricscope.ui.purpose import Measuring, purpose_input
from metricscope.ui.review_inputs import team_popover
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain
from metricscope.views.mistakes import mistakes_view
from metricscope.views.presentation import others_note, pitch, review_advice
from metricscope.views.ranking import model_lines
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view

tab = current_tab()


def clicked(event: Event) -> None:
    if event["type"] == "point":
        navigation.open_image(tab, event["value"])
    elif event["value"] in tab.study.labels:
        tab.label = event["value"]


if is_on(tab.study, tab.settings):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.model_picker(tab)
        single_choice.switch(tab)
        single_choice.choice_inputs(tab)
        controls.volume_inputs(tab)
    single_choice.show_choice(tab)
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
    controls.model_picker(tab)
    single_choice.switch(tab)
    controls.label_picker(tab)
    purpose_input(tab)
    controls.unit_switch(tab)
    controls.cost_inputs(tab)
    controls.volume_inputs(tab)
    team_popover(tab)
    subject = Subject(tab.study, tab.model, tab.label, tab.settings, display=tab.project.display)
    threshold_choices(tab, subject)

measuring = Measuring(tab, subject)
# With a team, one label's advice waits for every label's.
with controls.progress_bar():
    view = tab.work.views(
        ("threshold", subject.view_key, measuring.key),
        lambda: threshold_view(subject, boundary=measuring.curve),
    )
show_view(
    view,
    "threshold",
    subject.positions,
    settings=tab.settings,
    on_event=clicked,
    subject=f"{tab.revision} {tab.model} {tab.label}",
)
waiting = st.container()
for line in model_lines(tab.study, tab.model, tab.project):
    st.markdown(plain(line))
advice = " ".join(pitch(subject)) if subject.hard else subject.advice.message
st.markdown(f"**Recommendation:** {plain(advice)}")
if lines := review_advice(tab.study, tab.model, tab.settings):
    st.markdown(f"**Review{', for all labels' * (len(tab.study.labels) > 1)}:** {plain(lines)}")
if note := others_note(subject):
    st.caption(note)
if tab.settings.label(tab.label).prevalence is not None:
    st.caption("It allows for the live prevalence. The counts and curves are of the loaded data.")

show_view(mistakes_view(subject), "mistakes", on_event=clicked)
which = "These counts" if subject.fixed else "Every threshold"
every = f"{which}{' with no review' * subject.banded}, as CSV"
controls.download_table_later(subject.table, f"thresholds-{view.id}", every)
show_classes(tab)
if measuring.pending:
    with waiting, controls.progress_bar():
        measuring.finish()
