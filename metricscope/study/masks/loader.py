"""The pixels behind a study, read again when they are needed."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray, IntArray, in_precision
from metrics_core.confusion import Boundaries
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.study.masks.drawing import scene_of
from metricscope.study.masks.pair import Pair, Rubric
from metricscope.study.masks.passes import ModelPass, Runner
from metricscope.study.masks.room import room_for
from metricscope.study.masks.source import Meaning
from metricscope.study.masks.tally import Rows, Tally
from metricscope.study.masks.workers import ClusterError, workers_at
from metricscope.study.memo import Memo
from metricscope.study.scenes import MaskScene

# An image with no more pixels than this stays open while its recipe is being set.
_MOST_KEPT_OPEN = 4_200_000


@dataclass(frozen=True, eq=False)
class Loader:
    """Image i of the study is the runner's case `kept[i]`. `measured` holds cases."""

    runner: Runner
    rubrics: Mapping[str, Rubric]
    kept: IntArray
    measured: Mapping[str, Sequence[int]]
    photos: Sequence[Callable[[], NDArray[np.uint8] | None]]
    scheduler: str | None
    _on_show: Memo = field(default_factory=lambda: Memo(2), init=False, repr=False)

    def photo(self, image: int) -> NDArray[np.uint8] | None:
        return self.photos[image]()

    def scene(
        self, model: str, label: str, image: int, thresholds: FloatArray, recipe: Recipe | None
    ) -> MaskScene:
        index = int(self.kept[image])
        if index not in self.measured[model]:
            other = next(name for name, cases in self.measured.items() if index in cases)
            truth = self.scene(other, label, image, np.array([np.inf]), None)
            return replace(truth, missed=truth.missed[:0], spurious=truth.spurious[:0])
        if recipe:  # As its figures are, so that both come from one splitting.
            thresholds = in_precision(thresholds, self.rubrics[model].thresholds.dtype)
        with room_for(self.runner.cases[index].shape):
            return scene_of(self.pair(model, image, recipe), label, thresholds)

    def pair(self, model: str, image: int, recipe: Recipe | None = None) -> Pair:
        index = int(self.kept[image])
        case, rubric = self.runner.cases[index], self._rubric(model, recipe)
        rubric = replace(rubric, seeds=self._with_image(rubric.seeds, index))
        for name in (model, *rubric.seeds):
            self.runner.content(index, name)
        key = (model, image, *rubric.seeds)
        pair = self._on_show.get(key) if recipe else None
        if pair is None:
            pair = Pair(case, case.truth.open(), case.predictions[model].open(), rubric)
            if recipe and math.prod(pair.shape) <= _MOST_KEPT_OPEN:
                pair.steps = Memo(2)
                self._on_show(key, lambda: pair)
        own: Pair = copy(pair)
        own.rubric = rubric
        return own

    def tally(
        self, model: str, label: str, thresholds: FloatArray, recipe: Recipe | None = None
    ) -> Tally:
        rubric = replace(self._rubric(model, recipe), thresholds=thresholds)
        task = f"Counting again {'with the recipe' if recipe else 'at this threshold'}"
        return Tally(thresholds, False, self._again(model, label, rubric, task))

    def rows_of_image(
        self, model: str, label: str, image: int, policy: Policy, tolerance: float | None = None
    ) -> Rows:
        """The counts, or with a `tolerance` the boundary measures."""
        cuts = in_precision([policy.threshold], self.rubrics[model].thresholds.dtype)
        with room_for(self.runner.cases[self.kept[image]].shape):
            pair = self.pair(model, image, policy.recipe)
            pair.rubric = replace(
                pair.rubric, thresholds=cuts, sum_scores=False, tolerance=tolerance
            )
            return Rows.of(pair.row(label))

    def boundaries(
        self,
        model: str,
        label: str,
        thresholds: FloatArray,
        recipe: Recipe | None,
        tolerance: float,
        unit: str,
    ) -> Boundaries:
        rubric = self._rubric(model, recipe)
        rubric = replace(rubric, thresholds=thresholds, tolerance=tolerance, length_unit=unit)
        return self._again(model, label, rubric, "Measuring the boundaries").boundaries()

    def length_unit(self) -> str:
        """That of the first true mask."""
        model, cases = next(iter(self.measured.items()))
        return self.pair(model, int(np.isin(self.kept, cases).argmax())).length_unit

    def forget(self) -> None:
        self.runner.forget()

    def _again(self, model: str, label: str, rubric: Rubric, task: str) -> Rows:
        rubric = replace(rubric, only=label, sum_scores=False)
        cases = set(self.measured[model])
        seeded = cases.intersection(*(self.measured[name] for name in rubric.seeds))
        parts = ((rubric, seeded), (replace(rubric, seeds={}), cases - seeded))
        found = [self._pass(model, each, sorted(some), task) for each, some in parts if some]
        rows = (each.tallies.take(label, self.kept) for each in found)
        return Rows(*(reduce(np.add, part) for part in zip(*rows, strict=True)))

    def _rubric(self, model: str, recipe: Recipe | None) -> Rubric:
        seeds = recipe and recipe.seeds
        meanings = {name: each.prediction for name, each in self.rubrics.items() if name == seeds}
        return replace(self.rubrics[model], recipe=recipe, seeds=meanings)

    def _with_image(self, models: Mapping[str, Meaning], case: int) -> dict[str, Meaning]:
        return {name: each for name, each in models.items() if case in self.measured[name]}

    def _pass(self, model: str, rubric: Rubric, cases: list[int], task: str) -> ModelPass:
        try:
            found = self._run(self.scheduler, model, rubric, cases, task)
        except ClusterError:  # A dashboard may outlive the cluster that loaded it.
            found = self._run(None, model, rubric, cases, task)
        for error in found.errors.values():
            raise error
        return found

    def _run(
        self, scheduler: str | None, model: str, rubric: Rubric, cases: list[int], task: str
    ) -> ModelPass:
        with workers_at(scheduler) as workers:
            return self.runner.run(workers, {model: rubric}, cases, task).models[model]
