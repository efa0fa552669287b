"""What every kind of study can answer."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar, cast

import numpy as np
import pandas as pd
from cachetools import LRUCache

from metrics_core import Confusion, Counts, Sweep
from metrics_core.arrays import BoolArray, IntArray, defined_mean
from metrics_core.policy import Policy
from metricscope.errors import Guess

Kind = Literal["labels", "masks", "detections"]
# Only masks have both units; the other kinds ignore it.
Unit = Literal["objects", "pixels"]
T = TypeVar("T")
# Where a yes/no model's answers, scored 0 and 1, are taken as they are.
HARD_THRESHOLD = 0.5


class Memo:
    """A bounded cache that lives and dies with its study."""

    def __init__(self, entries: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(entries)
        self._lock = threading.Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                return cast(T, self._values[key])
        value = compute()
        with self._lock:
            self._values[key] = value
        return value


@dataclass(frozen=True, eq=False)
class ClassConfusion:
    """`counts[i, j]` items or pixels of true class i were given class j."""

    classes: tuple[str, ...]
    counts: IntArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Study(ABC):
    """An item is a row or an image. `ids` and the rows of `meta` are in item order.

    `digests` has one SHA-256 for each source: `truth`, `meta`, `pred:NAME` and so on.
    """

    kind: ClassVar[Kind]

    ids: pd.Index
    labels: tuple[str, ...]
    models: tuple[str, ...]
    meta: pd.DataFrame
    group_column: str | None = None
    notes: tuple[str, ...] = ()
    guesses: tuple[Guess, ...] = ()
    digests: Mapping[str, str] = field(default_factory=dict)
    remember: Memo = field(default_factory=lambda: Memo(20_000), init=False, repr=False)
    remember_large: Memo = field(default_factory=lambda: Memo(8), init=False, repr=False)

    @abstractmethod
    def known(self, model: str, label: str) -> BoolArray:
        """The items that have both a truth and a prediction; the others are left out."""

    @abstractmethod
    def sweep(self, model: str, label: str, unit: Unit = "objects") -> Sweep:
        """The counts at every threshold, summed over the items."""

    @abstractmethod
    def item_counts(self, model: str, label: str, policy: Policy, unit: Unit = "objects") -> Counts:
        """Each item's exact counts under any policy; zeros for an item that is left out."""

    @abstractmethod
    def is_hard(self, model: str) -> bool:
        """Whether the model gives yes/no decisions (scores of 0 and 1), so needs no slider."""

    def counts(self, model: str, label: str, policy: Policy, unit: Unit = "objects") -> Confusion:
        return self.item_counts(model, label, policy, unit).total()

    def item_total(self, model: str, label: str) -> int:
        return int(np.count_nonzero(self.known(model, label)))

    def average_precision(self, model: str, label: str) -> float:
        """For masks this is the pixels' AP."""
        return self.remember(
            ("ap", model, label), lambda: self.sweep(model, label, "pixels").average_precision
        )

    def mean_average_precision(self, model: str) -> float:
        return float(defined_mean([self.average_precision(model, name) for name in self.labels]))

    def class_confusion(self, model: str) -> ClassConfusion | None:
        """Where each item or pixel has one true class: those against the top-scored classes."""
        return None

    @property
    def item_noun(self) -> str:
        return "row" if self.kind == "labels" else "image"

    @property
    def unit_noun(self) -> str:
        """What counts as one independent example."""
        if self.group_column is not None:
            return "group"
        return "example" if self.kind == "labels" else "image"

    def groups(self) -> IntArray | None:
        """Each item's group, numbered from 0. An item with a blank is a group of its own."""
        if self.group_column is None:
            return None
        codes = pd.factorize(self.meta[self.group_column])[0].astype(np.int64)
        blank = codes < 0
        codes[blank] = codes.max(initial=-1) + 1 + np.arange(np.count_nonzero(blank))
        return codes
