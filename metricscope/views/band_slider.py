"""The slider with a second handle, as the data that assets/band.js draws."""

from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray
from metrics_core.decide.advice import PROMISES
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.wording import goal_text
from metricscope.views import sums
from metricscope.views.stops import KEYS, stop_text
from metricscope.views.subject import Subject

REVIEW, ACT = "Review from", "Act from"
_HELP = {
    REVIEW: "Lower scores are ignored. From here up to the other handle, a person decides.",
    ACT: "Scores of this or more are acted on unseen. Where the handles meet, there is no band.",
}


def two_handles(
    subject: Subject, slider: dict[str, Any], jump_to: Policy | None, plain: bool
) -> list[dict[str, Any]]:
    """The upper handle, from the one `slider`, and what differs for the lower."""

    def handle(name: str, position: str, warnings: list[str]) -> dict[str, Any]:
        return {
            "name": name,
            "help": _HELP[name] + f" {KEYS}" * (not plain),
            "target": {**slider["target"], "position": position},
            "warnings": warnings,
        }

    lower, upper = _broken_promises(subject)
    upper = [own or other for own, other in zip(upper, slider["warnings"], strict=True)]
    shared = {
        "lowText": "ignored",
        "highText": "acted on",
        "spelt": {stop_text(EVERYTHING): "any score", stop_text(NOTHING): "never"},
        "spoken": [sums.amount("review"), " of the loaded rows to review"],
        "met": "The handles meet, so this label sends nothing to review.",
        "lowJump": jump_to and stop_text(jump_to.low),
        "fixed": subject.hard,
    }
    return [slider | shared | handle(ACT, "act", upper), handle(REVIEW, "review", lower)]


def _broken_promises(subject: Subject) -> tuple[list[str], list[str]]:
    """At each stop of the lower handle, on which recall rests, and of the upper."""
    advice, values = subject.advice, subject.stops.values
    goal, none = subject.settings.label(subject.label).goal, [""] * len(values)
    if goal.kind not in PROMISES or advice.fallback or (advised := advice.policy) is None:
        return none, none
    least, most = advice.alone.guaranteed_range or (advised.threshold, advised.low)

    def warnings(kept: BoolArray) -> list[str]:
        return list(np.where(kept, "", f"Here, {goal_text(goal)} is not guaranteed.").tolist())

    if goal.kind == "recall":
        return warnings(values <= max(most, advised.low)), none
    upper = warnings((values == advised.threshold) | ((values >= least) & (values <= most)))
    return warnings(values <= advised.low) if goal.recall else none, upper
