"""What every page, the report and the command say about review."""

import math

from metrics_core.decide.advice import PROMISES, Advice
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metrics_core.stats.intervals import Estimate
from metricscope.decide.costing import Costing
from metricscope.decide.plan import HOURS_A_DAY, LabelPlan, Plan
from metricscope.decide.wording import goal_text, money_range, period, rough, short_threshold
from metricscope.decide.workload import FOR_ROWS, can_review, has_team, hours_for, workload
from metricscope.formatting import listed, money, percent, plural, threshold_text
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study


def band_text(policy: Policy, exact: bool = False) -> str:
    """The scores that go to a person; empty with no band."""
    if policy.review is None:
        return ""
    low, high = (
        threshold_text(end) if exact else short_threshold(end, "≈")
        for end in (policy.review, policy.threshold)
    )
    if policy.review == EVERYTHING:
        return "any score" if policy.threshold == NOTHING else f"under {high}"
    return f"{low} or more" if policy.threshold == NOTHING else f"{low} to {high}"


def _rows(load: float) -> str:
    return plural(round(load), "row")


def load_text(load: float, settings: Settings) -> str:
    """Rows, with the hours that they take if there is a pace."""
    hours = hours_for(load, settings)
    time = "" if math.isnan(hours) else f" ({hours:,.1f} hours)"
    return f"{_rows(load)}{' a day' if settings.volume else ''}{time}"


def amount_text(figure: Estimate[float], settings: Settings, study: Study) -> str:
    value, low, high = figure
    text = f"about {rough(value, settings.currency, high - low)} {period(settings, study)}"
    return text + f" (likely {money_range(low, high, settings.currency)})" * (high > low)


def _promise(goal: Goal) -> str:
    share = f"{100 * (goal.target or 0):.10g}%"
    reached = "of the real cases are acted on or seen by a person"
    claim = {
        "precision": f"at least {share} of what is acted on is right",
        "recall": f"at least {share} {reached}",
        "specificity": f"at least {share} of what lacks the label is not acted on",
    }[goal.kind]
    if goal.recall is not None:
        claim += f", and as sure that at least {100 * goal.recall:.10g}% {reached}"
    return f" You can be 95% sure that {claim}."


def explain_band(
    advice: Advice, policy: Policy, goal: Goal, study: Study, settings: Settings
) -> str:
    promised = goal.kind in PROMISES
    # A promised end sits on a score, so rounding it could break the promise.
    written = threshold_text if promised else short_threshold
    high = written(policy.threshold)
    if policy.threshold == NOTHING:
        which = (
            "every row" if policy.low == EVERYTHING else f"scores of {written(policy.low)} or more"
        )
        rule = f"Act on nothing unseen, and send {which} to a person"
    else:
        which = "the rest" if policy.low == EVERYTHING else f"those from {written(policy.low)}"
        rule = f"Act on scores of {high} or more, and send {which} to a person"
    cost = rough(advice.cost, settings.currency, advice.cost_high - advice.cost_low)
    more = plural(advice.needed, f"more {study.unit_noun}")
    return (
        f"{rule}, at a cost of about {cost} {period(settings, study)} with the reviews"
        + f"; this is provisional until you have {more}" * bool(advice.needed)
        + "."
        + (_promise(goal) if promised else "")
    )


def slips_note(planned: LabelPlan) -> str:
    return (
        "The promise leaves out the reviewers' own mistakes: with them, expect a precision of "
        f"{percent(planned.precision)} and a recall of {percent(planned.recall)}."
    )


def unstaffed(goal: Goal, load: float | None, study: Study, settings: Settings) -> str:
    """Why two goals that need a band get none."""
    opening = f"No one threshold can promise {goal_text(goal)}"
    if not can_review(study):
        return f"{opening}. {FOR_ROWS}"
    if load is None:
        return f"{opening}, and a single choice has no bands."
    return (
        f"{opening}, and a band that does would bring the reviews to "
        f"{load_text(math.ceil(load), settings)}, so raise the capacity or lower a target."
    )


def _why_not(plan: Plan, study: Study, settings: Settings) -> str:
    team = settings.review
    if plan.curve:
        return "No review is recommended: the capacity leaves no room for any that would pay."
    price = "" if not team.price else f" at {money(team.price, settings.currency)} a row"
    text = f"Review does not pay{price}: no band has been shown to save more than it costs."
    if team.accuracy < 1 and len(study.labels) > 1:
        text += (
            f" Reviewers who are right on {100 * team.accuracy:.10g}% of a row's "
            f"{len(study.labels):,} labels add mistakes that cost about "
            f"{money(plan.slips, settings.currency)} a row."
        )
    return text


def plan_text(plan: Plan, study: Study, settings: Settings) -> str:
    """How much to review and what that saves, or why to review nothing."""
    if not plan.reviews:
        return _why_not(plan, study, settings) if has_team(settings) else ""
    load, (saved, low, high) = plan.load, plan.saving
    likely = f", likely {round(load.low):,} to {round(load.high):,}" if load.high > 0 else ""
    text = (
        f"Send about {load_text(load.value, settings)} to a person{likely}: "
        f"{percent(plan.share.value)} of the rows, each counted once."
    )
    if plan.required:
        text += (
            f" Of those, {round(plan.required):,} are needed by goals, or by bands that have no "
            "advice."
        )
    if has_team(settings) and not plan.curve:
        text += " No other review pays."
    change = plan.saving if saved >= 0 else Estimate(-saved, -high, -low)
    # A pair of goals sets its threshold for a band; with no people, another would be chosen.
    against = "the same thresholds with no review" if plan.required else "no review"
    text += (
        f" Against {against}, that {'saves' if saved >= 0 else 'adds'} "
        f"{amount_text(change, settings, study)}"
        f"{', which is too close to call' * (low < 0 < high)}."
    )
    return text + " No price is set, so reviews count as free." * (settings.review.price is None)


def more_text(plan: Plan, study: Study, settings: Settings) -> str:
    """What would one more person save? Empty where no capacity is set, or none could help."""
    team, daily = settings.review, " a day" if settings.volume else ""
    if team.capacity is None or not plan.curve:
        return ""
    who = f"Raising the capacity by {_rows(plan.extra)}{daily}"
    if team.pace:
        who = f"One more person, who can do {_rows(plan.extra)} in {HOURS_A_DAY} hours,"
    if plan.more.value <= 0:
        return f"{who} would save nothing: no more rows have been shown to be worth a review."
    paid = ", after paying for those reviews and no idle time" if team.price else ""
    saved = amount_text(plan.more, settings, study)
    # With the room that is spare now, the load can grow by more than the capacity does.
    load = load_text(plan.load.value + plan.extra_load, settings)
    return f"{who} would bring the reviews to about {load} and save {saved}{paid}."


def in_use_text(study: Study, model: str, settings: Settings) -> str:
    """Empty with no band in use."""
    if not can_review(study) or not settings.has_band(model, study.labels):
        return ""
    used, capacity = workload(study, model, settings), settings.review.capacity
    text = f"On the loaded rows, the bands in use send {load_text(used.load, settings)} to a person"
    over = f", which is over the capacity of {capacity or 0:,.10g}" * used.over_capacity
    text += f"{over}."
    if any(settings.label(label).prevalence is not None for label in study.labels):
        costing = Costing(study, model, settings, model)
        load = costing.reviewed_share() * float(costing.weights.sum())
        text += f" At the live rates, expect about {load_text(load, settings)}."
    return text + " They count as free." * (settings.review.price is None)


def crowded_text(plan: Plan) -> str:
    if not plan.crowded:
        return ""
    return f"The capacity is too small to keep both goals of {listed(plan.crowded, 5)}."


def review_lines(plan: Plan, study: Study, settings: Settings) -> list[str]:
    lines = (plan_text(plan, study, settings), crowded_text(plan), more_text(plan, study, settings))
    return [line for line in lines if line]
