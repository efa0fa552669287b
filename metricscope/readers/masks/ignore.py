"""The value in the true masks that marks pixels to leave out."""

import re

from metricscope.errors import InputError
from metricscope.formatting import plural
from metricscope.readers.masks.kinds import ignored_by_default
from metricscope.readers.masks.legend import Legend
from metricscope.readers.masks.survey import Survey
from metricscope.readers.masks.transparency import VOID
from metricscope.readers.reading import Reading

_NONE, _TAGGED = "none", "no-data"
_VOID_NAME = re.compile(r"void|ignor|unlabel|unknown|border|boundary|no.?data", re.I)


def follows_tags(reading: Reading) -> bool:
    return (reading.chosen("ignore-value") or "").strip().lower() != _NONE


def note_no_data(survey: Survey, is_truth: bool, reading: Reading) -> None:
    """A model that gives no value may hide misses, and a tag may have been copied by mistake."""
    if tagged := sum(profile.no_data for profile in survey.profiles):
        say = reading.note if is_truth and len(survey.values) != 1 else reading.warn
        say(
            f"Pixels tagged as no data are left out, in {plural(tagged, 'mask')} of "
            f"{survey.name}; --ignore-value none counts them."
        )


def parse_ignored(truth: Survey, legend: Legend | None, reading: Reading) -> int | None:
    """The value that the user gave: a number, a colour or the name of a class."""
    text = (reading.chosen("ignore-value") or _NONE).strip()
    if text.lower() in (_NONE, _TAGGED):
        return None
    if re.fullmatch(r"-?[0-9]{1,18}", text):
        return truth.palette.get(int(text), int(text)) if truth.colours else int(text)
    named = {name: value for value, name in _names(truth, legend).items()}
    if text in named:
        return named[text]
    if re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        colour = int(text[1:], 16)
        indices = {shown: index for index, shown in truth.palette.items()}
        if truth.colours or colour in indices:
            return colour if truth.colours else indices[colour]
    raise InputError(
        "--ignore-value",
        f"{text!r} is not a value that the true masks can hold",
        "Give a whole number, a colour as #rrggbb, the name of a class, or none.",
    )


def choose_ignored(
    truth: Survey, kind: str, legend: Legend | None, tagged: bool, reading: Reading
) -> int | None:
    """`tagged` says that some file, of the truth or a model, tags pixels as no data."""
    guess = ignored_by_default(truth, kind)
    name = _names(truth, legend).get(guess or 0)
    if guess is not None and name and not _VOID_NAME.search(name):
        guess = None
    shown, why = _NONE, "no value is set aside"
    if guess is not None and guess in truth.values:
        shown, why = truth.text(guess), "the usual mark in such masks"
    elif tagged:
        shown, why = _TAGGED, "the files tag a value as no data"
    reading.choose(
        "ignore-value",
        title="The value in the true masks that marks pixels to leave out",
        guess=shown,
        why=why,
    )
    ignore = guess if reading.chosen("ignore-value") is None else truth.left_out
    if ignore is not None:
        if marked := sum(ignore in truth.held(profile) for profile in truth.profiles):
            reading.note(
                f"Pixels whose truth is {truth.text(ignore)} are ignored, "
                f"in {marked:,} of the {len(truth.profiles):,} true masks."
            )
        elif ignore == truth.left_out:
            reading.note(f"No true mask holds {truth.text(ignore)}, the value to ignore.")
    return ignore


def _names(truth: Survey, legend: Legend | None) -> dict[int, str]:
    if legend is None:
        return {}
    highest = max(truth.values - {VOID}, default=0)
    return legend.by_colour if truth.colours else legend.by_id(highest)
