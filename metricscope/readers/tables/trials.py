"""The rivals of what was guessed about a table: other labels for its scores, and other truths."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metricscope.formatting import listed
from metricscope.readers.doubts import (
    FAR_ABOVE_CHANCE,
    NEAR_CHANCE,
    Contest,
    best_assignment,
    check_reading,
)
from metricscope.readers.mapping import LABEL_MAP, LabelMap, map_text
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Marks
from metricscope.readers.tables.fit import Sample, deviations, shuffled
from metricscope.readers.tables.gaps import Scores
from metricscope.readers.tables.outputs import Output
from metricscope.readers.tables.relabelling import Relabelled, is_named
from metricscope.readers.tables.table import Table
from metricscope.readers.tables.truth import Truth
from metricscope.study.labels.study import UNKNOWN

MOST_LABELS = 1000
# Forty shuffles alone would let one useless model in forty through.
_LEAST_DEVIATIONS = 3.3
# Any one of many labels has that many more chances to be unlucky.
_LEAST_DEVIATIONS_ALONE = 4.5


class _Rivals:
    """One model's parts against the labels: in another order, or turned round."""

    def __init__(
        self, output: Output, read: Relabelled, marks: Mapping[str, Marks], sample: Sample
    ) -> None:
        self.read, self.sample, self.labels = read, sample, list(read.targets.opposites)
        places = {label: at for at, label in enumerate(self.labels)}
        self.parts = list(output.parts.values())
        self.scores = [output.scores[label] for label in output.parts]
        self.truths = [marks[label] for label in self.labels]
        self.current = np.array([places.get(label, -1) for label in output.parts])
        self.ranks, self.contrasts = sample.ranks(self.scores), sample.contrasts(self.truths)
        self.placed = np.flatnonzero(self.current >= 0)
        self.placed = self.placed[self.contrasts[self.current[self.placed]].any(axis=1)]
        # What the best rival so far would change.
        self.changes: LabelMap = {}

    def own_skills(self, contrasts: FloatArray) -> FloatArray:
        products = self.ranks[self.placed] * contrasts[self.current[self.placed]]
        return np.asarray(products.sum(axis=1))

    def reordered(self, random: np.random.Generator | None) -> Contest | None:
        contrasts = shuffled(self.contrasts, random)
        is_sound = (self.current >= 0).all() and (self.own_skills(contrasts) > NEAR_CHANCE).all()
        if is_sound or len(self.labels) < 2:
            return None
        skills = self.ranks @ contrasts.T
        if skills.max() < FAR_ABOVE_CHANCE or not (found := best_assignment(skills, self.current)):
            return None
        best, before, after = found
        fits = (best >= 0) & (skills[np.arange(len(best)), best] >= FAR_ABOVE_CHANCE)
        best = np.where(fits | (self.current >= 0), best, -1)
        moved = best != self.current
        pairs = self.ranks[moved & fits], contrasts[best[moved & fits]]
        if random is None and deviations(*pairs) < _LEAST_DEVIATIONS:
            return None
        changes = {
            self.parts[at]: self.labels[best[at]] if best[at] >= 0 else None
            for at in np.flatnonzero(moved)
        }
        said = listed((f"{part} as {label}" for part, label in changes.items() if label), 4)
        return self._contest(before, after, changes, f"with {said}", best, 1, random)

    def turned(self, random: np.random.Generator | None) -> Contest | None:
        if not len(self.placed):
            return None
        contrasts = shuffled(self.contrasts, random)
        skills = self.own_skills(contrasts)
        skill, signs = float(skills.mean()), np.full(len(self.parts), -1)
        pairs = self.ranks[self.placed], self.contrasts[self.current[self.placed]]
        if (alone := self._plainly_turned(skills, contrasts)).any() and skills.max() > NEAR_CHANCE:
            skill = float(skills[alone].mean())
            signs = np.where(np.isin(np.arange(len(signs)), self.placed[alone]), -1, 1)
        elif random is None and deviations(*pairs) > -_LEAST_DEVIATIONS:
            return None
        changes = {}
        for at in np.flatnonzero((self.current >= 0) & (signs < 0)):
            part, label = self.parts[at], self.labels[self.current[at]]
            is_turned = self.read.mapping[part] != label
            changes[part] = label if is_turned else self.read.targets.opposites[label]
        said = listed((f"a high {part} meaning {label}" for part, label in changes.items()), 2)
        return self._contest(skill, -skill, changes, f"with {said}", self.current, signs, random)

    def _plainly_turned(self, skills: FloatArray, contrasts: FloatArray) -> BoolArray:
        """Which placed parts are too far below chance for luck, each on its own evidence."""
        found = skills <= -FAR_ABOVE_CHANCE
        for at in np.flatnonzero(found):
            part = self.placed[[at]]
            distance = deviations(self.ranks[part], contrasts[self.current[part]])
            found[at] = distance < -_LEAST_DEVIATIONS_ALONE
        return found

    def _contest(
        self,
        skill: float,
        rival_skill: float,
        changes: LabelMap,
        said: str,
        best: IntArray,
        signs: IntArray | int,
        random: np.random.Generator | None,
    ) -> Contest:
        def figure(places: IntArray, signs: IntArray | int) -> float:
            pairs = zip(places, np.broadcast_to(signs, len(places)), self.scores, strict=True)
            return self.sample.mean_ap(
                (self.truths[at], sign * values) for at, sign, values in pairs if at >= 0
            )

        if random is None:
            self.changes = changes
        return Contest(
            skill,
            rival_skill,
            map_text(changes),
            said,
            lambda: (figure(self.current, 1), figure(best, signs)),
        )

    def best(self, random: np.random.Generator | None) -> Contest | None:
        """Of two classes, swapping the columns is the plainer way to say that they are turned."""
        turned, changes = self.turned(random), self.changes
        reordered = self.reordered(random)
        if turned and (reordered is None or turned.rival_skill > reordered.rival_skill + 0.05):
            self.changes = changes
            return turned
        return reordered


def check_labels(
    read: Relabelled,
    table: Table,
    truth: Truth,
    units: IntArray | None,
    reading: Reading,
) -> None:
    labels = list(read.targets.opposites)
    if not 0 < len(labels) <= MOST_LABELS:
        return
    sample = Sample.of([truth.marks[label] for label in labels], units)
    guess = reading.guesses[f"{LABEL_MAP}:{table.source}"]
    doubted = {}
    for output in read.outputs:
        is_mapped = output.parts and read.mapping.keys() >= set(output.parts.values())
        if is_mapped and (len(labels) > 1 or list(output.scores) == labels):
            rivals = _Rivals(output, read, truth.marks, sample)
            if (contest := rivals.best(None)) and contest.rival_skill >= FAR_ABOVE_CHANCE:
                doubted[output] = rivals
            elif len(labels) == 1 and reading.chosen(LABEL_MAP, table.source) is None:
                _warn_of_other_class(rivals, table, reading)
    # An answer ends the questions about this table, so it has to speak for every model in it.
    changes = {part: label for each in doubted.values() for part, label in each.changes.items()}
    for output, rivals in doubted.items():
        asked, answer = guess, map_text(changes)
        # Models under a `model` column share their parts, so no map can speak of just one.
        named = bool(table.model_column) or _is_settled_by_names(output, labels)
        if truth.is_named_by_order and named and set(rivals.changes.values()) <= set(labels):
            numbers = {name: number for number, name in truth.aliases.items()}
            names = {part: label for label, part in output.parts.items()}
            answer = map_text(
                {numbers[str(to)]: names[part] for part, to in rivals.changes.items()}
            )
            asked, named = reading.guesses[f"{LABEL_MAP}:truth"], False
        trial = partial(_answered, rivals, answer)
        check_reading(reading, asked, trial, file=table.file, measure="mAP", named=named)


def _warn_of_other_class(rivals: _Rivals, table: Table, reading: Reading) -> None:
    """Where the data are too few or the model too weak to ask, its column's name may still tell."""
    (part,), (label,) = rivals.parts, rivals.labels
    is_negative = words.has(
        part, (words.NEGATIVE_CLASS - {"0", "f", "n"}) - set(words.words(label))
    )
    if is_negative and (rivals.own_skills(rivals.contrasts) < 0).any():
        reading.warn(
            f"{part} in {table.file} was read as the score of {label}, but seems to be the other "
            f"class's; --{LABEL_MAP} can turn it round or keep it as-read."
        )


def _answered(rivals: _Rivals, answer: str, random: np.random.Generator | None) -> Contest | None:
    contest = rivals.best(random)
    return contest and replace(contest, answer=answer)


def _is_settled_by_names(output: Output, labels: list[str]) -> bool:
    if len(labels) == 1:
        return is_named(output, labels[0])
    return not all(
        words.words(part)[-1].isdigit() or part == output.name for part in output.parts.values()
    )


def check_truth(
    table: Table,
    truth: Truth,
    marks: Mapping[str, Marks],
    models: Mapping[str, Scores],
    units: IntArray | None,
    reading: Reading,
) -> None:
    """A single label's truth, against the yes/no columns that were left as metadata."""
    others = [column for column in table if column.is_yes_no]
    if len(marks) != 1 or len(truth.columns) != 1 or not others:
        return
    ((label, own),) = marks.items()
    truths, scores = [own, *(each.marks() for each in others)], [s[label] for s in models.values()]
    sample = Sample.of(truths, units)
    ranks, contrasts = sample.ranks(scores), sample.contrasts(truths)
    named = not words.only(truth.columns[0].name, words.PERHAPS_TRUTH)
    if named:
        # A column that a score divides perfectly is that score, cut at a threshold.
        contrasts[1:][np.abs(ranks @ contrasts[1:].T).max(axis=0) > 1 - 1e-9] = 0

    def trial(random: np.random.Generator | None) -> Contest | None:
        skills = ranks @ shuffled(contrasts, random).T
        model, at = np.unravel_index(np.abs(skills[:, 1:]).argmax(), skills[:, 1:].shape)
        sign, name = np.sign(skills[model, at + 1]), others[at].name
        distance = abs(deviations(ranks[[model]], contrasts[[at + 1]]))
        if random is None and distance < _LEAST_DEVIATIONS:
            return None
        return Contest(
            float(np.abs(skills[:, 0]).max()),
            float(abs(skills[model, at + 1])),
            name,
            f"with {name} as the truth",
            lambda: (
                sample.mean_ap([(own, scores[model])]),
                sample.mean_ap([(truths[at + 1], sign * scores[model])]),
            ),
        )

    guess = reading.guesses[f"truth-column:{table.source}"]
    check_reading(reading, guess, trial, file=table.file, measure="AP", named=named)
    column = truth.columns[0]
    is_settled = words.has(column.name, words.SURE_TRUTH) or reading.chosen(
        "truth-column", table.source
    )
    if not is_settled and any(_could_be_decision(own, each) for each in scores):
        answers = sample.ranks([np.where(own == UNKNOWN, np.nan, own)])
        if alike := [
            other.name
            for other, contrast in zip(others, sample.contrasts(truths[1:]), strict=True)
            if deviations(answers, contrast[None]) > _LEAST_DEVIATIONS_ALONE
            and (other.marks() != own).any()
        ]:
            reading.warn(
                f"{column.name} in {table.file} was read as the truth, but may be the model's own "
                f"decision, and {listed(alike)} the truth; --truth-column can change or confirm it."
            )


def _could_be_decision(marks: Marks, scores: FloatArray) -> bool:
    """The score divides it perfectly, or starts at a half, like confidence in a decision."""
    yes, no = (scores[(marks == mark) & ~np.isnan(scores)] for mark in (1, 0))
    if not len(yes) or not len(no):
        return False
    is_confidence = 0.5 <= min(yes.min(), no.min()) < 0.55 and max(yes.max(), no.max()) <= 1
    return bool(yes.min() >= no.max() or is_confidence)
