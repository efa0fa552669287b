"""Every label's band under the one capacity, with the load and the cost to expect."""

import math
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from metrics_core.arrays import FloatArray, IntArray, ratio
from metrics_core.decide.bands import Bands
from metrics_core.decide.queue import Queue
from metrics_core.decide.rationing import Search
from metrics_core.policy import TRIVIAL, Policy
from metrics_core.stats.intervals import Estimate
from metricscope.decide.advising import basis
from metricscope.decide.candidates import candidates, prepared, rank, worth_of
from metricscope.decide.costing import Costing
from metricscope.decide.latest import latest
from metricscope.decide.single_choice import is_on
from metricscope.decide.workload import can_review, has_team
from metricscope.progress import steps
from metricscope.project.settings import Settings
from metricscope.study.base import Study

HOURS_A_DAY = 8
_CURVE_POINTS = 21


@dataclass(frozen=True, eq=False)
class LabelPlan:
    """`cost` is of the mistakes left and the label's part of the reviews, and `saving` is against
    needing no model. `precision` and `recall` include the reviewers' work. All are held out: with
    these `thresholds` by fold, and these rows `sent`.
    """

    policy: Policy
    cost: Estimate[float]
    saving: Estimate[float]
    precision: float
    recall: float
    thresholds: FloatArray
    sent: IntArray


@dataclass(frozen=True)
class Point:
    """What the same search comes to at some capacity."""

    capacity: float
    load: float
    cost: Estimate[float]

    def entry(self) -> dict[str, float]:
        return {"capacity": self.capacity, "load": self.load, **ranged("cost", self.cost)}


def ranged(name: str, figure: Estimate[float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), figure, strict=True))


@dataclass(frozen=True, eq=False)
class Plan:
    """Cross-validated, and a day's if there is a volume.

    `saving` is against the cost `alone`, with no review. Some load may be `required`, by two goals
    or by a band that has no advice, and review `pays` if more than that is worth its price.
    `crowded` has the load that it would take to admit a label's two goals. `slips` is what
    reviewers' own mistakes would cost on an average row.

    `more` is what `extra` rows of capacity would save: a person's, or with no pace a tenth more.
    Only `extra_load` of them would be used, and paid for.
    """

    labels: dict[str, LabelPlan]
    share: Estimate[float]
    load: Estimate[float]
    cost: Estimate[float]
    review_cost: float
    alone: float
    saving: Estimate[float]
    pays: bool
    required: float
    crowded: dict[str, float]
    slips: float
    curve: tuple[Point, ...]
    extra: float
    extra_load: float
    more: Estimate[float]

    @property
    def reviews(self) -> bool:
        return self.load.value > 0

    @property
    def mistakes_cost(self) -> float:
        return max(self.cost.value - self.review_cost, 0.0)


def wants_review(study: Study, settings: Settings) -> bool:
    """Whether there is a team to plan for, or a pair of goals that may need one."""
    if not can_review(study) or is_on(study, settings):
        return False
    if has_team(settings):
        return True
    return any(each.goal.recall for each in (settings.default, *settings.labels.values()))


def review_plan(study: Study, model: str, settings: Settings) -> Plan | None:
    """Seeded and cached. A policy in use plays a part only if its label has no advice."""
    if not wants_review(study, settings):
        return None

    def look_up() -> Plan:
        key = (model, settings.review, *map(settings.pricing, study.labels))
        unadvised = study.remember(("unadvised", *key), lambda: _unadvised(costing))
        kept = settings.policies_of(model, unadvised).values()
        return study.remember(("plan", *key, *kept), lambda: _plan(costing))

    costing = Costing(study, model, settings, model)
    return latest(study, ("plan", model), settings, look_up)


def _unadvised(costing: Costing) -> list[str]:
    def lacks_advice(label: str) -> bool:
        return prepared(costing, label)[0].usable.applied is None

    lacking = costing.study.map_labels("Fitting review bands", lacks_advice)
    return [*compress(costing.study.labels, lacking)]


def _plan(costing: Costing) -> Plan:
    study, team, weights, units = (
        costing.study,
        costing.settings.review,
        costing.weights,
        costing.units,
    )
    bands, crowded = candidates(costing)
    ranking, unaided = rank(costing, bands)
    search = Search(ranking, weights, team.price or 0.0, study.groups())
    ration, volume = search.within(team.capacity), float(weights.sum())
    step = max(map(costing.step, bands))

    def point(capacity: float) -> Point:
        reviewed = search.within(capacity).reviewed
        cost = units.total(unaided - search.gains * reviewed, step)
        return Point(capacity, float(weights[reviewed].sum()), cost)

    rows, sent = np.flatnonzero(ration.reviewed), {}
    for label, each in bands.items():
        sent[label] = rows[worth_of(costing, label, each, ration.reviewed) >= ration.by_row[rows]]
    queue, share = costing.queue(sent), units.share(ration.reviewed, weights)
    required = float(weights[np.isinf(ranking.held_out)].sum())
    capacity = volume if team.capacity is None else min(team.capacity, volume)
    extra = HOURS_A_DAY * team.pace if team.pace else float(math.ceil(max(capacity, 1) / 10))
    added = search.within(capacity + extra).reviewed * 1.0 - ration.reviewed
    useful = float(weights[search.within(None).reviewed].sum())
    widest = min(volume, 1.25 * max(useful, 0 if team.capacity is None else capacity + extra))
    stops = {*np.linspace(required, widest, _CURVE_POINTS).tolist(), min(capacity, widest)}
    return Plan(
        labels={
            label: _label_plan(costing, label, each, ration.price, queue, sent[label])
            for label, each in steps("Testing the bands", bands.items())
        },
        share=share,
        load=Estimate(*(volume * each for each in share)),
        cost=point(capacity).cost,
        review_cost=queue.price * queue.load,
        alone=float(unaided.sum()),
        saving=units.total(search.gains * ration.reviewed, step, signed=True),
        pays=math.isfinite(ration.price),
        required=required,
        crowded=crowded,
        slips=ratio((unaided - ranking.spared).sum(), volume),
        curve=tuple(map(point, sorted(stops))) if useful > required else (),
        extra=extra,
        extra_load=float((weights * added).sum()),
        more=units.total(search.gains * added, step if added.any() else 0.0, signed=True),
    )


def _label_plan(
    costing: Costing, label: str, bands: Bands, price: float, queue: Queue, sent: IntArray
) -> LabelPlan:
    study, model = costing.study, costing.model
    rows = costing.handled(label, bands.highs)
    costs, step = queue.costs(rows, sent), costing.step(label)
    baseline = TRIVIAL[basis(study, model, label, costing.settings).usable.baseline]
    before = replace(rows, flagged=np.full(len(costs), baseline < 0)).unaided()
    (false_alarms, misses), positives = queue.mistakes(rows), np.count_nonzero(rows.having)
    return LabelPlan(
        policy=bands.policy(study.item_scores(model)[label], price),
        cost=costing.units.total(costs, step),
        saving=costing.units.total(before - costs, step, signed=True),
        precision=ratio(positives - misses, positives - misses + false_alarms),
        recall=ratio(positives - misses, positives),
        thresholds=bands.highs,
        sent=sent,
    )
