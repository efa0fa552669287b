"""Predictions with a plane for each class."""

from collections import Counter

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.images.arrays import volume_error
from metricscope.readers.masks.classes import Classes
from metricscope.readers.masks.grids import score_range
from metricscope.readers.masks.overrules import choose_names, is_inverted
from metricscope.readers.masks.survey import Survey
from metricscope.readers.reading import Reading
from metricscope.study.masks.source import Meaning


def meaning_of(
    survey: Survey,
    kind: str,
    truth: Meaning,
    true_masks: Survey | None,
    classes: Classes | None,
    reading: Reading,
) -> Meaning:
    axis = _choose_axis(survey, true_masks, reading)
    count = Counter(profile.shape[axis] for profile in survey.profiles).most_common(1)[0][0]
    if classes is None:
        if count != 2:
            raise _not_classes(survey)
        plane = 0 if is_inverted(survey.name, reading) else 1
        which = ("first", "second")[plane]
        reading.note(f"{survey.name} has two planes; the {which} was read as the foreground.")
        names = {plane: truth.label or ""}
        return Meaning(kind, truth.label, names=names, axis=axis, planes=count)
    names = choose_names(classes.planes(survey, count), survey, classes, reading)
    lacks_background = 0 in (classes.ids or ()) and classes.background not in names.values()
    reading.note(f"The planes of {survey.name} are, in order: {listed(names.values())}.")
    if kind == "scores":
        reading.note(
            f"For {survey.name}, each class's counts and IoU are of the pixels whose score for it "
            "reaches the threshold. mIoU and the class confusion give each pixel to its "
            "top-scored class."
        )
    if not lacks_background:
        return Meaning(kind, names=names, axis=axis, planes=count)
    low, high = score_range(survey)
    cut = 0.5 if low >= 0 and high <= 1 else 0.0
    reading.note(
        f"{survey.name} has no plane for {classes.background}, so that is not a label; "
        f"a pixel is given to it where no score reaches {cut:g}."
    )
    rest = classes.background
    return Meaning(kind, names=names, axis=axis, planes=count, rest=rest, rest_below=cut)


def _choose_axis(survey: Survey, truth: Survey | None, reading: Reading) -> int:
    sizes = {profile.shape for profile in truth.profiles} if truth else set()
    last = 2 + survey.files[0].volume
    shapes = [profile.shape for profile in survey.profiles]
    votes = sum((shape[1:] in sizes) - (shape[:last] in sizes) for shape in shapes)
    why = "the other axes have the truth's size"
    if not votes:
        votes, why = shapes[0][last] - shapes[0][0], "it is the shorter end of the shape"
        if not votes:
            why = f"the shape {shapes[0]} fits either way, and first is the more usual"
            reading.note(f"In {survey.name}, {why}; set the class axis if it is last.")
    chosen = reading.choose(
        "class-axis",
        title=f"The axis of {survey.name} that holds the classes",
        guess="first" if votes >= 0 else "last",
        among=("first", "last"),
        why=why,
        source=survey.name,
    )
    return 0 if chosen == "first" else last


def _not_classes(survey: Survey) -> InputError:
    error = volume_error(survey.files[0].name, survey.profiles[0].shape, survey.files[0].volume)
    fix = f"{error.fix} If the planes are classes, set --truth-kind to classes."
    return InputError(error.file, error.cause, fix)
