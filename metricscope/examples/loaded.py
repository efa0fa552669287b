"""The examples as studies, read once and shared by every visitor."""

import threading
from dataclasses import dataclass

from cachetools import cached

from metricscope.examples import EXAMPLES
from metricscope.examples.example import Example
from metricscope.readers.load import load_study
from metricscope.readers.tables import read_live
from metricscope.study.base import Study
from metricscope.study.live import LiveSample


@dataclass(frozen=True)
class LoadedExample:
    """Copy `example.settings` before changing them."""

    example: Example
    study: Study
    live: dict[str, LiveSample]


@cached({}, condition=threading.Condition())
def loaded_example(name: str) -> LoadedExample:
    """A second caller waits for the first, and does not build it again."""
    example = EXAMPLES[name].build()
    study = load_study(example.inputs)
    live = {model: read_live(files, study, model) for model, files in example.live.items()}
    return LoadedExample(example, study, live)
