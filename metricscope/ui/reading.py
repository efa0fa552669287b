"""How the loaded files were read, with every guess open to correction."""

from functools import partial
from textwrap import shorten

import streamlit as st

from metricscope.errors import Guess
from metricscope.formatting import listed, plural
from metricscope.ui.controls import bound
from metricscope.ui.loading import try_loading
from metricscope.ui.session import Tab
from metricscope.ui.text import plain

# The guesses that decide what the figures mean, and so are shown without a click.
_IN_HEADINGS = (
    *("truth-kind", "pred-kind", "truth-column", "score-column"),
    *("annotation-format", "class-names", "confidence-column", "match-on", "ignore-value"),
)


def show_summary(tab: Tab) -> None:
    study = tab.study
    items = plural(len(study.ids), study.nouns.item)
    lines = [
        f"**{study.nouns.title}** on {items}",
        f"**{plural(len(study.models), 'model')}:** {plain(listed(study.models))}",
        f"**{plural(len(study.labels), 'label')}:** {plain(listed(study.labels))}",
    ]
    if len(study.meta.columns):
        lines.append(f"**Metadata:** {plain(listed(study.meta.columns))}")
    with st.container(key="summary"):
        st.markdown("  \n".join(lines))
    if study.notes:
        st.warning("\n".join(f"- {plain(note)}" for note in study.notes))


def show_guesses(tab: Tab) -> None:
    if change := st.session_state.pop("choice", None):
        changed = {**tab.project.choices, **change}
        _reread(tab, {key: value for key, value in changed.items() if value})
    guesses = {guess.key: guess for guess in (*tab.study.guesses, *tab.study.rule_guesses())}
    st.caption("Open a section to see every guess, and to change it.")
    by_source: dict[str, list[Guess]] = {}
    for key, guess in guesses.items():
        by_source.setdefault(key.partition(":")[2], []).append(guess)
    for source, own in by_source.items():
        with st.expander(_heading(source, own), key=f"guesses-{source}"):
            _show_group(tab, own)
    if tab.project.choices and tab.project.dataset.example is None and st.button("Guess again"):
        _reread(tab, {})


def _heading(source: str, guesses: list[Guess]) -> str:
    name = {"": "All the files", "truth": "Truth", "meta": "Metadata"}.get(source, source)
    told = [
        f"{option.replace('-', ' ')}: {shorten(str(guess.value), 40, placeholder='…')}"
        for guess in guesses
        if (option := guess.key.partition(":")[0]) in _IN_HEADINGS
    ]
    return " · ".join([f"**{plain(name)}**", *map(plain, told)])


def _show_group(tab: Tab, guesses: list[Guess]) -> None:
    for first in range(0, len(guesses), 2):
        columns = st.columns(2, vertical_alignment="bottom")
        for column, guess in zip(columns, guesses[first : first + 2], strict=False):
            with column:
                _guess(tab, guess)


def _reread(tab: Tab, choices: dict[str, str]) -> None:
    try_loading(tab, lambda: tab.project.dataset.choosing(choices), keep_work=True)
    st.rerun()


def _guess(tab: Tab, guess: Guess) -> None:
    bound(
        partial(st.selectbox, options=guess.among) if guess.among else st.text_input,
        plain(guess.title),
        key=f"guess-{tab.revision}-{guess.key}",
        value=guess.value,
        store=lambda value: st.session_state.update(choice={guess.key: value}),
        help=plain(guess.why[:1].upper() + guess.why[1:]) or None,
    )
