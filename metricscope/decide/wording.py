"""Recommendations in words for someone who is not an engineer."""

import math

from metrics_core.decide.advice import Advice
from metricscope.formatting import money, plural, threshold_text
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study

STATUS_NAMES = {
    "ok": "OK",
    "provisional": "Provisional",
    "do_not_automate": "Do not automate",
    "target_not_met": "Target not met",
    "not_enough_data": "Not enough data",
}
TRIVIAL_NAMES = {"flag_nothing": "flagging nothing", "flag_everything": "flagging everything"}


def period(settings: Settings) -> str:
    """A range is for new data of the same size, which may hold more cases than the file does."""
    return "on this much data" if settings.volume is None else "a day"


def cost_noun(settings: Settings, label: str) -> str:
    """What an amount is of, where no prices are set."""
    costs = settings.costs(label)
    return " mistakes" if not settings.currency and costs.miss == costs.false_alarm == 1 else ""


def _rough(amount: float, currency: str, size: float) -> str:
    """An estimate in the hundreds has no use for pennies, nor a plain one in the tens."""
    if abs(size) < (100 if currency else 10):
        return money(amount, currency)
    return money(round(amount), currency).removesuffix(".00")


def money_range(low: float, high: float, currency: str) -> str:
    return " to ".join(_rough(end, currency, max(-low, high)) for end in (low, high))


def short_threshold(threshold: float, hedge: str = "about ") -> str:
    """Three figures, or more near 1, for reading only: exports keep every digit."""
    full = threshold_text(threshold)
    if len(full) <= 7 or math.isinf(threshold):
        return full
    nines = -math.log10(1 - threshold) if 0.9 < threshold < 1 else 0
    figures = max(3 + int(nines), len(str(int(abs(threshold)))))
    return hedge + threshold_text(float(f"{threshold:.{figures}g}"))


def goal_text(goal: Goal) -> str:
    if goal.target is None or goal.kind in ("cost", "f1", "iou"):
        return {"f1": "best F1", "iou": "best IoU"}.get(goal.kind, "lowest cost")
    if goal.kind == "capacity":
        return f"at most {goal.target:,.10g} flagged"
    return f"{goal.kind} of at least {100 * goal.target:.10g}%"


def _more(advice: Advice, noun: str) -> str:
    return plural(advice.needed, f"more {noun}")


def _refusal(advice: Advice, goal: Goal, noun: str) -> str:
    more, aim = _more(advice, noun), goal_text(goal)
    having = "without" if goal.kind == "specificity" else "with"
    unmet = (
        f"No threshold can promise {aim} on this data, so lower the target or improve the model."
    )
    if goal.kind == "capacity":
        unmet = f"No threshold catches anything with {aim}, so raise the limit."
    return {
        "no_positives": f"This label never occurs in the data, so add about {more} that have it.",
        "no_negatives": f"Everything in the data has this label, so add about {more} without it.",
        "one_unit": f"A threshold cannot be checked on one {noun} alone, so add about {more}.",
        "too_few": f"It takes at least {more} {having} this label to promise {aim}.",
        "unmeasurable": "Detections have no true negatives, so no specificity to promise.",
        "unmet": unmet,
        "hidden_positives": "Some real cases have no score, and the model may have missed them "
        f"all, so {aim} cannot be promised until they are scored or ranked lowest.",
        "rarer_live": "The label is rarer in live use than in this data, so precision cannot be "
        "promised until a random sample of live items is labelled.",
    }[advice.obstacle or "unmet"]


def _benefit(advice: Advice, label: str, settings: Settings) -> str:
    goal, each = settings.label(label).goal, f"{cost_noun(settings, label)} {period(settings)}"
    currency, share = settings.currency, f"{100 * (goal.target or 0):.10g}%"
    if goal.kind == "cost":
        saved = f"{_rough(advice.saving, currency, advice.saving_high)}{each}"
        limits = money_range(advice.saving_low, advice.saving_high, currency)
        return f"to save about {saved} (likely {limits}) against {TRIVIAL_NAMES[advice.baseline]}"
    daily = " a day" if settings.volume else ""
    aim = {
        "recall": f"to be 95% sure of catching at least {share} of the real cases",
        "precision": f"to be 95% sure that at least {share} of what is flagged is right",
        "specificity": f"to be 95% sure of leaving alone at least {share} of what lacks the label",
        "capacity": f"to catch the most with {goal_text(goal)}{daily}",
        "f1": "for the best balance of misses and false alarms",
        "iou": "for the closest overlap with the truth",
    }[goal.kind]
    cost = _rough(advice.cost, currency, advice.cost)
    return f"{aim}, at a cost of about {cost}{each}"


def _against_automating(advice: Advice, goal: Goal, study: Study, settings: Settings) -> str:
    trivial = TRIVIAL_NAMES[advice.action]
    reason = f"no threshold is reliably cheaper than {trivial}"
    if goal.kind != "cost":
        reason = f"this goal comes down to {trivial}"
    if advice.needed:
        reason += f", though {_more(advice, study.unit_noun)} could change that"
    if "pixels" in study.units and (settings.unit, advice.action) == ("objects", "flag_everything"):
        reason += "; but if it marks large areas, not things to count, judge it by pixels instead"
    return f"Do not automate this label: {reason}."


def falling_back(cheapest: Advice) -> str:
    instead = (
        TRIVIAL_NAMES.get(cheapest.action)
        or f"a threshold of {short_threshold(cheapest.applied or 0)}"
    )
    return f"The goal is not promised: until it can be, the choice is the lowest cost, {instead}."


def explain(advice: Advice, study: Study, model: str, label: str, settings: Settings) -> str:
    """One sentence."""
    goal, noun = settings.label(label).goal, study.unit_noun
    if advice.obstacle == "no_positives" and not study.known(model, label).any():
        return "Nothing has both a true answer and a score from this model for this label."
    if advice.applied is None:
        return _refusal(advice, goal, noun)
    if advice.threshold is None:
        return _against_automating(advice, goal, study, settings)
    # A promised threshold sits on a score, so rounding it could break the promise.
    written = short_threshold if advice.guaranteed_range is None else threshold_text
    rule = f"Flag scores of {written(advice.threshold)} or more"
    if study.is_hard(model):
        rule = "Follow the model's yes/no answers"
    doubt = f"; this is provisional until you have {_more(advice, noun)}" if advice.needed else ""
    return f"{rule} {_benefit(advice, label, settings)}{doubt}."
