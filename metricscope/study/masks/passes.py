"""Passes over the images, which keep their counts and none of their pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from metricscope.errors import InputError
from metricscope.progress import steps
from metricscope.study.masks.cache import SweepCache, digest_of, entry_key
from metricscope.study.masks.measure import Measurement, Rubrics
from metricscope.study.masks.pair import Case
from metricscope.study.masks.source import Extent, Profile
from metricscope.study.masks.tally import TallyBuilder
from metricscope.study.masks.workers import ClusterError, Workers


@dataclass
class ModelPass:
    """What one pass found for one model. Dicts are by image."""

    tallies: TallyBuilder
    profiles: dict[int, Profile] = field(default_factory=dict)
    errors: dict[int, InputError] = field(default_factory=dict)
    resized: list[int] = field(default_factory=list)
    confusion: dict[int, list[tuple[str, str, int]]] = field(default_factory=dict)


@dataclass
class Pass:
    models: dict[str, ModelPass]
    truth_profiles: dict[int, Profile] = field(default_factory=dict)
    shapes: dict[int, Extent] = field(default_factory=dict)

    def add(self, image: int, model: str, result: Measurement) -> None:
        found = self.models[model]
        if result.truth is not None:
            self.truth_profiles[image] = result.truth
        if result.prediction is not None:
            found.profiles[image] = result.prediction
        if result.error is not None:
            found.errors[image] = result.error
        elif result.rows:
            self.shapes[image] = result.shape
            found.tallies.add(image, result.rows)
            found.confusion[image] = result.confusion
            if result.resized:
                found.resized.append(image)


class Runner:
    """Measures cases through the disk cache, and remembers the content that it first saw."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases, self.cache = cases, SweepCache()
        self._contents: dict[tuple[int, str], str] = {}

    def run(
        self,
        workers: Workers,
        rubrics: Rubrics,
        images: Sequence[int],
        task: str = "Looking at the masks",
        ask: bool = False,
    ) -> Pass:
        """With `ask`, stop at the first error that has a question for the user."""
        found = Pass({model: ModelPass(TallyBuilder(len(self.cases))) for model in rubrics})
        stream = workers.map(lambda image: self._measure(workers, rubrics, image), images)
        try:
            for image, results in zip(steps(task, images), stream, strict=True):
                for model, result in results.items():
                    if ask and result.error is not None and result.error.question:
                        raise result.error
                    found.add(image, model, result)
        finally:
            stream.close()
            self.cache.trim()
        return found

    def content(self, image: int, model: str, truth: str | None = None) -> str:
        """A digest of the files behind one measurement, which must not change once loaded."""
        case = self.cases[image]
        prediction, valid = case.predictions[model], case.valid and case.valid.digest()
        truth = truth or case.truth.digest()
        now = digest_of(truth, prediction.digest(), valid, case.shape)
        if self._contents.setdefault((image, model), now) != now:
            raise InputError(
                prediction.name,
                "this file or its truth has changed since it was loaded",
                "Load the files again.",
            )
        return now

    def forget(self) -> None:
        self.cache.forget(set(self._contents.values()))

    def _measure(self, workers: Workers, rubrics: Rubrics, image: int) -> dict[str, Measurement]:
        case = self.cases[image]
        results, keys, truth = {}, {}, None
        for model in (model for model in rubrics if model in case.predictions):
            try:
                truth = truth or case.truth.digest()
                rubric = rubrics[model]
                read = [model, *(rubric.seeds if rubric else ())]
                key = entry_key([self.content(image, name, truth) for name in read], rubric)
            except InputError as error:
                results[model] = Measurement(error=error)
                continue
            if (cached := self.cache.get(key)) is None:
                keys[model] = key
            else:
                results[model] = cached
        try:
            fresh = workers.measure(case, {model: rubrics[model] for model in keys}) if keys else {}
        except ClusterError:
            raise
        except InputError as error:
            fresh = {model: Measurement(error=error) for model in keys}
        for model, result in fresh.items():
            if result.error is None:
                self.cache.put(keys[model], result)
        return results | fresh
