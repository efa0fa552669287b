"""A recommendation in words for people who have never heard of precision."""

from typing import NamedTuple

from metricscope.decide.wording import TRIVIAL_NAMES, money_range, period, short_threshold
from metricscope.live.subject import Subject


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
    if advice.saving_low >= 0:
        limits = money_range(advice.saving_low, advice.saving_high, currency)
        benefit = f"That saves {limits} {period(settings)}, against {other}."
    elif advice.saving_high <= 0:
        limits = money_range(-advice.saving_high, -advice.saving_low, currency)
        benefit = f"That meets the goal, but costs {limits} more {period(settings)} than {other}."
    else:
        limits = money_range(advice.saving_low, advice.saving_high, currency)
        benefit = f"The saving against {other} is {limits} {period(settings)}, so may be a loss."
    if advice.status == "provisional":
        benefit += " This rests on few examples, so it is provisional."
    if not currency and subject.costs.miss == subject.costs.false_alarm == 1:
        benefit += " No prices are set, so costs are numbers of mistakes."
    return Pitch(f"{action}.", benefit)
