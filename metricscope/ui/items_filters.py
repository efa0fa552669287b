"""The Items page's filters."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from metricscope.decide.single_choice import is_offered
from metricscope.decide.typed import number_from
from metricscope.items.listing import Listing
from metricscope.items.selection import Selection, Span
from metricscope.items.wording import ZONE_NAMES, filters, outcome_names, truth_names
from metricscope.project.settings import TOP_CLASS
from metricscope.ui import controls
from metricscope.ui.items_address import change, show
from metricscope.ui.items_columns import column_filter
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

_SORTS = {
    "cost": "Costliest first",
    "highest": "Highest score first",
    "lowest": "Lowest score first",
    "file": "As in the files",
}


def _choice(title: str, names: Mapping[Any, str], now: Any, store: Any, **options: Any) -> None:
    """By position, so that a user's own name can never be taken for one of ours."""
    values, texts = list(names), list(names.values())
    controls.bound(
        st.selectbox,
        title,
        range(len(values)),
        format_func=texts.__getitem__,
        key=f"items-{title}-{hash(tuple(texts))}",
        value=values.index(now) if now in values else 0,
        store=lambda at: store(values[at]),
        **{"width": 170, **options},
    )


def _part(tab: Tab, now: Selection, title: str, field: str, names: Mapping[Any, str]) -> None:
    _choice(title, names, getattr(now, field), lambda value: change(tab, **{field: value}))


def main_filters(tab: Tab, listing: Listing) -> None:
    study, judging, now = tab.study, listing.judging, listing.selection
    if len(study.models) > 1:
        models = {model: model for model in study.models}
        _choice("Model", models, now.model, partial(_choose_model, tab))
    if len(study.labels) > 1:
        scopes: dict[str | None, str] = {None: "All labels"}
        scopes |= {TOP_CLASS: "The top class"} if is_offered(study) else {}
        scopes |= {label: label for label in study.labels}
        _choice("Label", scopes, now.label, partial(_choose_label, tab, now), width=210)
    if study.units:
        units = {unit: study.nouns.unit_name(unit).capitalize() for unit in study.units}
        _choice("Count", units, judging.unit, partial(_choose_unit, tab, now), width=120)
    _part(tab, now, "Outcome", "outcome", {None: "Any", **outcome_names(judging)})
    if judging.has_zones or now.zone is not None:
        _part(tab, now, "Zone", "zone", {None: "Any", **ZONE_NAMES[judging.is_choice]})
    controls.bound(
        st.text_input,
        "Search",
        key="items-search",
        value=now.search,
        store=lambda text: change(tab, search=text),
        placeholder="in the ids" if study.text_column is None else "in the text and ids",
        help="Finds exactly these characters, in capitals or not.",
        width=190,
    )
    _part(tab, now, "Order", "sort", _SORTS)
    with st.popover("More filters", icon=":material/filter_list:"):
        _more_filters(tab, listing)


def _choose_model(tab: Tab, model: str) -> None:
    change(tab, policies=())
    tab.model = model


def _choose_label(tab: Tab, now: Selection, label: str | None) -> None:
    parts: dict[str, Any] = {"label": label}
    if label in tab.study.labels:
        tab.label = label
    if (label == TOP_CLASS) != (now.label == TOP_CLASS):
        parts |= {"zone": None, "truth": None}
        if now.outcome in ("tp", "fp", "fn", "tn"):
            parts["outcome"] = "wrong" if now.outcome in ("fp", "fn") else "right"
    change(tab, **parts)


def _choose_unit(tab: Tab, now: Selection, unit: str) -> None:
    change(tab, unit=unit, outcome=None if now.outcome == "tn" else now.outcome)


def _more_filters(tab: Tab, listing: Listing) -> None:
    study, now = tab.study, listing.selection
    with st.container(horizontal=True):
        if not study.is_hard(now.model):
            _score_boxes(tab, now)
        having, lacking = truth_names(listing.judging, now)
        _part(tab, now, "Truth", "truth", {None: "Any", True: having, False: lacking})
    if (confusion := study.class_confusion(now.model)) is not None:
        classes = {None: "Any"} | {name: name for name in confusion.classes}
        with st.container(horizontal=True):
            _part(tab, now, "True class", "true_class", classes)
            _part(tab, now, "Top class", "top_class", classes)
    column_filter(tab, now)


def _score_boxes(tab: Tab, now: Selection) -> None:
    span = now.scores or Span()

    def store(end: str, text: str) -> None:
        value = number_from(text) if text.strip() else getattr(Span(), end)
        wanted = replace(span, **{end: value})
        change(tab, scores=None if wanted == Span() else wanted)

    for end, title in (("low", "Score from"), ("high", "Score under")):
        controls.number_box(
            title,
            key=f"items-score-{end}",
            value=value if math.isfinite(value := getattr(span, end)) else None,
            store=partial(store, end),
            placeholder="any",
            width=130,
        )


def filters_in_force(listing: Listing) -> None:
    """Each is a button that removes it."""
    now, chips = listing.selection, list(filters(listing))
    for at, (text, without) in enumerate(chips):
        st.button(
            plain(text),
            icon=":material/close:",
            help="Remove this filter",
            key=f"items-filter-{at}",
            on_click=show,
            args=(without,),
        )
    bare = Selection(now.model, now.label, unit=now.unit, sort=now.sort)
    if now != bare:
        st.button("Clear the filters", type="tertiary", on_click=show, args=(bare,))
