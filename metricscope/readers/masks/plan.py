"""From the masks' profiles and the user's choices to a rubric for each model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from metrics_core.grid import Grid
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.masks import classes, kinds, stacks
from metricscope.readers.masks.classes import Classes
from metricscope.readers.masks.grids import grid_of
from metricscope.readers.masks.ignore import choose_ignored, note_no_data, parse_ignored
from metricscope.readers.masks.legend import Legend
from metricscope.readers.masks.overrules import choose_classes, choose_inversion, choose_pred_kind
from metricscope.readers.masks.sources import Source
from metricscope.readers.masks.stored import GREY_TO_COLOUR
from metricscope.readers.masks.survey import Survey
from metricscope.readers.masks.volumes import Space
from metricscope.readers.reading import Reading
from metricscope.study.masks.pair import RESIZE, Rubric
from metricscope.study.masks.source import Meaning
from metricscope.study.names import FOREGROUND


@dataclass(frozen=True)
class Plan:
    """`classes` is None if there is one label. `surveys` are of the sources that are not shapes."""

    rubrics: dict[str, Rubric]
    grids: dict[str, Grid]
    classes: Classes | None
    true_survey: Survey | None
    surveys: dict[str, Survey]


class Planner:
    def __init__(
        self,
        truth: Source,
        models: Sequence[Source],
        legend: Legend | None,
        reading: Reading,
        space: Space,
    ) -> None:
        self.space = space
        self.legend, self.reading, self.images = legend, reading, len(truth.masks)
        if space.batches and truth.survey:
            self.images = len(truth.survey.files)
        self.shapes = truth.shapes
        self.truth = truth.survey and _truth_survey(truth.survey, legend, reading)
        self.models = {each.name: each for each in models}
        self.surveys = {
            each.name: _prediction_survey(each.survey, self.truth)
            for each in models
            if each.survey is not None
        }
        self.verdicts = {name: self._own_verdict(each) for name, each in self.surveys.items()}
        self.classes: Classes | None = None

    def plan(self) -> Plan:
        truth = self._shape_truth() if self.truth is None else self._mask_truth(self.truth)
        meanings = {name: self._prediction(name, truth) for name in self.models}
        for survey in filter(None, (self.truth, *self.surveys.values())):
            note_no_data(survey, survey is self.truth, self.reading)
        skip = {meaning.rest for meaning in (truth, *meanings.values()) if meaning.rest}
        if self.classes and truth.ignore is not None and not truth.colours:
            skip.add(self.classes.name(truth.ignore))
        skip -= set(self.shapes.classes if self.shapes else ())
        grids = {
            name: grid_of(meaning, self.surveys.get(name), self.images, self.reading)
            for name, meaning in meanings.items()
        }
        rules, resize = self.reading.object_rules(self.space.axes), self._resize()
        rubrics = {
            name: Rubric(
                self.space.measured(truth),
                meaning,
                grids[name].thresholds,
                rules,
                resize,
                tuple(sorted(skip)),
                sum_scores=grids[name].rounds_probabilities,
            )
            for name, meaning in meanings.items()
        }
        return Plan(rubrics, grids, self.classes, self.truth, self.surveys)

    def _resize(self) -> bool:
        if self.space.volume or self.reading.chosen(RESIZE.key) is None:
            return False
        answer = self.reading.choose(RESIZE.key, title=RESIZE.title, guess=None, among=RESIZE.among)
        return answer == "yes"

    def _own_verdict(self, survey: Survey) -> kinds.Verdict:
        if (chosen := self.reading.chosen("pred-kind", survey.name)) is not None:
            return kinds.Verdict(chosen, "your choice", chosen=True)
        return kinds.stack_kind(survey) if survey.stacked else kinds.alone(survey, is_truth=False)

    def _choose_truth_kind(self, verdict: kinds.Verdict, among: Sequence[str], file: str) -> str:
        title = "What the true masks' values mean"
        if verdict.why.endswith(kinds.CUT_AT_HALF):
            answers = (("soft", kinds.CUT_AT_HALF),)
            offer = Guess("truth-kind", title, None, (*among,), verdict.why, answers=answers)
            raise InputError(file, verdict.why, "Set --truth-kind soft.", question=offer)
        return self.reading.choose(
            "truth-kind", title=title, guess=verdict.kind, among=among, why=verdict.why, file=file
        )

    def _mask_truth(self, survey: Survey) -> Meaning:
        verdict = kinds.Verdict(None, "")
        if self.reading.chosen("truth-kind") is None:
            told = [(self.surveys[name], own) for name, own in self.verdicts.items()]
            named = self.legend is not None and len(self.legend.entries) > 2
            verdict = kinds.truth_among(survey, told, named)
        kind = self._choose_truth_kind(verdict, kinds.TRUTH_KINDS, survey.files[0].name)
        tagged = any(p.no_data for each in (survey, *self.surveys.values()) for p in each.profiles)
        ignore = choose_ignored(survey, kind, self.legend, tagged, self.reading)
        if verdict.kind == "instances" and self._could_be_classes(survey):
            self.reading.note(
                "Each value in the truth was read as one object. "
                "If the values are classes, set the truth's kind to classes."
            )
        if kind != "classes":
            survey = replace(survey, left_out=ignore)
            meaning = self._one_label(survey, kind, self._label(survey, kind), ignore)
            return choose_inversion(meaning, survey, self.reading)
        _check_whole(survey, kind)
        self.classes = classes.of_masks(survey, ignore, self.legend, self.reading)
        names = self.classes.by_colour if survey.colours else self.classes.by_id
        return Meaning(kind, None, survey.colours, ignore=ignore, step=survey.step, names=names)

    def _could_be_classes(self, survey: Survey) -> bool:
        """One image cannot show whether its few values would recur in others."""
        alike = all(own.kind == "instances" for own in self.verdicts.values())
        return len(survey.files) == 1 and survey.few and alike

    def _label(self, survey: Survey, kind: str) -> str:
        marks = survey.values - {survey.background}
        if self.legend is None:
            return FOREGROUND
        if kind == "binary" and len(marks) == 1:
            (mark,) = marks
            names = self.legend.by_colour if survey.colours else self.legend.by_id(mark)
            if mark in names:
                return names[mark]
        self.reading.note(f"The legend {self.legend.file} was not used: the truth has no classes.")
        return FOREGROUND

    def _shape_truth(self) -> Meaning:
        assert self.shapes is not None
        names = self.shapes.classes
        drawn = Meaning("instances", names[0], names=dict(enumerate(names)))
        if len(names) == 1:
            return drawn
        single = [
            name
            for name, own in self.verdicts.items()
            if kinds.against_classes(self.surveys[name], own, None).kind is None
            and not self.surveys[name].stacked
        ]
        verdict = kinds.Verdict("classes", f"the annotations name {len(names)} classes")
        if single:
            verdict = kinds.Verdict("instances", f"{single[0]} gives one map for all objects")
        if self._choose_truth_kind(verdict, ("instances", "classes"), "truth") == "instances":
            self.reading.note(f"The truth's classes were merged into one: {listed(names)}.")
            return replace(drawn, label=FOREGROUND)
        self.classes = classes.of_shapes(names, self.legend)
        if self.surveys and self.legend is None:
            numbered = listed(f"{k} = {name}" for k, name in self.classes.by_id.items())
            self.reading.note(f"With no legend, the predicted classes are read as {numbered}.")
        return replace(drawn, label=None, rest=self.classes.background)

    def _prediction(self, name: str, truth: Meaning) -> Meaning:
        if name not in self.surveys:
            return self._shape_prediction(self.models[name], truth)
        survey, own = self.surveys[name], self.verdicts[name]
        if survey.stacked:
            kind = self._choose_kind(survey, own, ("scores", "binary"))
            return stacks.meaning_of(survey, kind, truth, self.truth, self.classes, self.reading)
        if self.classes is None:
            verdict = kinds.against_one_label(survey, own, truth.kind == "instances")
            kind = self._choose_kind(survey, verdict, ("scores", "binary", "instances", "soft"))
            void = None if kind == "scores" else self._void(survey, truth, kind)
            meaning = self._one_label(replace(survey, left_out=void), kind, truth.label, void)
            return choose_inversion(meaning, survey, self.reading)
        self._choose_kind(survey, kinds.against_classes(survey, own, self.truth), ("classes",))
        names, void = self.classes.names_for(survey), self._void(survey, truth, "classes")
        meaning = Meaning(
            "classes", None, survey.colours, ignore=void, step=survey.step, names=names
        )
        return choose_classes(meaning, survey, self.classes, self.reading)

    def _choose_kind(self, survey: Survey, verdict: kinds.Verdict, among: Sequence[str]) -> str:
        if survey.fractions and "classes" in among:
            raise InputError(
                survey.files[0].name,
                "is one map of scores, but the truth has classes",
                "Save a plane of scores for each class, or set --truth-kind to binary.",
            )
        return choose_pred_kind(survey, verdict, among, self.reading)

    def _void(self, survey: Survey, truth: Meaning, kind: str) -> int | None:
        """The value with which a prediction gives no class: the truth's own, if it can be."""
        if survey.colours != truth.colours or self.truth is None:
            return kinds.ignored_by_default(survey, kind)
        spare = kind == "classes" or (kind != "soft" and len(survey.values) > 2)
        return truth.ignore if spare and not kinds.mixes_whites(survey) else None

    def _one_label(self, survey: Survey, kind: str, label: str | None, void: int | None) -> Meaning:
        if kind == "scores":
            return Meaning(kind, label)
        if kind == "soft":
            cause = " to remove the noise of JPEG compression" if survey.lossy else ""
            self.reading.note(f"The masks of {survey.name} were cut at mid-grey{cause}.")
            return Meaning(kind, label, survey.colours, ignore=void)
        _check_whole(survey, kind)
        background = survey.background
        truth = self.truth
        if truth and len(survey.values) == 1 and survey.values <= truth.values:
            background = truth.background
        if background:
            self.reading.note(f"In {survey.name}, {survey.text(background)} is the background.")
        if kind == "binary" and kinds.mixes_whites(survey):
            self.reading.note(f"In {survey.name}, the foreground's value differs between masks.")
        return Meaning(kind, label, survey.colours, background, void)

    def _shape_prediction(self, source: Source, truth: Meaning) -> Meaning:
        assert source.shapes is not None
        names = source.shapes.classes
        if self.classes is None:
            if truth.label in names:
                if spare := [name for name in names if name != truth.label]:
                    self.reading.note(
                        f"Left out classes of {source.name} that the truth lacks: {listed(spare)}."
                    )
                names = (truth.label or FOREGROUND,)
            elif len(names) > 1:
                self.reading.note(f"The classes of {source.name} were merged: {listed(names)}.")
            return Meaning("instances", truth.label, names=dict(enumerate(names)))
        known = {*self.classes.by_id.values(), *self.classes.by_colour.values()}
        if not known.union(map(str, self.classes.ids or ())) & set(names):
            raise InputError(
                source.name,
                f"none of its classes ({listed(names)}) is a class of the truth",
                "Add a legend that names the truth's classes (--names).",
            )
        return Meaning("instances", names=dict(enumerate(names)), rest=self.classes.background)


def _check_whole(survey: Survey, kind: str) -> None:
    if survey.fractions and kind in ("instances", "classes"):
        fix = "Save whole numbers, or read it as soft to cut it at half."
        raise InputError(survey.name, f"holds fractions, which cannot be {kind}", fix)


def _truth_survey(survey: Survey, legend: Legend | None, reading: Reading) -> Survey:
    survey = replace(survey, colours=survey.needs_colours)
    return replace(survey, left_out=parse_ignored(survey, legend, reading))


def _prediction_survey(survey: Survey, truth: Survey | None) -> Survey:
    """Go by colours wherever the indices cannot be compared with the truth's values."""
    colours = survey.needs_colours
    if truth is not None and truth.colours:
        greys = {value * GREY_TO_COLOUR for value in survey.values}
        colours |= bool(survey.palette) or (bool(greys) and greys <= truth.values)
    elif truth is not None:
        colours |= _reordered(survey.palette, truth.palette)
    return replace(survey, colours=colours)


def _reordered(palette: Mapping[int, int], other: Mapping[int, int]) -> bool:
    """Whether a palette has the other's colours under different indices."""
    same_colours = set(palette.values()) <= set(other.values())
    return same_colours and not palette.items() <= other.items()
