"""Costs and savings where people review some rows, which ties the labels together."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.policy import Policy
from metrics_core.stats.intervals import Estimate
from metricscope.decide.candidates import by_fold, on_every_fold
from metricscope.decide.costing import Costing
from metricscope.decide.latest import latest
from metricscope.decide.plan import Plan, review_plan
from metricscope.decide.recommendation import recommend
from metricscope.decide.single_choice import is_on
from metricscope.decide.workload import can_review, sent_rows
from metricscope.project.settings import Settings
from metricscope.study.base import Study

# A label's threshold by fold, and the rows that it sends.
Routed = tuple[FloatArray, IntArray]


@dataclass(frozen=True)
class Joint:
    """Each label's cost `in_use`, and what following all the advice saves: by label, and in all."""

    in_use: dict[str, float]
    saved: dict[str, Estimate[float]]
    total: Estimate[float]
    items: int


def joint(study: Study, model: str, settings: Settings) -> Joint | None:
    """None where no review is recommended or in use, so that each label stands alone."""
    if not can_review(study) or is_on(study, settings):
        return None

    def compute() -> Joint | None:
        plan, old = review_plan(study, model, settings), settings.today or model
        banded = any(settings.has_band(each, study.labels) for each in (model, old))
        if banded or (plan and plan.reviews):
            return _joint(Costing(study, model, settings, old), plan)
        return None

    return latest(study, ("joint", model), settings, compute)


def _as_it_is(costing: Costing, label: str) -> Routed:
    policy = costing.settings.policy(costing.model, label)
    return on_every_fold(policy.threshold), sent_rows(costing.study, costing.model, label, policy)


def _advised(costing: Costing, label: str, plan: Plan | None) -> Routed:
    if plan:
        return plan.labels[label].thresholds, plan.labels[label].sent
    advice = recommend(costing.study, costing.model, label, costing.settings).alone
    if advice.applied is None:
        return _as_it_is(costing, label)
    return by_fold(advice), np.empty(0, dtype=np.int64)


def _in_use(costing: Costing, plan: Plan | None) -> dict[str, Routed]:
    """What was fitted to these rows is flattered by them, so it is taken held out."""
    study, model, settings = costing.study, costing.model, costing.settings
    policies = settings.policies_of(model, study.labels)
    planned = {label: each.policy for label, each in plan.labels.items()} if plan else {}

    def routed(label: str, policy: Policy) -> Routed:
        if policy == planned.get(label) and (policy.review is not None or policies == planned):
            return _advised(costing, label, plan)
        advice = recommend(study, model, label, settings).alone
        if policy.threshold == advice.applied != Policy().threshold:
            return by_fold(advice), sent_rows(study, model, label, policy)
        return _as_it_is(costing, label)

    return {label: routed(label, policy) for label, policy in policies.items()}


def _costs(costing: Costing, routes: dict[str, Routed]) -> Iterator[FloatArray]:
    queue = costing.queue({label: sent for label, (_, sent) in routes.items()})
    for label, (thresholds, sent) in routes.items():
        yield queue.costs(costing.handled(label, thresholds), sent)


def _joint(costing: Costing, plan: Plan | None) -> Joint:
    study, model, settings, old = costing.study, costing.model, costing.settings, costing.rival
    labels, units, own = study.labels, costing.units, Costing(study, model, settings, model)
    now, before = _in_use(own, plan), Costing(study, old, settings, model)
    then = now if old == model else {label: _as_it_is(before, label) for label in labels}
    advised = {label: _advised(costing, label, plan) for label in labels}
    saved, whole = {}, np.zeros(len(study.ids))
    for label, was, becomes in zip(
        labels, _costs(before, then), _costs(costing, advised), strict=True
    ):
        saved[label] = units.total(was - becomes, costing.step(label), signed=True)
        whole += was - becomes
    return Joint(
        {label: float(each.sum()) for label, each in zip(labels, _costs(own, now), strict=True)},
        saved,
        units.total(whole, max(map(costing.step, labels)), signed=True),
        int(np.count_nonzero(units.rows)),
    )


def dearer_by(study: Study, model: str, rival: str, settings: Settings) -> Estimate[float]:
    """Than the `rival`, when each follows its own advice; paired, on the rows that both have."""

    def costs(costing: Costing) -> FloatArray:
        plan = review_plan(study, costing.model, settings)
        routes = {label: _advised(costing, label, plan) for label in study.labels}
        return sum(_costs(costing, routes), np.zeros(len(study.ids)))

    own, other = Costing(study, model, settings, rival), Costing(study, rival, settings, model)
    step = max(map(own.step, study.labels))
    return own.units.total(costs(own) - costs(other), step, signed=True)
