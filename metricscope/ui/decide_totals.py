"""The Decide page's totals."""

from typing import Any

import streamlit as st

from metricscope.decide.totals import totals
from metricscope.decide.wording import money_range, period
from metricscope.formatting import money, plural
from metricscope.ui.session import Tab
from metricscope.ui.text import plain


def show_totals(tab: Tab) -> None:
    settings = tab.settings
    total = totals(tab.study, tab.model, settings)
    (name, recommended), *others = total.named()
    first, *rest = st.columns([3, 2, 2, 2, 2])
    limits = money_range(total.low, total.high, settings.currency)
    quiet: dict[str, Any] = {"delta_color": "off", "delta_arrow": "off", "border": True}
    first.metric(
        f"**{name}**: cost {period(settings)}",
        plain(money(recommended, settings.currency)),
        plain(f"likely {limits}"),
        help="All the labels together, tested on data that played no part in choosing the "
        "thresholds. A label with no advice is counted at the threshold in use.",
        **quiet,
    )
    for column, (name, cost) in zip(rest, others, strict=True):
        gap = money(abs(cost - recommended), settings.currency)
        versus = (
            "the same"
            if cost == recommended
            else f"{gap} {'more' if cost > recommended else 'less'}"
        )
        help = "One that you chose is counted on the loaded data, which may flatter it."
        column.metric(
            name,
            plain(money(cost, settings.currency)),
            plain(versus),
            help=help if name == "Thresholds in use" else None,
            **quiet,
        )
    if total.unadvised:
        st.caption(
            f"The goal has no advice for {plural(len(total.unadvised), 'label')}; see Status. The "
            "recommended total counts them at their lowest cost or, failing that, as they are now."
        )
