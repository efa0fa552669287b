"""One model on one label, with its exact counts at a slider's stops."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from metrics_core import Costs, Counts, Sweep
from metrics_core.arrays import FloatArray, ratio
from metrics_core.measures import COST, CountMeasure, Measure, Needs, ScoreMeasure
from metrics_core.policy import NOTHING, Policy
from metrics_core.recipes import Recipe
from metrics_core.sweep import locate
from metricscope.catalogue import title_of
from metricscope.decide.handles import Handles, handles
from metricscope.decide.plan import wants_review
from metricscope.decide.recipe_advice import recipe_in_use
from metricscope.decide.recipe_words import recipe_text
from metricscope.decide.recommendation import Recommendation, recommend
from metricscope.decide.single_choice import is_on
from metricscope.decide.workload import can_review
from metricscope.formatting import plural
from metricscope.project.display import Display
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.views.log_odds import NEAR_AN_END, ON_A_GRID, LogOdds, from_an_end
from metricscope.views.stops import FULL, Detail, Stops, fine_stops, middle_least, shortest


@dataclass(frozen=True, eq=False)
class Rival:
    """Another model's curves. Its name says if it has other items; its cost is for as many."""

    name: str
    thresholds: FloatArray
    counts: Counts
    cost: FloatArray


@dataclass(frozen=True, eq=False)
class Subject:
    """`landmarks` are thresholds that must stay among the stops wherever the slider is.

    `one_handle` leaves review out, though there is a team.
    """

    study: Study
    model: str
    label: str
    settings: Settings
    landmarks: tuple[float, ...] = ()
    display: Display = Display()
    detail: Detail = FULL
    one_handle: bool = False

    @property
    def policy(self) -> Policy:
        return self.settings.policy(self.model, self.label)

    @property
    def threshold(self) -> float:
        return self.policy.threshold

    @cached_property
    def banded(self) -> bool:
        """Whether the slider has a second handle: where review is planned for, or in use."""
        study, settings = self.study, self.settings
        if self.one_handle or not can_review(study) or is_on(study, settings):
            return False
        return wants_review(study, settings) or settings.has_band(self.model, study.labels)

    @property
    def positions(self) -> list[float]:
        """Where each of the view's handles stands."""
        return [self.threshold, self.policy.low] if self.banded else [self.threshold]

    @property
    def hard(self) -> bool:
        return self.study.is_hard(self.model)

    @property
    def recipe(self) -> Recipe | None:
        return recipe_in_use(self.study, self.model, self.label, self.settings)

    @property
    def recipe_text(self) -> str:
        return recipe_text(self.recipe, self.study.nouns.scored)

    @property
    def fixed(self) -> bool:
        """With one stop and no slider. A recipe's counts are no sweep, so cannot follow one."""
        return self.hard or self.recipe is not None

    @property
    def mask_objects(self) -> bool:
        """Objects cut from a map merge and split, so their counts do not move one way."""
        return bool(self.study.units) and self.settings.unit == "objects"

    @cached_property
    def sweep(self) -> Sweep:
        return self.study.sweep(self.model, self.label, self.settings.unit)

    @cached_property
    def items(self) -> int:
        return self.study.item_total(self.model, self.label)

    @cached_property
    def costs(self) -> Costs:
        return self.settings.costs(self.label)

    @cached_property
    def advice(self) -> Recommendation:
        return recommend(self.study, self.model, self.label, self.settings)

    @property
    def advised_ends(self) -> list[float]:
        """The recommended threshold, or those ends of the recommended band that are scores."""
        ends = (self.advice.usable.review, self.advice.usable.threshold)
        return [end for end in ends if end is not None and math.isfinite(end)]

    @property
    def period(self) -> str:
        return "in this data" if self.settings.volume is None else "a day"

    def cases(self, one: bool = False) -> str:
        """What the positives are called in a sentence."""
        nouns, unit = self.study.nouns, self.settings.unit
        counted = (nouns.unit_name(unit) if self.study.units else nouns.counted) or "rows"
        noun = counted.removesuffix("s" * one)
        return noun if self.label == "foreground" else f"{noun} with the label {self.label}"

    @cached_property
    def cheapest(self) -> float | None:
        """The threshold that costs least on this data; +inf where flagging nothing does."""

        def search() -> float | None:
            if not len(self.sweep.thresholds) or not self.items:
                return None
            cost = self.costs.of(self.sweep, self.items)
            if self.costs.of(self.sweep.at(math.inf), self.items) < cost.min():
                return math.inf
            entry = np.array([middle_least(cost)])
            return float(shortest(self.sweep.thresholds, self.sweep.complete, entry)[0])

        key = ("cheapest", self.model, self.label, self.settings.unit, self.costs)
        return self.study.remember(key, search)

    @property
    def _own_stops(self) -> Stops:
        key = ("stops", self.model, self.label, self.settings.unit, self.detail)
        return self.study.remember(key, lambda: fine_stops(self.sweep, self.detail))

    @property
    def can_stretch(self) -> bool:
        """Only scores within 0 to 1 have log-odds."""
        return not self.fixed and (self._own_stops.low, self._own_stops.high) == (0, 1)

    @cached_property
    def log_odds(self) -> LogOdds | None:
        """The scale of the slider and of the threshold axes; None where it is even."""
        if not self.can_stretch:
            return None
        advised = min(self.advised_ends, key=from_an_end, default=None)
        wanted = self.display.log_odds
        if wanted is None:
            wanted = advised is not None and from_an_end(advised) < NEAR_AN_END
        if not wanted:
            return None
        return LogOdds.showing(advised) if self.sweep.complete else ON_A_GRID

    @property
    def _stretched_stops(self) -> list[float]:
        """Round numbers for the ends that log-odds stretches, where the sweep knows them."""
        if self.log_odds is None:
            return []
        values = self.log_odds.round_numbers(self.detail.per_decade)
        return list(values[locate(self.sweep.thresholds, self.sweep.complete, values)[1]])

    @cached_property
    def usual_stops(self) -> Stops:
        """The stops that do not depend on the current threshold."""
        advice = self.advice.usable
        for_a_band = [advice.review, NOTHING] if self.banded else []
        return self._own_stops.including(
            [self.cheapest, advice.applied, *for_a_band, *self.landmarks, *self._stretched_stops]
        )

    @cached_property
    def stops(self) -> Stops:
        if self.fixed:
            return replace(self._own_stops, values=np.unique(self.positions))
        return self.usual_stops.including(self.positions)

    @cached_property
    def counts(self) -> Counts:
        """At each of `stops`. Those that the sweep cannot look up are counted afresh."""
        values, sweep = self.stops.values, self.sweep
        exact = locate(sweep.thresholds, sweep.complete, values)[1] & (self.recipe is None)
        counts = sweep.lookup(np.where(exact, values, math.inf))
        for stop in np.flatnonzero(~exact):
            policy = Policy(values[stop], recipe=self.recipe)
            fresh = self.study.counts(self.model, self.label, policy, self.settings.unit)
            for name, column in vars(counts).items():
                if column is not None:
                    column[stop] = getattr(fresh, name)
        return counts

    @cached_property
    def handles(self) -> Handles:
        return handles(self.study, self.model, self.label, self.settings, self.stops.values)

    @cached_property
    def cost(self) -> FloatArray:
        return self.costs.of(self.counts, self.items)

    @property
    def measures(self) -> list[Measure]:
        """Those that can stand beside the counts: of the counts that are shown, or of scores."""
        needs = Needs.NOTHING if self.sweep.tn is None else Needs.NEGATIVES | Needs.PIXELS
        return [
            each
            for each in self.study.measures
            if each.better
            and each is not COST
            and (each.needs in needs or isinstance(each, ScoreMeasure))
        ]

    @property
    def shows_boundaries(self) -> bool:
        shown = self.display.shown("threshold", self.study.measures, self.settings.purpose)
        return any(each.of_boundaries for each in shown)

    @cached_property
    def rivals(self) -> list["Rival"]:
        """The other models, if the user wants them on the charts."""

        def rival(model: str) -> Rival:
            other = replace(self, model=model)
            values = other._own_stops.values
            counts = other.sweep.lookup(values)
            known, own = (self.study.known(each, self.label) for each in (model, self.model))
            same = np.array_equal(known, own)
            name = model if same else f"{model} ({plural(other.items, self.study.nouns.item)})"
            cost = self.costs.of(counts, self.items) * ratio(self.items, other.items)
            return Rival(name, values, other.sweep if other.hard else counts, cost)

        models = self.study.models if self.display.other_models else ()
        return [rival(model) for model in models if model != self.model]

    def title(self, measure: Measure) -> str:
        """A measure of scores says so where they are not of what is counted."""
        scored = self.study.nouns.scored if isinstance(measure, ScoreMeasure) else ""
        return f"{scored.capitalize()} {title_of(measure)}".strip()

    def table(self) -> pd.DataFrame:
        rates = {m.key: m.of(self.counts) for m in self.measures if isinstance(m, CountMeasure)}
        columns = {**vars(self.counts), **rates, "cost": self.cost}
        return pd.DataFrame({"threshold": self.stops.values, **columns})

    @property
    def view_key(self) -> Hashable:
        """Equal for two subjects of one study whose views are the same."""
        settings = self.settings
        here_only = self.fixed or self.shows_boundaries
        extra = tuple(self.positions) if here_only else self.usual_stops.lacking(self.positions)
        priced = replace(settings.label(self.label), policy=Policy())
        looks = (settings.unit, self.costs, settings.currency, self.landmarks, self.display)
        of_masks = (self.recipe, settings.purpose, settings.tolerance)
        return (self.model, self.label, priced, looks, extra, of_masks, self._review_key)

    @property
    def _review_key(self) -> Hashable:
        """With review, the other labels share the team and the rows."""
        settings, advice = self.settings, self.advice.usable
        advised = (self.advice.policy, advice.good_range, advice.guaranteed_range)
        if not self.banded:
            return advised
        others = [label for label in self.study.labels if label != self.label]
        policies = settings.policies_of(self.model, others).values()
        return (advised, settings.review, *policies, *map(settings.costs, others))
