"""What the user has decided so far: policies, costs and goals."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from metrics_core import Costs
from metrics_core.decide.advice import GoalKind
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.study.base import Unit

# The largest cost or volume. The ranges square them, which must not overflow.
MAX_AMOUNT = 1e100
# Stands where a label would, for the threshold, costs and goal of a single choice.
TOP_CLASS = "(top class)"
Purpose = Literal["area", "count", "boundary"]


@dataclass(frozen=True)
class Goal:
    """`target` is the least rate to promise, or for `capacity` the most flagged a day.

    A precision goal may also have a `recall` to promise, which takes a review band.
    """

    kind: GoalKind = "cost"
    target: float | None = None
    recall: float | None = None

    def entry(self) -> dict[str, Any]:
        entry = {"kind": self.kind, "target": self.target}
        return entry if self.recall is None else {**entry, "recall": self.recall}


@dataclass(frozen=True)
class Review:
    """The people who look at doubtful rows. `cost` is of one review; `wage` is for an hour.

    `pace` is rows an hour. `capacity` is rows a day, or with no volume, rows of the files.
    """

    cost: float | None = None
    wage: float | None = None
    pace: float | None = None
    accuracy: float = 1.0
    capacity: float | None = None

    @property
    def price(self) -> float | None:
        if self.cost is None and self.wage is not None and self.pace:
            return self.wage / self.pace
        return self.cost


@dataclass(frozen=True)
class LabelSettings:
    """`policy` serves every model that has none of its own. `prevalence` is the live rate."""

    policy: Policy = Policy()
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    goal: Goal = Goal()
    prevalence: float | None = None


@dataclass
class Settings:
    """`policies` is by model and label. `today` is the model that stands for today's process.

    With `single_choice`, a row's top class is accepted or the row is deferred to a person.
    `purpose` is what masks are for, and `tolerance` how far off their boundary may be.
    With `tune`, a recommendation for masks searches the recipes too.
    """

    default: LabelSettings = field(default_factory=LabelSettings)
    labels: dict[str, LabelSettings] = field(default_factory=dict)
    policies: dict[tuple[str, str], Policy] = field(default_factory=dict)
    volume: float | None = None
    currency: str = ""
    unit: Unit = "objects"
    floor: float | None = None
    today: str | None = None
    review: Review = Review()
    single_choice: bool = False
    purpose: Purpose | None = None
    tolerance: float = 2.0
    tune: bool = False

    def label(self, label: str) -> LabelSettings:
        return self.labels.get(label, self.default)

    def update_label(self, label: str, **changes: Any) -> None:
        self.labels[label] = replace(self.label(label), **changes)

    def policy(self, model: str, label: str) -> Policy:
        return self.policies.get((model, label), self.label(label).policy)

    def policies_of(self, model: str, labels: Iterable[str]) -> dict[str, Policy]:
        return {label: self.policy(model, label) for label in labels}

    def set_threshold(self, model: str, label: str, threshold: float) -> None:
        self.policies[model, label] = replace(self.policy(model, label), threshold=threshold)

    def set_review(self, model: str, label: str, low: float | None) -> None:
        self.policies[model, label] = replace(self.policy(model, label), review=low)

    def set_recipe(self, model: str, label: str, recipe: Recipe | None) -> None:
        self.policies[model, label] = replace(self.policy(model, label), recipe=recipe)

    def has_band(self, model: str, labels: Iterable[str]) -> bool:
        return any(self.policy(model, label).review is not None for label in labels)

    def costs(self, label: str) -> Costs:
        settings = self.label(label)
        return Costs(settings.cost_fp, settings.cost_fn, self.volume)

    def pricing(self, label: str) -> Hashable:
        """Everything but the unit that a label's recommendation depends on, for caching."""
        return self.costs(label), self.label(label).goal, self.label(label).prevalence
