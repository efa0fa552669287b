"""The lower part of the Trust page, where the evidence can be looked into."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from metrics_core.measures import Measure
from metricscope.audit.crossing import partners, stress_pair
from metricscope.audit.drift import label_rates, mix
from metricscope.audit.findings import Finding
from metricscope.audit.results import Results
from metricscope.audit.run import Audit
from metricscope.audit.slices import by_slice, degradation, slice_unit, sliceable
from metricscope.catalogue import title_of
from metricscope.glossary import TERMS
from metricscope.items.conditions import Condition
from metricscope.items.figures import at_level
from metricscope.items.properties import conditions, group_condition, sampling_conditions
from metricscope.ui import controls
from metricscope.ui.charts import show_chart, show_view
from metricscope.ui.opening import open_items
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.ui.trust_items import show_suspects, show_tail
from metricscope.ui.trust_pairs import show_gap, show_heat, show_split
from metricscope.views import panels
from metricscope.views.boundary import boundary_title
from metricscope.views.figures import trust as figures

_TAIL, _SLICES, _DEGRADATION = "Long tail", "Slices", "Degradation"
_SHORTCUTS, _SUSPECTS = "Shortcuts and drift", "Labelling mistakes"
_ALL = "All labels"


def show_evidence(tab: Tab, audit: Audit) -> None:
    """It opens on whatever bears on the first finding."""
    lead = next((each for each in audit.findings if each.status == "flagged"), None)
    views: dict[str, Callable[[Tab, Finding | None], None]] = {
        _TAIL: lambda tab, _: show_tail(tab, _pick_label(tab, None, "tail")),
        _SLICES: _show_slices,
        _DEGRADATION: _show_degradation,
        _SHORTCUTS: _show_shortcuts,
        _SUSPECTS: lambda tab, _: show_suspects(tab, _pick_label(tab, None, "suspects")),
    }
    first = _first_view(tab, lead)
    view = st.segmented_control(
        "Look closer",
        views,
        default=first,
        required=True,
        key=f"evidence-{tab.revision}",
        bind="query-params",
    )
    with st.container(key="trust-evidence"):
        views[view or first](tab, lead)


def _first_view(tab: Tab, lead: Finding | None) -> str:
    if stress_pair(tab.study):
        return _DEGRADATION
    if lead is not None and lead.check in ("shortcut", "drift"):
        return _SHORTCUTS
    named = (each for each in conditions(tab.study) if lead and each.name == lead.column)
    condition = next(named, None)
    return _TAIL if condition is None else _DEGRADATION if condition.ordered else _SLICES


def _pick(tab: Tab, title: str, among: Sequence[str], first: str | None, key: str) -> int:
    """By position, so that a user's own name can never be taken for one of ours."""
    index = among.index(first) if first in among else 0
    key = f"{title}-{key}-{tab.revision}"
    return st.selectbox(
        title, range(len(among)), index, among.__getitem__, key, width=230, bind="query-params"
    )


def _pick_label(tab: Tab, lead: Finding | None, key: str) -> str | None:
    labels = tab.study.labels
    if len(labels) == 1:
        return labels[0]
    return (None, *labels)[_pick(tab, "Label", (_ALL, *labels), lead.label if lead else None, key)]


def _pick_condition(
    tab: Tab, among: Sequence[Condition], lead: Finding | None, key: str
) -> Condition:
    names = [condition.name for condition in among]
    return among[_pick(tab, "Column", names, lead.column if lead else None, key)]


def _pick_second(
    tab: Tab, title: str, condition: Condition, first: str | None = None
) -> Condition | None:
    if not (among := partners(tab.study, condition)):
        return None
    names = ["Nothing", *(each.name for each in among)]
    return (None, *among)[_pick(tab, title, names, first, condition.name)]


def _pick_other(tab: Tab) -> str | None:
    """Today's process, unless the user picks another."""
    if not (others := [model for model in tab.study.models if model != tab.model]):
        return None
    names = ["Nobody", *others]
    return (None, *others)[_pick(tab, "Gap to", names, tab.settings.today, tab.model)]


def _pick_measure(tab: Tab, among: Sequence[Measure], key: str) -> Measure:
    return among[_pick(tab, "Measure", [*map(title_of, among)], None, f"{key}-{len(among)}")]


def _show_slices(tab: Tab, lead: Finding | None) -> None:
    study, settings = tab.study, tab.settings
    among = [*conditions(study), *filter(None, [group_condition(study)])]
    if not among:
        st.info("There is nothing to slice by. Add a table of metadata on the Data page.")
        return
    with st.container(horizontal=True):
        condition = _pick_condition(tab, among, lead, "slices")
        label = _pick_label(tab, lead, "slices")
        measure = _pick_measure(tab, sliceable(study, label), "slices")
        second = _pick_second(tab, "Crossed with", condition)
    if second is not None:
        show_heat(tab, (condition, second), measure, label)
        return
    name = title_of(measure)
    title = boundary_title(study, measure, settings.tolerance) if measure.of_boundaries else name
    found = by_slice(study, tab.model, settings, condition, measure, label)
    floor = settings.floor if measure is study.floor_measure else None
    levels = int(np.count_nonzero(condition.sizes))
    shown = min(levels, figures.MOST_LEVELS)
    show_chart(
        figures.slices_figure(condition, found, measure, floor),
        f"{title} by {condition.name}" + (f": the worst {shown} of {levels:,}" * (shown < levels)),
        "slices",
        TERMS[measure.key],
        height=90 + 24 * shown,
        on_click=lambda level: open_items(tab, at_level(tab.model, label, condition, level)),
    )
    unit = study.nouns.unit_name(slice_unit(study, settings, measure))
    st.caption(
        f"Lines are 95% intervals; a slice too small to have one is a bare dot. In brackets: its "
        f"number of {study.nouns.item}s. Click a dot to open them."
        + (f" It is taken on {unit}." if study.units else "")
    )
    table = {"level": condition.levels, "items": condition.sizes, name: found.value}
    table |= {"low": found.low, "high": found.high}
    controls.download_table(pd.DataFrame(table).query("items > 0"), "slices", "Every slice as CSV")


def _show_degradation(tab: Tab, lead: Finding | None) -> None:
    study = tab.study
    among = [condition for condition in conditions(study) if condition.ordered > 1]
    if not among:
        st.info("These curves need a metadata column that has an order, such as a number or date.")
        return
    with st.container(horizontal=True):
        stress = stress_pair(study)
        first = stress[0].name if stress else lead.column if lead else None
        condition = among[_pick(tab, "Column", [c.name for c in among], first, "degradation")]
        second = _pick_second(tab, "Split by", condition, stress[1].name if stress else None)
        label = _pick_label(tab, lead, "degradation")
        rising = [each for each in sliceable(study, label) if each.better == "higher"]
        measure = _pick_measure(tab, rising, "degradation")
        other = _pick_other(tab)
    if second is not None:
        show_split(tab, (condition, second), measure, label, other)
        return
    curves = [degradation(study, m, tab.settings, condition, measure, label) for m in study.models]
    st.markdown("  \n".join(plain(curve.summary) for curve in curves))
    show_chart(
        figures.degradation_figure(condition, curves, measure),
        f"{title_of(measure)} against {condition.name}",
        "degradation",
        TERMS[measure.key],
        height=320,
        on_click=lambda point: open_items(
            tab, at_level(study.models[point[0]], label, condition, point[1])
        ),
    )
    st.caption(
        "A model breaks where it falls for good under your floor or, with none, under three "
        "quarters of its usual result. Shading is the 95% interval. "
        f"Click a point to open its {study.nouns.item}s."
    )
    if other is not None:
        ours, theirs = (curves[study.models.index(model)] for model in (tab.model, other))
        show_gap(
            tab,
            condition,
            [(ours, theirs)],
            measure,
            other,
            lambda point: at_level(tab.model, label, condition, point[1]),
        )


def _show_shortcuts(tab: Tab, lead: Finding | None) -> None:
    study, live = tab.study, tab.project.live_sample(tab.study, tab.model)
    among = sampling_conditions(study)
    if not among:
        st.info("Shortcuts cannot be tested for without metadata. Add a table on the Data page.")
        return
    with st.container(horizontal=True):
        condition = _pick_condition(tab, among, lead, "shortcuts")
        first = lead.label if lead else None
        label = study.labels[_pick(tab, "Label", study.labels, first, "shortcuts")]
    rates = label_rates(Results.of(study, tab.model, tab.settings), condition, label, live)
    help = "A label that keeps to one level lets a model learn the level in place of the label."
    charts = [
        panels.Chart(f"Where {label} turns up", figures.rates_figure(condition, *rates), help)
    ]
    counts = None if live is None else mix(condition, live)
    if counts is not None:
        help = "In a fair sample, the two bars of each pair are about the same height."
        charts.append(panels.Chart("Labelled against live", figures.mix_figure(counts), help))
    show_view(panels.view([charts]), "shortcuts")
    if counts is None:
        st.caption(
            "Labelled data alone cannot tell a real peak from biased labelling. That takes live "
            "data with this column: add it at the top of the page."
        )
