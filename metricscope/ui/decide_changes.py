"""The Decide page's section on what a model or decision fixes and breaks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from metricscope.audit.changes import Changed, changes
from metricscope.decide import single_choice
from metricscope.decide.recommendation import apply_recommendations
from metricscope.decide.record import read_decision
from metricscope.errors import InputError
from metricscope.formatting import money
from metricscope.items.query import to_link
from metricscope.items.selection import Change, Side
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.readers.files import InputFile
from metricscope.ui.controls import progress_bar, show_error
from metricscope.ui.opening import follow_links
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

_MOST_ROWS = 200
_CLEAR = 0.05
_LINK = "all:unset;outline:revert;cursor:pointer;text-decoration:underline"


def show_changes(tab: Tab) -> None:
    study = tab.study
    sides: dict[str, Callable[[], Side | None]] = {
        f"The model {model}": partial(Side, model) for model in study.models if model != tab.model
    }
    sides["The recommendation"] = partial(_recommended, tab)
    for name, saved in tab.project.decisions.items():
        sides[f"The saved decision {name}"] = partial(_under, tab, saved.settings)
    sides["A decision file"] = partial(_from_file, tab)
    chosen = st.selectbox("Compare with", list(sides), key="changes-against", width=320)
    if (against := sides[chosen]()) is None:
        return
    with progress_bar():
        found = changes(study, tab.settings, tab.model, against)
    follow_links(tab)
    st.markdown(plain(f"What {tab.model}, at the thresholds in use, fixes and breaks against it."))
    rows = [found.overall]
    for part in (found.labels, found.slices):
        rows += sorted(part, key=lambda each: (each.p, -abs(each.fixed - each.broken)))[:_MOST_ROWS]
    st.html(_table(rows, tab.settings.currency))
    cut = max(len(found.labels), len(found.slices)) > _MOST_ROWS
    st.caption(
        f"{_rule(tab)} Click a count to open its items. Costs are of the loaded items, at the "
        "present prices. The verdict is on the two counts, and allows for related items and for "
        "the number of labels and slices."
        + f" The {_MOST_ROWS} clearest labels and slices are shown."
        * cut
    )


def _rule(tab: Tab) -> str:
    if single_choice.is_on(tab.study, tab.settings):
        return (
            "A row is fixed when its top class becomes right, accepted or not, so another "
            "threshold changes only the cost."
        )
    if tab.study.item_scores(tab.model):
        return "A row is fixed when it becomes wholly right or, for one label, right on that label."
    return f"Each {tab.study.nouns.item} with fewer mistakes counts as fixed."


def _under(tab: Tab, settings: Settings) -> Side | None:
    choosing = single_choice.is_on(tab.study, settings)
    if choosing != single_choice.is_on(tab.study, tab.settings):
        state = "on" if choosing else "off"
        st.info(f"That decision has **One class a row** {state}. Switch it {state} to compare.")
        return None
    labels = (TOP_CLASS,) if choosing else tab.study.labels
    return Side(tab.model, tuple(settings.policies_of(tab.model, labels).items()))


def _recommended(tab: Tab) -> Side | None:
    settings = tab.project.copy().settings
    with progress_bar():
        if single_choice.is_on(tab.study, settings):
            single_choice.apply_choice(tab.study, tab.model, settings)
        else:
            apply_recommendations(tab.study, tab.model, settings, tab.study.labels)
    return _under(tab, settings)


def _from_file(tab: Tab) -> Side | None:
    upload = st.file_uploader("Decision to compare with", key="changes-file", max_upload_size=100)
    if upload is None:
        return None
    try:
        decision = read_decision(InputFile(upload.name, upload.getvalue()))
        settings, notes = decision.settings_for(tab.study)
    except InputError as error:
        show_error(error)
        return None
    for note in notes:
        st.warning(plain(note))
    return _under(tab, settings)


def _verdict(row: Changed) -> str:
    if not row.fixed and not row.broken:
        return "None fixed or broken"
    if row.p > _CLEAR:
        return "Could be chance"
    p = "p < 0.001" if row.p < 0.001 else f"p = {row.p:.2g}"
    return f"A real change ({p})"


def _table(rows: Sequence[Changed], currency: str) -> str:
    def count(row: Changed, change: Change, number: int) -> str:
        link = escape(to_link(replace(row.selection, change=change)))
        return f'<button style="{_LINK}" data-items="{link}">{number:,}</button>' if number else "0"

    def cells(row: Changed) -> list[str]:
        sign = "+" if row.cost > 0 else "-" if row.cost < 0 else ""
        return [
            escape(row.name),
            count(row, "fixed", row.fixed),
            count(row, "broken", row.broken),
            escape(sign + money(abs(row.cost), currency)),
            escape(_verdict(row)),
        ]

    titles = ("Label or slice", "Fixed", "Broken", "Change in cost", "Verdict")
    head = "".join(f'<th style="text-align:left">{title}</th>' for title in titles)
    body = "".join(f"<tr><td>{'</td><td>'.join(cells(row))}</td></tr>" for row in rows)
    table = f'<table style="width:100%"><tr>{head}</tr>{body}</table>'
    return f'<div tabindex="0" style="max-height:420px;overflow:auto">{table}</div>'
