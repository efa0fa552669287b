"""The shared state of one project, and the log of its changes."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project.entries import (
    ABSENT,
    DATASET,
    Edit,
    Entries,
    apply_edits,
    difference,
    entries_of,
    project_of,
)
from metricscope.project.naming import name_of
from metricscope.project.project import Project, files_in
from metricscope.readers.files import InputFile

_UNSAVED_CHANGES = 1000
# Labelling a sample would bury the history, and what was found is not a decision to take back.
_UNLOGGED = ("checking", "answers", "checks")


@dataclass(frozen=True)
class Change:
    """What one action did. `undoes` is the number of the change that it took back."""

    number: int
    time: datetime
    edits: tuple[Edit, ...]
    undoes: int | None = None


class Ledger:
    """Holds unsaved work in memory. Any thread may call it."""

    def __init__(self, project: Project) -> None:
        self._lock = threading.RLock()
        self._entries = entries_of(project)
        self._number = 0
        self._log: deque[Change] = deque(maxlen=_UNSAVED_CHANGES)

    @property
    def name(self) -> str | None:
        """None until the work is kept as a project."""
        return None

    @property
    def number(self) -> int:
        """That of the latest change. It is cheap enough to poll."""
        with self._current():
            return self._number

    def state(self) -> tuple[int, Entries]:
        with self._current():
            return self._number, dict(self._entries)

    def project(self) -> Project:
        """A copy of the present state."""
        return project_of(self.state()[1])

    def commit(self, edits: Sequence[Edit]) -> list[Edit]:
        """Make the edits that start from the present value, and return the stale ones.

        Edits that came with a stale change of the data were meant for that data, and go with it.
        """
        with self._current(writing=True):
            needed = [edit for edit in edits if self._held(edit) != edit.after]
            stale = [edit for edit in needed if self._held(edit) != edit.before]
            if any(edit.key == DATASET for edit in stale):
                return needed
            if fresh := [edit for edit in needed if self._held(edit) == edit.before]:
                self._record(fresh)
            return stale

    def undo(self, number: int) -> None:
        """Take a change back, as a new change. All of it must still stand."""
        with self._current(writing=True):
            change = next(iter(self.history(1, before=number + 1)), None)
            if change is None or change.number != number:
                raise InputError("That change", "is not in the history", "Choose another.")
            if since := [name_of(e.key) for e in change.edits if self._held(e) != e.after]:
                cause = f"cannot be undone, because a later one changed {listed(since)}"
                raise InputError("That change", cause, "Undo the later change first.")
            self._record([edit.reversed() for edit in change.edits], undoes=number)

    def history(self, limit: int, before: int | None = None) -> list[Change]:
        """The latest changes, newest first, with numbers under `before`."""
        with self._current():
            return [c for c in reversed(self._log) if before is None or c.number < before][:limit]

    def files(self) -> list[InputFile]:
        """Those that the project needs, or would need after an undo."""
        with self._current():
            earlier = [edit.before for change in self._log for edit in change.edits]
            return [file for held in (*self._entries.values(), *earlier) for file in files_in(held)]

    def _held(self, edit: Edit) -> object:
        return self._entries.get(edit.key, ABSENT)

    @contextmanager
    def _current(self, writing: bool = False) -> Iterator[None]:
        """Inside it the entries are up to date, and nobody else changes them."""
        with self._lock:
            yield

    def _record(self, edits: Sequence[Edit], undoes: int | None = None) -> None:
        logged = tuple(edit for edit in edits if edit.key[0] not in _UNLOGGED)
        self._write(edits, Change(self._number + 1, datetime.now(UTC), logged, undoes))
        self._number += 1
        apply_edits(self._entries, edits)

    def _write(self, edits: Sequence[Edit], change: Change) -> None:
        if change.edits:
            self._log.append(change)


class Draft:
    """One editor's own copy of a project. Change `project`, or replace it, and then `sync`."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.number, self._base = ledger.state()
        self.project = project_of(self._base)
        self._seen = entries_of(self.project)

    @property
    def is_behind(self) -> bool:
        return self.ledger.number != self.number

    def sync(self) -> list[str]:
        """Commit this copy's edits and take in everyone else's. Returns what was refused, by name.

        The project and its settings stay the same objects. If the edits cannot be saved, this
        raises InputError and keeps them for the next call.
        """
        mine = entries_of(self.project)
        edits = [
            Edit(edit.key, self._base.get(edit.key, ABSENT), edit.after)
            for edit in difference(self._seen, mine)
        ]
        refused = self.ledger.commit(edits) if edits else []
        if edits or self.is_behind:
            self.number, self._base = self.ledger.state()
            self._seen = entries_of(project_of(self._base))
            if incoming := difference(mine, self._seen):
                self._take_in(incoming)
        return [name_of(edit.key) for edit in refused]

    def _take_in(self, edits: Sequence[Edit]) -> None:
        """Another thread may have edited this copy while it was being saved, and that stays."""
        apply_edits(entries := entries_of(self.project), edits)
        latest, settings = project_of(entries), self.project.settings
        vars(settings).update(vars(latest.settings))
        vars(self.project).update(vars(latest), settings=settings)
