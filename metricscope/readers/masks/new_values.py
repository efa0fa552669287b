"""What the values of new masks mean: what the labelled ones' did, unless they cannot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metrics_core.grid import full_scale
from metricscope.errors import InputError
from metricscope.readers.masks import kinds
from metricscope.readers.masks.grids import score_range
from metricscope.readers.masks.overrules import choose_inversion, choose_pred_kind
from metricscope.readers.masks.recorded import Recorded
from metricscope.readers.masks.survey import Survey
from metricscope.readers.reading import Reading
from metricscope.study.masks.source import Meaning, Profile

_ONE_LABEL_KINDS = ("scores", "binary", "instances", "soft")
_AS_BEFORE = "Save it as the masks were that the decision was made on."


def settled(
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
        return Recorded(_guessed(survey, labels[0], reading), volume=survey.files[0].volume)
    was, chosen = recorded.meaning, reading.chosen("pred-kind", survey.name)
    if was.label is not None and was.axis is None and not survey.stacked:
        if chosen not in (None, was.kind):
            return replace(recorded, meaning=_guessed(survey, was.label, reading), bounded=None)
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


def _guessed(survey: Survey, label: str, reading: Reading) -> Meaning:
    kind = choose_pred_kind(survey, _verdict(survey), _ONE_LABEL_KINDS, reading)
    reading.note(f"The masks of {survey.name} were read as {kind}; --pred-kind changes that.")
    meaning = Meaning(kind, label)
    if kind in ("binary", "instances"):
        meaning = replace(meaning, colours=survey.colours, background=survey.background)
    return choose_inversion(meaning, survey, reading)


def _doubt_kind(survey: Survey, was: Meaning, reading: Reading) -> None:
    seen = _verdict(survey)
    # One object in each image is two values, and so is a mask that is cut at half.
    if seen.kind not in (None, was.kind) and not (was.hard and seen.kind in ("binary", "soft")):
        reading.warn(
            f"The masks of {survey.name} were read as {was.kind}, like those that the decision was "
            f"made on, but they look like {seen.kind}: {seen.why}. --pred-kind settles it."
        )


def check_alike(name: str, profile: Profile, how: Recorded) -> None:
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
