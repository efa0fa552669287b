"""The pixels behind a study, read again when they are needed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray, IntArray
from metricscope.study.masks.pair import Pair, Rubric
from metricscope.study.masks.passes import Pass, Runner
from metricscope.study.masks.tally import Tally
from metricscope.study.masks.workers import ClusterError, workers_at
from metricscope.study.scenes import MaskScene


@dataclass(frozen=True, eq=False)
class Loader:
    """Image i of the study is the runner's case `kept[i]`. `measured` holds cases."""

    runner: Runner
    rubrics: Mapping[str, Rubric]
    kept: IntArray
    measured: Mapping[str, Sequence[int]]
    photos: Sequence[Callable[[], NDArray[np.uint8] | None]]
    scheduler: str | None

    def photo(self, image: int) -> NDArray[np.uint8] | None:
        return self.photos[image]()

    def scene(self, model: str, label: str, image: int, thresholds: FloatArray) -> MaskScene:
        index = int(self.kept[image])
        if index not in self.measured[model]:
            other = next(name for name, cases in self.measured.items() if index in cases)
            truth = self.scene(other, label, image, np.array([np.inf]))
            unmarked = np.empty((0, 4), dtype=np.int64)
            return replace(truth, missed=unmarked, spurious=unmarked)
        return self.pair(model, image).scene(label, thresholds)

    def pair(self, model: str, image: int) -> Pair:
        index = int(self.kept[image])
        case = self.runner.cases[index]
        self.runner.content(index, model)
        masks = case.truth.open(), case.predictions[model].open()
        return Pair(case, *masks, self.rubrics[model])

    def tally(self, model: str, label: str, thresholds: FloatArray) -> Tally:
        rubric = replace(self.rubrics[model], thresholds=thresholds, only=label, sum_scores=False)
        try:
            found = self._run(self.scheduler, model, rubric).models[model]
        except ClusterError:  # A dashboard may outlive the cluster that loaded it.
            found = self._run(None, model, rubric).models[model]
        for error in found.errors.values():
            raise error
        return Tally(thresholds, False, found.tallies.take(label, self.kept))

    def forget(self) -> None:
        self.runner.forget()

    def _run(self, scheduler: str | None, model: str, rubric: Rubric) -> Pass:
        with workers_at(scheduler) as workers:
            task = "Counting again at this threshold"
            return self.runner.run(workers, {model: rubric}, self.measured[model], task)
