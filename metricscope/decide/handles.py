"""The workload at every pair of places for one label's two handles.

Each figure is a sum over rows, and a row's part depends only on its zone. So the figure is one
column at the lower handle plus another at the upper.
"""

from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, in_precision
from metrics_core.decide.picker import Prices
from metrics_core.decide.queue import Handled, Queue
from metricscope.decide.workload import even_weights, handled, scored_rows, sent_rows
from metricscope.project.settings import Settings
from metricscope.study.base import Study


@dataclass(frozen=True, eq=False)
class Split:
    """With the lower handle at stop i and the upper at j, which is no lower: low[i] + high[j]."""

    low: FloatArray
    high: FloatArray

    def __add__(self, other: "Split") -> "Split":
        return Split(self.low + other.low, self.high + other.high)

    def __mul__(self, factor: float) -> "Split":
        return Split(self.low * factor, self.high * factor)

    def least(self) -> float:
        return float((self.high + np.minimum.accumulate(self.low)).min())


@dataclass(frozen=True, eq=False)
class Handles:
    """Named as in `LabelLoad`, and from `load` on as in `Workload`, which is of all the labels."""

    act: FloatArray
    ignore: FloatArray
    review: Split
    false_alarms: Split
    misses: Split
    load: Split
    mistakes_cost: Split
    cost: Split


def _queue(study: Study, model: str, settings: Settings) -> Queue:
    policies, team = settings.policies_of(model, study.labels), settings.review

    def compute() -> Queue:
        sent = (sent_rows(study, model, label, policy) for label, policy in policies.items())
        weights = even_weights(scored_rows(study, model), settings)
        return Queue.of(sent, weights, team.price or 0, team.accuracy)

    return study.remember_large(
        ("queue", model, team, settings.volume, *policies.values()), compute
    )


def reviewed_rows(study: Study, model: str, settings: Settings) -> BoolArray:
    """Those that any label's band in use sends to a person."""
    if not settings.has_band(model, study.labels):
        return np.zeros(len(study.ids), dtype=bool)
    return _queue(study, model, settings).reviewed


def _in_use(study: Study, model: str, label: str, settings: Settings) -> Handled:
    costs = settings.costs(label)
    scale = costs.scale(study.item_total(model, label) or 1)
    flagged = settings.policy(model, label).flags(study.item_scores(model)[label])
    prices = Prices(costs.false_alarm * scale, costs.miss * scale)
    return handled(study, model, label, study.known(model, label), flagged, prices)


def _row_costs(study: Study, model: str, settings: Settings) -> FloatArray:
    """What all the labels' mistakes cost on each row: if no person sees it, and if one does."""

    def compute() -> FloatArray:
        costs = np.zeros((2, len(study.ids)))
        for label in study.labels:
            rows = _in_use(study, model, label, settings)
            costs += rows.unaided(), rows.aided(accuracy)
        return costs

    accuracy, policies = settings.review.accuracy, settings.policies_of(model, study.labels)
    key = ("row costs", model, accuracy, *policies.values(), *map(settings.costs, policies))
    return study.remember_large(key, compute)


def handles(study: Study, model: str, label: str, settings: Settings, stops: FloatArray) -> Handles:
    """`stops` ascend. The other labels keep the policies in use."""
    scores, queue = study.item_scores(model)[label], _queue(study, model, settings)
    scored = ~np.isnan(scores)
    passed = in_precision(stops, scores.dtype).searchsorted(scores, side="right") * scored
    senders = queue.senders.copy()
    senders[sent_rows(study, model, label, settings.policy(model, label))] -= 1
    anyway, own = senders > 0, _in_use(study, model, label, settings)

    def below(values: FloatArray) -> FloatArray:
        return np.cumsum(np.bincount(passed, values, len(stops) + 1), dtype=np.float64)

    def split(ignored: FloatArray, seen: FloatArray, acted: FloatArray) -> Split:
        """From each row's part in each zone. One that another label sends is seen in all three."""
        ignored, acted = (np.where(anyway, seen, part) for part in (ignored, acted))
        return Split(below(ignored - seen)[:-1], below(seen - acted)[:-1] + acted.sum())

    def mistakes(prices: Prices, others: FloatArray) -> Split:
        acted = replace(own, flagged=scored, prices=prices)
        ignored = replace(acted, flagged=np.zeros_like(scored))
        unaided, aided = others
        seen = aided + acted.aided(queue.accuracy)
        return split(unaided + ignored.unaided(), seen, unaided + acted.unaided())

    nothing = np.zeros((2, len(scores)))
    others = _row_costs(study, model, settings) - (own.unaided(), own.aided(queue.accuracy))
    mistakes_cost, load = mistakes(own.prices, others), split(nothing[0], queue.weights, nothing[0])
    under = below(scored * 1.0)
    return Handles(
        act=under[-1] - under[:-1],
        ignore=under[:-1],
        review=Split(-under[:-1], under[:-1]),
        false_alarms=mistakes(Prices(1, 0), nothing),
        misses=mistakes(Prices(0, 1), nothing),
        load=load,
        mistakes_cost=mistakes_cost,
        cost=mistakes_cost + load * queue.price,
    )
