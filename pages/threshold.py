"""What happens at this threshold?"""

import streamlit as st

from metricscope.ui import controls, navigation
from metricscope.ui.charts import Event, show_view
from metricscope.ui.classes import show_classes
from metricscope.ui.session import workspace
from metricscope.ui.text import plain
from metricscope.views.mistakes import mistakes_view
from metricscope.views.presentation import pitch
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view

work = workspace()


def clicked(event: Event) -> None:
    if event["type"] == "point":
        navigation.open_image(work, event["value"])
    elif event["value"] in work.study.labels:
        work.label = event["value"]


with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.model_picker(work)
    controls.label_picker(work)
    controls.unit_switch(work)
    controls.cost_inputs(work)
    controls.volume_inputs(work)

subject = Subject(work.study, work.model, work.label, work.settings)
view = work.views(("threshold", subject.view_key), lambda: threshold_view(subject))
show_view(
    view,
    "threshold",
    [subject.threshold],
    settings=work.settings,
    on_event=clicked,
    subject=f"{work.revision} {work.model} {work.label}",
)
advice = " ".join(pitch(subject)) if subject.hard else subject.advice.message
st.markdown(f"**Recommendation:** {plain(advice)}")
if work.settings.label(work.label).prevalence is not None:
    st.caption("It allows for the live prevalence. The counts and curves are of the loaded data.")

show_view(mistakes_view(subject), "mistakes", on_event=clicked)
controls.download_table_later(subject.table, f"thresholds-{view.id}", "Every threshold, as CSV")
show_classes(work)
