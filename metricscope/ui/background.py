"""Slow work that carries on while a page is drawn, used and drawn again."""

import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Generic, TypeVar

import streamlit as st

from metricscope.progress import progress, watched_by
from metricscope.project.project import Project
from metricscope.ui.session import Tab

T = TypeVar("T")
# How long a page waits for the whole of its results before it shows a part of them.
FIRST_LOOK_SECONDS = 0.25
_REPORT_SECONDS = 0.05


class _UnwantedError(Exception):
    pass


class Job(Generic[T]):
    """Work that fills the study's memory, and yields `parts` that can be shown before it ends.

    It stops at its next report of progress once nothing holds it, or it is no longer `wanted`.
    It keeps no error: a page meets the same one when it asks for the result.
    """

    def __init__(self, work: Callable[[], Iterable[T]], wanted: Callable[[], bool]) -> None:
        parts: list[T] = []
        self.parts = parts
        self.latest: tuple[str, int, int] | None = None
        self._ended = ended = threading.Event()
        held = weakref.ref(self)

        def report(task: str, done: int, total: int) -> None:
            if (job := held()) is None or not wanted():
                raise _UnwantedError
            job.latest = task, done, total

        def run() -> None:
            try:
                with suppress(Exception), watched_by(report):
                    for part in work():
                        parts.append(part)
            finally:
                ended.set()

        threading.Thread(target=run, daemon=True).start()

    @property
    def ended(self) -> bool:
        return self._ended.is_set()

    def ends_soon(self) -> bool:
        return self._ended.wait(FIRST_LOOK_SECONDS)

    def follow(self, until: Callable[[], bool] = lambda: False) -> None:
        """Wait for the end, and pass its progress on to whoever watches this thread."""
        while not (until() or self._ended.wait(_REPORT_SECONDS)):
            if self.latest:
                progress(*self.latest)


def job_for(
    tab: Tab, page: str, work: Callable[[Project], Iterable[T]], about: object = None
) -> Job[T]:
    """The page's job, begun afresh only if the data, the model, a setting or `about` has changed.

    `work` gets a copy of the project, which the user may go on changing.
    """
    workspace, revision, project = tab.work, tab.revision, tab.project.copy()
    live = project.live_files.get(tab.model)
    key = (revision, tab.model, project.settings, live and weakref.ref(live), about)
    job: Job[T] | None
    known, job = st.session_state.get(f"job-{page}", (None, None))
    if job is None or known != key:
        job = Job(lambda: work(project), lambda: workspace.revision == revision)
        st.session_state[f"job-{page}"] = key, job
    return job


def drop_job(page: str) -> None:
    st.session_state.pop(f"job-{page}", None)
