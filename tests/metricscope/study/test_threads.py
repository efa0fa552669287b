import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from metricscope import progress
from metricscope.audit import results
from metricscope.audit.run import audit
from metricscope.audit.tail import long_tail
from metricscope.decide.recommendation import recommend
from metricscope.examples.loaded import loaded_example
from metricscope.progress import in_threads, watched_by
from metricscope.project.settings import Settings
from metricscope.study.labels import study as labels
from metricscope.study.memo import Memo


def test_a_second_thread_waits_for_the_first_and_other_keys_do_not():
    memo, calls, started, release = Memo(4), [], threading.Event(), threading.Event()

    def slow():
        calls.append(1)
        started.set()
        assert release.wait(30)
        return object()

    with ThreadPoolExecutor(2) as pool:
        first, second = (pool.submit(memo, "key", slow) for _ in range(2))
        assert started.wait(30)
        assert memo("other", lambda: 7) == 7
        with pytest.raises(TimeoutError):
            second.result(0.05)
        release.set()
    assert first.result() is second.result()
    assert len(calls) == 1


def test_a_failure_is_not_remembered():
    memo = Memo(4)
    with pytest.raises(ZeroDivisionError):
        memo("key", lambda: 1 / 0)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(memo, "key", lambda: 2).result(30) == 2


def test_work_overlaps_but_results_and_reports_come_in_order(monkeypatch):
    monkeypatch.setattr(progress, "THREADS", 2)
    together, reports = threading.Barrier(2, timeout=30), []

    def square(number):
        together.wait()
        return number**2

    with watched_by(lambda _, done, total: reports.append((done, total))):
        assert [*in_threads("Squaring", square, range(10))] == [n**2 for n in range(10)]
    assert reports == [(done, 10) for done in range(11)]


def test_an_interrupted_map_leaves_the_rest_undone():
    done = []

    def interrupt(task, count, total):
        if count == 3:
            raise KeyboardInterrupt

    with watched_by(interrupt), pytest.raises(KeyboardInterrupt):
        list(in_threads("Counting", done.append, range(1000)))
    assert 3 <= len(done) <= 3 + 2 * progress.THREADS


def test_the_ways_for_large_data_give_the_same_results(monkeypatch):
    project = loaded_example("mailbox").project

    def everything():
        study, settings = project.dataset.read(), Settings()
        model = study.models[0]
        advice = study.map_labels("", lambda label: recommend(study, model, label, settings))
        found = audit(study, model, settings, project.live_sample(study, model))
        return repr([*advice, found, long_tail(study, model, settings)])

    usual = everything()
    monkeypatch.setattr(labels, "THREADED_ROWS", 0)
    monkeypatch.setattr(results, "_MOST_KEPT", 0)
    assert everything() == usual
