"""The Decide page's account of review: what it comes to, and what more capacity would save."""

import math

import pandas as pd
import streamlit as st

from metricscope.decide.plan import Plan, review_plan
from metricscope.decide.review_story import more_text, plan_text
from metricscope.decide.wording import period
from metricscope.decide.workload import FOR_ROWS, can_review, has_team, hours_for
from metricscope.formatting import money, percent
from metricscope.ui.charts import show_chart
from metricscope.ui.controls import download_table, progress_bar
from metricscope.ui.review_inputs import TITLE
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.review import capacity_figure


def _facts(tab: Tab, plan: Plan) -> dict[str, str]:
    settings, currency = tab.settings, tab.settings.currency
    hours, daily = hours_for(plan.load.value, settings), " a day" if settings.volume else ""
    return {
        f"Rows reviewed{daily}": f"{plan.load.value:,.0f} ({percent(plan.share.value)})",
        **({} if math.isnan(hours) else {f"Hours{daily}": f"{hours:,.1f}"}),
        "Cost of the reviews": money(plan.review_cost, currency),
        "Cost of the mistakes left": money(plan.mistakes_cost, currency),
        "Cost with no review": money(plan.alone, currency),
    }


def show_review(tab: Tab) -> None:
    study, settings = tab.study, tab.settings
    if not can_review(study):
        st.info(FOR_ROWS)
        return
    with progress_bar():
        plan = review_plan(study, tab.model, settings)
    if plan is None or not has_team(settings):
        st.info(
            f"Under **{TITLE}**, give the cost of a review or the team's capacity. Each label "
            "then gets a band of doubtful scores that go to a person, where that pays."
        )
        return
    if not plan.curve:
        st.write(plain(plan_text(plan, study, settings)))
        return
    chart, words = st.columns([3, 2])
    with chart:
        help = "Each point has its own bands, tested on rows that played no part in choosing them."
        figure = capacity_figure(plan, settings, period(settings, study))
        show_chart(figure, "Cost against capacity", "decide-capacity", help, 340)
    with words:
        more = more_text(plan, study, settings)
        st.markdown(
            f"**{plain(more or 'Set a capacity to see what one more person would save.')}**"
        )
        facts = _facts(tab, plan)
        st.markdown("\n".join(f"- **{name}:** {plain(fact)}" for name, fact in facts.items()))
        download_table(pd.DataFrame(each.entry() for each in plan.curve), "cost-against-capacity")
