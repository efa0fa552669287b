"""Results that are worked out once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from cachetools import LRUCache

T = TypeVar("T")


class Memo:
    """A bounded cache that lives and dies with its study."""

    def __init__(self, entries: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(entries)
        self._lock = threading.Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                return cast(T, self._values[key])
        value = compute()
        with self._lock:
            self._values[key] = value
        return value
