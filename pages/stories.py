"""The four examples, told step by step. They leave the visitor's own data as it is."""

import streamlit as st

from metricscope.examples import EXAMPLES
from metricscope.examples.loaded import loaded_example
from metricscope.stories import story
from metricscope.ui import navigation
from metricscope.ui.address import keep_in_address
from metricscope.ui.charts import show_view
from metricscope.ui.session import current_tab
from metricscope.ui.text import plain

EXPLORE_ON = {"lemons": "outline", "mailbox": "threshold", "fog": "trust", "weekday": "trust"}


def turn_to(name: str, number: int = 0, answer: str = "") -> None:
    """The place names its story, since a click in one may arrive after another was chosen."""
    st.session_state.update(story_place=(name, number, answer), story_settings=None)


linked = st.query_params.get("story", "")
if linked in EXAMPLES and "story_place" not in st.session_state:
    st.session_state["story"] = linked
    typed = st.query_params.get("step", "")
    is_number = typed.isdecimal() and len(typed) < 4
    turn_to(linked, int(typed) - 1 if is_number else 0, st.query_params.get("answer", ""))
st.session_state.setdefault("story", "lemons")
st.segmented_control(
    "Story",
    list(EXAMPLES),
    required=True,
    format_func=lambda example: EXAMPLES[example].title,
    key="story",
    persist_state="session",
    label_visibility="collapsed",
)
name: str = st.session_state["story"]
if st.session_state.get("story_place", ("",))[0] != name:
    turn_to(name)
_, number, given = st.session_state["story_place"]
with st.spinner("Preparing the story"):
    steps = story(name)
number = number if number in range(len(steps)) else 0
step, reply = steps[number], steps[number - 1].answers.get(given, "")
keep_in_address({"story": name, "step": str(number + 1), "answer": given if reply else None})

st.header(plain(step.heading), anchor=False)
with st.container(key="story-text"):
    st.markdown((f"**{plain(reply)}** " if reply else "") + plain(step.text))
with st.container(horizontal=True, vertical_alignment="center"):
    st.button("Back", disabled=not number, on_click=turn_to, args=(name, number - 1))
    if step.question:
        st.markdown(f"**{plain(step.question)}**", width="content")
        for answer in step.answers:
            st.button(
                plain(answer), type="primary", on_click=turn_to, args=(name, number + 1, answer)
            )
    elif number + 1 < len(steps):
        st.button("Next", type="primary", on_click=turn_to, args=(name, number + 1))
    else:
        st.button(
            "Try this on your data", type="primary", on_click=navigation.go_later, args=("data",)
        )
        if st.button("Explore this example"):
            current_tab().open_example(name)
            navigation.go_to(EXPLORE_ON[name])
    st.caption(f"Step {number + 1} of {len(steps)} · synthetic data", text_alignment="right")

settings = st.session_state.get("story_settings")
if settings is None:
    settings = st.session_state["story_settings"] = loaded_example(name).project.copy().settings
view, thresholds = step.exhibit(settings)
show_view(view, "story-view", thresholds, settings=settings, subject=f"{name} {number}")
