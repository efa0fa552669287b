"""A project: what the user gave and decided. It holds nothing that is worked out or on show."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from metricscope.project.display import Display
from metricscope.project.settings import Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

_shared: WeakKeyDictionary["Dataset", Study] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Dataset:
    """The files behind a study. `example` is its title if it is one of the synthetic examples."""

    inputs: Inputs
    example: str | None = None
    scheduler: str | None = None

    def read(self) -> Study:
        return _shared.get(self) or load_study(self.inputs, self.scheduler)

    def share(self, study: Study) -> None:
        """Give this study to whoever reads these files, so that no visitor needs a copy."""
        _shared[self] = study

    def choosing(self, choices: Mapping[str, str]) -> "Dataset":
        """The same files, to be read with these choices in place of the present ones."""
        return replace(self, inputs=replace(self.inputs, choices=dict(choices)))


@dataclass(eq=False)
class Project:
    """`live` is by model."""

    dataset: Dataset
    settings: Settings = field(default_factory=Settings)
    live: dict[str, LiveSample] = field(default_factory=dict)
    display: Display = field(default_factory=Display)

    @property
    def choices(self) -> Mapping[str, str]:
        return self.dataset.inputs.choices

    def copy(self) -> "Project":
        """One that can be changed without changing this."""
        return replace(self, settings=copy.deepcopy(self.settings), live=dict(self.live))
