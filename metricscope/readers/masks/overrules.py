"""Readings that no file states and only the user can choose: other classes, or the inverse."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.mapping import LABEL_MAP, choose_map
from metricscope.readers.masks.classes import Classes
from metricscope.readers.masks.grids import score_range
from metricscope.readers.masks.kinds import Verdict
from metricscope.readers.masks.survey import Survey
from metricscope.readers.reading import Reading
from metricscope.study.masks.source import Meaning
from metricscope.study.names import NO_CLASS

INVERT = "invert"
_NUMBERED_PART = re.compile(r"(?:^|,)\s*(-?[0-9]{1,18})\s*=")


def is_inverted(source: str, reading: Reading) -> bool:
    answer = reading.choose(
        INVERT,
        title=f"Swap the objects and the background in {source}",
        guess="no",
        among=("no", "yes"),
        why="objects are usually the bright pixels, or the high scores",
        source=source,
    )
    return answer == "yes"


def choose_pred_kind(
    survey: Survey, verdict: Verdict, among: Sequence[str], reading: Reading
) -> str:
    return reading.choose(
        "pred-kind",
        title=f"What the values of {survey.name} mean",
        guess=verdict.kind,
        among=among,
        why=verdict.why,
        source=survey.name,
        file=survey.files[0].name,
    )


def choose_inversion(meaning: Meaning, survey: Survey, reading: Reading) -> Meaning:
    """A probability becomes one minus itself, and any other score changes its sign."""
    if meaning.kind == "instances":
        if reading.choices.get(f"{INVERT}:{survey.name}") == "yes":
            fix = "Read it as binary, or leave out --invert."
            raise InputError(survey.name, "holds numbered objects, which have no inverse", fix)
        return meaning
    if not is_inverted(survey.name, reading):
        return meaning
    low, high = score_range(survey)
    return replace(meaning, inverted=True, mirror=int(low >= 0 and high <= 1))


def choose_names(
    guess: Mapping[int, str], survey: Survey, classes: Classes, reading: Reading
) -> dict[int, str]:
    """The class of each number, colour or plane of a prediction, or NO_CLASS."""
    labels = {value: None if name == NO_CLASS else name for value, name in guess.items()}
    part = "plane" if survey.stacked else "colour" if survey.colours else "number"
    chosen = choose_map(
        reading,
        survey.name,
        title=f"The class of each {part} in {survey.name}",
        guess={survey.text(value): name for value, name in labels.items()},
        among=list(dict.fromkeys([*classes.names, *filter(None, labels.values())])),
        why=f"each {part} is taken to mean what it does in the truth",
        file=survey.name,
    )
    classed = (survey.text(value) for value, name in labels.items() if name)
    if unused := [part for part in classed if chosen[part] is None]:
        reading.warn(f"In {survey.name}, no class is given to {listed(unused)} (--label-map).")
    return {value: chosen[survey.text(value)] or NO_CLASS for value in guess}


def choose_classes(meaning: Meaning, survey: Survey, classes: Classes, reading: Reading) -> Meaning:
    """Only what the user changed is added, so a few images give the same meaning as all."""
    # A stored mapping may name numbers that these masks happen not to hold.
    told = "" if survey.colours else reading.chosen(LABEL_MAP, survey.name) or ""
    named = {int(number) * meaning.step for number in _NUMBERED_PART.findall(told)}
    values, void = survey.values | named, meaning.ignore
    guess = {value // meaning.step: meaning.name(value) for value in sorted(values - {void})}
    # The void may be a class after all: Hugging Face's reduced labels have the background there.
    if void is not None and void in values and meaning.step == 1:
        guess[void] = NO_CLASS
    chosen = choose_names(guess, survey, classes, reading)
    if void is not None and guess.get(void) == NO_CLASS != chosen[void]:
        meaning = replace(meaning, ignore=None)
    return replace(meaning, names=meaning.names | dict(sorted(chosen.items() - guess.items())))
