"""How the loaded files were read, with every guess open to correction."""

from functools import partial

import streamlit as st

from metricscope.errors import Guess
from metricscope.formatting import plural
from metricscope.glossary import TERMS
from metricscope.readers.reading import listed
from metricscope.study.images import ImageStudy
from metricscope.ui.controls import bound
from metricscope.ui.loading import try_loading
from metricscope.ui.text import plain
from metricscope.workspace import Workspace

_KINDS = {"labels": "Labels and scores", "masks": "Masks", "detections": "Detections"}


def show_summary(work: Workspace) -> None:
    study = work.study
    items = plural(len(study.ids), "row" if study.kind == "labels" else "image")
    lines = [
        f"**{_KINDS[study.kind]}** on {items}",
        f"**{plural(len(study.models), 'model')}:** {plain(listed(study.models))}",
        f"**{plural(len(study.labels), 'label')}:** {plain(listed(study.labels))}",
    ]
    if len(study.meta.columns):
        lines.append(f"**Metadata:** {plain(listed(study.meta.columns))}")
    with st.container(key="summary"):
        st.markdown("  \n".join(lines))
    if study.notes:
        st.warning("\n".join(f"- {plain(note)}" for note in study.notes))


def show_guesses(work: Workspace) -> None:
    if change := st.session_state.pop("choice", None):
        changed = {**work.dataset.inputs.choices, **change}
        _reread(work, {key: value for key, value in changed.items() if value})
    guesses = {guess.key: guess for guess in (*work.study.guesses, *_object_rules(work))}
    columns = st.columns(2)
    for number, guess in enumerate(guesses.values()):
        with columns[number % 2]:
            _guess(work, guess)
    if work.dataset.inputs.choices and work.dataset.example is None and st.button("Guess again"):
        _reread(work, {})


def _reread(work: Workspace, choices: dict[str, str]) -> None:
    try_loading(work, lambda: work.with_choices(choices), keep_work=True)
    st.rerun()


def _guess(work: Workspace, guess: Guess) -> None:
    bound(
        partial(st.selectbox, options=guess.among) if guess.among else st.text_input,
        plain(guess.title),
        key=f"guess-{work.revision}-{guess.key}",
        value=guess.value,
        store=lambda value: st.session_state.update(choice={guess.key: value}),
        help=plain(guess.why[:1].upper() + guess.why[1:]) or None,
    )


def _object_rules(work: Workspace) -> list[Guess]:
    if not isinstance(work.study, ImageStudy):
        return []
    rules = work.study.rules
    guesses = [Guess("iou", "IoU for a match (0.5 to 0.95)", f"{rules.iou:g}", (), TERMS["iou"])]
    if work.study.kind == "masks":
        corners = "With 8, pixels that touch at a corner are one object; with 4 they are two."
        specks = "Smaller specks are not counted as objects."
        guesses += [
            Guess("connectivity", "Connectivity", str(rules.connectivity), ("4", "8"), corners),
            Guess("min-area", "Fewest pixels in an object", str(rules.min_area), (), specks),
        ]
    return guesses
