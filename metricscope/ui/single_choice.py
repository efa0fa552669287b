"""The switch for a single choice, and what Threshold and Decide show while it is on."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metricscope.decide import single_choice as choice
from metricscope.decide.single_choice_story import advice_text, in_use_text
from metricscope.decide.typed import amount_from, percentage_from
from metricscope.project.settings import TOP_CLASS, Goal
from metricscope.ui import controls
from metricscope.ui.charts import show_view
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.single_choice import Choosing, choice_view


def switch(tab: Tab) -> None:
    """Shown only where each row has exactly one class."""
    if choice.is_offered(tab.study):
        controls.bound(
            st.toggle,
            "One class a row",
            key=f"single-choice-{tab.revision}",
            value=tab.settings.single_choice,
            store=lambda on: setattr(tab.settings, "single_choice", on),
            help="Accept each row's top class where the model is sure, and send the other rows "
            "to a person. Separate thresholds can give a row no class, or two.",
        )


def choice_inputs(tab: Tab) -> None:
    """The two prices, and the accuracy to promise."""
    settings, target = tab.settings, choice.promised(tab.settings)

    def store_wrong(text: str) -> None:
        settings.update_label(TOP_CLASS, cost_fp=amount_from(text, settings.currency))

    def store_review(text: str) -> None:
        settings.review = replace(settings.review, cost=amount_from(text, settings.currency))

    def store_target(text: str) -> None:
        goal = Goal()
        if text.strip():
            if not 1 <= (percentage := percentage_from(text)) < 100:
                raise ValueError("give a percentage from 1 to under 100, such as 99")
            goal = Goal("precision", round(percentage / 100, 12))
        settings.update_label(TOP_CLASS, goal=goal)

    box = partial(controls.number_box, width=170)
    box(
        "Cost of a wrong class",
        key=f"choice-wrong-{tab.revision}",
        value=settings.label(TOP_CLASS).cost_fp,
        store=store_wrong,
        help="What it costs when a top class is accepted and is wrong.",
    )
    box(
        "Cost of asking a person",
        key=f"choice-review-{tab.revision}",
        value=choice.review_price(settings),
        store=store_review,
        help="What it costs to have one row looked at.",
    )
    box(
        "Promised accuracy (%)",
        key=f"choice-target-{tab.revision}",
        value=target and round(100 * target, 10),
        store=store_target,
        placeholder="none",
        help="Of the accepted rows, with 95% confidence. Leave it empty for the lowest cost.",
    )


def show_choice(tab: Tab) -> None:
    choosing = Choosing(tab.study, tab.model, tab.settings)
    show_view(
        tab.work.views(("choice", choosing.view_key), lambda: choice_view(choosing)),
        "choice",
        [choosing.threshold],
        settings=tab.settings,
    )
    _show_advice(tab)


def show_decision(tab: Tab) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice_inputs(tab)
    _show_advice(tab)
    study, model, settings = tab.study, tab.model, tab.settings
    st.markdown(f"**In use:** {plain(in_use_text(study, model, settings))}")
    advised = choice.advise_choice(study, model, settings).policy
    st.button(
        "Apply the recommendation",
        type="primary",
        icon=":material/done_all:",
        disabled=advised == settings.policy(model, TOP_CLASS),
        on_click=choice.apply_choice,
        args=(study, model, settings),
    )


def _show_advice(tab: Tab) -> None:
    st.markdown(f"**Recommendation:** {plain(advice_text(tab.study, tab.model, tab.settings))}")
