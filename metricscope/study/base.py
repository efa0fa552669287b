"""What every kind of study can answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from metrics_core import Confusion, Counts, Sweep
from metrics_core.arrays import BoolArray, FloatArray, IntArray, defined_mean
from metrics_core.confusion import Boundaries, ItemCounts
from metrics_core.decide.evidence import Evidence
from metrics_core.measures import AP, F1, MEASURES, CountMeasure, Measure, Needs, ScoreMeasure
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metrics_core.recipes import Recipe
from metrics_core.scores import Scores
from metrics_core.stats.intervals import Rates
from metrics_core.stats.suspects import Suspect
from metricscope.errors import Guess
from metricscope.progress import steps
from metricscope.study.account import Preview
from metricscope.study.memo import Memo
from metricscope.study.photos import PhotoOf

T = TypeVar("T")
Kind = Literal["labels", "masks", "detections"]
# Only masks have both units; the other kinds ignore it.
Unit = Literal["objects", "pixels"]
# Where a yes/no model's answers, scored 0 and 1, are taken as they are.
HARD_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class ClassConfusion:
    """`counts[i, j]` items or pixels of true class i were given class j."""

    classes: tuple[str, ...]
    counts: IntArray

    @property
    def by_class(self) -> Counts:
        right = self.counts.diagonal()
        return Counts(right, self.counts.sum(axis=0) - right, self.counts.sum(axis=1) - right)


class Mistakes(NamedTuple):
    """Each item's false alarms and misses, in integers that may be as narrow as a byte."""

    fp: NDArray[np.signedinteger[Any]]
    fn: NDArray[np.signedinteger[Any]]
    known: BoolArray


def group_numbers(meta: pd.DataFrame, column: str | None) -> IntArray | None:
    """Each item's group, numbered from 0. An item with a blank is a group of its own."""
    if column is None or column not in meta.columns:
        return None
    codes = pd.factorize(meta[column])[0].astype(np.int64)
    blank = codes < 0
    codes[blank] = codes.max(initial=-1) + 1 + np.arange(np.count_nonzero(blank))
    return codes


@dataclass(frozen=True)
class Nouns:
    """What a kind of study calls things.

    `example` is one independent item, `counted` what its counts are of (nothing, if they are of
    the items), `scored` what has a score if that is something else, and `classes` the two kinds
    of scored thing.
    """

    title: str
    item: str = "image"
    example: str = "image"
    counted: str = "objects"
    scored: str = ""
    classes: tuple[str, str] = ("Has the label", "Does not")

    def unit_name(self, unit: Unit) -> str:
        """A volume's pixels are voxels."""
        return f"{self.scored}s" if unit == "pixels" else unit


@dataclass(frozen=True, eq=False, kw_only=True)
class Study(ABC):
    """An item is a row or an image. `ids` and the rows of `meta` are in item order.

    `digests` has one SHA-256 for each source: `truth`, `meta`, `pred:NAME` and so on. `warnings`
    are those of the `notes` that change what the figures mean. `origins` says in a few plain words
    what `truth` and each `pred:NAME` were read from, as in "the column gold of scored.csv".
    """

    kind: ClassVar[Kind]
    nouns: ClassVar[Nouns]
    has: ClassVar[Needs]
    # The measure of its outlines, if it has any.
    overlap: ClassVar[CountMeasure | None] = None
    # What the user can choose to count and price.
    units: ClassVar[tuple[Unit, ...]] = ()
    # The choices that need no model.
    trivial: ClassVar[tuple[float, ...]] = (NOTHING, EVERYTHING)
    # What the user's floor applies to, and what judges items in which there is nothing to find.
    floor_measure: ClassVar[CountMeasure] = F1
    empty_measure: ClassVar[CountMeasure | None] = None
    # A label is judged on examples with it (1) and perhaps without (0).
    example_truths: ClassVar[tuple[int, ...]] = (1,)
    # Whether its objects are made of pixels, and so can be split. Others pass over a recipe.
    takes_recipes: ClassVar[bool] = False

    ids: pd.Index
    labels: tuple[str, ...]
    models: tuple[str, ...]
    meta: pd.DataFrame
    group_column: str | None = None
    text_column: str | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    origins: Mapping[str, str] = field(default_factory=dict)
    previews: tuple[Preview, ...] = ()
    # Files that were read although nobody gave them, such as class names beside the labels.
    neighbours: tuple[Path, ...] = ()
    guesses: tuple[Guess, ...] = ()
    digests: Mapping[str, str] = field(default_factory=dict)
    # Reads a row's photo, where an image classifier's were given.
    row_photos: PhotoOf | None = field(default=None, repr=False)
    # The study as it was read, if the user has corrected its truth.
    uncorrected: "Study | None" = field(default=None, repr=False)
    remember: Memo = field(default_factory=lambda: Memo(50_000), init=False, repr=False)
    remember_large: Memo = field(default_factory=lambda: Memo(8), init=False, repr=False)
    remember_lists: Memo = field(default_factory=lambda: Memo(12), init=False, repr=False)
    remember_corrected: Memo = field(default_factory=lambda: Memo(2), init=False, repr=False)

    @abstractmethod
    def with_truth(self, changes: Mapping[tuple[int, str], bool | None]) -> "Study":
        """By item and label, with None for unknown. An image that has a change is left out."""

    @abstractmethod
    def known(self, model: str, label: str) -> BoolArray:
        """The items that have both a truth and a prediction; the others are left out."""

    @abstractmethod
    def is_hard(self, model: str) -> bool:
        """Whether the model gives yes/no decisions (scores of 0 and 1), so needs no slider."""

    @abstractmethod
    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        """The counts at every threshold, summed over the items."""

    @abstractmethod
    def item_counts(
        self, model: str, label: str, policy: Policy, unit: Unit = "objects"
    ) -> ItemCounts:
        """Each item's exact counts under any policy."""

    @abstractmethod
    def scored(self, model: str, label: str) -> Scores:
        """The scores of the rows, the pixels or the detections."""

    @abstractmethod
    def evidence(
        self, model: str, label: str, unit: Unit = "objects", items: BoolArray | None = None
    ) -> Evidence:
        """What a recommendation rests on: the known items, or these among them."""

    @abstractmethod
    def rates(self, model: str, label: str, thresholds: FloatArray, unit: Unit) -> Rates:
        """Precision and recall at ascending thresholds, allowing for images and groups."""

    @abstractmethod
    def presence(self, model: str, label: str, unit: Unit) -> FloatArray:
        """1 for an item that truly has the label, 0 for one that has not, NaN if unknown."""

    @abstractmethod
    def suspects(self, model: str, label: str, policy: Policy) -> list[Suspect]:
        """The items whose truth is likely to be wrong."""

    @abstractmethod
    def properties(self) -> dict[str, tuple[FloatArray, str]]:
        """What the items can be sliced by with no metadata: by name, values and their unit."""

    @property
    @abstractmethod
    def property_names(self) -> tuple[str, ...]:
        """The keys of `properties`, without the work."""

    @abstractmethod
    def top_scores(self, model: str, label: str) -> FloatArray:
        """A row's score, or the highest in an image; NaN with none."""

    @property
    def sources(self) -> dict[str, str]:
        """The keys of `origins`, by what they are called."""
        return {"Truth": "truth"} | {f"Model {model}": f"pred:{model}" for model in self.models}

    @property
    def measures(self) -> list[Measure]:
        return [measure for measure in MEASURES.values() if measure.needs in self.has]

    def ranking_measures(self, label: str | None) -> list[Measure]:
        """Those that say which is better, on one label or (None) on all together."""
        several = label is None and len(self.labels) > 1
        return [each for each in self.measures if each.better and (several or not each.of_model)]

    def unit_for(self, measure: Measure, chosen: Unit) -> Unit:
        """Objects, pixels or, for a measure that can be of either, the `chosen` one."""
        if not self.units or Needs.OBJECTS in measure.needs:
            return "objects"
        return chosen if isinstance(measure, CountMeasure) and not measure.needs else "pixels"

    def map_labels(
        self, task: str, work: Callable[[str], T], labels: Collection[str] | None = None
    ) -> Iterator[T]:
        """Each label's result in order, with progress, and on several cores where that pays."""
        return map(work, steps(task, self.labels if labels is None else labels))

    def counts(self, model: str, label: str, policy: Policy, unit: Unit = "objects") -> Confusion:
        key = ("counts", model, label, policy, unit)
        return self.remember(key, lambda: self._count(model, label, policy, unit))

    def _count(self, model: str, label: str, policy: Policy, unit: Unit) -> Confusion:
        return self.item_counts(model, label, policy, unit).total()

    def counts_of(
        self, model: str, label: str, policy: Policy, unit: Unit, items: IntArray
    ) -> Counts:
        """`item_counts` for some of the items."""
        return self.item_counts(model, label, policy, unit).take(items)

    def boundaries(
        self, model: str, label: str, thresholds: ArrayLike, recipe: Recipe | None, tolerance: float
    ) -> Boundaries:
        """Items by thresholds, where it has `Needs.BOUNDARIES`. Every mask is read again."""
        raise TypeError(f"{self.kind} have no boundaries")

    def boundary_counts(
        self, model: str, label: str, policy: Policy, tolerance: float
    ) -> ItemCounts:
        """The pixels' `item_counts`, with what the boundary measures need."""
        found = self.boundaries(model, label, [policy.threshold], policy.recipe, tolerance)
        counts = self.item_counts(model, label, policy, "pixels")
        return replace(counts, boundaries=found.mapped(lambda each: each[:, 0]))

    def presence_of(self, model: str, label: str, items: IntArray) -> FloatArray:
        """`presence` for some of the items."""
        return self.presence(model, label, "objects")[items]

    def photo(self, item: int, /) -> NDArray[np.uint8] | None:
        """The picture as height x width x 3, upright and ready to show, if one was loaded."""
        return None if self.row_photos is None else self.row_photos(item)

    def mistakes(self, model: str, label: str, at: Policy | FloatArray, unit: Unit) -> Mistakes:
        """Under a policy, or held out: `at` a threshold for each fold."""
        if isinstance(at, Policy):
            counts = self.item_counts(model, label, at, unit)
        else:
            counts = self.evidence(model, label, unit).item_counts(at)
        return Mistakes(counts.fp, counts.fn, counts.known)

    def pooled_counts(self, model: str, policies: Mapping[str, Policy], unit: Unit) -> ItemCounts:
        """Each item's counts over these labels together."""
        each = (self.item_counts(model, *pair, unit) for pair in policies.items())
        return reduce(ItemCounts.pooled_with, each)

    def item_total(self, model: str, label: str) -> int:
        key = ("item total", model, label)
        return self.remember(key, lambda: int(np.count_nonzero(self.known(model, label))))

    def value(self, measure: Measure, model: str, label: str, policy: Policy = Policy()) -> float:
        """Over all the items. Of masks it is the pixels', unless it can only be of objects."""
        if isinstance(measure, ScoreMeasure):
            key = (measure, model, label)
            return self.remember(key, lambda: measure.of(self.scored(model, label)))
        assert isinstance(measure, CountMeasure)
        unit = self.unit_for(measure, "pixels")
        if measure.needs in Needs.NEGATIVES | Needs.PIXELS:
            return float(measure.of(self.counts(model, label, policy, unit)))
        return float(measure.total(self.item_counts(model, label, policy, unit)))

    def model_value(self, measure: Measure, model: str, policies: Mapping[str, Policy]) -> float:
        """A measure of the whole model, with a policy for each label."""
        assert isinstance(measure, CountMeasure)
        return self.remember(
            (measure, model, *policies.values()),
            lambda: float(measure.total(self.pooled_counts(model, policies, "objects"))),
        )

    def mean_average_precision(self, model: str) -> float:
        def mean() -> float:
            each = self.map_labels("Ranking the labels", lambda name: self.value(AP, model, name))
            return float(defined_mean([*each]))

        return self.remember(("mAP", model), mean)

    def unused_labels(self, model: str) -> frozenset[str]:
        """Labels that neither the truth nor the model uses, and whose figures are all alike."""
        return frozenset()

    def class_confusion(self, model: str) -> ClassConfusion | None:
        """Where each item or pixel has one true class: those against the top-scored classes."""
        return None

    def class_counts(self, model: str, actual: str | None, chosen: str | None) -> IntArray:
        """Each item's part of a cell of `class_confusion` or, with None, of a column or row."""
        return np.zeros(len(self.ids), dtype=np.int64)

    def class_iou(self, model: str) -> dict[str, float]:
        """Where each pixel has one class: each label's IoU with every pixel given its top one."""
        return {}

    def miou(self, model: str) -> float:
        return float(defined_mean(list(self.class_iou(model).values())))

    def coco(self, model: str) -> dict[str, float]:
        """The figures of COCO's protocol, where that applies."""
        return {}

    def details(self, model: str, label: str, policy: Policy) -> dict[str, Any]:
        """The counts and remarks that only this kind has, by their keys in a label's JSON."""
        return {}

    def recipe_doubts(self, model: str, label: str, policy: Policy) -> list[str]:
        """Where the policy's recipe cannot do what it says."""
        return []

    def truth_of(self, item: int, label: str) -> bool | None:
        """Whether an item has the label; None if that is unknown."""
        present = self.presence(self.models[0], label, "objects")[item]
        return None if np.isnan(present) else bool(present)

    def item_scores(self, model: str) -> Mapping[str, FloatArray]:
        """By label, where an item has one score of its own; NaN where that is missing."""
        return {}

    def hidden_positives(self, model: str, label: str) -> int:
        """How many items have the label but no prediction, and so count nowhere."""
        each = (self.presence(other, label, "pixels") == 1 for other in self.models)
        return int(np.count_nonzero(reduce(np.logical_or, each) & ~self.known(model, label)))

    def live_rate(self, prevalence: float | None) -> float | None:
        """The prevalence to reweight to. Images have none: one may hold any number of objects."""
        return None

    def audited(self, unit: Unit) -> tuple[CountMeasure, ...]:
        """What is searched for weak spots; the first judges a single item."""
        return (F1,)

    def guessing(self, model: str, label: str) -> float:
        """What the first `audited` measure comes to with no skill."""
        return 0.0

    def eraser(self) -> Callable[[], None]:
        """Removes what was cached on disk from its files. It does not keep the study alive."""
        return lambda: None

    def rule_guesses(self) -> list[Guess]:
        """The rules that it counts by, as choices that the user can change."""
        return []

    @property
    def of_rows(self) -> bool:
        """Whether an item has one yes or no, and one score, for each label."""
        return Needs.WHOLE_ROWS in self.has

    @property
    def smallest_object(self) -> int:
        """The fewest pixels that its rules count as an object."""
        return 1

    @property
    def length_unit(self) -> str:
        """What its distances are in."""
        return "pixels"

    @property
    def is_class_map(self) -> bool:
        """Classes such as sky and road are areas, not things to count."""
        return bool(self.units) and len(self.labels) > 1

    @property
    def natural_unit(self) -> Unit:
        """What the dashboard prices until it is told."""
        return "pixels" if self.is_class_map else "objects"

    @property
    def clustered(self) -> bool:
        """Whether an independent unit holds many cases, as an image or a group does."""
        return True

    @property
    def unit_noun(self) -> str:
        """What counts as one independent example."""
        return self.nouns.example if self.groups() is None else "group"

    def texts(self, items: ArrayLike) -> list[str | None]:
        items = np.asarray(items, dtype=np.int64)
        if self.text_column is None:
            return [None] * len(items)
        return [
            None if pd.isna(text) else str(text) for text in self.meta[self.text_column].iloc[items]
        ]

    def groups(self) -> IntArray | None:
        return self.remember("groups", lambda: group_numbers(self.meta, self.group_column))

    def item_units(self) -> IntArray:
        """Each item's independent unit: its group, or else itself."""
        groups = self.groups()
        return np.arange(len(self.ids)) if groups is None else groups
