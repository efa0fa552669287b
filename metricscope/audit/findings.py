"""What an audit has to say, in words that need no glossary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics_core.arrays import IntArray
from metrics_core.measures import ACCURACY, IOU, CountMeasure
from metricscope.formatting import joined
from metricscope.items.listing import select
from metricscope.items.selection import Selection
from metricscope.project.settings import Settings
from metricscope.study.base import Study

Check = Literal["slice", "floor", "incident", "shortcut", "drift", "labelling"]
Status = Literal["flagged", "info", "untested"]


@dataclass(frozen=True)
class Finding:
    """`label` is the one most affected, or None for all; `labels` are all that it merges.

    `headline` is one sentence and `detail` any more. `severity` runs from 0 to 1 and ranks
    findings. `step` says what to do, if anything. `selection` is the items that it speaks of.
    """

    check: Check
    status: Status
    headline: str
    label: str | None = None
    column: str | None = None
    level: str | None = None
    labels: tuple[str, ...] = ()
    p: float | None = None
    severity: float = 0.0
    step: str | None = None
    detail: str = ""
    selection: Selection | None = None

    @property
    def message(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def items_of(study: Study, settings: Settings, finding: Finding) -> IntArray:
    if finding.selection is None:
        return np.empty(0, dtype=np.int64)
    return select(study, settings, finding.selection).items


def item_name(study: Study, item: int) -> str:
    """Its id, cut in the middle if it is as long as a hash."""
    name = str(study.ids[item])
    return name if len(name) <= 40 else f"{name[:12]}…{name[-12:]}"


def share(value: float) -> str:
    """A percentage to say aloud: whole, except near the ends."""
    if 0 < value < 0.001:
        return "under 0.1%"
    if 0.999 < value < 1:
        return "over 99.9%"
    return f"{value:.1%}" if 0 < value < 0.02 or 0.98 < value < 1 else f"{value:.0%}"


def also(opening: str, names: Sequence[str], last: str = "and") -> str:
    """A sentence that lists the names, or nothing if there are none."""
    return f"{opening} {joined(names, last=last)}." if names else ""


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def subject(label: str | None) -> str:
    """A binary mask's one label has no name of its own, and a bare number reads as an amount."""
    if label is not None and label.isdecimal():
        return f"label {label}"
    return "the objects" if label == "foreground" else label or "the labels"


def performs(measure: CountMeasure, label: str | None, value: float) -> str:
    """To follow a slice or an item, as in "On Mondays, the model is right 40% of the time"."""
    if measure is ACCURACY:
        about = "" if label is None else f" about {subject(label)}"
        return f"the model is right{about} {share(value)} of the time"
    if measure is IOU:
        outline = "outlines" if label is None else f"outline of {subject(label)}"
        verb = "match" if label is None else "matches"
        return f"the model's {outline} {verb} the truth by {share(value)}"
    target = "what is there" if label is None else subject(label)
    return f"the model scores {share(value)} at finding {target}"
