"""One class a row: what accepting its top class comes to, and the threshold to do that from."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.decide.advice import ENOUGH_EXAMPLES, Status
from metrics_core.decide.rows import RowEvidence, grouped_rates
from metrics_core.decide.single_choice import Acceptance, accept
from metrics_core.decide.top_class import TopClass
from metrics_core.policy import Policy
from metrics_core.stats.intervals import independent_rates
from metrics_core.sweep import Ordered, Sweep
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study

NEEDS_CLASSES = "needs several classes, of which each row has exactly one"


@dataclass(frozen=True, eq=False)
class Choices:
    """The rows that have a class and a score: the true class, the top one and its score."""

    rows: BoolArray
    actual: IntArray
    top: IntArray
    score: FloatArray

    @property
    def right(self) -> BoolArray:
        return np.asarray(self.actual == self.top)

    def confusion(self, policy: Policy, classes: int) -> IntArray:
        """True by top class, among the accepted rows."""
        cells = (self.actual * classes + self.top)[policy.flags(self.score)]
        return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


@dataclass(frozen=True)
class Outcome:
    """Counts on the files. `accuracy` is among the accepted rows, which are `share` of them all."""

    accepted: int
    deferred: int
    right: int
    wrong: int
    accuracy: float
    share: float
    cost: float


@dataclass(frozen=True)
class Rates:
    """The prices of a wrong class and of a deferral, and the day's rows that one row stands for."""

    wrong: float
    deferral: float
    scale: float

    def cost(self, wrong: Any, deferred: Any) -> Any:
        """Of counts on the files, or of arrays of them."""
        return (wrong * self.wrong + deferred * self.deferral) * self.scale

    def outcome(self, right: int, wrong: int, rows: int) -> Outcome:
        accepted = right + wrong
        cost = self.cost(wrong, rows - accepted)
        shares = ratio(right, accepted), ratio(accepted, rows)
        return Outcome(accepted, rows - accepted, right, wrong, *shares, cost)


@dataclass(frozen=True)
class ChoiceAdvice:
    """`measured` is at the policy, on the files. `held_out` and the cost are cross-validated."""

    status: Status
    policy: Policy
    measured: Outcome
    held_out: Outcome
    cost_low: float
    cost_high: float
    needed: int
    over_capacity: bool
    rationed: bool

    def headline(self) -> dict[str, Any]:
        costs = {"cost": self.held_out.cost, "cost_low": self.cost_low, "cost_high": self.cost_high}
        return {"status": self.status, **self.policy.entry(), **costs}


def is_offered(study: Study) -> bool:
    return study.remember("true classes", lambda: _true_classes(study)) is not None


def is_on(study: Study, settings: Settings) -> bool:
    return settings.single_choice and is_offered(study)


def _true_classes(study: Study) -> IntArray | None:
    model = study.models[0]
    if not study.item_scores(model) or study.class_confusion(model) is None:
        return None
    actual = np.full(len(study.ids), -1, dtype=np.int64)
    for number, label in enumerate(study.labels):
        actual[study.presence(model, label, "objects") == 1] = number
    return actual


def choices(study: Study, model: str) -> Choices:
    def find() -> Choices:
        actual = study.remember("true classes", lambda: _true_classes(study))
        assert actual is not None
        top = TopClass.of([study.item_scores(model)[label] for label in study.labels])
        rows = (actual >= 0) & (top.number >= 0)
        return Choices(rows, actual[rows], top.number[rows], top.score[rows])

    return study.remember(("choices", model), find)


def review_price(settings: Settings) -> float:
    """With none set, that of a miss: a row that the model did not handle."""
    price = settings.review.price
    return settings.label(TOP_CLASS).cost_fn if price is None else price


def rates(study: Study, model: str, settings: Settings) -> Rates:
    """A deferral costs a review, and whatever the reviewer then gets wrong."""
    costs = settings.costs(TOP_CLASS)
    deferral = review_price(settings) + (1 - settings.review.accuracy) * costs.false_alarm
    return Rates(costs.false_alarm, deferral, costs.scale(len(choices(study, model).score)))


def outcome(study: Study, model: str, settings: Settings, policy: Policy | None = None) -> Outcome:
    """Under the policy in use, or another."""
    rows = choices(study, model)
    accepted = (policy or settings.policy(model, TOP_CLASS)).flags(rows.score)
    right, wrong = (int(np.count_nonzero(accepted & each)) for each in (rows.right, ~rows.right))
    return rates(study, model, settings).outcome(right, wrong, len(accepted))


def evidence(study: Study, model: str) -> RowEvidence:
    def gather() -> RowEvidence:
        rows, groups = choices(study, model), study.groups()
        return RowEvidence(rows.right, rows.score, None if groups is None else groups[rows.rows])

    return study.remember_large(("choice evidence", model), gather)


def sweep_of(study: Study, model: str) -> Sweep:
    """Of every row. Its positives are the rows whose top class is right."""
    rows = choices(study, model)
    return study.remember_large(
        ("choice sweep", model), lambda: Ordered(rows.right, rows.score).sweep()
    )


def accuracy_limits(
    study: Study, model: str, thresholds: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The 95% range of the accuracy among the accepted rows, allowing for groups."""
    if (groups := study.groups()) is None:
        return independent_rates(sweep_of(study, model).lookup(thresholds)).precision.limits()
    rows = choices(study, model)
    return grouped_rates(rows.right, rows.score, groups[rows.rows], thresholds).precision.limits()


def promised(settings: Settings) -> float | None:
    """The accuracy among the accepted rows, which is the precision of the top class."""
    goal = settings.label(TOP_CLASS).goal
    return goal.target if goal.kind == "precision" else None


def unused_settings(study: Study, settings: Settings) -> list[str]:
    """The classes with a live rate, or with prices unlike the others'. A choice uses neither."""
    own = {label: settings.label(label) for label in study.labels}
    usual = (settings.default.cost_fp, settings.default.cost_fn)
    alike = len({(each.cost_fp, each.cost_fn) for each in own.values()}) == 1
    return [
        label
        for label, each in own.items()
        if each.prevalence is not None or not (alike or (each.cost_fp, each.cost_fn) == usual)
    ]


def advise_choice(study: Study, model: str, settings: Settings) -> ChoiceAdvice:
    """Seeded and cached. The threshold now in use plays no part."""
    priced, known = rates(study, model, settings), evidence(study, model)
    capacity = settings.review.capacity
    room = math.inf if capacity is None else capacity / priced.scale
    terms = (priced.wrong, priced.deferral, promised(settings), room)
    best: Acceptance = study.remember(("choice", model, *terms), lambda: accept(known, *terms))
    policy, needed = Policy(best.threshold), max(0, ENOUGH_EXAMPLES - known.examples)
    status: Status = "provisional" if needed else "ok"
    if best.refused:
        needed = best.refused.needed
        status = "target_not_met" if best.refused.obstacle == "unmet" else "not_enough_data"
    measured = outcome(study, model, settings, policy)
    return ChoiceAdvice(
        status if measured.accepted or best.refused else "do_not_automate",
        policy,
        measured,
        priced.outcome(best.held_out.tp, best.held_out.fp, known.items),
        best.cost.low * priced.scale,
        best.cost.high * priced.scale,
        needed,
        measured.deferred > room,
        best.rationed,
    )


def apply_choice(study: Study, model: str, settings: Settings) -> None:
    settings.policies[model, TOP_CLASS] = advise_choice(study, model, settings).policy


def choice_entry(study: Study, model: str, settings: Settings, policy: Policy) -> dict[str, Any]:
    """As the JSON and the decision file hold it."""
    return {**policy.entry(), **asdict(outcome(study, model, settings, policy))}
