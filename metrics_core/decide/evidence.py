"""What a recommendation rests on: counts that can be split into folds of independent units."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.confusion import Confusion, Counts, ItemCounts
from metrics_core.decide.fit import Fit, Scale, fits
from metrics_core.lazy import lazy
from metrics_core.measures import IOU, CountMeasure
from metrics_core.policy import EVERYTHING, NOTHING
from metrics_core.stats.intervals import Rates, Share
from metrics_core.sweep import Sweep

FOLDS = 10
# More units than this are dealt the same shuffled deck again, which is as good and far quicker.
DECK = 250_000


def dealt(having: int, lacking: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Seeded folds for the units that hold a positive and for the rest, each spread evenly."""
    random, units = np.random.default_rng(0), having + lacking
    cards = np.tile(np.arange(FOLDS, dtype=np.uint8), units // FOLDS + 1)
    hands = cards[:having], cards[having:units]
    for hand in hands:
        if len(hand) > DECK:
            hand[:] = np.resize(_deck(), len(hand))
        else:
            random.shuffle(hand)
    return hands


@cache
def _deck() -> NDArray[np.uint8]:
    return np.random.default_rng(0).permutation(np.arange(DECK) % FOLDS).astype(np.uint8)


def deal(has_positive: BoolArray) -> NDArray[np.uint8]:
    """A fold for each unit."""
    having = int(np.count_nonzero(has_positive))
    folds = np.empty(len(has_positive), dtype=np.uint8)
    folds[has_positive], folds[~has_positive] = dealt(having, len(folds) - having)
    return folds


class Evidence(ABC):
    """A unit is a row, an image or a group: the thing that is independent of the others.

    `by_fold` holds each fold's counts at the thresholds in `grid`. `sizes` holds the items in each
    unit, or is None for independent rows. `examples` counts the units that show the rarer class.
    """

    items: int
    examples: int
    sizes: IntArray | None
    grid: FloatArray
    by_fold: Counts
    fold_items: IntArray
    # The choices that need no model.
    trivial: tuple[float, ...] = (NOTHING, EVERYTHING)
    # Whether the counts are of separately scored things, to which a score model can be fitted.
    scored: bool = True
    overlap: CountMeasure = IOU

    @abstractmethod
    def unit_counts(self, thresholds: FloatArray) -> Counts:
        """The counts with a threshold for each fold: by unit, or summed if `sizes` is None."""

    @abstractmethod
    def item_counts(self, thresholds: FloatArray) -> ItemCounts:
        """The same for each row or image, in the order in which they were given."""

    @abstractmethod
    def rates(self) -> Rates:
        """Precision and recall along `sweep`."""

    @abstractmethod
    def specificity(self) -> Share | None:
        """Of the rows or the pixels, along `sweep`; None with no true negatives."""

    @abstractmethod
    def tidy(self, threshold: float, low: float, high: float) -> float:
        """A threshold that does the same job and is easier to read, if one lies in low..high."""

    @property
    def sweep(self) -> Sweep:
        """The finest sweep there is; `training()` may be thinner."""
        return self.training()

    @lazy
    def _pooled(self) -> Counts:
        return self.by_fold.sum()

    def training(self, without: int | None = None) -> Sweep:
        """The counts on the grid, of all the folds or of all but one."""
        counts = self._pooled
        tp, fp, fn = counts.tp, counts.fp, counts.fn
        if without is not None:
            held = self.by_fold.take(without)
            tp, fp, fn = tp - held.tp, fp - held.fp, fn - held.fn
        return Sweep(tp, fp, fn, thresholds=self.grid)

    @lazy
    def scale(self) -> Scale:
        return Scale.of(self.training())

    @lazy
    def _fits(self) -> dict[int | None, Fit | None]:
        left_out = (None, *range(FOLDS))
        return dict(zip(left_out, fits([*map(self.training, left_out)], self.scale), strict=True))

    def fit(self, without: int | None = None) -> Fit | None:
        """Of `training(without)`, where one can be made. It is made once, whatever the prices."""
        return self._fits[without]

    def curve(self, measure: CountMeasure, without: int | None = None) -> FloatArray:
        """A measure along the grid, on all the folds or on all but one."""
        sweep = self.training(without)
        return np.asarray(measure.of(replace(sweep, tn=sweep.fp[:1] - sweep.fp)))

    def fixed(self, threshold: float) -> Counts:
        return self.unit_counts(np.full(FOLDS, threshold))

    def at(self, threshold: float) -> Confusion:
        return self.fixed(threshold).total()


def roundings(value: float, low: float, high: float) -> list[float]:
    """The value to 1, 2, 3 ... significant digits, where that lies in low..high."""
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 17))
    return [short for short in dict.fromkeys(rounded) if low <= short <= high]
