"""The Decide page's totals."""

import streamlit as st

from metricscope.decide.story import live_rate_note, total_text
from metricscope.decide.totals import totals
from metricscope.decide.wording import money_range, period
from metricscope.formatting import money, plural
from metricscope.ui.session import Tab
from metricscope.ui.text import plain


def today_picker(tab: Tab) -> None:
    if len(tab.study.models) == 1:
        return
    key = "today"
    st.session_state[key] = tab.settings.today or ""

    def choose() -> None:
        tab.settings.today = st.session_state[key] or None

    st.selectbox(
        "Savings against",
        ["", *tab.study.models],
        format_func=lambda model: f"{model}, as today's process" if model else "Thresholds in use",
        key=key,
        on_change=choose,
        width=220,
        help="If one of the models is how the work is done today, choose it. It keeps its own "
        "thresholds, and the others are measured against it on the same items.",
    )


def show_totals(tab: Tab) -> None:
    study, settings = tab.study, tab.settings
    total = totals(study, tab.model, settings)
    st.markdown(f"**{plain(total_text(study, tab.model, settings))}**")
    (name, recommended), *others = total.named()
    first, *rest = st.columns([3, 2, 2, 2, 2], border=True)
    first.metric(
        f"**{name}**: cost {period(settings, study)}",
        plain(money(recommended, settings.currency)),
        plain(f"likely {money_range(total.low, total.high, settings.currency)}"),
        help="All the labels together, tested on data that played no part in choosing the "
        "thresholds. A label with no advice is counted at the threshold in use.",
        delta_color="off",
        delta_arrow="off",
    )
    for column, (name, cost) in zip(rest, others, strict=True):
        help = "One that you chose is counted on the loaded data, which may flatter it."
        column.metric(
            name,
            plain(money(cost, settings.currency)),
            help=help if name == "Thresholds in use" else None,
        )
    if note := live_rate_note(study, settings):
        st.caption(plain(note))
    if total.unadvised:
        st.caption(
            f"The goal has no advice for {plural(len(total.unadvised), 'label')}; see Status. The "
            "recommended total counts them at their lowest cost or, failing that, as they are now."
        )
