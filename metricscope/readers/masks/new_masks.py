"""A model's masks of new images, which have no truth, read as its labelled ones were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core import ObjectRules
from metrics_core.grid import full_scale
from metrics_core.splitting import Splitter
from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.pairing import image_ids, pair_names
from metricscope.readers.inputs import Inputs
from metricscope.readers.masks import kinds
from metricscope.readers.masks.grids import score_range
from metricscope.readers.masks.layers import MaskFile
from metricscope.readers.masks.overrules import choose_inversion
from metricscope.readers.masks.recorded import Recorded
from metricscope.readers.masks.sources import TRUTH, Source, read_source
from metricscope.readers.masks.survey import Survey, spread
from metricscope.readers.reading import Reading
from metricscope.study.masks.maps import map_of
from metricscope.study.masks.pair import RESIZE
from metricscope.study.masks.resizing import Resized
from metricscope.study.masks.source import Layers, Meaning, Profile

_FIRST_LOOK = 12
_ONE_LABEL_KINDS = ("scores", "binary", "instances", "soft")
_AS_BEFORE = "Save it as the masks were that the decision was made on."


@dataclass(frozen=True)
class _Input:
    mask: MaskFile
    how: Recorded

    def layers(self) -> Layers:
        opened = self.mask.open()
        _check_alike(self.mask.name, opened.profile(), self.how)
        return opened.layers(self.how.meaning, None)


@dataclass(frozen=True, eq=False)
class Opened:
    """One image's pixels. `seeds` are by model, and on the grid of its `own`."""

    own: tuple[Layers, Meaning]
    seeds: Mapping[str, tuple[Layers, Meaning]]
    rules: ObjectRules

    @property
    def labels(self) -> list[str]:
        return self.own[0].labels

    def splitter(self, label: str) -> Splitter:
        layers = self.own[0]
        return Splitter(
            map_of(*self.own, label),
            self.rules,
            others={model: map_of(*each, label) for model, each in self.seeds.items()},
            valid=None if layers.no_data is None else ~layers.no_data,
            spacing=layers.spacing,
        )


@dataclass(frozen=True, eq=False)
class NewImage:
    id: str
    own: _Input
    seeds: Mapping[str, _Input]
    rules: ObjectRules
    resize: bool

    @property
    def file(self) -> InputFile:
        return self.own.mask.file

    def open(self) -> Opened:
        own = self.own.layers()
        seeds = {
            name: (self._fitted(each, own), each.how.meaning) for name, each in self.seeds.items()
        }
        return Opened((own, self.own.how.meaning), seeds, self.rules)

    def _fitted(self, seeds: _Input, own: Layers) -> Layers:
        layers = seeds.layers()
        if layers.shape == own.shape:
            return layers
        if not self.resize:
            cause = f"has seeds of shape {layers.shape} for {self.file.name}, which is {own.shape}"
            raise InputError(seeds.mask.name, cause, "Save both models' masks at one size.")
        return Resized(layers, own.shape, seeds.how.meaning.hard)


def read_new_masks(
    files: Mapping[str, Files],
    recorded: Mapping[str, Recorded],
    labels: Sequence[str],
    reading: Reading,
) -> list[NewImage]:
    """`files` and `recorded` are by model. The first has the objects, and any others its seeds."""
    model, *others = files
    sources = {
        name: _inputs(name, files[name], recorded.get(name), labels, reading) for name in files
    }
    names = sorted(sources[model])
    partners = {other: _partners(names, other, sources[other], reading) for other in others}
    rules, resize = reading.object_rules(), reading.chosen(RESIZE.key) == "yes"
    return [
        NewImage(
            image,
            sources[model][name],
            {other: partners[other][name] for other in others},
            rules,
            resize,
        )
        for image, name in zip(image_ids(names), names, strict=True)
    ]


def _inputs(
    model: str, files: Files, recorded: Recorded | None, labels: Sequence[str], reading: Reading
) -> dict[str, _Input]:
    source = read_source(model, files, Inputs({}), reading, Source(TRUTH, {}))
    masks = [mask for mask in source.masks.values() if isinstance(mask, MaskFile)]
    if not masks:
        cause = "holds annotations, whose objects are drawn already"
        raise InputError(model, cause, "Give the model's masks as images or arrays.")
    looked_at = spread(masks, _FIRST_LOOK)
    survey = Survey(model, looked_at, [mask.open().profile() for mask in looked_at])
    how = _settled(replace(survey, colours=survey.needs_colours), recorded, labels, reading)
    return {mask.name: _Input(mask, how) for mask in masks}


def _settled(
    survey: Survey, recorded: Recorded | None, labels: Sequence[str], reading: Reading
) -> Recorded:
    """The record holds unless the user overrules it, since a few new images may mislead a guess."""
    if recorded is None:
        if len(labels) > 1 or survey.stacked:
            raise InputError(
                survey.name,
                "the decision does not record how its classes are stored",
                "Use a new one, from the Decide page or from `metricscope recommend --out`.",
            )
        return _guessed(survey, labels[0], reading)
    was, chosen = recorded.meaning, reading.chosen("pred-kind", survey.name)
    if was.label is not None and was.axis is None and not survey.stacked:
        if chosen not in (None, was.kind):
            return _guessed(survey, was.label, reading)
        if chosen is None and len(survey.values) != 1:
            _doubt_kind(survey, was, reading)
    low, high = score_range(survey)
    if recorded.bounded is False and 0 <= low < high <= 1:
        reading.warn(
            f"The scores of {survey.name} lie from 0 to 1, and those that the decision was made on "
            "did not. If those were logits and these are not, its thresholds do not fit."
        )
    return recorded


def _verdict(survey: Survey) -> kinds.Verdict:
    return kinds.against_one_label(survey, kinds.alone(survey, is_truth=False), True)


def _guessed(survey: Survey, label: str, reading: Reading) -> Recorded:
    verdict = _verdict(survey)
    kind = reading.choose(
        "pred-kind",
        title=f"What the values of {survey.name} mean",
        guess=verdict.kind,
        among=_ONE_LABEL_KINDS,
        why=verdict.why,
        source=survey.name,
        file=survey.files[0].name,
    )
    reading.note(f"The masks of {survey.name} were read as {kind}; --pred-kind changes that.")
    meaning = Meaning(kind, label)
    if kind in ("binary", "instances"):
        meaning = replace(meaning, colours=survey.colours, background=survey.background)
    return Recorded(choose_inversion(meaning, survey, reading))


def _doubt_kind(survey: Survey, was: Meaning, reading: Reading) -> None:
    seen = _verdict(survey)
    # One object in each image is two values, and so is a mask that is cut at half.
    if seen.kind not in (None, was.kind) and not (was.hard and seen.kind in ("binary", "soft")):
        reading.warn(
            f"The masks of {survey.name} were read as {was.kind}, like those that the decision was "
            f"made on, but they look like {seen.kind}: {seen.why}. --pred-kind settles it."
        )


def _check_alike(name: str, profile: Profile, how: Recorded) -> None:
    meaning = how.meaning
    if profile.form == "colour" and not (meaning.colours or profile.lossy):
        raise InputError(name, "is in colour, and the decision's masks were not", _AS_BEFORE)
    if profile.fractions and meaning.kind in ("binary", "instances", "classes"):
        cause = f"holds fractions, and the decision's masks held {meaning.kind}"
        raise InputError(name, cause, _AS_BEFORE)
    low, high = np.divide([profile.low, profile.high], full_scale(profile.dtype) or 1)
    if how.bounded and not meaning.hard and not 0 <= low <= high <= 1:
        cause = f"has scores from {low:.4g} to {high:.4g}, and the decision's lay from 0 to 1"
        raise InputError(name, cause, _AS_BEFORE)


def _partners(
    names: Sequence[str], model: str, seeds: Mapping[str, _Input], reading: Reading
) -> dict[str, _Input]:
    pairing = pair_names(names, seeds, lone=True)
    if without := pairing.left_only:
        cause = f"has no seeds for {plural(len(without), 'image')}: {listed(without)}"
        raise InputError(model, cause, "Give it a mask of the same name for each.")
    if pairing.loose:
        first, second = next(iter(pairing.pairs.items()))
        reading.note(f"The names in {model} differ: {second} gives the seeds of {first}.")
    if spare := pairing.right_only:
        reading.note(
            f"Skipped {plural(len(spare), 'mask')} of {model} with no partner: {listed(spare)}."
        )
    return {name: seeds[partner] for name, partner in pairing.pairs.items()}
