"""Every visitor's workspace, with bounds on how many are kept and for how long."""

import secrets
import threading
import time
from collections.abc import Callable

from metricscope.scratch import scratch_folder
from metricscope.server.workspace import Workspace

KEPT_SECONDS = 24 * 3600
MOST_KEPT = 500
IN_MEMORY_SECONDS = 3600
MOST_IN_MEMORY = 12
SWEEP_SECONDS = 300


class Workspaces:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._root = scratch_folder("uploads")
        self._by_visitor: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def of(self, visitor: str, start: Callable[[Workspace], None]) -> Workspace:
        """The visitor's workspace; `start` puts the first data in a new one."""
        workspace = self._by_visitor.get(visitor)
        if workspace is None:
            workspace = Workspace(self._root / secrets.token_hex(8))
            start(workspace)
        with self._lock:
            workspace = self._by_visitor.setdefault(visitor, workspace)
            workspace.last_seen = self._clock()
        self.sweep()
        return workspace

    def delete(self, visitor: str) -> None:
        with self._lock:
            workspace = self._by_visitor.pop(visitor, None)
        if workspace is not None:
            workspace.erase()

    def sweep(self) -> None:
        """Rest the workspaces that are least in use, and delete the abandoned ones."""
        with self._lock:
            newest_first = sorted(self._by_visitor.items(), key=lambda item: -item[1].last_seen)
        for rank, (visitor, workspace) in enumerate(newest_first):
            idle = self._clock() - workspace.last_seen
            if idle > KEPT_SECONDS or rank >= MOST_KEPT:
                self.delete(visitor)
            elif idle > IN_MEMORY_SECONDS or rank >= MOST_IN_MEMORY:
                workspace.rest()

    def sweep_for_ever(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            self.sweep()
