"""What a page shows in place of a traceback."""

from html import escape
from urllib.parse import urlencode

import streamlit as st

from metricscope.errors import InputError
from metricscope.ui.controls import show_error

# Links, not buttons: they start the tab afresh, so that whatever it remembered cannot fail again.
_WAYS_ON = (
    '<p data-testid="page-fault"><a href="?{query}">Open this page again</a>, or '
    '<a href="data?{query}">go to the Data page</a>.</p>'
)


def show_fault(error: Exception) -> bool:
    """For an error that a script or a callback did not catch. Streamlit has logged it already."""
    if isinstance(error, InputError):
        show_error(error)
    else:
        st.error(
            "Something went wrong in Metricscope, and this page could not be finished. Your data "
            "and settings are kept. The details are in the terminal that runs it.",
            icon=":material/error:",
        )
    which = {name: st.query_params[name] for name in ("project", "data") if name in st.query_params}
    st.html(_WAYS_ON.format(query=escape(urlencode({**which, "reloaded": 1}))))
    return True
