"""The one check of a reading against the data, for every kind of study.

Choosing whichever reading scores best would flatter every model. So the fit never chooses: where a
rival reading fits far better, it stops and asks, or warns if names or the user settled the matter.
"""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metricscope.errors import Guess, InputError
from metricscope.formatting import decimal
from metricscope.readers.mapping import AS_READ
from metricscope.readers.reading import Reading

# A rival must have this much skill, and the reading at most this share of the rival's.
FAR_ABOVE_CHANCE, NEAR_CHANCE = 0.3, 0.3
# It must also beat the best rival of every shuffle, and their mean by so many deviations.
SHUFFLES, DEVIATIONS = 40, 3.5


@dataclass(frozen=True)
class Contest:
    """A reading against the best of its rivals, on a bounded sample.

    Both skills run from 0 for chance to 1 for perfect, on only the part of the data that the rival
    reads differently. `answer` is the option's value for the rival, and `words` describe it, as in
    "with the columns in this order". `figures` gives both readings under a familiar measure.
    """

    skill: float
    rival_skill: float
    answer: str
    words: str
    figures: Callable[[], tuple[float, float]]


# With a generator, the truth is first shuffled against the predictions, by independent units.
# None where there is no rival.
Trial = Callable[[np.random.Generator | None], Contest | None]


def check_reading(
    reading: Reading, guess: Guess, trial: Trial, *, file: str, measure: str, named: bool = False
) -> None:
    """Ask about `guess` if a rival wins. It is `named` if the files' own names or tags made it."""
    contest = trial(None)
    if contest is None or not _rival_wins(contest, trial):
        return
    own, rival = (decimal(figure, 2) for figure in contest.figures())
    both = f"as read, {measure} {own}; {contest.words}, {rival}"
    option, _, source = guess.key.partition(":")
    if named or reading.chosen(option, source or None) is not None:
        reading.warn(f"Check how {file} was read: {both}.")
        return
    keep = AS_READ if guess.parts else str(guess.value)
    other, same = (
        f"--{option} {shlex.quote(f'{source}={value}' if source else value)}"
        for value in (contest.answer, keep)
    )
    cause = f"another reading fits far better: {both}"
    answers = ((contest.answer, contest.words), (keep, "as read"))
    fix = f"Use {other} if that is what it means, or {same} if it was read rightly."
    raise InputError(file, cause, fix, question=replace(guess, why=cause, answers=answers))


def _rival_wins(contest: Contest, trial: Trial) -> bool:
    best = contest.rival_skill
    if not (best >= FAR_ABOVE_CHANCE and contest.skill <= NEAR_CHANCE * best):
        return False
    random = np.random.default_rng(0)
    shuffled = (trial(random) for _ in range(SHUFFLES))
    luck = np.nan_to_num([each.rival_skill if each else 0.0 for each in shuffled])
    return bool(best > max(luck.max(), luck.mean() + DEVIATIONS * luck.std()))


def best_assignment(skills: FloatArray, current: IntArray) -> tuple[IntArray, float, float] | None:
    """The rival for numbered things: `skills[i, j]` is that of reading part i as label j.

    `current` holds each part's label, or -1. Returns the best labels, then the mean skill of the
    parts that move, before and after; None if none does. Parts that already fit stay put, and so
    do those that fit nothing, unless their label is taken.
    """
    from scipy.optimize import linear_sum_assignment

    skills, parts = np.nan_to_num(skills), np.arange(len(current))
    before = np.where(current >= 0, skills[parts, current], 0)
    merit = np.where(skills >= FAR_ABOVE_CHANCE, skills, 0)
    placed = parts[current >= 0]
    merit[placed, current[placed]] = np.maximum(before[placed], 0) / NEAR_CHANCE + 1e-9
    rows, columns = linear_sum_assignment(merit, maximize=True)
    best = np.full(len(current), -1)
    best[rows] = columns
    after = np.where(best >= 0, skills[parts, best], 0)
    moved = (best != current) & (after >= FAR_ABOVE_CHANCE)
    if not moved.any():
        return None
    return best, float(before[moved].mean()), float(after[moved].mean())
