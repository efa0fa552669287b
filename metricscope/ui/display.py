"""The controls by which the user chooses what is shown."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from metrics_core.measures import MEASURES, NSD, SPECIFICITY, Measure
from metricscope.catalogue import Place, title_of
from metricscope.formatting import joined
from metricscope.project.display import leading
from metricscope.ui.controls import bound
from metricscope.ui.purpose import tolerance_input
from metricscope.ui.session import Tab
from metricscope.views.counts import threshold_measures
from metricscope.views.ranking import model_measures
from metricscope.views.subject import Subject

_SCALES = {"Automatic": None, "Even": False, "Log-odds": True}


def _change(tab: Tab, field: str, value: Any) -> None:
    tab.project.display = replace(tab.project.display, **{field: value})


def _switch(tab: Tab, widget: Callable[..., Any], label: str, field: str, **options: Any) -> None:
    value, store = getattr(tab.project.display, field), partial(_change, tab, field)
    bound(widget, label, key=f"show-{field}", value=value, store=store, **options)


def measure_picker(tab: Tab, place: Place, among: Sequence[Measure]) -> list[Measure]:
    """A choice of a measure that does not apply just now is kept for when it does."""
    display = tab.project.display
    first = leading(among, tab.settings.purpose)
    among = [each for each in among if each not in first]
    shown = display.shown(place, among)
    kept = [each.key for each in display.shown(place, MEASURES.values()) if each not in among]
    bound(
        st.pills,
        "Measures",
        [measure.key for measure in among],
        selection_mode="multi",
        format_func=lambda key: title_of(MEASURES[key]),
        key=f"show-{place}-{len(among)}-{tab.settings.purpose}",
        value=[measure.key for measure in shown],
        store=lambda keys: _change(tab, place, (*keys, *kept)),
    )
    if first:
        names = joined([*map(title_of, first)], len(first))
        st.caption(f"Always first, as the masks are for {tab.settings.purpose}: {names}.")
    if NSD in (*first, *shown):
        tolerance_input(tab)
    return [*first, *shown]


def threshold_choices(tab: Tab, subject: Subject) -> None:
    with st.popover("Show", icon=":material/visibility:"):
        measure_picker(tab, "threshold", [*threshold_measures(subject), *model_measures(tab.study)])
        possible = SPECIFICITY in subject.measures
        why = None if possible else "It needs true negatives, which objects do not have."
        _switch(
            tab, st.toggle, "ROC in place of the PR curve", "roc", disabled=not possible, help=why
        )
        if subject.can_stretch:
            bound(
                st.segmented_control,
                "Threshold axis and slider",
                list(_SCALES),
                required=True,
                key="show-log-odds",
                value=next(n for n, is_on in _SCALES.items() if is_on is subject.display.log_odds),
                store=lambda name: _change(tab, "log_odds", _SCALES[name]),
                help="Log-odds stretches the ends, near 0 and 1. Automatic uses it where the "
                "recommendation is near an end.",
            )
        if len(tab.study.models) > 1:
            _switch(tab, st.toggle, "Other models on the charts", "other_models")
