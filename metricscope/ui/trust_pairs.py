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
    noun = tab.study.nouns.item
    st.caption(
        f"Darker is worse, and a blank cell has nothing to measure. A cell may rest on few "
        f"{noun}s: point at it to see how many, or click to open them."
    )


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
        curves = [*zip(found.curves(), theirs, strict=True)]
        show_gap(tab, pair[0], curves, measure, other, behind, pair[1])


def show_gap(
    tab: Tab,
    along: Condition,
    curves: Sequence[tuple[Degradation, Degradation]],
    measure: Measure,
    other: str,
    behind: Callable[[Sequence[int]], Selection],
    split: Condition | None = None,
) -> None:
    """Each of `curves` is the model's and the other's, named after its level of any `split`."""
    gaps, lines = {}, []
    for ours, theirs in curves:
        gaps[ours.model], levels = gap(ours.curve, theirs.curve)
        if levels:
            where = joined([along.levels[level] for level in levels], last="or")
            part = "" if split is None else f"{split.name} is {ours.model} and "
            lines.append(
                f"{tab.model} is clearly behind {other} where {part}{along.name} is {where}."
            )
    lines = lines or [f"{tab.model} is nowhere clearly behind {other}."]
    st.markdown("  \n".join(map(plain, lines)))
    show_chart(
        gap_figure(along, gaps, measure),
        f"The gap to {other}: under zero, {tab.model} is behind",
        "gap",
        on_click=lambda point: open_items(tab, behind(point)),
    )
