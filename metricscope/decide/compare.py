"""Models side by side under every measure, with the choices that need no model among them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.decide.images import number_units
from metrics_core.measures import ACCURACY, COST, Measure
from metrics_core.stats.influence import Measured, Partition, Pool, difference
from metricscope.catalogue import CATALOGUE
from metricscope.decide.recipe_advice import has_recipes
from metricscope.decide.trial import Trial
from metricscope.formatting import joined, money, plural, threshold_text
from metricscope.progress import steps
from metricscope.project.display import Display
from metricscope.project.settings import Settings
from metricscope.study.base import HARD_THRESHOLD, Study

FEWEST_UNITS = 3
_NO_RECIPES = "This leaves out the recipes in use, and with them the order may differ."


@dataclass(frozen=True)
class Contender:
    """A model, or a choice that needs none. Hard decisions and trivial choices are `fixed`."""

    name: str
    fixed: float | None = None

    @property
    def trivial(self) -> bool:
        return self.fixed is not None and math.isinf(self.fixed)


@dataclass(frozen=True)
class Standing:
    """`behind` is how far it trails the leader, with paired 95% limits. No rank if undefined.

    On cost, `unmet` counts the goals that it cannot meet and a model can. Those rank it first.
    """

    contender: Contender
    value: float
    threshold: float | None
    rank: int | None = None
    behind: float = math.nan
    behind_low: float = math.nan
    behind_high: float = math.nan
    too_close: bool = False
    unmet: int = 0


@dataclass(frozen=True)
class Ranking:
    """The standings under one measure, best first."""

    measure: Measure
    standings: tuple[Standing, ...]

    @property
    def title(self) -> str:
        return "Cost" if self.measure is COST else CATALOGUE[self.measure].title

    def spell(self, value: float, currency: str = "") -> str:
        """Percentages get one more decimal, as close rivals would look the same."""
        if self.measure is COST:
            return money(value, currency)
        return CATALOGUE[self.measure].spell(value, 2)

    def of(self, contender: Contender) -> Standing:
        return next(each for each in self.standings if each.contender == contender)


@dataclass(frozen=True)
class Comparison:
    """`left_out` counts the items that only some of the models have, which no figure uses.

    `units` counts the independent rows, images or groups that the figures rest on. It is
    `under_goals` where a label's goal, and not the lowest cost, sets the threshold that is priced.
    It is `without_recipes` where one is in use, since it never counts by any.
    """

    contenders: tuple[Contender, ...]
    rankings: tuple[Ranking, ...]
    left_out: int
    units: int
    under_goals: bool = False
    without_recipes: bool = False

    def moved(self, ranking: Ranking, contender: Contender) -> int:
        """The rivals that it overtakes under this measure, less those that overtake it.

        The order by cost is the reference, and a tie is no change.
        """

        def lead(order: Ranking, rival: Contender) -> int:
            own, theirs = order.of(contender).rank, order.of(rival).rank
            return int(np.sign(theirs - own)) if own and theirs else 0

        leads = [(lead(ranking, who), lead(self.rankings[-1], who)) for who in self.contenders]
        return sum(here for here, by_cost in leads if here * by_cost < 0)

    def verdicts(self) -> list[str]:
        """Plain sentences, which hold the models' names as typed."""
        ranked = [ranking for ranking in self.rankings if ranking.standings[0].rank]
        if not ranked:
            return ["There are no items that every model has scored."]
        if self.units < FEWEST_UNITS:
            return ["There are too few independent examples to tell the models from chance."]
        *others, by_cost = ranked
        sentences = [_NO_RECIPES] * self.without_recipes
        sentences.extend(_cost_verdict(by_cost, self.under_goals))
        sentences.extend(_upsets(others, by_cost.standings[0].contender))
        sentences.extend(filter(None, map(_gamed, others)))
        if self.left_out:
            sentences.append(
                f"{plural(self.left_out, 'item')} that a model lacks: left out for all."
            )
        return sentences

    def table(self) -> pd.DataFrame:
        """One row for each measure and contender."""
        return pd.DataFrame(
            {"measure": ranking.title, "model": each.contender.name}
            | {key: value for key, value in vars(each).items() if key != "contender"}
            for ranking in self.rankings
            for each in ranking.standings
        )


def _cost_verdict(ranking: Ranking, under_goals: bool) -> Iterator[str]:
    leader, *others = ranking.standings
    where = " with the goals met" if under_goals and not leader.unmet else ""
    if close := [each.contender.name for each in others if each.too_close]:
        names = joined([leader.contender.name, *close], most=len(close))
        yield f"On cost{where} it is too close to call between {names}."
    elif any(each.unmet == leader.unmet for each in others):
        yield f"{leader.contender.name} costs the least{where}, by more than chance would explain."
    else:
        yield f"{leader.contender.name} meets {'more' if leader.unmet else 'the'} goals."
    models = [each for each in ranking.standings if not each.contender.trivial]
    if short := [each.contender.name for each in models if each.unmet]:
        yield f"{joined(short, len(short))} cannot meet a goal that another model can."


def _upsets(rankings: Sequence[Ranking], cheapest: Contender) -> Iterator[str]:
    """The measures that would choose another model than cost does."""
    titles = defaultdict(list)
    for ranking in rankings:
        if (standing := ranking.of(cheapest)).rank not in (1, None):
            titles[ranking.standings[0].contender.name, standing.too_close].append(ranking.title)
    for (leader, close), measures in titles.items():
        hedge = ", though it is too close to call" if close else ""
        names = joined(measures, most=len(measures))
        yield f"{names} would put {leader} ahead of {cheapest.name}{hedge}."


def _gamed(ranking: Ranking) -> str | None:
    trivial = next(each for each in ranking.standings if each.contender.trivial)
    flattering = ranking.measure is ACCURACY and trivial.value >= 0.9
    if not (trivial.rank == 1 or trivial.too_close or flattering):
        return None
    score = f"{trivial.contender.name} scores {ranking.spell(trivial.value)}"
    return f"{ranking.title} can be gamed here: {score} with no model at all."


def _contenders(study: Study) -> tuple[Contender, ...]:
    models = (Contender(m, HARD_THRESHOLD if study.is_hard(m) else None) for m in study.models)
    return (*models, *(Contender(threshold_text(cut).capitalize(), cut) for cut in study.trivial))


def _ranking(
    measure: Measure,
    figures: Mapping[Contender, tuple[float | None, Measured]],
    units: IntArray,
    unmet: Mapping[Contender, int],
) -> Ranking:
    sign = -1 if measure.better == "lower" else 1
    merit = {
        who: (-unmet.get(who, 0), float(f"{sign * figure.value[0]:.12g}"))
        for who, (_, figure) in figures.items()
    }
    defined = [who for who in figures if not math.isnan(merit[who][1])]
    # On a tie the choice that needs no model goes first.
    order = sorted(defined, key=lambda who: (merit[who], who.trivial), reverse=True)
    standings = []
    for who in order:
        threshold, figure = figures[who]
        rank = 1 + sum(merit[other] > merit[who] for other in order)
        gap, close = (0.0, 0.0, 0.0), False
        if who != order[0]:
            gap = difference(figures[order[0]][1].times(sign), figure.times(sign), units)
            close = not gap[1] > 0 and merit[who][0] == merit[order[0]][0]
        value = float(figure.value[0])
        standings.append(Standing(who, value, threshold, rank, *gap, close, -merit[who][0]))
    undefined = [Standing(who, math.nan, figures[who][0]) for who in figures if who not in defined]
    return Ranking(measure, (*standings, *undefined))


def _over_labels(
    study: Study,
    who: Contender,
    shared: Mapping[str, BoolArray],
    settings: Settings,
    measures: list[Measure],
) -> tuple[list[tuple[float | None, Measured]], set[str]]:
    """For each measure, its threshold if there is one label, and its figure; and the goals met."""
    model, whole = study.models[0] if who.trivial else who.name, np.zeros(len(study.ids), np.int64)
    pools = [Pool(measure, Partition(whole)) for measure in measures]
    met = set()
    for label, items in steps(f"Comparing {who.name}", shared.items()):
        trial = Trial(study, model, label, settings, items, who.fixed)
        taken = [trial.take(measure) for measure in measures]
        if trial.meets_goal:
            met.add(label)
        for measure, pool, (_, data) in zip(measures, pools, taken, strict=True):
            pool.add(data, items, (settings.volume or items.sum()) if measure is COST else 1)
    thresholds = [threshold if len(shared) == 1 else None for threshold, _ in taken]
    return [*zip(thresholds, (pool.measured() for pool in pools), strict=True)], met


def _compare(
    study: Study, labels: Sequence[str], settings: Settings, measures: list[Measure]
) -> Comparison:
    contenders, shared = _contenders(study), {}
    used, partial = np.zeros((2, len(study.ids)), dtype=bool)
    for label in labels:
        known = np.array([study.known(model, label) for model in study.models])
        partial |= known.any(axis=0) & ~known.all(axis=0)
        if (items := known.all(axis=0)).any():
            shared[label] = np.asarray(items)
            used |= items
    figures, met = {}, {}
    for who in contenders if shared else ():
        figures[who], met[who] = _over_labels(study, who, shared, settings, measures)
    # A goal that no model can meet falls back to the lowest cost, as its recommendation does.
    possible = set().union(*(labels for who, labels in met.items() if not who.trivial))
    unmet = {who: len(possible - labels) for who, labels in met.items()}
    units = number_units(used, study.groups())
    rankings = [
        _ranking(
            measure,
            {who: figures[who][place] for who in contenders},
            units,
            unmet if measure is COST else {},
        )
        for place, measure in enumerate(measures)
        if shared
    ]
    under_goals = any(settings.label(label).goal.kind != "cost" for label in possible)
    size = int(units.max()) + 1
    return Comparison(contenders, tuple(rankings), int(partial.sum()), size, under_goals)


def comparable(study: Study, label: str | None) -> list[Measure]:
    """The measures that can be chosen. Cost is always there."""
    return [measure for measure in study.ranking_measures(label) if measure is not COST]


def compare(
    study: Study, label: str | None, settings: Settings, display: Display = Display()
) -> Comparison:
    """Compare on one label, or with None on all together. Tuned figures are cross-validated."""
    labels = study.labels if label is None else (label,)
    measures = [*display.shown("comparison", comparable(study, label), settings.purpose), COST]
    priced = tuple(map(settings.pricing, labels))
    key = ("comparison", labels, priced, settings.unit, settings.tolerance, *measures)
    found = study.remember(key, lambda: _compare(study, labels, settings, measures))
    if has_recipes(study, study.models, labels, settings):
        return replace(found, without_recipes=True)
    return found
