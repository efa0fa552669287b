"""The search for a recipe and its threshold.

The whole search is made again without each fold of images or groups, and that fold is counted under
what was then found. So the held-out figures cover every image, and none had a say in its policy.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from metrics_core.arrays import BoolArray, IntArray, sum_by
from metrics_core.confusion import Counts
from metrics_core.cost import Costs
from metrics_core.decide.advice import advise
from metrics_core.decide.evidence import Evidence, deal
from metrics_core.decide.images import number_units
from metrics_core.policy import NOTHING, Policy
from metrics_core.recipes import Recipe
from metricscope.decide.recipe_candidates import Candidates, ladder_of
from metricscope.decide.recipe_rule import Rule, Tried
from metricscope.progress import stages
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study, Unit
from metricscope.study.images import ImageStudy, ImageSweeps


@dataclass(frozen=True)
class Figures:
    """Over all the images. The IoU is of their pixels together."""

    iou: float
    missed: int
    spurious: int
    outlined: int

    @classmethod
    def of(cls, tried: Tried) -> "Figures":
        objects = tried.objects.total()
        return cls(tried.pixels.total().iou, objects.fn, objects.fp, int(tried.outlined.sum()))


@dataclass(frozen=True, eq=False)
class Tuning:
    """The `policy` that all the images choose, and whether it `keeps_goal` on them.

    `counted` has each image under the policy chosen without it; `plain` is the same with no recipe.
    With too few images to hold any out, `by_fold` is empty and both are as chosen on all.
    """

    policy: Policy
    keeps_goal: bool
    by_fold: tuple[Policy, ...]
    counted: Tried
    plain: Tried

    @property
    def held_out(self) -> Figures | None:
        return Figures.of(self.counted) if self.by_fold else None


class _Chosen(NamedTuple):
    policy: Policy
    keeps_goal: bool


@dataclass(frozen=True, eq=False)
class _Chooser:
    """One making of the choice, which knows some of the images only."""

    candidates: Candidates
    rule: Rule

    @property
    def plain(self) -> Policy:
        advised = self.candidates.plain
        return Policy(self.candidates.outline if advised is None else advised)

    def best(self, policies: Sequence[Policy], tried: Tried) -> _Chosen:
        shortfall = self.rule.shortfall(tried)
        if self.candidates.plain is not None:  # It has passed a test of its own.
            shortfall[[each == self.plain for each in policies]] = 0
        at = self.rule.best(tried, shortfall)
        return _Chosen(policies[at], not shortfall[at])


class _Search:
    """Its first chooser has every image, and each of the others lacks one fold."""

    def __init__(
        self, study: ImageStudy, model: str, label: str, settings: Settings, goal: Goal
    ) -> None:
        self._study, self._model, self._label = study, model, label
        self._counted: dict[Policy, ImageSweeps] = {}
        known = study.known(model, label)
        self._folds = _folds(study, model, label, settings.unit)
        ladders = {
            name: study.remember_large(
                ("ladder", name, label), partial(ladder_of, study, name, label)
            )
            for name in dict.fromkeys([model, *study.models])
            if study.known(name, label)[known].all()
        }
        costs, unit = settings.costs(label), settings.unit

        def chooser(images: BoolArray) -> _Chooser:
            aim = goal
            if goal.kind == "capacity" and goal.target is not None:
                a_day = costs.volume or int(known.sum())
                aim = replace(goal, target=goal.target * (int(images.sum()) / a_day))
            evidence = study.evidence(model, label, unit, images)
            plain = _plain_threshold(evidence, replace(costs, volume=None), aim)
            return _Chooser(
                Candidates(study, model, label, ladders, images, plain),
                Rule(number_units(images, study.groups()), aim, costs, unit),
            )

        lacking = (known & (self._folds != fold) for fold in range(self._folds.max() + 1))
        self.choosers = [*map(chooser, [known, *lacking])]

    def _count(self, policy: Policy) -> ImageSweeps:
        # One at a time, as a page will ask for the one that is chosen.
        if policy not in self._counted:
            recipe = None if policy.threshold == NOTHING else policy.recipe
            asked = self._model, self._label, [policy.threshold], recipe
            self._counted[policy] = self._study.image_sweeps_at(*asked)
        return self._counted[policy]

    def _tried(self, policies: Iterable[Policy]) -> Tried:
        each = [*map(self._count, policies)]
        return Tried(
            _side_by_side([sweeps.objects for sweeps in each]),
            _side_by_side([sweeps.counts("pixels") for sweeps in each]),
            np.hstack([sweeps.outlined for sweeps in each]),
        )

    def choose(self, task: str, options: Sequence[Sequence[Policy]]) -> list[_Chosen]:
        """Each chooser's best among its own options, and whether that keeps the goal."""
        wanted = dict.fromkeys(policy for each in options for policy in each)
        stages(task, self._count, [policy for policy in wanted if policy not in self._counted])
        pairs = zip(self.choosers, options, strict=True)
        return [chooser.best(own, self._tried(own)) for chooser, own in pairs]

    def climb(
        self,
        task: str,
        options: Sequence[Sequence[Policy]],
        neighbours: Callable[[Candidates, Policy], list[Policy]],
    ) -> list[_Chosen]:
        """The same, adding the neighbours of each one's best until it has tried them all."""
        while True:
            chosen = self.choose(task, options)
            wider = [
                [*dict.fromkeys([*own, *neighbours(chooser.candidates, best.policy)])]
                for chooser, own, best in zip(self.choosers, options, chosen, strict=True)
            ]
            if wider == options:
                return chosen
            options = wider

    def tuning(self, chosen: Sequence[_Chosen]) -> Tuning:
        policies = [policy for policy, _ in chosen]
        plain = [chooser.plain for chooser in self.choosers]
        return Tuning(*chosen[0], tuple(policies[1:]), *map(self._held_out, (policies, plain)))

    def _held_out(self, policies: Sequence[Policy]) -> Tried:
        tried, own = self._tried(policies), (np.arange(len(self._folds)), self._folds + 1)
        return Tried(tried.objects.take(own), tried.pixels.take(own), tried.outlined[own])


def _plain_threshold(evidence: Evidence, costs: Costs, goal: Goal) -> float | None:
    threshold = advise(evidence, costs, goal.kind, goal.target).applied
    if threshold is None or goal.recall is None:
        return threshold
    highest = advise(evidence, costs, "recall", goal.recall).applied
    return threshold if highest is not None and threshold <= highest else None


def _side_by_side(columns: Sequence[Counts]) -> Counts:
    cells = ("tp", "fp", "fn") if columns[0].tn is None else ("tp", "fp", "fn", "tn")
    return Counts(*(np.hstack([getattr(each, cell) for each in columns]) for cell in cells))


def _folds(study: Study, model: str, label: str, unit: Unit) -> IntArray:
    """Each image's, as for a plain threshold; -1 if it is unknown, or none can be held out."""
    units = number_units(study.known(model, label), study.groups())
    true = study.item_counts(model, label, Policy(NOTHING), unit).positives
    having = sum_by(true, units, units.max() + 1) > 0
    if having.sum() < 2:
        return np.full(len(units), -1)
    return np.append(deal(having).astype(np.int64), -1)[units]


def _thresholds(search: _Search, recipes: Iterable[Recipe | None]) -> list[_Chosen]:
    def starts(chooser: _Chooser, recipe: Recipe | None) -> list[Policy]:
        candidates, goal = chooser.candidates, chooser.rule.goal
        # A target, or a count that nothing splits, may need a threshold far from the best outline.
        far = goal.target is not None or recipe is None or recipe.split == "none"
        cuts = [candidates.outline, *candidates.near_plain * far, *[NOTHING] * (goal == Goal())]
        return [Policy(cut, recipe=recipe) for cut in cuts]

    options = [*map(starts, search.choosers, recipes)]
    return search.climb("Trying thresholds with the recipe", options, Candidates.next_thresholds)


def _everything(search: _Search) -> list[_Chosen]:
    """The way of splitting, its minimum area, its threshold, and whether it is worth having."""
    limited = search.choosers[0].rule.goal.kind == "capacity"
    ways = [each.candidates.ways(limited) for each in search.choosers]
    best = search.choose("Trying ways to split objects", ways)
    areas = [
        [
            own.policy,
            *(each.candidates.large_areas(own.policy) if limited and not own.keeps_goal else ()),
        ]
        for each, own in zip(search.choosers, best, strict=True)
    ]
    best = search.climb("Trying minimum areas", areas, Candidates.next_areas)
    best = _thresholds(search, (each.policy.recipe for each in best))
    pairs = zip(search.choosers, best, strict=True)
    return search.choose("Trying no recipe", [[each.plain, own.policy] for each, own in pairs])


def tune(
    study: Study, model: str, label: str, settings: Settings, kept: Recipe | None = None
) -> Tuning | None:
    """Seeded and cached. Where nothing keeps the goal, the choice is the one for the lowest cost.

    None with no true object. With a `kept` recipe only its threshold is sought, and it is also None
    where no image can be held out.
    """
    if not study.counts(model, label, Policy(NOTHING), settings.unit).positives:
        return None
    if kept and _folds(study, model, label, settings.unit).max() < 0:
        return None
    goal, costs = settings.label(label).goal, settings.costs(label)
    if goal.kind != "capacity":
        costs = replace(costs, volume=None)

    def aiming(goal: Goal) -> Tuning:
        search = _Search(cast(ImageStudy, study), model, label, settings, goal)
        recipes = [kept] * len(search.choosers)
        return search.tuning(_everything(search) if kept is None else _thresholds(search, recipes))

    def compute() -> Tuning:
        barred = (goal.kind == "recall" or goal.recall) and study.hidden_positives(model, label)
        if not barred and (found := aiming(goal)).keeps_goal:
            return found
        return replace(aiming(Goal()), keeps_goal=False)

    return study.remember(("tuning", model, label, costs, goal, settings.unit, kept), compute)
