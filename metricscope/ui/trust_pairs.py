"""Trust's charts of two columns at once, and of the gap to people or another model."""

from collections.abc import Callable, Sequence

import streamlit as st

from metrics_core.measures import Measure
from metricscope.audit.crossing import cross, gap
from metricscope.audit.slices import Degradation
from metricscope.catalogue import title_of
from metricscope.formatting import joined
from metricscope.items.conditions import Condition
from metricscope.items.selection import Selection
from metricscope.ui.charts import show_chart
from metricscope.ui.opening import open_items
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.figures.crossing import gap_figure, heat_figure, split_figure

Pair = tuple[Condition, Condition]


def show_heat(tab: Tab, pair: Pair, measure: Measure, label: str | None) -> None:
    found = cross(tab.study, tab.model, tab.settings, pair, measure, label)
    show_chart(
        heat_figure(found, measure),
        f"{title_of(measure)} by {pair[0].name} and {pair[1].name}",
        "crossed",
        height=160 + 28 * len(pair[1].levels),
        on_click=lambda cell: open_items(tab, found.selection(tab.model, label, *cell)),
    )
    st.caption(f"Darker is worse. Click a cell to open its {tab.study.nouns.item}s.")


def show_split(
    tab: Tab, pair: Pair, measure: Measure, label: str | None, other: str | None
) -> None:
    found = cross(tab.study, tab.model, tab.settings, pair, measure, label)

    def behind(point: Sequence[int]) -> Selection:
        return found.selection(tab.model, label, found.rows[point[0]], point[1])

    show_chart(
        split_figure(found, measure),
        f"{title_of(measure)} of {tab.model} against {pair[0].name}, by {pair[1].name}",
        "split",
        height=320,
        on_click=lambda point: open_items(tab, behind(point)),
    )
    st.caption(f"Shading is the 95% interval. Click a point to open its {tab.study.nouns.item}s.")
    if other is not None:
        theirs = cross(tab.study, other, tab.settings, pair, measure, label).curves()
        show_gap(tab, pair[0], [*zip(found.curves(), theirs, strict=True)], measure, other, behind)


def show_gap(
    tab: Tab,
    along: Condition,
    curves: Sequence[tuple[Degradation, Degradation]],
    measure: Measure,
    other: str,
    behind: Callable[[Sequence[int]], Selection],
) -> None:
    """Each of `curves` is the model's, and the other's."""
    gaps, lines = {}, []
    for ours, theirs in curves:
        gaps[ours.model], levels = gap(ours.curve, theirs.curve)
        if levels:
            where = joined([along.levels[level] for level in levels])
            lines.append(f"{ours.model}: clearly behind {other} where {along.name} is {where}.")
    lines = lines or [f"{tab.model} is nowhere clearly behind {other}."]
    st.markdown("  \n".join(map(plain, lines)))
    show_chart(
        gap_figure(along, gaps, measure),
        f"The gap to {other}: under zero, {tab.model} is behind",
        "gap",
        on_click=lambda point: open_items(tab, behind(point)),
    )
