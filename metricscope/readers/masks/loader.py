"""The pixels behind a study, read again when they are needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from metrics_core.arrays import FloatArray, IntArray
from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.images.decode import read_photo
from metricscope.readers.masks.layers import Shape
from metricscope.readers.masks.pair import Opened, Pair, Recipe
from metricscope.readers.masks.passes import Pass, Runner
from metricscope.readers.masks.workers import ClusterError, workers_at
from metricscope.study.masks.tally import Tally
from metricscope.study.scenes import MaskScene


@dataclass(frozen=True, eq=False)
class Loader:
    """Image i of the study is the runner's case `kept[i]`; the other fields are by case."""

    runner: Runner
    recipes: Mapping[str, Recipe]
    kept: IntArray
    measured: Mapping[str, Sequence[int]]
    shapes: Mapping[int, Shape]
    photos: Sequence[InputFile | None]
    scheduler: str | None

    def photo(self, image: int) -> NDArray[np.uint8] | None:
        """At the size of the mask. A photo that cannot be read does not hide the mask."""
        index = int(self.kept[image])
        if (file := self.photos[index]) is None:
            return None
        try:
            photo = read_photo(file)
        except InputError:
            return None
        height, width = self.shapes[index]
        if photo.shape[:2] == (height, width):
            return photo
        return np.asarray(Image.fromarray(photo).resize((width, height)))

    def scene(self, model: str, label: str, image: int, thresholds: FloatArray) -> MaskScene:
        index = int(self.kept[image])
        if index not in self.measured[model]:
            other = next(name for name, cases in self.measured.items() if index in cases)
            truth = self.scene(other, label, image, np.array([np.inf]))
            unmarked = np.empty((0, 4), dtype=np.int64)
            return replace(truth, missed=unmarked, spurious=unmarked)
        case = self.runner.cases[index]
        self.runner.content(index, model)
        masks = Opened(case.truth), Opened(case.predictions[model])
        return Pair(*masks, case.valid, case.shape, self.recipes[model]).scene(label, thresholds)

    def tally(self, model: str, label: str, thresholds: FloatArray) -> Tally:
        recipe = replace(self.recipes[model], thresholds=thresholds, only=label)
        try:
            found = self._run(self.scheduler, model, recipe).models[model]
        except ClusterError:  # A dashboard may outlive the cluster that loaded it.
            found = self._run(None, model, recipe).models[model]
        for error in found.errors.values():
            raise error
        return Tally(thresholds, False, found.tallies.take(label, self.kept))

    def forget(self) -> None:
        self.runner.forget()

    def _run(self, scheduler: str | None, model: str, recipe: Recipe) -> Pass:
        with workers_at(scheduler) as workers:
            task = "Counting again at this threshold"
            return self.runner.run(workers, {model: recipe}, self.measured[model], task)
