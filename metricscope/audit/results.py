"""One model's per-item counts under the policies in use, and the measures taken from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean
from metrics_core.confusion import Counts, ItemCounts
from metrics_core.measures import F1, CountMeasure
from metrics_core.policy import Policy
from metricscope.items.columns import where_of
from metricscope.items.conditions import Slice
from metricscope.items.judging import Judging, pooled
from metricscope.items.selection import Selection, Side
from metricscope.project.settings import Settings
from metricscope.study.base import Study, Unit

# A million rows by hundreds of labels would not fit, and are quick to count again.
_MOST_KEPT = 2_000_000


@dataclass(frozen=True, eq=False)
class Results:
    """Wherever a label is asked for, None means all labels together."""

    study: Study
    model: str
    policies: Mapping[str, Policy]
    unit: Unit
    _counts: dict[tuple[str | None, Unit], ItemCounts] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, model: str, settings: Settings) -> "Results":
        policies = settings.policies_of(model, study.labels)
        return cls(study, model, policies, "pixels" if study.is_class_map else settings.unit)

    @property
    def key(self) -> tuple[object, ...]:
        """Everything that the counts depend on, for caching."""
        return (self.model, *self.policies.values(), self.unit, self.study.group_column)

    @property
    def measures(self) -> tuple[CountMeasure, ...]:
        return self.study.audited(self.unit)

    @property
    def scopes(self) -> tuple[str | None, ...]:
        """Each label and, if there are several, all together."""
        labels = self.study.labels
        return (*labels, None) if len(labels) > 1 else labels

    @property
    def _keeps_counts(self) -> bool:
        return len(self.study.ids) * len(self.study.labels) <= _MOST_KEPT

    def selection(self, label: str | None, *parts: Slice, **more: Any) -> Selection:
        """The items in all of these slices."""
        return Selection(self.model, label, where=tuple(map(where_of, parts)), **more)

    def weight(self, label: str | None) -> float:
        """How much a fall counts. The more labels there are, the worse the worst is bound to be."""
        return 1.0 if label is None else 1 / math.sqrt(math.ceil(len(self.study.labels) / 10))

    def counts(self, label: str | None, measure: CountMeasure = F1) -> ItemCounts:
        """Of objects, unless the measure is of pixels."""
        study, unit = self.study, self.study.unit_for(measure, "objects")
        if (label, unit) in self._counts:
            return self._counts[label, unit]
        if label is None:
            return pooled(study, self.model, self.policies, unit)
        counts = study.item_counts(self.model, label, self.policies[label], unit)
        if self._keeps_counts:
            self._counts[label, unit] = counts
        return counts

    def counts_of(self, label: str, items: IntArray) -> Counts:
        """Of some items, on the first measure."""
        if self._keeps_counts:
            return self.counts(label, self.measures[0]).take(items)
        unit = self.study.unit_for(self.measures[0], "objects")
        return self.study.counts_of(self.model, label, self.policies[label], unit, items)

    def known(self, label: str | None) -> BoolArray:
        """With None, the items that are known on any label."""
        study = self.study
        if label is not None:
            return study.known(self.model, label)
        known = np.zeros(len(study.ids), dtype=bool)
        for name in study.labels:
            known |= study.known(self.model, name)
            if known.all():
                break
        return known

    def examples(self, label: str) -> tuple[int, ...]:
        """The independent units that it is judged on: with the label and, for rows, without."""
        study = self.study
        if not study.clustered:
            counts = study.counts(self.model, label, self.policies[label])
            return counts.positives, counts.fp + (counts.tn or 0)
        units, truth, known = study.item_units(), self.presence(label), self.known(label)
        having = (np.bincount(units[known & (truth == value)]) for value in study.example_truths)
        return tuple(int(np.count_nonzero(each)) for each in having)

    def presence(self, label: str) -> FloatArray:
        return self.study.presence(self.model, label, self.unit)

    def by_level(
        self, measure: CountMeasure, label: str | None, codes: IntArray, levels: int
    ) -> FloatArray:
        """The measure on each level's items. Over all labels IoU is mIoU; others are pooled."""
        if label is None and measure.over_labels == "mean":
            each = [self.by_level(measure, name, codes, levels) for name in self.study.labels]
            return np.asarray(defined_mean(each, axis=0))
        parts = measure.parts(self.counts(label, measure))
        return np.asarray(measure.combine(*(np.bincount(codes, part, levels) for part in parts)))

    def inside_and_out(
        self, measure: CountMeasure, label: str | None, items: BoolArray
    ) -> tuple[float, float]:
        outside, inside = self.by_level(measure, label, items.astype(np.int64), 2)
        return float(inside), float(outside)

    def overall(self, measure: CountMeasure, label: str | None) -> float:
        return self.inside_and_out(measure, label, np.ones(len(self.study.ids), dtype=bool))[0]

    def by_item(self, label: str | None = None) -> FloatArray:
        """Each item's result on the first measure. A row with nothing to flag, unflagged, is 1."""
        side = Side(self.model, tuple(self.policies.items()))
        return Judging(self.study, Settings(), side, label, self.unit).results()
