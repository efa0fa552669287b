"""Slow work says how far it has got, and whoever started it may be watching."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[str, int, int], None]
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda *_: None)


def progress(task: str, done: int, total: int) -> None:
    """Call it from the thread that started the work."""
    _watcher.get()(task, done, total)


def steps(task: str, items: Collection[T]) -> Iterator[T]:
    """The items, with a report before each and one at the end."""
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    progress(task, len(items), len(items))


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
