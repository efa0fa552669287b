"""Why one label has the recommendation that it has."""

import pandas as pd
import streamlit as st

from metricscope.decide.outline_price import gives_up_outline, outline_price
from metricscope.decide.plan import review_plan
from metricscope.decide.recipe_advice import is_searched, recipe_in_use
from metricscope.decide.recommendation import Recommendation, recommend, top_negatives
from metricscope.decide.saving import in_place
from metricscope.decide.story import advice_text
from metricscope.decide.wording import about, period, short_threshold, threshold_span
from metricscope.formatting import decimal, money, percent
from metricscope.study.base import Study
from metricscope.ui import navigation
from metricscope.ui.controls import download_table
from metricscope.ui.decide_actions import apply_to_label
from metricscope.ui.session import Tab
from metricscope.ui.text import plain


def _period(tab: Tab) -> str:
    return period(tab.settings, tab.study, tab.study.item_total(tab.model, tab.label))


def _facts(tab: Tab, advice: Recommendation) -> dict[str, str]:
    settings, facts = tab.settings, {}
    spans = {"About as good": advice.good_range, "The promise holds at": advice.guaranteed_range}
    for name, ends in spans.items():
        if ends and advice.threshold is not None:
            facts[name] = threshold_span(ends, advice.threshold)
    if advice.threshold is not None and (held := advice.held_out):
        kept = advice.tuning and not is_searched(tab.study, tab.model, settings)
        facts["With the threshold held out, but not the recipe" if kept else "On held-out data"] = (
            f"catches {percent(held.recall)} of the real cases, "
            f"and {percent(held.precision)} of its flags are right"
        )
    plan = review_plan(tab.study, tab.model, settings)
    if plan and plan.reviews and advice.policy:
        planned = plan.labels[tab.label]
        facts["On held-out data, with the reviews"] = (
            f"catches {percent(planned.recall)} of the real cases, "
            f"and {percent(planned.precision)} of what is flagged is right"
        )
        facts["Shared with the other labels"] = (
            "a row that any label sends has all its labels settled, so these figures are for all "
            "the recommended bands together"
        ) * (len(plan.labels) > 1)
    for other in advice.alternatives:
        name = f"If a miss costs {'half' if other.factor < 1 else 'twice'} as much"
        extra_cost = about(other.extra_cost, other.extra_cost, settings, [tab.label])
        extra = f"would add {extra_cost} {_period(tab)}"
        staying = extra if other.extra_cost else "would cost no more on the loaded data"
        moved = f"the choice becomes {short_threshold(other.threshold)}; not moving {staying}"
        facts[name] = "the choice stays the same" if other.threshold == advice.applied else moved
    return {name: fact for name, fact in facts.items() if fact}


def _show_blockers(tab: Tab, study: Study) -> None:
    if rows := top_negatives(study, tab.model, tab.label, tab.settings):
        st.write("These rows score highest yet lack the label. Check whether their truth is right.")
        table: dict[str, object] = {
            "Row": study.ids[rows],
            "Score": study.item_scores(tab.model)[tab.label][rows],
        }
        if study.text_column:
            table["Text"] = study.texts(rows)
        st.dataframe(pd.DataFrame(table), hide_index=True)
        download_table(pd.DataFrame(table), "top-negatives")


def _show_outline_price(tab: Tab, study: Study) -> None:
    if not (price := outline_price(study, tab.model, tab.label, tab.settings)):
        return
    currency, extra = tab.settings.currency, price["by_iou"].cost - price["by_count"].cost
    added = f"add {money(extra, currency)} {_period(tab)}" if extra > 0 else "add nothing"
    recipe = recipe_in_use(study, tab.model, tab.label, tab.settings)
    choosing = "With no recipe, choosing" if recipe else "Choosing"
    st.write(plain(f"{choosing} by IoU would {added} to the cost of missed and spurious objects."))
    rows = [
        {
            "Chosen by": name,
            "Threshold": short_threshold(each.threshold),
            "IoU": decimal(each.iou),
            "Missed": each.missed,
            "Spurious": each.spurious,
            "Count error an image": decimal(each.count_mae, 2),
            "Expected cost": money(each.cost, currency),
        }
        for name, each in (("Cost of objects", price["by_count"]), ("IoU", price["by_iou"]))
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True, width="content")
    download_table(pd.DataFrame(rows), "iou-against-count")
    if study.takes_recipes and not recipe and gives_up_outline(price):
        st.write(
            "One threshold gives up either the outline or the count. A recipe that splits touching "
            "objects may keep both: see **Split touching objects** on Outline vs count."
        )
        there = navigation.page("outline")
        st.page_link(there, label="Find the best recipe there", query_params={"recipe": "open"})


def show_advice(tab: Tab) -> Recommendation:
    study = tab.study
    advice = recommend(study, tab.model, tab.label, tab.settings)
    show = st.success if advice.status == "ok" else st.warning
    show(f"**{plain(tab.label)}.** {plain(advice_text(study, tab.model, tab.label, tab.settings))}")
    return advice


def show_label(tab: Tab) -> None:
    study, advice = tab.study, show_advice(tab)
    if facts := _facts(tab, advice):
        st.markdown("\n".join(f"- **{name}:** {plain(fact)}" for name, fact in facts.items()))
    _show_blockers(tab, study)
    _show_outline_price(tab, study)
    with st.container(horizontal=True, vertical_alignment="center"):
        unchanged = in_place(study, tab.model, tab.label, tab.settings)
        st.button("Apply to this label", on_click=apply_to_label, args=(tab,), disabled=unchanged)
        st.page_link(navigation.page("threshold"), label="See it on the Threshold page")
