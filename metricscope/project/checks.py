"""What a project keeps of its checks on live data: those that are done, and those under way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from metrics_core.policy import Policy
from metricscope.readers.files import Files

Verdict = Literal["broken", "cannot_tell", "holds"]


@dataclass(frozen=True)
class Draw:
    """Rows of the live scores, by position, in the order in which they are labelled.

    `policies` are those that they were drawn under, so that a larger draw holds these rows too.
    """

    labels: tuple[str, ...]
    policies: Mapping[str, Policy]
    rows: tuple[int, ...]
    chances: tuple[float, ...]

    def __post_init__(self) -> None:
        sound = all(row >= 0 for row in self.rows) and all(0 < each <= 1 for each in self.chances)
        if not sound or len(self.rows) != len(self.chances):
            raise ValueError("a draw needs a chance above 0 and up to 1 for each of its rows")


@dataclass(frozen=True)
class Checking:
    """A check under way. With no `decision`, it is of the one in use.

    `key` is new with each set of live scores. `choices` are the answers that its files needed.
    `seeds` are the masks of the other models that a recipe needs, by model.
    """

    key: str = ""
    live: Files = ()
    meta: Files = ()
    truth: Files = ()
    decision: Files = ()
    choices: Mapping[str, str] = field(default_factory=dict)
    draw: Draw | None = None
    seeds: Mapping[str, Files] = field(default_factory=dict)

    @property
    def files(self) -> Files:
        seeds = (file for files in self.seeds.values() for file in files)
        return (*self.live, *self.meta, *self.truth, *self.decision, *seeds)


@dataclass(frozen=True)
class Answer:
    """The labels that a person gave to a row, or None if they skipped it."""

    labels: tuple[str, ...] | None


@dataclass(frozen=True)
class KeptFigure:
    """One measure that a label was held to. None is a figure that could not be told."""

    label: str
    measure: str
    verdict: Verdict
    limit: float | None
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class KeptCheck:
    """`live` names the scores, of which `labelled` rows or images had a truth."""

    made: datetime
    model: str
    live: str
    labelled: int
    verdicts: Mapping[str, Verdict]
    figures: tuple[KeptFigure, ...]
