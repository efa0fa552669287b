"""A model's versions: how cost and AP have moved, and the way back to an earlier one."""

import streamlit as st

from metricscope.decide import earlier
from metricscope.formatting import money, percent
from metricscope.project.naming import time_text
from metricscope.ui.charts import show_chart
from metricscope.ui.controls import progress_bar
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.versions import cost_figure, precision_figure
from metricscope.views.rewording import without_flags


def model_versions(tab: Tab) -> None:
    if not (sources := earlier.versioned_models(tab.project)):
        st.caption(
            "No model has an earlier version yet. Upload new files under a model’s present name, "
            "and add them to the loaded data: the old ones are kept."
        )
        return
    source = st.selectbox("Versions of", sources, width=400) if len(sources) > 1 else sources[0]
    with st.spinner("Reading the earlier versions"), progress_bar():
        standings = earlier.standings(tab.project, tab.study, source)
    st.caption(
        "Each version is read against the present truth and priced at the present costs, "
        "with the thresholds that it last had. AP is the mean over the labels."
    )
    cost, precision = st.columns(2)
    with cost:
        title = f"Cost {earlier.cost_period(tab.settings)}"
        show_chart(cost_figure(standings, title), "Cost by version", "version-cost")
    with precision:
        show_chart(precision_figure(standings), "AP by version", "version-precision")
    for number in sorted({each.number for each in standings}, reverse=True):
        _version(tab, source, [each for each in standings if each.number == number])


def _version(tab: Tab, source: str, standings: list[earlier.Standing]) -> None:
    first, currency = standings[0], tab.settings.currency
    when = f"until {time_text(first.replaced)}" if first.replaced else "in use"
    figures = "; ".join(
        f"{each.model}: cost {money(each.cost, currency)}, AP {percent(each.average_precision)}"
        for each in standings
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        said = plain(without_flags(first.problem) or figures)
        st.markdown(f"**Version {first.number}**, {plain(when)}. {said}", width="stretch")
        help = "It becomes the newest version, with its thresholds. The one in use is kept."
        usable = first.replaced is not None and not first.problem
        if usable and st.button("Use it again", key=f"version-{first.number}", help=help):
            tab.work.show(earlier.bring_back(tab.project, source, first.number))
            st.rerun()
