"""One visitor's data and work, which outlive a reload of the page."""

import secrets
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.project.settings import Settings
from metricscope.readers.files import Files, InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import expand
from metricscope.study.base import Study
from metricscope.study.live import LiveSample
from metricscope.study.memo import Memo

SHARED_ROLES = ("truth", "images", "meta", "valid", "names")


@dataclass(frozen=True)
class Dataset:
    """The files behind a study. `example` is its name if it is one of the synthetic examples.

    `shared` is the study where the server holds one for every visitor, so none needs a copy.
    """

    title: str
    inputs: Inputs
    example: str | None = None
    scheduler: str | None = None
    shared: Study | None = None

    def read(self) -> Study:
        return self.shared or load_study(self.inputs, self.scheduler)

    def choosing(self, choices: Mapping[str, str]) -> "Dataset":
        """The same files, to be read with these choices in place of the present ones."""
        return replace(self, inputs=replace(self.inputs, choices=dict(choices)), shared=None)


@dataclass(frozen=True)
class Attempt:
    """A load that failed, kept so that answering its question needs no second upload."""

    dataset: Dataset | None
    keeps_work: bool
    error: InputError


@dataclass(frozen=True)
class SetAside:
    """The visitor's own work, while an example is on show."""

    dataset: Dataset
    settings: Settings
    live: dict[str, LiveSample]


@dataclass(eq=False)
class Workspace:
    """`live` is by model. `revision` changes with the study, for keys of widgets and caches.

    `heard` names the latest releases of a slider, which a browser sends more than once.
    """

    folder: Path
    dataset: Dataset = field(default_factory=lambda: Dataset("", Inputs({})))
    settings: Settings = field(default_factory=Settings)
    live: dict[str, LiveSample] = field(default_factory=dict)
    model: str = ""
    label: str = ""
    image: int | None = None
    share_slider: bool = False
    attempt: Attempt | None = None
    set_aside: SetAside | None = None
    revision: str = ""
    last_seen: float = field(default_factory=time.monotonic)
    heard: deque[str] = field(default_factory=lambda: deque(maxlen=1000))
    views: Memo = field(default_factory=lambda: Memo(6))
    _study: Study | None = None
    _cached: list[Callable[[], None]] = field(default_factory=list)

    @property
    def study(self) -> Study:
        study = self._study
        if study is None:
            study = self._study = self.dataset.read()
        return study

    @property
    def threshold(self) -> float:
        return self.settings.policy(self.model, self.label).threshold

    def show(
        self, dataset: Dataset, study: Study, settings: Settings, live: Mapping[str, LiveSample]
    ) -> None:
        """Put a study in place of the current one. Only an example leaves its uploads in store."""
        if dataset.example is None:
            self.set_aside = None
        elif self.revision and self.dataset.example is None:
            self.set_aside = SetAside(self.dataset, self.settings, self.live)
        self.dataset, self._study, self.settings, self.live = dataset, study, settings, dict(live)
        self.model = self.model if self.model in study.models else study.models[0]
        self.label = self.label if self.label in study.labels else study.labels[0]
        self.image, self.attempt, self.views = None, None, Memo(6)
        self.share_slider = not settings.policies
        self.revision = secrets.token_hex(4)
        self.tidy()

    def load(self, dataset: Dataset, keep_work: bool) -> None:
        """Read a dataset. If that raises InputError, everything stays as it was."""
        study = dataset.read()
        if keep_work:
            self.show(dataset, study, self.settings, self.live)
        else:
            self._forget_cached()
            self.model = self.label = ""
            self.show(dataset, study, self._prices_for(study), {})
        if dataset.example is None and any(self.folder.glob("*")):
            self._cached.append(study.eraser())

    def _prices_for(self, study: Study) -> Settings:
        """The visitor's costs and goals hold for new data on the same labels; thresholds do not."""
        own = self.set_aside or (self if self.dataset.example is None else None)
        labels = own.settings.labels if own else {}
        kept = {
            name: replace(labels[name], policy=Policy()) for name in study.labels if name in labels
        }
        if not (own and kept):
            return Settings()
        return Settings(labels=kept, volume=own.settings.volume, currency=own.settings.currency)

    def return_to_own_data(self) -> None:
        if own := self.set_aside:
            self.show(own.dataset, own.dataset.read(), own.settings, own.live)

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
                fix = "Free some space in the server's temporary folder, or use `metricscope open`."
                raise InputError(name, f"could not be stored ({error.strerror})", fix) from error
            files.append(InputFile(name, path))
        return expand(tuple(files), batch)

    def tidy(self) -> None:
        """Delete the uploads that neither the study nor a failed attempt needs."""
        datasets = [kept.dataset for kept in (self, self.attempt, self.set_aside) if kept]
        depth = len(self.folder.parts)
        needed = {
            file.location.parts[depth : depth + 1]
            for dataset in filter(None, datasets)
            for file in _every_file(dataset.inputs)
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
        while self._cached:
            self._cached.pop()()


def _every_file(inputs: Inputs) -> Iterable[InputFile]:
    for files in [*inputs.predictions.values(), *(getattr(inputs, role) for role in SHARED_ROLES)]:
        yield from files
