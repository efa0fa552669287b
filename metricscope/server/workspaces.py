"""Every visitor and every open project, with bounds on how many are kept and for how long."""

import secrets
import threading
import time
from collections.abc import Callable

from metricscope.examples import EXAMPLES, FIRST_EXAMPLE
from metricscope.examples.loaded import loaded_example
from metricscope.project.ledger import Ledger
from metricscope.project.store import Store
from metricscope.scratch import scratch_folder
from metricscope.server.launch import options
from metricscope.server.workspace import Address, Visitor, Workspace

KEPT_SECONDS = 24 * 3600
MOST_KEPT = 500
IN_MEMORY_SECONDS = 3600
MOST_IN_MEMORY = 12
SWEEP_SECONDS = 300
# What the command line opened. Each visitor works on a copy.
_GIVEN = Address("data", "given")


class Workspaces:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.store = Store()
        self._clock = clock
        self._root = scratch_folder("uploads")
        self._visitors: dict[str, Visitor] = {}
        self._projects: dict[Address, Workspace] = {}
        self._lock = threading.Lock()

    def visitor(self, name: str) -> Visitor:
        with self._lock:
            if name not in self._visitors:
                self._visitors[name] = Visitor(self._root / secrets.token_hex(8))
            visitor = self._visitors[name]
            visitor.last_seen = self._clock()
        return visitor

    def find(self, visitor: Visitor, address: Address) -> Workspace | None:
        """None for unsaved work that this visitor does not have. A project may raise InputError."""
        address = visitor.kept_as.get(address, address)
        if address.parameter == "project":
            return self._project(address.value)
        if address in visitor.unsaved:
            return visitor.unsaved[address]
        start = options().opened if address == _GIVEN else None
        if address.value in EXAMPLES:
            start = loaded_example(address.value).project
        if start is None:
            return None
        return visitor.unsaved.setdefault(address, Workspace(address, Ledger(start.copy())))

    def starts(self, visitor: Visitor) -> list[Address]:
        """Where to try, in turn, when the URL names nothing that can be opened."""
        project = options().project
        named = Address("project", project) if project else None
        return [*filter(None, (visitor.latest, named, _GIVEN, Address("data", FIRST_EXAMPLE)))]

    def _project(self, project: str) -> Workspace:
        ledger = self.store.open(project)
        address = Address("project", ledger.id)
        with self._lock:
            known = self._projects.get(address)
            if known is None or known.ledger is not ledger:
                self._projects[address] = Workspace(address, ledger)
            return self._projects[address]

    def keep(self, visitor: Visitor, workspace: Workspace, name: str) -> Workspace:
        """Make a project of unsaved work. The tabs that show it follow."""
        kept = self._project(self.store.keep(name, workspace.ledger).id)
        workspace.successor = kept
        if workspace.address != _GIVEN and workspace.address.value not in EXAMPLES:
            visitor.kept_as[workspace.address] = kept.address
        visitor.forget(workspace)
        workspace.rest()
        return kept

    def delete_project(self, project: str) -> None:
        self.store.delete(project)
        with self._lock:
            workspace = self._projects.pop(Address("project", project), None)
        if workspace is not None:
            workspace.erase()

    def delete(self, name: str) -> None:
        with self._lock:
            visitor = self._visitors.pop(name, None)
        if visitor is not None:
            visitor.erase()

    def seen(self, visitor: Visitor, workspace: Workspace) -> None:
        visitor.latest, workspace.last_seen = workspace.address, self._clock()
        self.sweep()

    def sweep(self) -> None:
        """Delete the abandoned visitors, and rest the workspaces that are least in use."""
        now = self._clock()
        with self._lock:
            visitors = sorted(self._visitors.items(), key=lambda item: -item[1].last_seen)
            workspaces = [*self._projects.values()]
        for rank, (name, visitor) in enumerate(visitors):
            if now - visitor.last_seen > KEPT_SECONDS or rank >= MOST_KEPT:
                self.delete(name)
            else:
                workspaces += [*visitor.unsaved.values()]
        for rank, workspace in enumerate(sorted(workspaces, key=lambda each: -each.last_seen)):
            if now - workspace.last_seen > IN_MEMORY_SECONDS or rank >= MOST_IN_MEMORY:
                workspace.rest()

    def sweep_for_ever(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            self.sweep()
