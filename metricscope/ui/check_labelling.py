"""Drawing the rows, and labelling them on the Check page."""

import json
from functools import partial

import pandas as pd
import streamlit as st

from metricscope.check.live import Live
from metricscope.check.sample import USUAL_SIZE, Answers, draw_rows, fits, resized, sheet
from metricscope.decide.typed import amount_from
from metricscope.errors import InputError
from metricscope.exports import csv_bytes, download_name
from metricscope.project.checks import Answer, Draw
from metricscope.ui.check_inputs import add_file, change, checking_of, forget_answers
from metricscope.ui.components import component
from metricscope.ui.controls import show_error
from metricscope.ui.session import Tab

_KEY = "check-labeller"
_LONGEST_TEXT = 5000


def answers_of(tab: Tab) -> Answers:
    key = checking_of(tab).key
    own = ((row, each) for (owner, row), each in tab.project.answers.items() if owner == key)
    return {int(row): each.labels for row, each in own if row.isdecimal()}


def _size_box(title: str, usual: int) -> str:
    return st.text_input(title, str(usual), key=f"check-size-{title}", width=150)


def _size(text: str) -> int:
    try:
        size = amount_from(text)
    except ValueError:
        size = 0
    if size < 1 or size % 1:
        raise InputError("The number of rows", f"is {text!r}", "Give a whole number above 0.")
    return int(size)


def _other_files(tab: Tab, live: Live) -> None:
    help = "A sample that was labelled in a spreadsheet, or any file of these rows' true labels."
    add_file(tab, "truth", "Add a labelled file", help)
    if live.scored.texts is None:
        help = "The scores came with no text to label by. Add a table of their ids and texts."
        add_file(tab, "meta", "Add the rows' texts", help)


def _draw_form(tab: Tab, live: Live) -> None:
    st.markdown(
        "Whether the decision holds takes some true labels. The rows are drawn where a label "
        "tells most, so you need fewer than at random."
    )
    terms, labels = live.terms, list[str]()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        size = _size_box("Rows to label", USUAL_SIZE)
        if len(terms.judged) > 1:
            help = "The fewer labels, the more each labelled row tells about them."
            options = {"placeholder": "All labels", "help": help}
            labels = st.multiselect("For", terms.labels, width=340, **options)  # type: ignore[call-overload]
        wanted = st.button("Draw the rows", type="primary")
        _other_files(tab, live)
    if wanted:
        change(tab, draw=draw_rows(live, _size(size), labels))
        st.rerun()


def _store(tab: Tab) -> None:
    sent, checking = st.session_state.get(_KEY, {}).get("answers"), checking_of(tab)
    if not sent or sent["key"] != checking.key or checking.draw is None:
        return
    rows, labels = set(checking.draw.rows), checking.draw.labels
    for row, given in sent["given"]:
        if row in rows:
            chosen = None if given is None else tuple(n for i, n in enumerate(labels) if i in given)
            tab.project.answers[checking.key, str(row)] = Answer(chosen)


def _labeller(tab: Tab, live: Live, drawn: Draw, answers: Answers) -> None:
    rows, texts = list(drawn.rows), live.scored.texts
    shown = [None] * len(rows) if texts is None else texts.iloc[rows].tolist()
    content = {
        "key": checking_of(tab).key,
        "labels": drawn.labels,
        "oneEach": live.terms.settings.single_choice,
        "rows": [
            {"row": row, "id": name, "text": None if pd.isna(text) else text[:_LONGEST_TEXT]}
            for row, name, text in zip(rows, live.scored.ids[rows], shown, strict=True)
        ],
        "answers": [
            [row, None if given is None else [i for i, n in enumerate(drawn.labels) if n in given]]
            for row, given in answers.items()
        ],
    }
    data = {"json": json.dumps(content)}
    component("labeller.js")(key=_KEY, data=data, on_answers_change=partial(_store, tab))


def _draw_more(tab: Tab, live: Live, drawn: Draw) -> None:
    with st.popover("Draw more", icon=":material/add:", key=f"more-{len(drawn.rows)}"):
        if len(drawn.rows) < len(live.scored.ids):
            more = _size_box("More rows", 100)
            if st.button("Add them to the sample", type="primary"):
                try:
                    change(tab, draw=resized(live, drawn, len(drawn.rows) + _size(more)))
                    st.rerun()
                except InputError as error:
                    show_error(error)
        st.button("Discard the labels and draw again", on_click=forget_answers, args=(tab,))


def show_labelling(tab: Tab, live: Live) -> Draw | None:
    """Returns the draw once its verdicts are wanted. They are hidden so as not to sway anyone."""
    if (drawn := checking_of(tab).draw) is None:
        _draw_form(tab, live)
        return None
    if not fits(live, drawn):
        st.warning("The rows were drawn for a decision with other labels. Go back to that one, or:")
        st.button("Discard the labels and draw again", on_click=forget_answers, args=(tab,))
        return None
    answers = answers_of(tab)
    _labeller(tab, live, drawn, answers)
    wanted = all(row in answers for row in drawn.rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        state = repr((checking_of(tab).key, drawn.rows, answers)).encode()
        st.download_button(
            "Download the sample",
            lambda: csv_bytes(sheet(live, drawn, answers)),
            download_name("sample", ".csv", state),
            "text/csv",
            key="check-sample",
            help="To label in a spreadsheet. It holds the labels given so far.",
            icon=":material/download:",
            on_click="ignore",
        )
        _other_files(tab, live)
        _draw_more(tab, live, drawn)
        if not wanted:
            help = "Stopping as soon as you like a verdict makes a wrong one likelier."
            wanted = st.toggle("Show the verdicts so far", help=help)
    return drawn if wanted and any(row in answers for row in drawn.rows) else None
