"""Which items are meant. A figure carries one of these, and `listing.select` finds the items."""

import math
from dataclasses import dataclass
from typing import Literal

from metrics_core.policy import Policy, Zone
from metricscope.project.settings import Settings
from metricscope.study.base import Unit

# `judged` items have a truth and a prediction, and the others are `left_out`.
Outcome = Literal["wrong", "fp", "fn", "right", "tp", "tn", "judged", "left_out"]
Change = Literal["fixed", "broken"]
Sort = Literal["cost", "highest", "lowest", "file"]


@dataclass(frozen=True)
class Span:
    """From `low` up to, but not including, `high`."""

    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Where:
    """Items whose `column` is at one of `levels`, or from `low` to `high`, or `contains` a text.

    The column is of the metadata, a condition made from it such as "sent (weekday)", or a property
    such as "text length". Levels are a condition's, by name, and any column has the level "blank".
    Both ends of a range are included; for dates they are days since 1970.
    """

    column: str
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    contains: str = ""


@dataclass(frozen=True)
class Side:
    """A model under the policies in use or, for the labels in `policies`, under those."""

    model: str
    policies: tuple[tuple[str, Policy], ...] = ()

    def policy(self, settings: Settings, label: str) -> Policy:
        return dict(self.policies).get(label) or settings.policy(self.model, label)


@dataclass(frozen=True)
class Selection:
    """The items that meet every part that is set.

    `label` is None for all labels, or TOP_CLASS for a single choice. Over all labels, `outcome`,
    `truth` and `scores` must hold together on some label, but `right` means on every one.
    In an image, `scores` are those of its pixels or detections, and `truth` is then theirs too.
    `results` is a span of the long tail. `change` compares the model with `against`.
    Without a `unit`, images are counted in the one in use.
    """

    model: str
    label: str | None = None
    outcome: Outcome | None = None
    truth: bool | None = None
    scores: Span | None = None
    zone: Zone | None = None
    where: tuple[Where, ...] = ()
    search: str = ""
    true_class: str | None = None
    top_class: str | None = None
    results: Span | None = None
    suspects: bool = False
    ids: tuple[str, ...] = ()
    change: Change | None = None
    against: Side | None = None
    policies: tuple[tuple[str, Policy], ...] = ()
    unit: Unit | None = None
    sort: Sort = "cost"

    @property
    def side(self) -> Side:
        return Side(self.model, self.policies)
