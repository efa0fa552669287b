"""A study of rows that have labels and confidence scores."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from metrics_core import Confusion, Counts, Sweep, confusion
from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.confusion import ItemCounts
from metrics_core.decide.rows import RowEvidence, grouped_rates
from metrics_core.measures import ACCURACY, CountMeasure, Measure, Needs
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metrics_core.scores import RowScores
from metrics_core.stats.intervals import Rates, independent_rates
from metrics_core.stats.suspects import Suspect, suspect_rows
from metrics_core.sweep import Ordered
from metricscope.progress import THREADS, in_threads
from metricscope.study.base import ClassConfusion, Kind, Mistakes, Nouns, Study, Unit
from metricscope.study.memo import Memo
from metricscope.study.names import NO_CLASS

T = TypeVar("T")
UNKNOWN = -1
# With fewer rows most of the time is Python's own, which threads cannot share.
THREADED_ROWS = 200_000


def _known(truth: NDArray[np.int8], scores: FloatArray) -> BoolArray:
    return np.asarray((truth != UNKNOWN) & ~np.isnan(scores))


def _recent() -> Memo:
    """For what is as large as a label's scores, and is asked for again at once."""
    return Memo(THREADS + 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelStudy(Study):
    """One array per label: truth is 1, 0 or UNKNOWN, and a missing score is NaN.

    Where ids repeat, `id_numbers` gives the rows of each id one number, and they are one unit.
    `dropped_positives` counts, by label, those in rows that could not be joined and are no items.
    """

    kind: ClassVar[Kind] = "labels"
    nouns: ClassVar[Nouns] = Nouns("Labels and scores", "row", "example", counted="")
    has: ClassVar[Needs] = Needs.NEGATIVES | Needs.WHOLE_ROWS
    empty_measure: ClassVar[CountMeasure] = ACCURACY
    example_truths: ClassVar[tuple[int, ...]] = (1, 0)

    truth: Mapping[str, NDArray[np.int8]]
    scores: Mapping[str, Mapping[str, FloatArray]]
    id_numbers: IntArray | None = None
    dropped_positives: Mapping[str, int] = field(default_factory=dict)
    _last_scored: Memo = field(default_factory=_recent, init=False, repr=False)
    _last_evidence: Memo = field(default_factory=_recent, init=False, repr=False)

    def map_labels(
        self, task: str, work: Callable[[str], T], labels: Collection[str] | None = None
    ) -> Iterator[T]:
        if len(self.ids) < THREADED_ROWS:
            return super().map_labels(task, work, labels)
        return in_threads(task, work, self.labels if labels is None else labels)

    def with_truth(self, changes: Mapping[tuple[int, str], bool | None]) -> "LabelStudy":
        copies = {label: self.truth[label].copy() for label in {label for _, label in changes}}
        for (row, label), truth in changes.items():
            copies[label][row] = UNKNOWN if truth is None else truth
        return replace(self, truth={**self.truth, **copies}, uncorrected=self)

    def value(self, measure: Measure, model: str, label: str, policy: Policy = Policy()) -> float:
        """A label with no correction need not be ranked again."""
        read = self.uncorrected
        if isinstance(read, LabelStudy) and read.truth[label] is self.truth[label]:
            return read.value(measure, model, label, policy)
        return super().value(measure, model, label, policy)

    def known(self, model: str, label: str) -> BoolArray:
        if self.item_total(model, label) == len(self.ids):
            return np.ones(len(self.ids), dtype=bool)
        return _known(self.truth[label], self.scores[model][label])

    def item_total(self, model: str, label: str) -> int:
        return sum(self._class_sizes(model, label))

    def _class_sizes(self, model: str, label: str) -> tuple[int, int]:
        """The known rows with the label, and those without."""

        def count() -> tuple[int, int]:
            known = _known(self.truth[label], self.scores[model][label])
            having = int(np.count_nonzero(known & (self.truth[label] == 1)))
            return having, int(np.count_nonzero(known)) - having

        return self.remember(("class sizes", model, label), count)

    def pair(
        self, model: str, label: str, items: BoolArray | None = None
    ) -> tuple[BoolArray, FloatArray]:
        """The truth and the scores of the known rows, or of these among them."""
        known = self.known(model, label) if items is None else items
        rows = slice(None) if known.all() else known
        return self.truth[label][rows] == 1, self.scores[model][label][rows]

    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        return self.remember_large(
            ("sweep", model, label), lambda: self.scored(model, label).ordered.sweep()
        )

    def _count(self, model: str, label: str, policy: Policy, unit: Unit) -> Confusion:
        having, lacking = self._class_sizes(model, label)
        if policy.threshold == NOTHING:
            return Confusion(0, 0, having, lacking)
        if policy.threshold == EVERYTHING:
            return Confusion(having, lacking, 0, 0)
        return confusion(*self.pair(model, label), policy.threshold)

    def item_counts(
        self, model: str, label: str, policy: Policy, unit: Unit = "objects"
    ) -> ItemCounts:
        flagged = policy.flags(self.scores[model][label])
        return ItemCounts.of_rows(self.truth[label] == 1, flagged, self.known(model, label))

    def counts_of(
        self, model: str, label: str, policy: Policy, unit: Unit, items: IntArray
    ) -> Counts:
        truth, scores = self.truth[label][items], self.scores[model][label][items]
        return ItemCounts.of_rows(truth == 1, policy.flags(scores), _known(truth, scores))

    def mistakes(self, model: str, label: str, at: Policy | FloatArray, unit: Unit) -> Mistakes:
        if isinstance(at, Policy):
            flagged = at.flags(self.scores[model][label])
        else:
            flagged = self.evidence(model, label).flags(at)
        true, known = self.truth[label] == 1, self.known(model, label)
        fp, fn = flagged & ~true & known, ~flagged & true & known
        return Mistakes(fp.view(np.int8), fn.view(np.int8), known)

    def pooled_counts(self, model: str, policies: Mapping[str, Policy], unit: Unit) -> ItemCounts:
        """Adds narrow integers in place, which is several times quicker on many rows."""
        sums = np.zeros((4, len(self.ids)), dtype=np.min_scalar_type(len(policies)))
        for label, policy in policies.items():
            known = self.known(model, label)
            true, flagged = (
                (self.truth[label] == 1) & known,
                policy.flags(self.scores[model][label]),
            )
            for total, cell in zip(
                sums, (true & flagged, flagged & known, true, known), strict=True
            ):
                total += cell
        tp, predicted, positives, judged = sums.astype(np.int64)
        fp, fn = predicted - tp, positives - tp
        return ItemCounts(tp, fp, fn, judged - predicted - fn, known=judged == len(policies))

    def scored(self, model: str, label: str) -> RowScores:
        def read() -> RowScores:
            truth, scores = self.truth[label] == 1, self.scores[model][label]
            return RowScores(truth, scores, self.known(model, label))

        return self._last_scored((model, label), read)

    def evidence(
        self, model: str, label: str, unit: Unit = "objects", items: BoolArray | None = None
    ) -> RowEvidence:
        def gather(rows: BoolArray, ordered: Ordered | None = None) -> RowEvidence:
            grouping = None if (groups := self.groups()) is None else groups[rows]
            return RowEvidence(*self.pair(model, label, rows), grouping, rows, ordered)

        def whole() -> RowEvidence:
            scored = self.scored(model, label)
            return gather(scored.known, scored.ordered)

        if items is None or np.array_equal(items, self.known(model, label)):
            return self._last_evidence((model, label), whole)
        return gather(items)

    def rates(self, model: str, label: str, thresholds: FloatArray, unit: Unit) -> Rates:
        if (groups := self.groups()) is None:
            return independent_rates(self.sweep(model, label).lookup(thresholds))
        return grouped_rates(*self.pair(model, label), groups[self.known(model, label)], thresholds)

    def presence(self, model: str, label: str, unit: Unit) -> FloatArray:
        return np.where(self.truth[label] == UNKNOWN, np.nan, self.truth[label])

    def presence_of(self, model: str, label: str, items: IntArray) -> FloatArray:
        truth = self.truth[label][items]
        return np.where(truth == UNKNOWN, np.nan, truth)

    def suspects(self, model: str, label: str, policy: Policy) -> list[Suspect]:
        key = ("suspects", model, label)
        return self.remember(key, lambda: suspect_rows(self.scored(model, label)))

    def properties(self) -> dict[str, tuple[FloatArray, str]]:
        if self.text_column is None:
            return {}
        lengths = self.meta[self.text_column].astype("string").str.len()
        return {"text length": (np.asarray(lengths.astype(np.float64)), " characters")}

    @property
    def property_names(self) -> tuple[str, ...]:
        return () if self.text_column is None else ("text length",)

    def top_scores(self, model: str, label: str) -> FloatArray:
        return self.scores[model][label]

    def truth_of(self, item: int, label: str) -> bool | None:
        mark = self.truth[label][item]
        return None if mark == UNKNOWN else bool(mark)

    def item_scores(self, model: str) -> Mapping[str, FloatArray]:
        return self.scores[model]

    def live_rate(self, prevalence: float | None) -> float | None:
        return prevalence

    def guessing(self, model: str, label: str) -> float:
        return self.counts(model, label, Policy(EVERYTHING)).f1

    @property
    def clustered(self) -> bool:
        return self.groups() is not None

    def groups(self) -> IntArray | None:
        groups, ids = super().groups(), self.id_numbers
        if groups is None or ids is None:
            return ids if groups is None else groups
        return self.remember("linked groups", lambda: _linked(groups, ids))

    def hidden_positives(self, model: str, label: str) -> int:
        unscored = (self.truth[label] == 1) & np.isnan(self.scores[model][label])
        return int(np.count_nonzero(unscored)) + self.dropped_positives.get(label, 0)

    def is_hard(self, model: str) -> bool:
        return self.remember(
            ("hard", model),
            lambda: all(
                bool(((scores == 0) | (scores == 1) | np.isnan(scores)).all())
                for scores in self.scores[model].values()
            ),
        )

    def class_confusion(self, model: str) -> ClassConfusion | None:
        """True against top-scored classes; of tied classes, the first. Unscored rows are left out.

        A model of yes/no decisions that picks nothing for a row gives it NO_CLASS.
        """
        return self.remember(("class confusion", model), lambda: self._class_confusion(model))

    def _class_confusion(self, model: str) -> ClassConfusion | None:
        if (classed := self._classed(model)) is None:
            return None
        classes, actual, top = classed
        size = len(classes)
        counts = np.bincount((actual * size + top)[actual >= 0], minlength=size * size)
        return ClassConfusion(classes, counts.reshape(size, size))

    def class_counts(self, model: str, actual: str | None, chosen: str | None) -> IntArray:
        classed = self.remember_large(("classed", model), lambda: self._classed(model))
        assert classed is not None
        classes, true, top = classed
        inside = true >= 0
        for name, numbers in ((actual, true), (chosen, top)):
            if name is not None:
                inside &= numbers == classes.index(name)
        return inside.astype(np.int64)

    def _classed(self, model: str) -> tuple[tuple[str, ...], IntArray, IntArray] | None:
        """The classes, and each row's true and top one. The true one is -1 if it is not counted."""
        actual = self._true_classes()
        if actual is None:
            return None
        best, top = np.full(len(actual), -np.inf), np.full(len(actual), -1)
        for position, label in enumerate(self.labels):
            scores = self.scores[model][label]
            is_higher = scores > best
            best[is_higher], top[is_higher] = scores[is_higher], position
        counted, classes = (actual >= 0) & (top >= 0), self.labels
        if self.is_hard(model) and (counted & (best == 0)).any():
            top[best == 0], classes = len(classes), (*classes, NO_CLASS)
        return classes, np.where(counted, actual, -1), top

    def _true_classes(self) -> IntArray | None:
        """Each row's class, or -1 if unknown; None unless every known row has exactly one."""
        actual = np.full(len(self.ids), -1, dtype=np.int64)
        is_unsure = np.zeros(len(actual), dtype=bool)
        for position, label in enumerate(self.labels):
            has = self.truth[label] == 1
            if (actual[has] >= 0).any():
                return None
            actual[has] = position
            is_unsure |= self.truth[label] == UNKNOWN
        return actual if len(self.labels) > 1 and ((actual >= 0) | is_unsure).all() else None


def _linked(groups: IntArray, ids: IntArray) -> IntArray:
    """Groups that share an id are one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = int(groups.max()) + 1
    size = count + int(ids.max()) + 1
    links = coo_array((np.ones(len(ids), dtype=bool), (groups, count + ids)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][groups], dtype=np.int64)
