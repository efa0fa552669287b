"""A threshold for one goal, with its cross-validated cost and a verdict on how far to trust it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from metrics_core.arrays import FloatArray
from metrics_core.confusion import Confusion, Counts
from metrics_core.cost import Costs
from metrics_core.decide import goals
from metrics_core.decide.evidence import FOLDS, Evidence
from metrics_core.decide.goals import Choice, Obstacle, Refusal
from metrics_core.decide.picker import Prices, good_range
from metrics_core.decide.pricing import Pricing
from metrics_core.decide.targets import fewest_examples
from metrics_core.policy import NOTHING, Action, Policy
from metrics_core.stats.intervals import Estimate

Status = Literal["not_enough_data", "target_not_met", "do_not_automate", "provisional", "ok"]

GoalKind = Literal["cost", "precision", "recall", "specificity", "f1", "capacity", "iou"]
PROMISES = ("precision", "recall", "specificity")
ENOUGH_EXAMPLES = 30


@dataclass(frozen=True)
class Alternative:
    """The choice if a miss costs `factor` times as much, and what not moving would then add."""

    factor: float
    threshold: float
    extra_cost: float


@dataclass(frozen=True, kw_only=True)
class Advice:
    """Costs and savings are a day's with a volume, otherwise the file's; NaN with no advice.

    `applied` is the threshold to use: +inf to flag nothing, -inf to flag everything and None with
    no advice. The saving is against `baseline`, the cheaper choice that needs no model. A
    `guaranteed_range` for recall starts at -inf, and for specificity ends at inf.
    `held_out` holds the cross-validated counts, for
    which each fold had its threshold in `by_fold`. `needed` more examples would improve the status.
    """

    status: Status
    action: Action
    baseline: Action
    threshold: float | None = None
    applied: float | None = None
    cost: float = math.nan
    cost_low: float = math.nan
    cost_high: float = math.nan
    saving: float = math.nan
    saving_low: float = math.nan
    saving_high: float = math.nan
    good_range: tuple[float, float] | None = None
    guaranteed_range: tuple[float, float] | None = None
    held_out: Confusion | None = None
    by_fold: tuple[float, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    obstacle: Obstacle | None = None
    needed: int = 0

    def times(self, factor: float) -> "Advice":
        """The same advice at `factor` times the volume."""
        names = ("cost", "cost_low", "cost_high", "saving", "saving_low", "saving_high")
        scaled: dict[str, Any] = {name: getattr(self, name) * factor for name in names}
        others = [replace(each, extra_cost=each.extra_cost * factor) for each in self.alternatives]
        return replace(self, alternatives=tuple(others), **scaled)


def amounts(cost: Estimate[float], saving: Estimate[float]) -> dict[str, Any]:
    """As fields of `Advice`."""
    return {
        "cost": cost.value,
        "cost_low": cost.low,
        "cost_high": cost.high,
        "saving": saving.value,
        "saving_low": saving.low,
        "saving_high": saving.high,
    }


def priced(
    pricing: Pricing, policy: Policy, counts: Counts, baseline: float, saving: Estimate[float]
) -> Advice:
    """The advice to use a policy, from each unit's held-out `counts`, at the file's volume."""
    automated = math.isfinite(policy.threshold)
    needed = max(0, ENOUGH_EXAMPLES - pricing.evidence.examples)
    status: Status = "provisional" if needed else "ok"
    return Advice(
        status=status if automated else "do_not_automate",
        action=policy.action,
        baseline=Policy(baseline).action,
        threshold=policy.threshold if automated else None,
        applied=policy.threshold,
        **amounts(pricing.cost(counts, policy), saving),
        held_out=counts.total(),
        needed=needed,
    )


def _lacking(evidence: Evidence, goal: str, target: float | None) -> Refusal | None:
    needed = ENOUGH_EXAMPLES - evidence.examples
    if not evidence.at(NOTHING).positives:
        if target is not None and goal in ("precision", "recall"):
            needed = max(needed, fewest_examples(target))
        return Refusal("no_positives", needed)
    if not evidence.examples:
        if target is not None and goal == "specificity":
            needed = max(needed, fewest_examples(target))
        return Refusal("no_negatives", needed)
    if evidence.sizes is not None and evidence.examples < 2:
        return Refusal("one_unit", needed)
    return None


def pursue(
    pricing: Pricing,
    goal: str,
    target: float | None,
    prevalence: float | None,
    scale: float,
    hidden: int,
) -> Choice | Refusal:
    """`scale` turns the file's counts into a day's. The rest are as for `advise`."""
    evidence = pricing.evidence
    if goal == "recall" and hidden:
        return Refusal("hidden_positives")
    if refusal := _lacking(evidence, goal, target):
        return refusal
    if goal == "cost":
        return goals.lowest_cost(evidence, pricing.prices)
    if goal == "f1" or (goal == "iou" and evidence.sizes is None):
        return goals.best_f1(evidence, prevalence)
    if goal == "iou":
        return goals.highest(evidence, evidence.overlap)
    assert target is not None
    if goal == "capacity":
        return goals.within_capacity(evidence, target / scale, prevalence)
    if goal == "specificity":
        return goals.with_specificity(evidence, target)
    if goal == "recall":
        return goals.with_recall(evidence, target)
    return goals.with_precision(evidence, target, prevalence)


def check_goal(goal: str, target: float | None) -> None:
    """Raise ValueError, in words for the user, unless the goal can be pursued."""
    if goal not in get_args(GoalKind):
        raise ValueError(f"{goal!r} is not a goal")
    if goal in PROMISES and not (target is not None and 0 < target < 1):
        raise ValueError(f"a {goal} target must be above 0 and below 1, such as 0.95")
    if goal == "capacity" and not (target is not None and 0 < target < math.inf):
        raise ValueError("the most to flag must be a number above 0")


def _refused(refusal: Refusal, goal: str, baseline: float) -> Advice:
    obstacle = refusal.obstacle
    safest = obstacle == "no_negatives" or (goal == "recall" and obstacle != "no_positives")
    return Advice(
        status="target_not_met"
        if obstacle in ("unmet", "rarer_live", "unmeasurable")
        else "not_enough_data",
        action="flag_everything" if safest else "flag_nothing",
        baseline=Policy(baseline).action,
        obstacle=obstacle,
        needed=refusal.needed,
    )


def _alternative(pricing: Pricing, threshold: float, factor: float) -> Alternative:
    evidence = pricing.evidence
    prices = Prices(pricing.prices.false_alarm, pricing.prices.miss * factor)
    other = goals.as_action(evidence, goals.lowest_cost(evidence, prices).threshold)
    repriced = replace(pricing, prices=prices)
    kept, moved = (repriced.by_unit(evidence.fixed(cut)).sum() for cut in (threshold, other))
    return Alternative(factor, other, max(0.0, float(kept - moved)))


def settle(pricing: Pricing, choice: Choice, must_pay: bool) -> tuple[float, FloatArray]:
    """The threshold to use, and the one that stands in for it on each held-out fold.

    With `must_pay`, it gives way to the baseline unless it is cheaper on those folds.
    """
    evidence, baseline = pricing.evidence, pricing.baseline()
    applied = goals.as_action(evidence, choice.threshold)
    if math.isfinite(applied):
        by_fold = np.array([choice.refit(fold) for fold in range(FOLDS)])
        if not must_pay or pricing.pays(evidence.unit_counts(by_fold)):
            return applied, by_fold
    applied = baseline if must_pay else applied
    return applied, np.full(FOLDS, applied)


def advise(
    evidence: Evidence,
    costs: Costs,
    goal: str = "cost",
    target: float | None = None,
    prevalence: float | None = None,
    hidden: int = 0,
) -> Advice:
    """Pursue `goal`: cost, f1, iou, or with a `target` capacity or one of the PROMISES.

    `hidden` positives have no score. They may all be misses, so recall is then not promised.
    """
    check_goal(goal, target)
    if prevalence is not None and not 0 < prevalence < 1:
        raise ValueError("the prevalence must be above 0 and below 1")
    pricing, scale = Pricing.of(evidence, costs, prevalence), costs.scale(evidence.items)
    baseline = pricing.baseline()
    choice = pursue(pricing, goal, target, prevalence, scale, hidden)
    if isinstance(choice, Refusal):
        return _refused(choice, goal, baseline)

    by_cost = goal == "cost"
    applied, by_fold = settle(pricing, choice, must_pay=by_cost)
    counts, automated = evidence.unit_counts(by_fold), math.isfinite(applied)
    saving = Estimate(0.0, 0.0, 0.0) if applied == baseline else pricing.saving(counts, baseline)
    return replace(
        priced(pricing, Policy(applied), counts, baseline, saving),
        good_range=(
            good_range(evidence.training(), pricing.prices, applied)
            if by_cost and automated
            else None
        ),
        guaranteed_range=choice.guaranteed,
        by_fold=tuple(by_fold.tolist()),
        alternatives=tuple(
            _alternative(pricing, applied, factor) for factor in (0.5, 2.0) if by_cost
        ),
    ).times(scale)
