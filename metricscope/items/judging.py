"""How one model does on each item: its outcomes, scores, zone and cost."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce, wraps
from typing import TypeVar

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean
from metrics_core.confusion import ItemCounts
from metrics_core.decide.picker import Prices
from metrics_core.decide.queue import Queue
from metrics_core.policy import Policy, Zone, Zones
from metricscope.decide import single_choice
from metricscope.decide.workload import handled, sent_rows
from metricscope.items.selection import Selection, Side
from metricscope.progress import steps
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study, Unit

T = TypeVar("T")
NO_ZONE = -1


def _kept(work: Callable[["Judging"], T]) -> "cached_property[T]":
    """An array that the next filter of the same items will want again."""

    @wraps(work)
    def recall(judging: "Judging") -> T:
        return judging.study.remember_lists((work.__name__, judging.key), lambda: work(judging))

    return cached_property(recall)


def pooled(study: Study, model: str, policies: Mapping[str, Policy], unit: Unit) -> ItemCounts:
    key = ("pooled", model, *policies.items(), unit)
    return study.remember_large(key, lambda: study.pooled_counts(model, policies, unit))


@dataclass(frozen=True, eq=False)
class Judging:
    """A model on one label, on all (None) or on its single choice. Arrays are in item order."""

    study: Study
    settings: Settings
    side: Side
    label: str | None
    unit: Unit

    @classmethod
    def of(cls, study: Study, settings: Settings, selection: Selection) -> "Judging":
        """It keeps the settings as they are now."""
        unit = (selection.unit or settings.unit) if study.units else "objects"
        kept = replace(settings, labels={**settings.labels}, policies={**settings.policies})
        return cls(study, kept, selection.side, selection.label, unit)

    @property
    def model(self) -> str:
        return self.side.model

    @property
    def is_choice(self) -> bool:
        return self.label == TOP_CLASS and TOP_CLASS not in self.study.labels

    @property
    def labels(self) -> tuple[str, ...]:
        return self.study.labels if self.label is None or self.is_choice else (self.label,)

    def policy(self, label: str) -> Policy:
        return self.side.policy(self.settings, label)

    @cached_property
    def key(self) -> Hashable:
        """Everything that the arrays depend on, for caching."""
        every = (*self.study.labels, TOP_CLASS)
        terms = tuple((self.policy(label), self.settings.costs(label)) for label in every)
        return (self.model, self.label, self.unit, self.settings.unit, self.settings.review, terms)

    def counts(self, label: str) -> ItemCounts:
        return self.study.item_counts(self.model, label, self.policy(label), self.unit)

    def _spread(self, values: FloatArray | BoolArray, otherwise: float) -> FloatArray:
        """Values of the rows that have a choice, over all the rows."""
        every = np.full(len(self.study.ids), otherwise, np.result_type(values, np.float32))
        every[single_choice.choices(self.study, self.model).rows] = values
        return every

    @_kept
    def labels_known(self) -> IntArray:
        """On how many of the labels each item has both a truth and a prediction."""
        if self.is_choice:
            return single_choice.choices(self.study, self.model).rows * len(self.labels)
        total = np.zeros(len(self.study.ids), dtype=np.int32)
        for label in self.labels:
            total += self.study.known(self.model, label)
        return total.astype(np.int64)

    @_kept
    def mistakes(self) -> IntArray:
        if self.is_choice:
            wrong = ~single_choice.choices(self.study, self.model).right
            return self._spread(wrong, 0).astype(np.int64)
        total = np.zeros(len(self.study.ids), dtype=np.int64)
        for label in self.labels:
            each = self.study.mistakes(self.model, label, self.policy(label), self.unit)
            total += each.fp + each.fn
        return total

    def are_wrong(self, items: IntArray) -> BoolArray:
        """For a few items, without judging the rest."""
        if self.is_choice:
            return np.asarray(self.mistakes[items] > 0)
        asked = ((self.model, label, self.policy(label), self.unit) for label in self.labels)
        each = (self.study.counts_of(*terms, items) for terms in asked)
        return np.asarray(np.any([counts.fp + counts.fn for counts in each], axis=0))

    @property
    def wholly_known(self) -> BoolArray:
        return np.asarray(self.labels_known == len(self.labels))

    @_kept
    def score(self) -> FloatArray:
        """The highest over the labels, and in an image over its pixels or detections."""
        return reduce(np.fmax, (self.study.top_scores(self.model, each) for each in self.labels))

    @_kept
    def zones(self) -> Zones:
        """Of rows. Over all labels: review if any sends it, and otherwise act if any acts."""
        if self.is_choice:
            zones = np.where(self.policy(TOP_CLASS).flags(self.score), Zone.ACT, Zone.REVIEW)
            return np.where(self.wholly_known, zones, NO_ZONE).astype(np.int8)
        sent, acted = np.zeros((2, len(self.study.ids)), dtype=bool)
        for label in self.labels:
            zones = self.policy(label).zones(self.study.top_scores(self.model, label))
            sent |= zones == Zone.REVIEW
            acted |= zones == Zone.ACT
        cases = [np.isnan(self.score), sent, acted]
        return np.select(cases, [NO_ZONE, Zone.REVIEW, Zone.ACT], Zone.IGNORE).astype(np.int8)

    @property
    def has_zones(self) -> bool:
        return self.is_choice or any(self.policy(each).review is not None for each in self.labels)

    @_kept
    def cost(self) -> FloatArray:
        """Of each item once, whatever the volume. It includes reviews and the reviewers' slips.

        Images are priced in the unit in use, whichever is counted.
        """
        if self.is_choice:
            rates = single_choice.rates(self.study, self.model, self.settings)
            accepted = (self.zones == Zone.ACT) * self.mistakes * rates.wrong
            return np.asarray(accepted + (self.zones == Zone.REVIEW) * rates.deferral, np.float64)
        if any(self.policy(label).review is not None for label in self.study.labels):
            return self._cost_with_review()
        total = np.zeros(len(self.study.ids))
        for label in steps("Pricing the items", self.labels):
            each = self.study.mistakes(self.model, label, self.policy(label), self.settings.unit)
            costs = self.settings.costs(label)
            for count, price in ((each.fp, costs.false_alarm), (each.fn, costs.miss)):
                wrong = np.flatnonzero(count > 0)
                total[wrong] += count[wrong] * float(price)
        return total

    def _cost_with_review(self) -> FloatArray:
        study, model, team = self.study, self.model, self.settings.review
        sent = {label: sent_rows(study, model, label, self.policy(label)) for label in study.labels}
        queue = Queue.of(sent.values(), np.ones(len(study.ids)), team.price or 0, team.accuracy)
        total = np.zeros(len(study.ids))
        for label in self.labels:
            costs, known = self.settings.costs(label), study.known(model, label)
            flagged = self.policy(label).flags(study.top_scores(model, label))
            prices = Prices(costs.false_alarm, costs.miss)
            total += queue.costs(handled(study, model, label, known, flagged, prices), sent[label])
        return total

    def results(self) -> FloatArray:
        """On the first measure that is audited. A row with nothing to flag, unflagged, is 1."""
        study = self.study
        measure = study.audited(self.unit)[0]
        unit, policies = (
            study.unit_for(measure, "objects"),
            {n: self.policy(n) for n in self.labels},
        )
        if len(policies) > 1 and measure.over_labels == "mean":
            each = (study.item_counts(self.model, *pair, unit) for pair in policies.items())
            return np.asarray(defined_mean([measure.of(counts) for counts in each], axis=0))
        counts = pooled(study, self.model, policies, unit)
        results = np.asarray(measure.of(counts))
        if otherwise := study.empty_measure:
            return np.where(np.isnan(results), otherwise.of(counts), results)
        return results
