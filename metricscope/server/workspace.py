"""What the server holds: each body of work with its study, and each visitor's uploads."""

import secrets
import shutil
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple, Protocol
from weakref import WeakSet

from metricscope.errors import InputError
from metricscope.project.ledger import Ledger
from metricscope.project.project import Dataset, files_in
from metricscope.readers.files import Files, InputFile
from metricscope.readers.sources import expand
from metricscope.study.base import Study
from metricscope.study.memo import Memo


class Address(NamedTuple):
    """How a URL names a workspace: a project by its id, or one visitor's unsaved data."""

    parameter: Literal["project", "data"]
    value: str


@dataclass(frozen=True)
class Attempt:
    """A load that failed, kept so that answering its question needs no second upload."""

    dataset: Dataset | None
    keeps_work: bool
    error: InputError


@dataclass(frozen=True, eq=False)
class Loaded:
    dataset: Dataset
    study: Study
    views: Memo = field(default_factory=lambda: Memo(6))


@dataclass(eq=False)
class Workspace:
    """A project or some unsaved work, and the one study that every tab on it shares.

    Once unsaved work is kept as a project, that is its `successor`.
    """

    address: Address
    ledger: Ledger
    last_seen: float = 0.0
    successor: "Workspace | None" = None
    erased: bool = False
    loaded: Loaded | None = None
    _erasers: list[Callable[[], None]] = field(default_factory=list)
    _reading: threading.Lock = field(default_factory=threading.Lock)

    def read(self, dataset: Dataset) -> Loaded:
        """A tab that is behind gets the study of the data that it still shows."""
        if (loaded := self.loaded) and loaded.dataset is dataset:
            return loaded
        with self._reading:
            loaded = self.loaded
            if loaded is None or loaded.dataset is not dataset:
                self.adopt(loaded := Loaded(dataset, dataset.read()))
            return loaded

    def adopt(self, loaded: Loaded) -> bool:
        """Hold this study for every tab, if it is that of the present data."""
        dataset = loaded.dataset
        if dataset is not self.ledger.project().dataset:
            return False
        self.loaded = loaded
        if dataset.example is None and not all(file.local for file in files_in(dataset)):
            self._erasers.append(loaded.study.eraser())
        return True

    def rest(self) -> None:
        """Free the study's memory. It is read again from the files when next asked for."""
        self.loaded = None

    def erase(self) -> None:
        """Delete the counts that were cached from its uploads."""
        self.erased = True
        while self._erasers:
            self._erasers.pop()()
        self.rest()


class Viewer(Protocol):
    """A tab's hold on a workspace."""

    workspace: Workspace

    def is_open(self) -> bool: ...

    def files(self) -> Iterable[InputFile]: ...


@dataclass(eq=False)
class Visitor:
    """One browser: its unsaved work, the uploads behind that, and where it last looked.

    `heard` names the latest releases of a slider, which a browser sends more than once.
    """

    folder: Path
    last_seen: float = 0.0
    unsaved: dict[Address, Workspace] = field(default_factory=dict)
    kept_as: dict[Address, Address] = field(default_factory=dict)
    latest: Address | None = None
    views: dict[Address, dict[str, Any]] = field(default_factory=dict)
    attempts: dict[Address, Attempt] = field(default_factory=dict)
    heard: deque[str] = field(default_factory=lambda: deque(maxlen=1000))
    viewers: WeakSet[Viewer] = field(default_factory=WeakSet)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def own(self) -> list[Workspace]:
        """The unsaved work that is not on an example, the latest first."""
        every = sorted(self.unsaved.values(), key=lambda each: -each.last_seen)
        return [each for each in every if each.ledger.project().dataset.example is None]

    def open_tabs(self) -> list[Viewer]:
        with self.lock:
            return [viewer for viewer in self.viewers if viewer.is_open()]

    def keep(self, uploads: Iterable[tuple[str, BinaryIO]], noting: list[InputFile]) -> Files:
        """Store uploads under names of our own, and open the ZIPs among them.

        Each goes into `noting` before it is written, so that no other tab tidies it away.
        """
        batch = self.folder / secrets.token_hex(8)
        files = []
        for number, (name, stream) in enumerate(uploads):
            stream.seek(0)
            path = batch / f"upload-{number}"
            files.append(InputFile(name, path))
            noting.append(files[-1])
            try:
                batch.mkdir(mode=0o700, parents=True, exist_ok=True)
                with path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            except OSError as error:
                fix = "Free some space in the server's temporary folder."
                raise InputError(name, f"could not be stored ({error.strerror})", fix) from error
        return expand(tuple(files), batch)

    def tidy(self) -> None:
        """Delete the uploads that no work, failed attempt or open tab needs."""
        batches = list(self.folder.glob("*"))
        files = [
            *(file for viewer in self.open_tabs() for file in viewer.files()),
            *(file for each in [*self.unsaved.values()] for file in each.ledger.files()),
            *(file for each in [*self.attempts.values()] for file in files_in(each.dataset)),
        ]
        depth = len(self.folder.parts)
        paths = (file.location for file in files if isinstance(file.location, Path))
        needed = {path.parts[depth : depth + 1] for path in paths}
        for batch in batches:
            if (batch.name,) not in needed:
                shutil.rmtree(batch, ignore_errors=True)

    def forget(self, workspace: Workspace) -> None:
        for held in (self.unsaved, self.views, self.attempts):
            held.pop(workspace.address, None)

    def erase(self) -> None:
        """Delete the unsaved work and its uploads. Projects stay."""
        for workspace in [*self.unsaved.values()]:
            workspace.erase()
        shutil.rmtree(self.folder, ignore_errors=True)
