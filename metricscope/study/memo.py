"""Results that are worked out once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from cachetools import LRUCache

T = TypeVar("T")


class Memo:
    """A bounded cache that lives and dies with its study.

    A thread that asks for what another is working out waits, and takes over if that one fails.
    """

    def __init__(self, entries: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(entries)
        self._turns: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._values.get(key)

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                return cast(T, self._values[key])
            turn = self._turns.setdefault(key, threading.RLock())
        with turn:
            with self._lock:
                if key in self._values:
                    return cast(T, self._values[key])
            value = compute()
            with self._lock:
                self._values[key] = value
            return value
