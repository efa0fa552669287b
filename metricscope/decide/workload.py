"""What the bands in use come to on the loaded rows: the load, the hours and the cost."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.decide.picker import Prices
from metrics_core.decide.queue import Handled, Queue
from metrics_core.policy import Policy, Zone
from metricscope.project.settings import Settings
from metricscope.study.base import Study

FOR_ROWS = "Review is for rows of labels and scores; it does not apply to images."


@dataclass(frozen=True)
class LabelLoad:
    """The scored rows in each zone, and the mistakes left once people have seen the rows that any
    label sends. `cost` is of those, and of this label's part of the reviews.
    """

    act: int
    review: int
    ignore: int
    false_alarms: float
    misses: float
    cost: float


@dataclass(frozen=True)
class Workload:
    """As measured, with no live rate. `rows` and the mistakes are counts on the files, and the
    rest are a day's if there is a volume. `hours` is NaN with no pace; with no price, reviews
    count as free.
    """

    rows: int
    share: float
    load: float
    hours: float
    over_capacity: bool
    false_alarms: float
    misses: float
    mistakes_cost: float
    review_cost: float
    cost: float
    labels: dict[str, LabelLoad]

    def entry(self) -> dict[str, Any]:
        """The model's figures, without the labels'."""
        return {key: value for key, value in asdict(self).items() if key != "labels"}


def can_review(study: Study) -> bool:
    return study.of_rows


def has_team(settings: Settings) -> bool:
    return settings.review.price is not None or settings.review.capacity is not None


def hours_for(load: float, settings: Settings) -> float:
    return load / (settings.review.pace or math.nan)


def scored_rows(study: Study, model: str) -> BoolArray:
    """Those with a score for any label. Only they could be sent to a person."""

    def compute() -> BoolArray:
        scored = np.zeros(len(study.ids), dtype=bool)
        for scores in study.item_scores(model).values():
            scored |= ~np.isnan(scores)
            if scored.all():
                break
        return scored

    return study.remember(("scored rows", model), compute)


def even_weights(rows: BoolArray, settings: Settings) -> FloatArray:
    """The rows a day that each of these stands for; 1 with no volume."""
    count = int(np.count_nonzero(rows))
    return rows * (settings.volume / count if settings.volume and count else 1.0)


def sent_rows(study: Study, model: str, label: str, policy: Policy) -> IntArray:
    if policy.review is None:
        return np.empty(0, dtype=np.int64)
    return np.flatnonzero(policy.zones(study.item_scores(model)[label]) == Zone.REVIEW)


def handled(
    study: Study, model: str, label: str, known: BoolArray, flagged: BoolArray, prices: Prices
) -> Handled:
    having = study.presence(model, label, "objects") == 1
    return Handled(having & known, ~having & known, flagged, prices)


def workload(study: Study, model: str, settings: Settings) -> Workload:
    """For a study that `can_review`."""
    policies = settings.policies_of(model, study.labels)
    key = ("workload", model, settings.review, *policies.values(), *map(settings.costs, policies))
    return study.remember(key, lambda: _workload(study, model, settings, policies))


def _workload(
    study: Study, model: str, settings: Settings, policies: dict[str, Policy]
) -> Workload:
    team, scored = settings.review, scored_rows(study, model)
    sent = {label: sent_rows(study, model, label, policy) for label, policy in policies.items()}
    queue = Queue.of(sent.values(), even_weights(scored, settings), team.price or 0, team.accuracy)
    labels, mistakes_cost = {}, 0.0
    for label, policy in policies.items():
        scores, costs = study.item_scores(model)[label], settings.costs(label)
        flagged, items = policy.flags(scores), study.item_total(model, label)
        prices = Prices(costs.false_alarm, costs.miss)
        left = queue.mistakes(
            handled(study, model, label, study.known(model, label), flagged, prices)
        )
        cost = (left[0] * costs.false_alarm + left[1] * costs.miss) * costs.scale(items or 1)
        act, review = int(np.count_nonzero(flagged)), len(sent[label])
        ignore = int(np.count_nonzero(~np.isnan(scores))) - act - review
        fees = float(queue.fees(sent[label]).sum())
        labels[label] = LabelLoad(act, review, ignore, *left, cost + fees)
        mistakes_cost += cost
    rows, load = int(np.count_nonzero(queue.reviewed)), queue.load
    return Workload(
        rows=rows,
        share=ratio(rows, np.count_nonzero(scored)),
        load=load,
        hours=hours_for(load, settings),
        over_capacity=team.capacity is not None and load > team.capacity * (1 + 1e-9),
        false_alarms=math.fsum(each.false_alarms for each in labels.values()),
        misses=math.fsum(each.misses for each in labels.values()),
        mistakes_cost=mistakes_cost,
        review_cost=load * queue.price,
        cost=mistakes_cost + load * queue.price,
        labels=labels,
    )
