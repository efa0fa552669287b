"""The Decide page's totals."""

import streamlit as st

from metricscope.decide.plan import review_plan
from metricscope.decide.review_story import in_use_text, review_lines
from metricscope.decide.story import flagged_note, kept_recipe_note, live_rate_note, total_text
from metricscope.decide.totals import totals
from metricscope.decide.wording import money_range, period
from metricscope.formatting import money, plural
from metricscope.ui.controls import bound
from metricscope.ui.session import Tab
from metricscope.ui.text import plain


def today_picker(tab: Tab) -> None:
    if len(tab.study.models) == 1:
        return
    bound(
        st.selectbox,
        "Savings against",
        ["", *tab.study.models],
        format_func=lambda model: f"{model}, as today's process" if model else "Thresholds in use",
        key=f"today-{tab.revision}",
        value=tab.settings.today or "",
        store=lambda model: setattr(tab.settings, "today", model or None),
        width=220,
        help="If one of the models is how the work is done today, choose it. It keeps its own "
        "thresholds, and the others are measured against it on the same items.",
    )


def show_totals(tab: Tab) -> None:
    study, settings = tab.study, tab.settings
    total = totals(study, tab.model, settings)
    st.markdown(f"**{plain(total_text(study, tab.model, settings))}**")
    plan = review_plan(study, tab.model, settings)
    if plan and (lines := review_lines(plan, study, settings)):
        st.markdown(plain(" ".join(lines)))
    (name, recommended), *others = total.named()
    first, *rest = st.columns([3, 2, 2, 2, 2], border=True)
    first.metric(
        f"**{name}**: cost {period(settings, study)}",
        plain(money(recommended, settings.currency)),
        plain(f"likely {money_range(total.low, total.high, settings.currency)}"),
        help="All the labels together, tested on data that played no part in choosing the "
        "thresholds, with the cost of any review. "
        "A label with no advice is counted at the threshold in use.",
        delta_color="off",
        delta_arrow="off",
    )
    help = (
        "With any bands or recipes. What you chose is counted on the loaded data, which may "
        "flatter it. A label that is as recommended has the recommendation's cost."
    )
    for column, (name, cost) in zip(rest, others, strict=True):
        column.metric(
            name,
            plain(money(cost, settings.currency)),
            help=help if column is rest[0] else None,
        )
    for note in (
        in_use_text(study, tab.model, settings),
        flagged_note(study, tab.model, settings),
        kept_recipe_note(study, tab.model, settings),
        live_rate_note(study, settings),
    ):
        if note:
            st.caption(plain(note))
    if total.unadvised:
        st.caption(
            f"The goal has no advice for {plural(len(total.unadvised), 'label')}; see Status. The "
            "recommended total counts them at their lowest cost or, failing that, as they are now."
        )
