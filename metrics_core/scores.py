"""One model's scores for one label, item by item: what a `ScoreMeasure` is taken from."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, FloatArray, IntArray, sum_by
from metrics_core.confusion import Counts
from metrics_core.lazy import lazy
from metrics_core.regions import totals
from metrics_core.stats.calibration import BINS, EDGES, Calibration, bins_of, squared_error
from metrics_core.stats.intervals import Share
from metrics_core.stats.slopes import Slopes
from metrics_core.sweep import Ordered, Sweep, distinct, locate, positions

SlopesOf = Callable[["Scores", Sweep], Slopes]


class Scores(ABC):
    """The items that are not `known` count for nothing."""

    known: BoolArray

    @property
    @abstractmethod
    def sweep(self) -> Sweep:
        """Over all the items. It has at least every score that a positive has."""

    @property
    def tied(self) -> IntArray:
        """The negatives that have exactly each of the sweep's scores."""
        return -np.diff(self.sweep.fp, append=0)

    @property
    @abstractmethod
    def classes(self) -> Counts:
        """Each item's counts when nothing is flagged."""

    @property
    @abstractmethod
    def calibration(self) -> Calibration | None:
        """None unless there are scores, all within 0 to 1."""

    @abstractmethod
    def take(self, items: IntArray) -> "Scores":
        """Some of the items."""

    @abstractmethod
    def pulls(self, slopes: SlopesOf) -> FloatArray:
        """How far the measure would move were each item counted twice."""

    @abstractmethod
    def by_bin(self, units: IntArray) -> Share:
        """The share of positives in each calibration bin. `units` numbers each item's unit."""

    def constant(self, score: float) -> "Scores":
        """The same items under one score for all; a detector that has one detects nothing."""
        each = self.classes.take((..., None))
        counts = each if each.tn is None else Counts(each.fn, each.tn, each.tp, each.fp)
        return ImageScores(self.known, lambda: (counts, np.array([score])))


@dataclass(frozen=True, eq=False)
class RowScores(Scores):
    truth: BoolArray
    scores: FloatArray
    known: BoolArray

    def _of_known(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        return [*arrays] if self.known.all() else [each[self.known] for each in arrays]

    @lazy
    def ordered(self) -> Ordered:
        return Ordered(*self._of_known(self.truth, self.scores))

    @lazy
    def sweep(self) -> Sweep:
        every, positive = self.ordered.every, self.ordered.positive
        thresholds, fn = distinct(positive)
        tn = positions(every, thresholds) - fn
        tp, fp = len(positive) - fn, len(every) - len(positive) - tn
        return Sweep(tp, fp, fn, tn, thresholds=thresholds, complete=False)

    @property
    def tied(self) -> IntArray:
        every, sweep = self.ordered.every, self.sweep
        tied, gained = np.zeros_like(sweep.tp), -np.diff(sweep.tp, append=0)
        # Most scores are tied with no negative, which the next score along shows without a search.
        after = len(every) - sweep.predicted + gained
        some = np.flatnonzero(every.take(after, mode="clip") == sweep.thresholds)
        tied[some] = every.searchsorted(sweep.thresholds[some], side="right") - after[some]
        return tied

    @property
    def classes(self) -> Counts:
        fn, tn = ((side & self.known).astype(np.int64) for side in (self.truth, ~self.truth))
        return Counts(0 * fn, 0 * fn, fn, tn)

    @lazy
    def calibration(self) -> Calibration | None:
        every, positive = self.ordered.every, self.ordered.positive
        if not len(every) or every[0] < 0 or every[-1] > 1:
            return None
        edges = EDGES[1:].astype(self.scores.dtype)
        bins, hits = (np.split(each, each.searchsorted(edges)) for each in (every, positive))
        total = np.array([each.sum(dtype=np.float64) for each in bins])
        count, right = (np.array([*map(len, each)]) for each in (bins, hits))
        return Calibration(count, right, total, squared_error(every, positive))

    def take(self, items: IntArray) -> "RowScores":
        return RowScores(self.truth[items], self.scores[items], self.known[items])

    def pulls(self, slopes: SlopesOf) -> FloatArray:
        truth, scores = self._of_known(self.truth, self.scores)
        sweep, pulls = self.ordered.sweep(), np.zeros(len(self.known))
        level, moves = sweep.thresholds.searchsorted(scores), slopes(self, sweep)
        pulls[self.known] = np.where(truth, moves.positive[level], moves.negative[level])
        return pulls

    def by_bin(self, units: IntArray) -> Share:
        truth, scores, units = self._of_known(self.truth, self.scores, units)
        cells, cell = np.unique(units * BINS + bins_of(scores), return_inverse=True)
        hits, trials = np.bincount(cell, truth), np.bincount(cell)
        amounts = (hits, trials, hits**2, hits * trials, trials**2)
        sums = [np.bincount(cells % BINS, each, BINS).astype(np.float64) for each in amounts]
        return Share.clustered(sums[0], sums[1], sums[2:])


@dataclass(frozen=True, eq=False)
class ImageScores(Scores):
    """`on_grid` gives counts of images by thresholds, and those thresholds.

    `whole` is the sweep of all the images, where one is at hand that is as fine or finer. A grid
    rounds the scores down, so `sums` then holds what calibration needs: see `pixels.score_sums`.
    """

    known: BoolArray
    on_grid: Callable[[], tuple[Counts, FloatArray]]
    whole: Sweep | None = None
    sums: FloatArray | None = None

    @lazy
    def _grid(self) -> tuple[Counts, Sweep]:
        counts, thresholds = self.on_grid()
        return counts, Sweep(**vars(counts.sum()), thresholds=thresholds)

    @property
    def sweep(self) -> Sweep:
        return self.whole or self._grid[1]

    @property
    def classes(self) -> Counts:
        first = self._grid[0].take((..., 0))
        negatives = None if first.tn is None else first.fp + first.tn
        return Counts(0 * first.tp, 0 * first.tp, first.positives, negatives)

    @lazy
    def calibration(self) -> Calibration | None:
        sweep = self.sweep
        scored, right = -np.diff(sweep.predicted, append=0), -np.diff(sweep.tp, append=0)
        scores = sweep.thresholds[scored > 0]
        if not len(scores) or scores[0] < 0 or scores[-1] > 1:
            return None
        bins, score = bins_of(sweep.thresholds), sweep.thresholds.astype(np.float64)
        count, hits = totals(bins, scored, BINS), totals(bins, right, BINS)
        if self.sums is not None:
            exact = self.sums.sum(axis=0)
            return Calibration(count, hits, exact[:BINS], float(exact[BINS]))
        total = np.bincount(bins, scored * score, BINS).astype(np.float64)
        squared = float(right @ (1 - score) ** 2 + (scored - right) @ score**2)
        return Calibration(count, hits, total, squared) if sweep.complete else None

    def take(self, items: IntArray) -> "ImageScores":
        counts, sweep = self._grid
        whole = self.whole if self.known[items].sum() == self.known.sum() else None
        sums = None if self.sums is None else self.sums[items]
        return ImageScores(
            self.known[items], lambda: (counts.take(items), sweep.thresholds), whole, sums
        )

    def pulls(self, slopes: SlopesOf) -> FloatArray:
        counts, sweep = self._grid
        moves = slopes(self, sweep)
        hits = counts.tp @ np.diff(moves.positive, prepend=0) + counts.fn[:, 0] * moves.unscored
        return np.asarray(hits + counts.fp @ np.diff(moves.negative, prepend=0))

    def by_bin(self, units: IntArray) -> Share:
        counts, sweep = self._grid
        index = locate(sweep.thresholds, True, EDGES)[0]
        above = (each.take(index, 1, mode="clip") for each in (counts.tp, counts.predicted))
        inside = (-np.diff(each * (index < len(sweep.thresholds)), append=0) for each in above)
        return Share.of_clusters(*(sum_by(each, units, units.max() + 1) for each in inside))
