"""Putting a reader's question to the user."""

import pandas as pd
import streamlit as st

from metricscope.errors import Guess, InputError
from metricscope.formatting import capitalised
from metricscope.readers.mapping import map_text, parse_map
from metricscope.ui.controls import show_error
from metricscope.ui.text import plain

_MOST_PICKERS = 12
_UNUSED = "(not used)"


def ask(error: InputError, question: Guess) -> str | None:
    """Show the doubt, and return the answer once it is confirmed."""
    # An error's own choices stand in for its fix.
    fix = "Choose below." if error.question else error.fix
    show_error(InputError(error.file, error.cause, fix, error.place))
    title, key = plain(question.title), f"answer-{question.key}"
    with st.container(horizontal=True):
        for value, words in question.answers:
            if st.button(plain(f"Read it {words}"), key=f"{key}-{value}"):
                return value
    if question.answers and not question.parts and len(question.answers) == len(question.among):
        return None
    answer: str | None
    if question.parts:
        start = question.answers[0][0] if question.answers else question.value
        answer = edit_map(question, start or "", key)
    elif question.among:
        answer = st.selectbox(title, question.among, index=None, key=key, width=360)
    else:
        answer = st.text_input(title, key=key, help=plain(capitalised(question.why)), width=360)
    return answer if st.button("Read it this way", type="primary", disabled=not answer) else None


def edit_map(guess: Guess, start: str, key: str) -> str:
    """A choice of label for each part, as the option's value."""
    mapping = dict.fromkeys(guess.parts) | parse_map(start, guess.parts, guess.among)
    st.markdown(f"**{plain(guess.title)}**", help=plain(capitalised(guess.why)))
    if len(mapping) > _MOST_PICKERS:
        table = pd.DataFrame({"In the file": [*mapping], "Label": [*mapping.values()]})
        choices = {"Label": st.column_config.SelectboxColumn(options=guess.among)}
        edited = st.data_editor(
            table,
            key=key,
            hide_index=True,
            disabled=["In the file"],
            column_config=choices,
            placeholder=_UNUSED,
        )
        labels = (None if pd.isna(label) else label for label in edited["Label"])
        return map_text(dict(zip(mapping, labels, strict=True)))
    options = [*guess.among, None]
    with st.container(horizontal=True):
        for part, label in mapping.items():
            place = st.selectbox(
                plain(part),
                range(len(options)),
                options.index(label),
                lambda at: options[at] or _UNUSED,
                f"{key}-{part}",
                width=190,
            )
            mapping[part] = options[place]
    return map_text(mapping)
