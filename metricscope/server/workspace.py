"""What the server holds for one visitor: a project, its uploads and its study."""

import secrets
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.project.project import Dataset, Project
from metricscope.project.settings import Settings
from metricscope.readers.files import Files, InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.sources import expand
from metricscope.study.base import Study
from metricscope.study.memo import Memo


@dataclass(frozen=True)
class Attempt:
    """A load that failed, kept so that answering its question needs no second upload."""

    dataset: Dataset | None
    keeps_work: bool
    error: InputError


@dataclass(eq=False)
class Workspace:
    """`set_aside` is the visitor's own project, while an example is on show.

    `revision` changes with the study, for keys of widgets and caches. `heard` names the latest
    releases of a slider, which a browser sends more than once.
    """

    folder: Path
    project: Project = field(default_factory=lambda: Project(Dataset(Inputs({}))))
    set_aside: Project | None = None
    attempt: Attempt | None = None
    revision: str = ""
    last_seen: float = field(default_factory=time.monotonic)
    heard: deque[str] = field(default_factory=lambda: deque(maxlen=1000))
    views: Memo = field(default_factory=lambda: Memo(6))
    _study: Study | None = None
    _erasers: list[Callable[[], None]] = field(default_factory=list)

    @property
    def study(self) -> Study:
        study = self._study = self._study or self.project.dataset.read()
        return study

    def show(self, project: Project, study: Study | None = None) -> None:
        """Put a project in place of the present one. If it cannot be read, nothing changes."""
        self._study, self.views = study or project.dataset.read(), Memo(6)
        if project.dataset.example is None:
            self.set_aside = None
        elif self.revision and self.project.dataset.example is None:
            self.set_aside = self.project
        self.project, self.attempt, self.revision = project, None, secrets.token_hex(4)
        self.tidy()

    def load(self, dataset: Dataset, keep_work: bool) -> None:
        """Read a dataset. If that raises InputError, everything stays as it was."""
        study = dataset.read()
        if keep_work:
            self.show(replace(self.project, dataset=dataset), study)
        else:
            self._forget_cached()
            self.show(Project(dataset, self._prices_for(study)), study)
        if dataset.example is None and any(self.folder.glob("*")):
            self._erasers.append(study.eraser())

    def _prices_for(self, study: Study) -> Settings:
        """The visitor's volume, currency, costs and goals hold for new data; policies do not."""
        own = self.set_aside or self.project
        if own.dataset.example:
            return Settings()
        labels = own.settings.labels
        kept = {n: replace(labels[n], policy=Policy()) for n in study.labels if n in labels}
        return Settings(labels=kept, volume=own.settings.volume, currency=own.settings.currency)

    def keep(self, uploads: Iterable[tuple[str, BinaryIO]]) -> Files:
        """Store uploads under names of our own, and open the ZIPs among them."""
        batch = self.folder / secrets.token_hex(8)
        batch.mkdir(mode=0o700, parents=True)
        files = []
        for number, (name, stream) in enumerate(uploads):
            stream.seek(0)
            path = batch / f"upload-{number}"
            try:
                with path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            except OSError as error:
                fix = "Free some space in the server's temporary folder."
                raise InputError(name, f"could not be stored ({error.strerror})", fix) from error
            files.append(InputFile(name, path))
        return expand(tuple(files), batch)

    def tidy(self) -> None:
        """Delete the uploads that neither the study nor a failed attempt needs."""
        datasets = [kept.dataset for kept in (self.project, self.attempt, self.set_aside) if kept]
        depth = len(self.folder.parts)
        needed = {
            file.location.parts[depth : depth + 1]
            for dataset in filter(None, datasets)
            for files in dataset.inputs.sources().values()
            for file in files
            if isinstance(file.location, Path)
        }
        for batch in self.folder.glob("*"):
            if (batch.name,) not in needed:
                shutil.rmtree(batch, ignore_errors=True)

    def rest(self) -> None:
        """Free the study's memory. It is read again from the files when next asked for."""
        self._study, self.views = None, Memo(6)

    def erase(self) -> None:
        """Delete the uploads, and the counts that were cached from them."""
        self._forget_cached()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.rest()

    def _forget_cached(self) -> None:
        while self._erasers:
            self._erasers.pop()()
