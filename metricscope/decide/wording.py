"""Recommendations in words for someone who is not an engineer."""

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from metrics_core.decide.advice import Advice
from metricscope.formatting import money, plural, threshold_text
from metricscope.project.settings import Goal, Settings
from metricscope.study.base import Study

STATUS_NAMES = {
    "ok": "Advice is firm",
    "provisional": "Provisional",
    "do_not_automate": "Do not automate",
    "target_not_met": "Target not met",
    "not_enough_data": "Not enough data",
}
TRIVIAL_NAMES = {"flag_nothing": "flagging nothing", "flag_everything": "flagging everything"}


def period(settings: Settings, study: Study, items: int | None = None) -> str:
    """What an expected cost is for: a day or, with no volume, as many new items as were priced."""
    size = plural(items or len(study.ids), study.nouns.item)
    return f"per {size}" if settings.volume is None else "a day"


def in_mistakes(settings: Settings, labels: Iterable[str]) -> bool:
    """Whether no prices are set, so that a cost is a number of mistakes."""
    every, priced = map(settings.costs, labels), settings.currency or settings.review.price
    return not priced and all(each.miss == each.false_alarm == 1 for each in every)


def rough(amount: float, currency: str, width: float) -> str:
    """To two figures of the `width` of its range: finer digits would be noise."""
    if not 0 < width < math.inf:
        return money(amount, currency)
    digits = 1 - math.floor(math.log10(width))
    if digits <= 0 or (not currency and width >= 3):
        return money(round(amount, min(digits, 0)) + 0.0, currency).removesuffix(".00")
    return money(round(amount, max(digits, 2)) + 0.0, currency)


def money_range(low: float, high: float, currency: str) -> str:
    return " to ".join(rough(end, currency, high - low) for end in (low, high))


def about(amount: float, width: float, settings: Settings, labels: Iterable[str]) -> str:
    """An estimate, with its noun if it has no currency or prices."""
    text = rough(amount, settings.currency, width)
    noun = " mistake" + "s" * (text != "1") if in_mistakes(settings, labels) else ""
    return f"about {text}{noun}"


def threshold_span(ends: tuple[float, float], holding: float) -> str:
    """Rounded inwards, so that whatever it names is inside, and never past `holding`."""

    def inwards(end: float, way: str, figures: int) -> float:
        return float(Context(figures, way).create_decimal(repr(float(end))))

    spans = (
        (inwards(ends[0], ROUND_CEILING, figures), inwards(ends[1], ROUND_FLOOR, figures))
        for figures in range(2, 18)
    )
    low, high = next((span for span in spans if span[0] <= holding <= span[1]), ends)
    if math.isinf(low) or math.isinf(high):
        end, way = (low, "higher") if math.isinf(high) else (high, "lower")
        return "any threshold" if math.isinf(end) else f"{threshold_text(end)} or {way}"
    return " to ".join(dict.fromkeys(map(threshold_text, (low, high))))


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
    also = f" with recall of at least {100 * goal.recall:.10g}%" if goal.recall else ""
    return f"{goal.kind} of at least {100 * goal.target:.10g}%{also}"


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


def _purpose(goal: Goal, settings: Settings) -> str:
    share, daily = f"{100 * (goal.target or 0):.10g}%", " a day" if settings.volume else ""
    also = f", and as sure of catching {100 * goal.recall:.10g}%" if goal.recall else ""
    return {
        "recall": f"to be 95% sure of catching at least {share} of the real cases",
        "precision": f"to be 95% sure that at least {share} of what is flagged is right{also}",
        "specificity": f"to be 95% sure of leaving alone at least {share} of what lacks the label",
        "capacity": f"to catch the most with {goal_text(goal)}{daily}",
        "f1": "for the best balance of misses and false alarms",
        "iou": "for the closest overlap with the truth",
    }[goal.kind]


def _against_automating(advice: Advice, goal: Goal, study: Study, settings: Settings) -> str:
    trivial = TRIVIAL_NAMES[advice.action]
    reason = f"no threshold has been shown to be cheaper than {trivial}"
    if goal.kind != "cost":
        reason = f"this goal comes down to {trivial}"
    if advice.needed:
        reason += f", though {_more(advice, study.unit_noun)} could change that"
    if "pixels" in study.units and (settings.unit, advice.action) == ("objects", "flag_everything"):
        reason += "; but if it marks large areas, not things to count, judge it by pixels instead"
    return f"Do not automate this label: {reason}."


def falling_back(cheapest: Advice, banded: bool) -> str:
    threshold = f"a threshold of {short_threshold(cheapest.applied or 0)}"
    instead = "" if banded else f", {TRIVIAL_NAMES.get(cheapest.action, threshold)}"
    return f"The goal is not promised: until it can be, the choice is the lowest cost{instead}."


def explain(
    advice: Advice, goal: Goal, study: Study, model: str, label: str, settings: Settings
) -> str:
    """One sentence."""
    noun = study.unit_noun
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
    cost = about(advice.cost, advice.cost_high - advice.cost_low, settings, [label])
    each = period(settings, study, study.item_total(model, label))
    purpose = "" if goal.kind == "cost" else f" {_purpose(goal, settings)}"
    return f"{rule}{purpose}, at a cost of {cost} {each}{doubt}."
