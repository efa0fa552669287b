"""The items to check by hand, and what an answer about one comes to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metricscope.audit.results import Results
from metricscope.audit.suspects import suspects
from metricscope.decide.single_choice import is_offered
from metricscope.project.corrections import (
    WHOLE,
    Correction,
    Corrections,
    as_read,
    correction,
    in_force,
    item_names,
)
from metricscope.project.settings import Settings
from metricscope.study.base import Study

SUSPECTS_FOR_EACH_RANDOM, FEWEST_RANDOM = 4, 5
Made = dict[tuple[str, str], Correction]


@dataclass(frozen=True)
class Question:
    """Is this item's truth right, for this label? A `random` one is no suspect."""

    item: int
    label: str
    random: bool = False


def queue(study: Study, model: str, label: str | None, settings: Settings) -> list[Question]:
    """Of one label or all. It rests on the truth as read, so that no answer rearranges it.

    The suspects keep their order, and seeded random items that the model agrees with lie between.
    """
    read, random = as_read(study), np.random.default_rng(0)
    found = [
        pair for pair in suspects(Results.of(read, model, settings)) if label in (None, pair[0])
    ]
    doubted = [Question(suspect.item, name) for name, suspect in found]
    wanted = max(FEWEST_RANDOM, len(doubted) // SUSPECTS_FOR_EACH_RANDOM)
    # With the suspects' labels and truths, nothing on show gives the random ones away.
    kinds = [(name, each.labelled) for name, each in found] or [
        (name, having) for name in ([label] if label else read.labels) for having in (True, False)
    ]
    taken, drawn = {each.item for each in doubted}, []
    picks, counts = np.unique(random.integers(len(kinds), size=wanted), return_counts=True)
    by_kind: dict[tuple[str, bool], int] = {}
    for pick, count in zip(picks.tolist(), counts.tolist(), strict=True):
        by_kind[kinds[pick]] = by_kind.get(kinds[pick], 0) + count
    for (name, having), count in by_kind.items():
        agreed = np.setdiff1d(_agreed(read, model, name, having, settings), list(taken))
        items = random.choice(agreed, min(count, len(agreed)), replace=False).tolist()
        taken.update(items)
        drawn += [Question(int(item), name, random=True) for item in items]
    order = [*np.arange(len(doubted)), *random.uniform(-1, len(doubted), len(drawn))]
    every = [*doubted, *drawn]
    return [every[place] for place in np.argsort(order, kind="stable")]


def _agreed(study: Study, model: str, label: str, having: bool, settings: Settings) -> np.ndarray:
    counts = study.item_counts(model, label, settings.policy(model, label), settings.unit)
    if study.of_rows:
        return np.flatnonzero(
            counts.tp if having else counts.known & (counts.predicted + counts.fn == 0)
        )
    return np.flatnonzero(counts.known & (counts.tp >= counts.fp + counts.fn))


def asked_about(study: Study, question: Question) -> str:
    """The label that an answer is kept under."""
    return question.label if study.of_rows else WHOLE


def unanswered(
    study: Study, questions: Sequence[Question], corrections: Corrections
) -> list[Question]:
    made = in_force(study, corrections)
    if is_offered(as_read(study)):  # A row's class answers for all its labels.
        items = {item for item, _ in made}
        return [each for each in questions if each.item not in items]
    return [each for each in questions if (each.item, asked_about(study, each)) not in made]


def answered(study: Study, question: Question, truth: bool | None) -> Made:
    name, label = str(item_names(study)[question.item]), asked_about(study, question)
    return {(name, label): correction(study, label, truth, question.random)}


def class_of(study: Study, item: int) -> str | None:
    return next((label for label in study.labels if study.truth_of(item, label)), None)


def rival_class(study: Study, model: str, item: int) -> str:
    """The likeliest class after the one that the row has."""
    scores, own = study.item_scores(model), class_of(study, item)
    others = (label for label in study.labels if label != own)
    return max(others, key=lambda label: np.nan_to_num(scores[label][item], nan=-np.inf))


def classed(study: Study, question: Question, chosen: str | None) -> Made:
    """Where a row has one class: this one, or with None an unknown one."""
    name, item = str(item_names(study)[question.item]), question.item
    truths = {label: None if chosen is None else label == chosen for label in study.labels}
    return {
        (name, label): correction(study, label, truth, question.random)
        for label, truth in truths.items()
        if label == chosen or truth != study.truth_of(item, label)
    }
