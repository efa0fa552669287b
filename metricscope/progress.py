"""Slow work says how far it has got, and whoever started it may be watching."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
Watcher = Callable[[str, int, int], None]
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda *_: None)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


# Each holds a label's arrays, and with more than four they mostly wait for Python's own lock.
THREADS = min(4, usable_cores())


def progress(task: str, done: int, total: int) -> None:
    """Call it from the thread that started the work."""
    _watcher.get()(task, done, total)


def steps(task: str, items: Collection[T]) -> Iterator[T]:
    """The items, with a report before each and one at the end."""
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    progress(task, len(items), len(items))


def stages(task: str, work: Callable[[T], object], items: Collection[T]) -> None:
    """Work on each item, whose own reports only repeat how many items are done."""
    watcher = _watcher.get()

    # They are still passed on, because a watcher stops unwanted work at a report.
    def repeat(done: int, *_: object) -> None:
        watcher(task, done, len(items))

    for done, item in enumerate(steps(task, items)):
        with watched_by(partial(repeat, done)):
            work(item)


def in_threads(task: str, work: Callable[[T], R], items: Collection[T]) -> Iterator[R]:
    """Each item's result, in order, with reports as from `steps`.

    Few are worked out ahead of the caller, so results may be large and stopping is quick.
    """
    waiting = iter(items)
    pool = ThreadPoolExecutor(THREADS)
    try:
        started = deque(pool.submit(work, item) for item in islice(waiting, 2 * THREADS))
        for _ in steps(task, items):
            result = started.popleft().result()
            started.extend(pool.submit(work, item) for item in islice(waiting, 1))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
