"""The per-image function, which threads and Dask workers both run."""

from dataclasses import dataclass, field

from metricscope.errors import InputError
from metricscope.study.masks.pair import Case, Pair, Rubric
from metricscope.study.masks.room import room_for
from metricscope.study.masks.source import Extent, Profile
from metricscope.study.masks.tally import ABSENT, CountRow

Rubrics = dict[str, Rubric | None]


@dataclass
class Measurement:
    """One model on one image. `rows` is by label, with `ABSENT` for those in neither mask."""

    truth: Profile | None = None
    prediction: Profile | None = None
    shape: Extent = (0, 0)
    resized: bool = False
    rows: dict[str, CountRow] = field(default_factory=dict)
    confusion: list[tuple[str, str, int]] = field(default_factory=list)
    error: InputError | None = None


def measure(case: Case, rubrics: Rubrics) -> dict[str, Measurement]:
    """Profile each model's pair of masks and, given a rubric, count it too."""
    with room_for(case.shape):
        return _measure(case, rubrics)


def _measure(case: Case, rubrics: Rubrics) -> dict[str, Measurement]:
    try:
        truth = case.truth.open()
    except InputError as error:
        return {model: Measurement(error=_detached(error)) for model in rubrics}
    profile = truth.profile()
    results = {model: Measurement(profile) for model in rubrics}
    for model, result in results.items():
        try:
            prediction = case.predictions[model].open()
            result.prediction = prediction.profile()
            if (rubric := rubrics[model]) is not None:
                _count(Pair(case, truth, prediction, rubric), result)
        except InputError as error:
            result.error = _detached(error)
    return results


def _detached(error: InputError) -> InputError:
    """Without the traceback, which would keep the pixels alive."""
    return InputError(*error.args)


def _count(pair: Pair, result: Measurement) -> None:
    rubric = pair.rubric
    result.shape, result.resized = pair.shape, pair.resized
    if rubric.only is not None:
        result.rows = {rubric.only: pair.row(rubric.only)}
        return
    labels = dict.fromkeys([*pair.truth.labels, *pair.prediction.labels])
    if rubric.truth.label is None:
        labels[ABSENT] = None
    result.rows = {label: pair.row(label) for label in labels if label not in rubric.skip}
    result.confusion = pair.confusion()
