"""The recommendation for a room of people who have never heard of precision."""

import streamlit as st

from metricscope.decide.single_choice import is_on
from metricscope.decide.story import live_rate_note
from metricscope.ui import controls, present
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain
from metricscope.views.presentation import Briefing, review_advice, whole_pitch

tab = current_tab()
study, settings = tab.study, tab.settings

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
    if reviews := review_advice(study, model, settings):
        st.markdown(plain(reviews))
    (st.markdown if briefing.sound else st.warning)(plain(briefing.rating))
if note := live_rate_note(study, settings):
    st.caption(plain(note))

if is_on(study, settings):
    present.show_choice(tab, briefing)
else:
    present.show_labels(tab, briefing)

caveats = {
    "Where the model does worst": briefing.worst,
    "What was not tested": [*briefing.audit.untested, "Situations that do not occur in this data."],
}
with st.container(key="large-type-caveats"):
    for box, (heading, lines) in zip(st.columns(2, border=True), caveats.items(), strict=True):
        box.header(heading, anchor=False)
        box.markdown("\n".join(f"- {plain(line)}" for line in lines))
