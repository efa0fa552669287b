"""Keeps users' text as text where Streamlit would render Markdown."""

import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds links, :emoji:, :directives[] and arrows after escapes are removed.
_LIVE_AFTER_ESCAPING = re.compile(r"(:(?=\S)|@(?=\S)|(?<=www)\.|[<>-](?=[-=>])|~(?==))", re.I)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """For labels, captions, alerts, radio options and `st.markdown`; not for select boxes."""
    defused = _LIVE_AFTER_ESCAPING.sub(rf"{_WORD_JOINER}\1{_WORD_JOINER}", str(text))
    return _PUNCTUATION.sub(r"\\\1", " ".join(defused.split()))
