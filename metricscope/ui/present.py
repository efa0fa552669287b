"""Present's sliders. The room may play with them without moving the analyst's thresholds."""

from dataclasses import replace

import streamlit as st

from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.ui import controls, navigation
from metricscope.ui.charts import show_view
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.mistakes import mistakes_view
from metricscope.views.presentation import Briefing, pitch
from metricscope.views.single_choice import Choosing, choice_view
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import plain_view

MOST_LABELS = 3


def _trial(tab: Tab, decided: Settings, label: str) -> Settings:
    """Every label starts as recommended, and starts again when the recommendation changes."""
    played = st.session_state.setdefault(f"played-{tab.revision}", {})
    start = decided.policies_of(tab.model, [label, *tab.study.labels])
    policies = {(tab.model, name): policy for name, policy in start.items()}
    return replace(decided, policies=played.setdefault((tab.model, *start.items()), policies))


def show_choice(tab: Tab, briefing: Briefing) -> None:
    choosing = Choosing(tab.study, tab.model, _trial(tab, briefing.decided, TOP_CLASS))
    show_view(
        tab.work.views(("present", choosing.view_key), lambda: choice_view(choosing, plain=True)),
        "present",
        [choosing.threshold],
        settings=choosing.settings,
        subject=f"{tab.revision} {tab.model}",
    )


def show_labels(tab: Tab, briefing: Briefing) -> None:
    study, model, decided = tab.study, tab.model, briefing.decided
    label = briefing.labels[0] if len(study.labels) == 1 else _choose_label(tab, briefing)
    start = decided.policy(model, label)
    subject = Subject(
        study,
        model,
        label,
        _trial(tab, decided, label),
        (start.low, start.threshold),
        tab.project.display,
        one_handle=not decided.has_band(model, study.labels),
    )
    show_view(
        tab.work.views(("present", subject.view_key), lambda: plain_view(subject, reset=start)),
        "present",
        subject.positions,
        settings=subject.settings,
        subject=f"{tab.revision} {model} {label}",
    )
    show_view(
        mistakes_view(subject, most=3, style="ms-large"),
        "examples",
        on_event=lambda event: navigation.open_image(tab, event["value"], label, subject.settings),
    )


def _choose_label(tab: Tab, briefing: Briefing) -> str:
    def choose(label: str) -> None:
        tab.label, st.session_state["presented"] = label, tab.revision

    st.header("The labels that matter most", anchor=False)
    label, most = briefing.labels[0], briefing.labels[:MOST_LABELS]
    for card, name in zip(st.columns(len(most), border=True), most, strict=True):
        said = pitch(Subject(tab.study, tab.model, name, tab.settings))
        card.subheader(plain(said.action), anchor=False)
        card.markdown(plain(said.benefit))
    # A tab starts on the first label by name, which is no choice of the user's.
    if tab.label != tab.study.labels[0] or st.session_state.get("presented") == tab.revision:
        label = tab.label
    controls.bound(
        st.selectbox, "Label", briefing.labels, key="shown", value=label, store=choose, width=300
    )
    return label
