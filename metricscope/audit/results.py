"""One model's per-item counts at the current thresholds, and the measures taken from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from metrics_core import Counts
from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean, ratio
from metrics_core.policy import Policy
from metricscope.project.settings import Settings
from metricscope.study.base import Study, Unit
from metricscope.study.labels.study import UNKNOWN, LabelStudy


@dataclass(frozen=True)
class Measure:
    """A share whose numerator and denominator each add up over items."""

    name: str
    parts: Callable[[Counts], tuple[IntArray, IntArray]]
    unit: Unit = "objects"


def _right_decisions(counts: Counts) -> tuple[IntArray, IntArray]:
    right = counts.tp + (0 if counts.tn is None else counts.tn)
    return right, right + counts.fp + counts.fn


F1 = Measure("F1", lambda counts: (2 * counts.tp, counts.predicted + counts.positives))
IOU = Measure("IoU", lambda counts: (counts.tp, counts.positives + counts.fp), "pixels")
RECALL = Measure("Recall", lambda counts: (counts.tp, counts.positives))
PRECISION = Measure("Precision", lambda counts: (counts.tp, counts.predicted))
ACCURACY = Measure("Accuracy", _right_decisions)


def floor_measure(study: Study) -> Measure:
    """The measure that the floor applies to."""
    return IOU if study.kind == "masks" else F1


def is_class_map(study: Study) -> bool:
    """Classes such as sky and road are areas, not things to count."""
    return study.kind == "masks" and len(study.labels) > 1


@dataclass(frozen=True, eq=False)
class Results:
    """Wherever a label is asked for, None means all labels together."""

    study: Study
    model: str
    thresholds: tuple[float, ...]
    unit: Unit
    _counts: dict[tuple[str | None, Unit], Counts] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, model: str, settings: Settings) -> "Results":
        thresholds = tuple(settings.policy(model, label).threshold for label in study.labels)
        return cls(study, model, thresholds, "pixels" if is_class_map(study) else settings.unit)

    @property
    def key(self) -> tuple[object, ...]:
        """Everything that the counts depend on, for caching."""
        return (self.model, self.thresholds, self.unit, self.study.group_column)

    @property
    def measures(self) -> tuple[Measure, ...]:
        """What is searched for weak spots; the first is what the model is rated on."""
        if self.study.kind != "masks":
            return (F1,)
        return (IOU,) if self.unit == "pixels" else (F1, IOU)

    @property
    def scopes(self) -> tuple[str | None, ...]:
        """Each label and, if there are several, all together."""
        labels = self.study.labels
        return (*labels, None) if len(labels) > 1 else labels

    def weight(self, label: str | None) -> float:
        """How much a fall counts. The more labels there are, the worse the worst is bound to be."""
        return 1.0 if label is None else 1 / math.sqrt(math.ceil(len(self.study.labels) / 10))

    def threshold(self, label: str) -> float:
        return self.thresholds[self.study.labels.index(label)]

    def counts(self, label: str | None, unit: Unit = "objects") -> Counts:
        if (label, unit) in self._counts:
            return self._counts[label, unit]
        if label is None:
            counts = self._summed(unit)
        else:
            counts = self.study.item_counts(self.model, label, Policy(self.threshold(label)), unit)
        # A million rows by hundreds of labels would not fit, and rows are quick to count again.
        if label is None or self.study.kind != "labels":
            self._counts[label, unit] = counts
        return counts

    def known(self, label: str | None) -> BoolArray:
        known = np.zeros(len(self.study.ids), dtype=bool)
        for name in self.study.labels if label is None else (label,):
            known |= self.study.known(self.model, name)
        return known

    def presence(self, label: str) -> FloatArray:
        """1 for an item that truly has the label, 0 for one that has not, NaN if unknown."""
        if isinstance(self.study, LabelStudy):
            truth = self.study.truth[label]
            return np.where(truth == UNKNOWN, np.nan, truth)
        present = self.counts(label, self.measures[0].unit).positives > 0
        return np.where(self.known(label), present, np.nan)

    def by_level(
        self, measure: Measure, label: str | None, codes: IntArray, levels: int
    ) -> FloatArray:
        """The measure on each level's items. Over all labels IoU is mIoU; others are pooled."""
        if label is None and measure is IOU:
            each = [self.by_level(measure, name, codes, levels) for name in self.study.labels]
            return np.asarray(defined_mean(each, axis=0))
        top, bottom = measure.parts(self.counts(label, measure.unit))
        return np.asarray(
            ratio(np.bincount(codes, top, levels), np.bincount(codes, bottom, levels))
        )

    def inside_and_out(
        self, measure: Measure, label: str | None, items: BoolArray
    ) -> tuple[float, float]:
        outside, inside = self.by_level(measure, label, items.astype(np.int64), 2)
        return float(inside), float(outside)

    def overall(self, measure: Measure, label: str | None) -> float:
        return self.inside_and_out(measure, label, np.ones(len(self.study.ids), dtype=bool))[0]

    def by_item(self, label: str | None = None) -> FloatArray:
        """Each item's result on the first measure. A row with nothing to flag, unflagged, is 1."""
        items = len(self.study.ids)
        results = self.by_level(self.measures[0], label, np.arange(items), items)
        if self.study.kind == "labels":
            results[np.isnan(results) & self.known(label)] = 1
        return results

    def _summed(self, unit: Unit) -> Counts:
        total = np.zeros((4, len(self.study.ids)), dtype=np.int64)
        for label in self.study.labels:
            counts = self.counts(label, unit)
            for row, cell in zip(total, (counts.tp, counts.fp, counts.fn, counts.tn), strict=True):
                row += 0 if cell is None else cell
        return Counts(total[0], total[1], total[2], total[3] if total[3].any() else None)
