"""How the loaded files were read, with every guess open to correction."""

from contextlib import suppress
from functools import partial

import streamlit as st

from metricscope.assets import filled
from metricscope.decide.typed import number_from, typed_text
from metricscope.errors import Guess
from metricscope.formatting import capitalised, listed, plural
from metricscope.ui.charts import show_view
from metricscope.ui.controls import bound
from metricscope.ui.loading import try_loading
from metricscope.ui.navigation import open_image
from metricscope.ui.questions import edit_map
from metricscope.ui.session import Tab
from metricscope.ui.text import plain
from metricscope.views.preview import image_preview
from metricscope.views.rewording import without_flags

_NUMBERS = ("min-area", "iou", "min-confidence")
_SOURCES = {"": "All the files", "truth": "Truth", "meta": "Metadata"}


def show_summary(tab: Tab) -> None:
    study = tab.study
    lines = [
        f"**{study.nouns.title}** on {plural(len(study.ids), study.nouns.item)}",
        *(
            f"**{plain(name)}:** {plain(study.origins.get(key, ''))}"
            for name, key in study.sources.items()
        ),
        f"**{plural(len(study.labels), 'label')}:** {plain(listed(study.labels))}",
    ]
    if len(study.meta.columns):
        lines.append(f"**Metadata:** {plain(listed(study.meta.columns))}")
    with st.container(key="summary"):
        st.markdown("  \n".join(lines))
    if notes := [note for note in study.notes if note not in study.warnings]:
        st.info("\n".join(f"- {plain(without_flags(note, study.guesses))}" for note in notes))


def show_preview(tab: Tab) -> None:
    if tab.study.previews:
        st.html(filled("preview.html", previews=tab.study.previews))
    if study := tab.images:
        st.caption(f"{plain(tab.model)} against the truth, at the thresholds in use:")
        view = image_preview(study, tab.model, tab.settings)
        show_view(view, "preview", on_event=lambda event: open_image(tab, *event["value"]))


def show_guesses(tab: Tab) -> None:
    if change := st.session_state.pop("choice", None):
        changed = {**tab.project.choices, **change}
        _reread(tab, {key: value for key, value in changed.items() if value})
    guesses = {guess.key: guess for guess in (*tab.study.guesses, *tab.study.rule_guesses())}
    for guess in guesses.values():
        if guess.answers and guess.key not in tab.project.choices:
            _offer(guess)
    st.caption("Open a section to see every guess, and to change it.")
    by_source: dict[str, list[Guess]] = {}
    for key, guess in guesses.items():
        by_source.setdefault(key.partition(":")[2], []).append(guess)
    for source, own in by_source.items():
        with st.expander(plain(_SOURCES.get(source, source)), key=f"guesses-{source}"):
            _show_group(tab, own)
    if tab.project.choices and tab.project.dataset.example is None and st.button("Guess again"):
        _reread(tab, {})


def _show_group(tab: Tab, guesses: list[Guess]) -> None:
    simple = [guess for guess in guesses if not guess.parts]
    for first in range(0, len(simple), 2):
        columns = st.columns(2, vertical_alignment="bottom")
        for column, guess in zip(columns, simple[first : first + 2], strict=False):
            with column:
                _guess(tab, guess)
    for guess in (guess for guess in guesses if guess.parts):
        key = f"guess-{tab.revision}-{guess.key}"
        answer = edit_map(guess, str(guess.value), key)
        settled = answer == guess.value and guess.key in tab.project.choices
        if st.button("Read it this way", key=f"{key}-use", disabled=settled):
            _reread(tab, {**tab.project.choices, guess.key: answer})


def _reread(tab: Tab, choices: dict[str, str]) -> None:
    try_loading(tab, lambda: tab.project.dataset.choosing(choices), keep_work=True)
    st.rerun()


def _choose(guess: Guess, value: str) -> None:
    if guess.key.partition(":")[0] in _NUMBERS:
        with suppress(ValueError):  # The reader says what is wrong with it.
            value = typed_text(number_from(value))
    st.session_state["choice"] = {guess.key: value}


def _offer(guess: Guess) -> None:
    """A question that did not stop the reading, and stands until it is answered."""
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{plain(guess.title)}?**", width="content")
        for value, words in guess.answers:
            key = f"offer-{guess.key}-{value}"
            st.button(plain(capitalised(words)), key=key, on_click=_choose, args=(guess, value))


def _guess(tab: Tab, guess: Guess) -> None:
    bound(
        partial(st.selectbox, options=guess.among) if guess.among else st.text_input,
        plain(guess.title),
        key=f"guess-{tab.revision}-{guess.key}",
        value=guess.value,
        store=partial(_choose, guess),
        help=plain(capitalised(guess.why)) or None,
    )
