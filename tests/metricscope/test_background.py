import threading
from types import SimpleNamespace

import pytest

from metricscope.examples.loaded import loaded_example
from metricscope.progress import progress, watched_by
from metricscope.ui import background
from metricscope.ui.background import job_for


@pytest.fixture
def tab(monkeypatch):
    monkeypatch.setattr(background.st, "session_state", {})
    project, work = loaded_example("mailbox").project.copy(), SimpleNamespace(revision="a")
    return SimpleNamespace(work=work, revision="a", project=project, model="model")


class Work:
    """Yields the floor that it was begun with, and then waits to be let go."""

    def __init__(self):
        self.go, self.left, self.finished = threading.Event(), threading.Event(), False

    def __call__(self, project):
        try:
            progress("Working", 1, 2)
            yield project.settings.floor
            assert self.go.wait(30)
            progress("Working", 2, 2)
            self.finished = True
        finally:
            self.left.set()


def begun(tab, work):
    job = job_for(tab, "page", work)
    job.follow(until=lambda: bool(job.parts))
    return job.parts


def test_a_page_that_is_drawn_again_finds_its_job_and_hears_its_progress(tab):
    first, second, reports = Work(), Work(), []
    assert begun(tab, first) == [tab.project.settings.floor]
    with watched_by(lambda *report: (reports.append(report), first.go.set())):
        job_for(tab, "page", second).follow()
    assert reports[0] == ("Working", 1, 2)
    assert first.finished
    assert not second.left.is_set()


def test_a_new_setting_stops_the_old_job(tab):
    old, new = Work(), Work()
    begun(tab, old)
    tab.project.settings.floor = 0.123
    assert begun(tab, new) == [0.123]
    for each in (old, new):
        each.go.set()
        assert each.left.wait(30)
    assert (old.finished, new.finished) == (False, True)


def test_other_data_stops_the_job(tab):
    work = Work()
    begun(tab, work)
    tab.work.revision = "b"
    work.go.set()
    assert work.left.wait(30)
    assert not work.finished
