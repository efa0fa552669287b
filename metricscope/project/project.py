"""A project: what the user gave and decided. It holds nothing that is worked out or on show."""

import copy
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from metricscope.project.checks import Answer, Checking, KeptCheck
from metricscope.project.corrections import Correction, as_read, corrected
from metricscope.project.display import Display
from metricscope.project.settings import Settings
from metricscope.readers.files import Files, InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

_shared: WeakKeyDictionary["Dataset", Study] = WeakKeyDictionary()
_neighbours: WeakKeyDictionary["Dataset", tuple[Path, ...]] = WeakKeyDictionary()
_live: WeakKeyDictionary[Study, WeakKeyDictionary["LiveFile", dict[str, LiveSample]]]
_live = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Dataset:
    """The files behind a study. `example` is its title if it is one of the synthetic examples.

    `mark` tells it from other datasets, and is stored with it.
    """

    inputs: Inputs
    example: str | None = None
    scheduler: str | None = None
    mark: str = field(init=False, default_factory=lambda: secrets.token_hex(4))

    def read(self) -> Study:
        study = _shared.get(self) or load_study(self.inputs, self.scheduler)
        _neighbours[self] = study.neighbours
        return study

    def share(self, study: Study) -> None:
        """Give this study to whoever reads these files, so that no visitor needs a copy."""
        _shared[self] = as_read(study)

    def choosing(self, choices: Mapping[str, str]) -> "Dataset":
        """The same files, to be read with these choices in place of the present ones."""
        return replace(self, inputs=replace(self.inputs, choices=dict(choices)))

    def with_files(self, change: Callable[[Files], Files]) -> "Dataset":
        """With `change` made to the files of each source."""
        return self.with_sources({name: change(old) for name, old in self.inputs.sources().items()})

    def with_sources(self, given: Mapping[str, Files]) -> "Dataset":
        """With these in place of its own, or added. The keys are those of `Inputs.sources`."""
        sources = {**self.inputs.sources(), **given}
        models = {name[5:]: sources.pop(name) for name in [*sources] if name.startswith("pred:")}
        roles: dict[str, Any] = {"predictions": models, **sources}
        return replace(self, inputs=replace(self.inputs, **roles))

    def with_neighbours(self) -> "Dataset":
        """The same dataset, in which files given by path name those that were read with them."""
        from metricscope.readers.detections.name_files import names_files_near

        if not (used := _neighbours.get(self)):
            return self
        by_folder: dict[Path, Files] = {}

        def beside(file: InputFile) -> InputFile:
            if not (file.local and isinstance(file.location, Path)):
                return file
            if (folder := file.location.parent) not in by_folder:
                near = (each for level in names_files_near(file) for each in level)
                by_folder[folder] = tuple(
                    replace(n, local=True) for n in near if n.location in used
                )
            return replace(file, near=by_folder[folder])

        dataset = self.with_files(lambda files: tuple(map(beside, files)))
        object.__setattr__(dataset, "mark", self.mark)
        return dataset


@dataclass(frozen=True, eq=False)
class LiveFile:
    """Unlabelled items from live use. `choices` are the answers that only these files needed."""

    files: Files
    choices: Mapping[str, str] = field(default_factory=dict)

    def read(self, study: Study, model: str, choices: Mapping[str, str]) -> LiveSample:
        """`choices` are the dataset's. The result is kept for as long as the study is."""
        from metricscope.readers.tables import read_live

        read = _live.setdefault(study, WeakKeyDictionary()).setdefault(self, {})
        if model not in read:
            read[model] = read_live(self.files, study, model, {**choices, **self.choices})
        return read[model]

    def with_files(self, change: Callable[[Files], Files]) -> "LiveFile":
        return replace(self, files=change(self.files))


@dataclass(frozen=True, eq=False)
class Version:
    """A model's files, and how they were read and used until newer ones `replaced` them."""

    files: Files
    choices: Mapping[str, str]
    settings: Settings
    replaced: datetime


@dataclass(frozen=True)
class NamedDecision:
    """Thresholds, costs and goals as they stood. Copy the settings before changing them."""

    settings: Settings
    note: str
    saved: datetime


@dataclass(eq=False)
class Project:
    """`live_files` and `checking` are by model, `versions` by model and number, `decisions` by
    name, `answers` by `Checking.key` and row, and `corrections` by item and label.

    A field is a frozen value, a dataclass of such fields, or a dict of frozen values by text.
    """

    dataset: Dataset
    settings: Settings = field(default_factory=Settings)
    display: Display = field(default_factory=Display)
    live_files: dict[str, LiveFile] = field(default_factory=dict)
    versions: dict[tuple[str, str], Version] = field(default_factory=dict)
    decisions: dict[str, NamedDecision] = field(default_factory=dict)
    checking: dict[str, Checking] = field(default_factory=dict)
    answers: dict[tuple[str, str], Answer] = field(default_factory=dict)
    checks: dict[str, KeptCheck] = field(default_factory=dict)
    corrections: dict[tuple[str, str], Correction] = field(default_factory=dict)

    def study(self) -> Study:
        """Read the data, and make the corrections."""
        return corrected(self.dataset.read(), self.corrections)

    @property
    def choices(self) -> Mapping[str, str]:
        return self.dataset.inputs.choices

    def live_sample(self, study: Study, model: str) -> LiveSample | None:
        live = self.live_files.get(model)
        return live.read(study, model, self.choices) if live else None

    def copy(self) -> "Project":
        """One that can be changed without changing this."""
        dicts: dict[str, Any] = {n: dict(v) for n, v in vars(self).items() if isinstance(v, dict)}
        return replace(self, settings=copy.deepcopy(self.settings), **dicts)

    def with_dataset(self, dataset: Dataset) -> "Project":
        """The same work on other files. A model's replaced files are kept as a version."""
        project = replace(self.copy(), dataset=dataset)
        for model, files in self.dataset.inputs.predictions.items():
            if dataset.inputs.predictions.get(model, files) != files:
                number = max((int(n) for name, n in self.versions if name == model), default=0)
                project.versions[model, str(number + 1)] = Version(
                    files, self.choices, copy.deepcopy(self.settings), datetime.now(UTC)
                )
        return project


def files_in(value: object) -> Files:
    """The files that one of a project's values holds."""
    if isinstance(value, Dataset):
        return tuple(file for files in value.inputs.sources().values() for file in files)
    return value.files if isinstance(value, LiveFile | Version | Checking) else ()
