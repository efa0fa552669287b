"""A recommendation in words for people who have never heard of precision."""

from typing import NamedTuple

from metricscope.audit.run import Audit
from metricscope.decide.wording import (
    TRIVIAL_NAMES,
    cost_noun,
    money_range,
    period,
    short_threshold,
)
from metricscope.views.subject import Subject


class Pitch(NamedTuple):
    action: str
    benefit: str


def pitch(subject: Subject) -> Pitch:
    advice, settings, noun = subject.advice, subject.settings, subject.noun
    if advice.applied is None:
        return Pitch(f"It is too early to decide on {noun}.", advice.message)
    if advice.threshold is None:
        instead = TRIVIAL_NAMES[advice.action].capitalize()
        return Pitch(f"Do not use the model for {noun}.", f"{instead} serves at least as well.")
    action = f"Let the model flag {noun}"
    if not subject.hard:
        action += f" from a score of {short_threshold(advice.threshold)}"
    other, currency = TRIVIAL_NAMES[advice.baseline], settings.currency
    each = f"{cost_noun(settings, subject.label)} {period(settings)}"
    if advice.saving_low >= 0:
        limits = money_range(advice.saving_low, advice.saving_high, currency)
        benefit = f"That saves {limits}{each}, against {other}."
    elif advice.saving_high <= 0:
        limits = money_range(-advice.saving_high, -advice.saving_low, currency)
        benefit = f"That meets the goal, but costs {limits} more{each} than {other}."
    else:
        limits = money_range(advice.saving_low, advice.saving_high, currency)
        benefit = f"The saving against {other} is {limits}{each}, so may be a loss."
    if advice.status == "provisional":
        benefit += " This rests on few examples, so it is provisional."
    return Pitch(f"{action}.", benefit)


def warning(checked: Audit) -> str | None:
    """What the room must hear before it acts on the pitch."""
    rating = checked.rating
    if rating.band in ("Good", "Excellent"):
        return None
    advice = checked.next_steps[0] if checked.next_steps else ""
    return f"Be careful: the model is rated {rating.band}, {rating.score} out of 100. {advice}"


def worst_for(checked: Audit, label: str) -> str:
    """The worst that the audit found for this label or, failing that, for another."""
    flagged = [finding for finding in checked.findings if finding.status == "flagged"]
    if own := next((each for each in flagged if each.label in (None, label)), None):
        return own.headline
    if shared := next((each for each in flagged if label in each.labels), None):
        return f"{shared.headline} This affects {label} too."
    if flagged:
        return f"Nothing showed for {label}. For another label: {flagged[0].headline}"
    if any(each.check == "slice" and each.status == "untested" for each in checked.findings):
        return "That could not be tested."
    return "No weak spot showed in what could be tested."
