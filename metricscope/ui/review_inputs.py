"""The people who review doubtful rows: their price, accuracy and capacity."""

from functools import partial

import streamlit as st

from metricscope.decide.editing import team_with, to_percent
from metricscope.decide.workload import can_review, has_team
from metricscope.formatting import money
from metricscope.project.settings import Review
from metricscope.ui.controls import number_box
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

TITLE = "Review team"


def team_inputs(tab: Tab) -> None:
    settings, team = tab.settings, tab.settings.review

    def store(field: str, text: str) -> None:
        settings.review = team_with(settings.review, field, text, settings.currency)

    def box(field: str, title: str, help: str, placeholder: str = "not set") -> None:
        value = to_percent(team.accuracy) if field == "accuracy" else getattr(team, field)
        number_box(
            title,
            key=f"review-{field}-{tab.revision}",
            value=value,
            store=partial(store, field),
            placeholder=placeholder,
            help=help,
            width=160,
        )

    with st.container(horizontal=True):
        box(
            "cost",
            "Cost of a review",
            "Of one row, with all its labels. Or give a wage and a pace.",
        )
        box("wage", "Or an hourly wage", "With the pace, it gives the cost of a review.")
        box("pace", "Rows an hour", "How many one person reviews. It also gives the hours needed.")
    with st.container(horizontal=True):
        box(
            "capacity",
            "Capacity a day" if settings.volume else "Capacity",
            "The most rows that the team can review, for all the labels together: a day's or, "
            "with no rows a day set, of the loaded rows.",
            "no limit",
        )
        box("accuracy", "Reviewers right, %", "How often a reviewer gets one label of a row right.")
    if team.wage is not None and team.cost is None:
        price = money(team.price or 0, settings.currency)
        st.caption(plain(f"One review costs {price}." if team.pace else "A wage needs a pace."))


def team_popover(tab: Tab) -> None:
    """Nothing, for images."""
    if not can_review(tab.study):
        return
    with st.popover(TITLE, icon=":material/group:"):
        st.write("Send the rows that the model is unsure of to people, as far as that pays.")
        team_inputs(tab)
        if has_team(tab.settings):
            st.button("No review", on_click=setattr, args=(tab.settings, "review", Review()))
