"""A recommendation in words for people who have never heard of precision."""

from dataclasses import dataclass
from typing import NamedTuple

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.audit.run import Audit, audit
from metricscope.decide.plan import review_plan
from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.decide.review_story import review_lines
from metricscope.decide.saving import in_place
from metricscope.decide.single_choice import advise_choice, is_on, promised
from metricscope.decide.story import saving_sentence
from metricscope.decide.totals import by_importance, totals
from metricscope.decide.wording import (
    TRIVIAL_NAMES,
    about,
    money_range,
    period,
    rough,
    short_threshold,
)
from metricscope.formatting import percent, plural
from metricscope.project.project import Project
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.views.alone import alone_note
from metricscope.views.subject import Subject

# What the room hears in place of "threshold".
SETTING = "setting"
NOT_PROMISED = " This is the cheapest choice: the goal that was set cannot be promised."


class Pitch(NamedTuple):
    action: str
    benefit: str


def _rule(name: str, policy: Policy, hard: bool) -> str:
    def start(score: float) -> str:
        return "" if hard else f" from a score of {short_threshold(score)}"

    if policy.threshold == NOTHING:
        if policy.low == EVERYTHING:
            return f"Have a person check every row for {name}"
        return f"Have a person check {'what the model flags as ' * hard}{name}{start(policy.low)}"
    flag = f"Let the model flag {name}{start(policy.threshold)}"
    if policy.review is None:
        return flag
    if hard or policy.low == EVERYTHING:
        return f"{flag}, and have a person check the rest"
    return f"{flag}, and ask a person from {short_threshold(policy.low)}"


def review_advice(study: Study, model: str, settings: Settings) -> str:
    """How much to review, for all the labels together. Empty where none is planned for."""
    plan = review_plan(study, model, settings)
    return "" if plan is None else " ".join(review_lines(plan, study, settings))


def others_note(subject: Subject) -> str:
    """A recommended band is one part of a plan, but the other labels stay as they are."""
    study, model, settings = subject.study, subject.model, subject.settings
    others = [label for label in study.labels if subject.banded and label != subject.label]
    if not (astray := sum(not in_place(study, model, label, settings) for label in others)):
        return ""
    return (
        f"The figures for all labels hold the others as they are now, with {astray:,} of them not "
        "as recommended. Decide applies every recommendation at once."
    )


def choice_pitch(study: Study, model: str, settings: Settings) -> Pitch:
    advice, target = advise_choice(study, model, settings), promised(settings)
    held, score = advice.held_out, advice.policy.threshold
    action = {
        EVERYTHING: "Let the model choose every row's class.",
        NOTHING: "Have a person choose every row's class.",
    }.get(score) or (
        f"Let the model choose the class from a score of {short_threshold(score)}, and ask a "
        "person about the rest."
    )
    if advice.status == "provisional":
        more = plural(advice.needed, f"more {study.unit_noun}")
        return Pitch(action, f"This is provisional: it takes {more} to put a figure on it.")
    right = f" and gets {percent(held.accuracy)} of those right" if held.accepted else ""
    cost = rough(held.cost, settings.currency, advice.cost_high - advice.cost_low)
    ends = money_range(advice.cost_low, advice.cost_high, settings.currency)
    benefit = (
        f"Expect that the model handles {percent(held.share, 0)} of the rows{right}, at a cost of "
        f"about {cost} {period(settings, study, held.accepted + held.deferred)} (likely {ends})."
    )
    if advice.status in ("target_not_met", "not_enough_data"):
        benefit += NOT_PROMISED
    elif target is not None and held.accepted:
        benefit += f" You can be 95% sure that at least {100 * target:.10g}% are right."
    over = " That leaves more rows to people than the team can review."
    return Pitch(action, benefit + over * advice.over_capacity)


def pitch(subject: Subject) -> Pitch:
    """For one label. With few examples it gives no figure, as the room would believe it."""
    advice, study, settings = subject.advice.usable, subject.study, subject.settings
    name = subject.cases() if subject.label == "foreground" else subject.label
    if advice.applied is None:
        return Pitch(f"It is too early to decide on {name}.", subject.advice.message)
    if advice.threshold is None and advice.review is None:
        action = f"Do not rely on the model for {name}{' yet' if advice.needed else ''}."
        benefit = f"It has not been shown to beat {TRIVIAL_NAMES[advice.action]}."
        return Pitch(action, benefit)
    action = _rule(name, Policy(advice.applied, advice.review), subject.hard)
    benefit = saving_sentence(study, subject.model, [subject.label], settings, SETTING)
    if advice.status == "provisional":
        more = plural(advice.needed, f"more {study.unit_noun}")
        benefit = f"This is provisional: it takes {more} to put a figure on what it saves."
    if subject.advice.fallback:
        benefit += NOT_PROMISED
    if subject.recipe:
        action += f". Its objects are {subject.recipe_text}"
    return Pitch(f"{action}.", benefit)


def whole_pitch(study: Study, model: str, settings: Settings) -> Pitch:
    """For all the labels together."""
    labels = study.labels
    if is_on(study, settings):
        return choice_pitch(study, model, settings)
    if len(labels) == 1:
        return pitch(Subject(study, model, labels[0], settings))
    advised = [recommend(study, model, label, settings).usable for label in labels]
    used = sum(each.threshold is not None or each.review is not None for each in advised)
    reviews = any(each.review is not None for each in advised)
    if not used:
        return Pitch("Do not rely on the model yet.", "It has not been shown to pay on any label.")
    total = totals(study, model, settings)
    cost = about(total.recommended, total.high - total.low, settings, labels)
    which = f"all {used:,}" if used == len(labels) else f"{used:,} of the {len(labels):,}"
    return Pitch(
        f"Use the model for {which} labels, and ask a person where it is unsure."
        if reviews
        else f"Let the model flag {which} labels, each at its own {SETTING}.",
        f"{saving_sentence(study, model, labels, settings, SETTING)} "
        f"The cost that is left{', with the reviews,' * reviews} is {cost} "
        f"{period(settings, study)}."
        + " On the other labels the model has not been shown to pay."
        * (used < len(labels)),
    )


@dataclass(frozen=True)
class Briefing:
    """`labels` are the most important first. The audit is of the `decided` settings, which are
    the recommended ones.
    """

    labels: list[str]
    audit: Audit
    moved: bool
    decided: Settings
    alone: str

    @classmethod
    def of(cls, study: Study, model: str, project: Project) -> "Briefing":
        settings, decided = project.settings, project.copy().settings
        apply_recommendations(study, model, decided)
        return cls(
            by_importance(study, model, settings),
            audit(study, model, decided, project.live_sample(study, model)),
            not all(in_place(study, model, label, settings) for label in study.labels),
            decided,
            alone_note(study, model, decided),
        )

    @property
    def sound(self) -> bool:
        return self.audit.rating.band in ("Good", "Excellent")

    @property
    def rating(self) -> str:
        rating, steps = self.audit.rating, self.audit.next_steps
        said = f"as recommended, the model is rated {rating.band}, {rating.score} out of 100."
        said = f"A{said[1:]}" if self.sound else f"Be careful: {said} {''.join(steps[:1])}".strip()
        said = f"{said} {self.alone}".strip()
        return said + f" Trust rates it at the {SETTING}s in use, which differ." * self.moved

    @property
    def worst(self) -> list[str]:
        """The rating's own evidence, which is about the whole model."""
        factors = {factor.key: factor for factor in self.audit.rating.factors}
        keys = ["weakest_labels", "worst_condition"]
        if (sample := factors["balance"]).band in ("Poor", "Average"):
            keys.insert(0, sample.key)
        return [factors[key].evidence for key in keys if key in factors]
