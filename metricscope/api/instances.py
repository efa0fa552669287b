"""New masks in any container, made into objects by a decision and handed back in the same."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from metricscope.api.documents import image_files, places
from metricscope.api.routing import chosen_model
from metricscope.api.values import Images, Paths, as_array, sorted_out
from metricscope.api.wording import warn
from metricscope.cli.inputs import files_of
from metricscope.decide.record import Decision
from metricscope.errors import InputError
from metricscope.instances.finding import Finder
from metricscope.readers.files import Files
from metricscope.readers.masks.new_image import NewImage
from metricscope.readers.normal_form import composed

Repack = Callable[[Mapping[NewImage, Any]], Any]
_MOST_CHANNELS = 4


def objects_of(
    decision: Decision, scores: Any, model: str | None, choices: Mapping[str, str]
) -> Any:
    if not decision.of_masks:
        cause = f"was made for {decision.document['kind']}, and only masks are made into objects"
        raise InputError("The decision", cause, "Use apply() or route().")
    given = _by_model(decision, scores, model)
    packed = {name: _unpacked(decision, name, value) for name, value in given.items()}
    finder = Finder.of(decision, {name: files for name, (files, _) in packed.items()}, choices)
    found = finder.each(lambda _image, _label, ids: ids)
    masks = (each if len(each) > 1 else each.popitem()[1] for each in found)
    results = dict(zip(finder.images, masks, strict=True))
    warn(finder.reading.warnings)
    return packed[finder.model][1](results)


def _by_model(decision: Decision, scores: Any, model: str | None) -> dict[str, Any]:
    models = decision.document["models"]
    known = {*models}.union(*map(decision.seeds_of, models))
    if not (isinstance(scores, Mapping) and scores and scores.keys() <= known):
        return {chosen_model(decision, model): scores}
    if model is None:
        return dict(scores)
    if chosen_model(decision, model) not in scores:
        raise InputError("scores", f"has no masks of {model}", "Add them under that name.")
    return {name: scores[name] for name in (model, *decision.seeds_of(model)) if name in scores}


def _unpacked(decision: Decision, model: str, given: Any) -> tuple[Files, Repack]:
    value = sorted_out(given, model)
    if isinstance(value, Paths):
        return files_of(value.paths), lambda found: {i.id: each for i, each in found.items()}
    if not isinstance(value, Images | np.ndarray):
        raise InputError(model, "does not hold masks", "Give an array, a list or a dict of them.")
    if isinstance(value, np.ndarray) or (not value.names and _is_one(decision, model, given)):
        one = Images([as_array(given, model)])
        return image_files(one, model), lambda found: next(iter(found.values()))
    names = value.names or places(len(value.arrays))

    def repack(found: Mapping[NewImage, Any]) -> Any:
        by_name = {image.mask.name: each for image, each in found.items()}
        results = [by_name[composed(f"{name}.npy")] for name in names]
        if value.names:
            return dict(zip(given.keys(), results, strict=True))
        if isinstance(given, list | tuple):
            return results
        if isinstance(results[0], dict):
            return {label: np.stack([each[label] for each in results]) for label in results[0]}
        return np.stack(results)

    return image_files(value, model), repack


def _is_one(decision: Decision, model: str, given: Any) -> bool:
    """Whether an array is one image or volume, going by the axes that the labelled ones had."""
    if isinstance(given, list | tuple):
        return False
    how, shape = decision.document.get("masks", {}).get(model, {}), np.shape(given)
    axes = 2 + bool(how.get("volume")) + (how.get("axis") is not None)
    return len(shape) <= axes or (len(shape) == axes + 1 and shape[-1] <= _MOST_CHANNELS)
