"""The examples as studies, read once and shared by every visitor."""

import threading
from dataclasses import dataclass

from cachetools import cached

from metricscope.examples import EXAMPLES, Example
from metricscope.project.project import Dataset, LiveFile, Project
from metricscope.study.base import Study


@dataclass(frozen=True)
class LoadedExample:
    """Copy the project before changing it."""

    example: Example
    study: Study
    project: Project


@cached({}, condition=threading.Condition())
def loaded_example(name: str) -> LoadedExample:
    """A second caller waits for the first, and does not build it again."""
    example = EXAMPLES[name].build()
    dataset = Dataset(example.inputs, EXAMPLES[name].title)
    dataset.share(study := dataset.read())
    live = {model: LiveFile(files) for model, files in example.live.items()}
    return LoadedExample(example, study, Project(dataset, example.settings, live_files=live))
