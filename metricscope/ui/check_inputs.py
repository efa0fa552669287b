"""What the Check page is given: a decision, live scores and perhaps a labelled file."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar, cast

import streamlit as st

from metricscope.check.live import Live, read_scored
from metricscope.check.terms import Terms
from metricscope.decide.record import Decision, read_decision
from metricscope.errors import InputError
from metricscope.project.checks import Checking
from metricscope.readers.files import Files
from metricscope.ui.controls import show_error
from metricscope.ui.questions import ask
from metricscope.ui.rewording import question_of
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.ui.upload import release_uploads

T = TypeVar("T")


def checking_of(tab: Tab) -> Checking:
    return tab.project.checking.get(tab.model, Checking())


def change(tab: Tab, **changes: Any) -> None:
    tab.project.checking[tab.model] = replace(checking_of(tab), **changes)


def forget_answers(tab: Tab) -> None:
    key, answers = checking_of(tab).key, tab.project.answers
    for entry in [entry for entry in answers if entry[0] == key]:
        del answers[entry]
    change(tab, key=secrets.token_hex(8), draw=None)


def start_again(tab: Tab) -> None:
    forget_answers(tab)
    tab.project.checking[tab.model] = Checking(decision=checking_of(tab).decision)


def held(name: str, inputs: object, compute: Callable[[], T]) -> T:
    """The last result under this name, for as long as its inputs are equal: each answer reruns."""
    last = st.session_state.get(f"check-{name}")
    if last is None or last[0] != inputs:
        last = st.session_state[f"check-{name}"] = (inputs, compute())
    return cast(T, last[1])


@contextmanager
def asking(tab: Tab) -> Iterator[None]:
    """Bad input is shown, with its question if it has one, and the page goes on below it."""
    try:
        yield
    except InputError as error:
        if (question := question_of(error)) is None:
            show_error(error)
        elif answer := ask(error, question):
            change(tab, choices={**checking_of(tab).choices, question.key: answer})
            st.rerun()


def uploader(
    tab: Tab, field: str, title: str, several: bool = True, model: str | None = None
) -> None:
    """It fills that field of the check under way, or the field's entry for a `model`."""
    key = f"upload-check-{field}-{st.session_state.get('check-uploads', 0)}"
    given: Any = st.file_uploader(title, accept_multiple_files=several, key=key)
    if not given:
        return
    try:
        files = tab.work.keep((file.name, file) for file in (given if several else [given]))
    except InputError as error:
        show_error(error)
        return
    now = checking_of(tab)
    value = files if model is None else {**getattr(now, field), model: files}
    change(tab, **{field: value}, key=now.key or secrets.token_hex(8))
    st.session_state["check-uploads"] = st.session_state.get("check-uploads", 0) + 1
    release_uploads()
    st.rerun()


def named(files: Files) -> str:
    return plain(files[0].name if len(files) == 1 else f"{len(files):,} files")


def add_file(tab: Tab, field: str, title: str, help: str, several: bool = True) -> None:
    if not getattr(checking_of(tab), field):
        with st.popover(title, icon=":material/upload:", key=f"add-{field}"):
            uploader(tab, field, help, several)


def removers(tab: Tab) -> None:
    """They stand above whatever a bad file may stop."""
    for field in ("decision", "meta", "truth"):
        if files := getattr(checking_of(tab), field):
            title, changes = f"Remove {named(files)}", {field: ()}
            st.button(title, f"remove-{field}", on_click=change, args=(tab,), kwargs=changes)
    if checking_of(tab).seeds:
        st.button("Remove the seeds", on_click=change, args=(tab,), kwargs={"seeds": {}})


def lacking_seeds(tab: Tab, terms: Terms) -> list[str]:
    given = checking_of(tab).seeds
    return [model for model in terms.decision.seeds_of(terms.model) if model not in given]


def ask_for_seeds(tab: Tab, model: str) -> None:
    title = f"The masks of {plain(model)} on the same images. The recipe takes its seeds from them."
    uploader(tab, "seeds", title, model=model)


def terms_of(tab: Tab) -> Terms:
    checking, choices = checking_of(tab), tab.project.choices
    if not checking.decision:
        inputs = (tab.revision, tab.model, repr(tab.settings), dict(choices))
        return held(
            "terms", inputs, lambda: Terms(Decision.of(tab.study, tab.settings, choices), tab.model)
        )
    decision = held("decision", checking.decision, lambda: read_decision(checking.decision[0]))
    models = list(decision.document["models"])
    model = tab.model if tab.model in models else models[0]
    if len(models) > 1 and tab.model not in models:
        model = st.selectbox("Whose scores are these?", models, width=230)
    return held("terms", (checking.decision, model), lambda: Terms(decision, model))


def live_of(tab: Tab, terms: Terms) -> Live:
    now = checking_of(tab)
    reading = (now.live, now.meta, now.choices, now.decision, tab.revision, terms.model)
    scored = held("scored", reading, lambda: read_scored(terms, now.live, now.meta, now.choices))
    return held("live", (terms, scored), lambda: Live(terms, scored))


def ask_for_scores(tab: Tab, terms: Terms) -> None:
    if not terms.of_rows:
        uploader(tab, "live", "The model's masks or detections on some new images.")
        return
    uploader(tab, "live", "New scores from live use. They need no labels.")
    if (known := tab.project.live_files.get(tab.model)) is not None:
        changes = {"live": known.files, "choices": known.choices, "key": secrets.token_hex(8)}
        title = f"Use {named(known.files)}, from the Trust page"
        st.button(title, on_click=change, args=(tab,), kwargs=changes)


def other_scores(tab: Tab) -> None:
    title, icon = "Check other scores", ":material/restart_alt:"
    key = checking_of(tab).key
    if not any(entry[0] == key for entry in tab.project.answers):
        st.button(title, icon=icon, on_click=start_again, args=(tab,))
        return
    with st.popover(title, icon=icon):
        st.markdown(
            "Verdicts that you have seen are kept, but not the labels that you gave here. "
            "Download the sample first if you want them."
        )
        st.button("Discard the labels and start again", on_click=start_again, args=(tab,))
