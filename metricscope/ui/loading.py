"""Reading files from a page: progress, and a way forward when it fails."""

from collections.abc import Callable

import streamlit as st

from metricscope.errors import InputError
from metricscope.project.project import Dataset
from metricscope.server.workspace import Attempt
from metricscope.ui.controls import progress_bar, show_error
from metricscope.ui.questions import ask
from metricscope.ui.rewording import question_of
from metricscope.ui.session import Tab


def try_loading(tab: Tab, prepare: Callable[[], Dataset], keep_work: bool) -> bool:
    """Whether it loaded. If not, the workspace keeps its study and records the attempt."""
    dataset = None
    try:
        with st.spinner("Reading the files"), progress_bar():
            dataset = prepare()
            tab.work.load(dataset, keep_work)
    except InputError as error:
        # Without its traceback, which would keep the half-read arrays alive.
        tab.work.fail(Attempt(dataset, keep_work, InputError(*error.args)))
        st.toast("Not loaded. The reason is at the top of the Data page.", icon=":material/error:")
        return False
    if not keep_work:
        tab.settle_in()
    return True


def show_attempt(tab: Tab) -> bool:
    """Show why the last load failed, and ask its question. True if an answer loaded the data."""
    attempt = tab.work.attempt
    if attempt is None:
        return False
    error, dataset = attempt.error, attempt.dataset
    question = None if dataset is None else question_of(error)
    if question is None:
        show_error(error)
    answer = question and ask(error, question)
    st.caption("Nothing was lost: the data that was loaded before is still in place.")
    if not (answer and question and dataset):
        return False
    answered = dataset.choosing({**dataset.inputs.choices, question.key: answer})
    if not try_loading(tab, lambda: answered, attempt.keeps_work):
        st.rerun()
    return True
