"""A recommendation in words for people who have never heard of precision."""

from dataclasses import dataclass
from typing import NamedTuple

from metricscope.audit.run import Audit, audit
from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.decide.saving import in_place
from metricscope.decide.story import saving_sentence
from metricscope.decide.totals import by_importance, totals
from metricscope.decide.wording import TRIVIAL_NAMES, about, period, short_threshold
from metricscope.formatting import plural
from metricscope.project.project import Project
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.views.subject import Subject

# What the room hears in place of "threshold".
SETTING = "setting"


class Pitch(NamedTuple):
    action: str
    benefit: str


def pitch(subject: Subject) -> Pitch:
    """For one label. With few examples it gives no figure, as the room would believe it."""
    advice, study, settings = subject.advice.usable, subject.study, subject.settings
    name = subject.cases() if subject.label == "foreground" else subject.label
    if advice.applied is None:
        return Pitch(f"It is too early to decide on {name}.", subject.advice.message)
    if advice.threshold is None:
        action = f"Do not rely on the model for {name}{' yet' if advice.needed else ''}."
        benefit = f"It has not been shown to beat {TRIVIAL_NAMES[advice.action]}."
        return Pitch(action, benefit)
    action = f"Let the model flag {name}"
    if not subject.hard:
        action += f" from a score of {short_threshold(advice.threshold)}"
    benefit = saving_sentence(study, subject.model, [subject.label], settings, SETTING)
    if advice.status == "provisional":
        more = plural(advice.needed, f"more {study.unit_noun}")
        benefit = f"This is provisional: it takes {more} to put a figure on what it saves."
    if subject.advice.fallback:
        benefit += " This is the cheapest choice: the goal that was set cannot be promised."
    return Pitch(f"{action}.", benefit)


def whole_pitch(study: Study, model: str, settings: Settings) -> Pitch:
    """For all the labels together."""
    labels = study.labels
    if len(labels) == 1:
        return pitch(Subject(study, model, labels[0], settings))
    advised = [recommend(study, model, label, settings).usable for label in labels]
    used = sum(each.threshold is not None for each in advised)
    if not used:
        return Pitch("Do not rely on the model yet.", "It has not been shown to pay on any label.")
    total = totals(study, model, settings)
    cost = about(total.recommended, total.high - total.low, settings, labels)
    which = f"all {used:,}" if used == len(labels) else f"{used:,} of the {len(labels):,}"
    return Pitch(
        f"Let the model flag {which} labels, each at its own {SETTING}.",
        f"{saving_sentence(study, model, labels, settings, SETTING)} "
        f"The cost that is left is {cost} {period(settings, study)}."
        + " On the other labels the model has not been shown to pay."
        * (used < len(labels)),
    )


@dataclass(frozen=True)
class Briefing:
    """`labels` are the most important first. The audit is at the recommended thresholds."""

    labels: list[str]
    audit: Audit
    moved: bool

    @classmethod
    def of(cls, study: Study, model: str, project: Project) -> "Briefing":
        settings, decided = project.settings, project.copy().settings
        apply_recommendations(study, model, decided)
        return cls(
            by_importance(study, model, settings),
            audit(study, model, decided, project.live_sample(study, model)),
            not all(in_place(study, model, label, settings) for label in study.labels),
        )

    @property
    def sound(self) -> bool:
        return self.audit.rating.band in ("Good", "Excellent")

    @property
    def rating(self) -> str:
        rating, steps = self.audit.rating, self.audit.next_steps
        said = f"as recommended, the model is rated {rating.band}, {rating.score} out of 100."
        said = f"A{said[1:]}" if self.sound else f"Be careful: {said} {''.join(steps[:1])}".strip()
        return said + f" Trust rates it at the {SETTING}s in use, which differ." * self.moved

    @property
    def worst(self) -> list[str]:
        """The rating's own evidence, which is about the whole model."""
        factors = {factor.key: factor for factor in self.audit.rating.factors}
        keys = ["weakest_labels", "worst_condition"]
        if (sample := factors["balance"]).band in ("Poor", "Average"):
            keys.insert(0, sample.key)
        return [factors[key].evidence for key in keys if key in factors]
