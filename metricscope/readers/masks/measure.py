"""The per-image function, which threads and Dask workers both run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from metricscope.errors import InputError
from metricscope.readers.files import InputFile
from metricscope.readers.masks.layers import Shape
from metricscope.readers.masks.pair import Mask, Opened, Pair, Recipe
from metricscope.readers.masks.profile import Profile
from metricscope.readers.masks.stored import MaskFile
from metricscope.study.masks.tally import ABSENT, Row


@dataclass(frozen=True)
class Case:
    """One image's files. `predictions` is by model, and `shape` is the photo's, if needed."""

    truth: Mask
    predictions: dict[str, Mask]
    valid: InputFile | None = None
    shape: Shape | None = None

    def portable(self, models: Sequence[str]) -> "Case":
        """The same with the files' bytes in it, for a worker that cannot see our disk."""
        predictions = {model: _with_bytes(self.predictions[model]) for model in models}
        valid = self.valid and InputFile(self.valid.name, self.valid.read())
        return Case(_with_bytes(self.truth), predictions, valid, self.shape)


@dataclass
class Measurement:
    """One model on one image. `rows` is by label, with `ABSENT` for those in neither mask."""

    truth: Profile | None = None
    prediction: Profile | None = None
    shape: Shape = (0, 0)
    resized: bool = False
    rows: dict[str, Row] = field(default_factory=dict)
    confusion: list[tuple[str, str, int]] = field(default_factory=list)
    error: InputError | None = None


def measure(case: Case, recipes: dict[str, Recipe | None]) -> dict[str, Measurement]:
    """Profile each model's pair of masks and, given a recipe, count it too."""
    try:
        truth = Opened(case.truth)
    except InputError as error:
        return {model: Measurement(error=_detached(error)) for model in recipes}
    profile = truth.profile()
    results = {model: Measurement(profile) for model in recipes}
    for model, result in results.items():
        try:
            prediction = Opened(case.predictions[model])
            result.prediction = prediction.profile()
            if (recipe := recipes[model]) is not None:
                _count(Pair(truth, prediction, case.valid, case.shape, recipe), result)
        except InputError as error:
            result.error = _detached(error)
    return results


def _detached(error: InputError) -> InputError:
    """Without the traceback, which would keep the pixels alive."""
    return InputError(*error.args)


def _count(pair: Pair, result: Measurement) -> None:
    recipe = pair.recipe
    result.shape, result.resized = pair.shape, pair.resized
    if recipe.only is not None:
        result.rows = {recipe.only: pair.row(recipe.only)}
        return
    labels = dict.fromkeys([*pair.truth.labels, *pair.prediction.labels])
    if recipe.truth.label is None:
        labels[ABSENT] = None
    result.rows = {label: pair.row(label) for label in labels if label not in recipe.skip}
    result.confusion = pair.confusion()


def _with_bytes(mask: Mask) -> Mask:
    if not isinstance(mask.content, MaskFile):
        return mask
    file = mask.content.file
    return Mask(mask.name, replace(mask.content, file=InputFile(file.name, file.read())))
