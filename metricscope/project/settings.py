"""What the user has decided so far: thresholds, costs and goals."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from metrics_core import Costs
from metricscope.study.base import Unit

GoalKind = Literal["cost", "precision", "recall", "f1", "capacity", "iou"]


@dataclass(frozen=True)
class Goal:
    """`target` is the least precision or recall, or for `capacity` the most flagged a day."""

    kind: GoalKind = "cost"
    target: float | None = None


@dataclass(frozen=True)
class LabelSettings:
    """`threshold` serves every model that has none of its own. `prevalence` is the live rate."""

    threshold: float = 0.5
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    goal: Goal = Goal()
    prevalence: float | None = None


@dataclass
class Settings:
    """A threshold of +inf flags nothing and one of -inf everything."""

    default: LabelSettings = field(default_factory=LabelSettings)
    labels: dict[str, LabelSettings] = field(default_factory=dict)
    model_thresholds: dict[tuple[str, str], float] = field(default_factory=dict)
    volume: float | None = None
    currency: str = ""
    unit: Unit = "objects"
    floor: float | None = None

    def label(self, label: str) -> LabelSettings:
        return self.labels.get(label, self.default)

    def update_label(self, label: str, **changes: Any) -> None:
        self.labels[label] = replace(self.label(label), **changes)

    def threshold(self, model: str, label: str) -> float:
        return self.model_thresholds.get((model, label), self.label(label).threshold)

    def set_threshold(self, model: str, label: str, threshold: float) -> None:
        self.model_thresholds[model, label] = threshold

    def costs(self, label: str) -> Costs:
        settings = self.label(label)
        return Costs(settings.cost_fp, settings.cost_fn, self.volume)
