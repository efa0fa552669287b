"""Sharing one capacity among all the labels, through one working price of a review."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.decide.evidence import FOLDS, deal
from metrics_core.stats.intervals import Estimate, Share, cluster_cost, cluster_difference

# The most working prices that are tried, and how many times live rates are matched in turn.
_MOST_PRICES, _RAKINGS = 2000, 30


def raked(weights: FloatArray, rates: Sequence[tuple[BoolArray, BoolArray, float]]) -> FloatArray:
    """Reweight the rows to each label's live rate, given the rows with it and without."""
    weights = weights.copy()
    for _ in range(_RAKINGS if len(rates) > 1 else 1):
        for having, lacking, rate in rates:
            positive, negative = weights[having].sum(), weights[lacking].sum()
            if positive and negative:
                weights[having] *= rate * (positive + negative) / positive
                weights[lacking] *= (1 - rate) * (positive + negative) / negative
    return weights


@dataclass(frozen=True, eq=False)
class Units:
    """Totals with 95% limits over some `rows`, which are independent unless they have `groups`."""

    rows: BoolArray
    groups: IntArray | None

    def _summed(self, values: FloatArray) -> tuple[FloatArray, IntArray]:
        if self.groups is None:
            chosen = values[self.rows]
            return chosen, np.broadcast_to(np.int64(1), len(chosen))
        sizes = np.bincount(self.groups, self.rows).astype(np.int64)
        sums = np.bincount(self.groups, values * self.rows).astype(np.float64)
        return sums[sizes > 0], sizes[sizes > 0]

    def total(self, values: FloatArray, step: float, signed: bool = False) -> Estimate[float]:
        """`step` is the price of one mistake. Costs are skewed; differences are `signed`."""
        # In steps, as the square of a price times a volume may overflow.
        size = max(step, float(np.abs(values).max(initial=0))) or 1.0
        by_unit, sizes = self._summed(values / size)
        if len(sizes) < 2:
            return Estimate(float(by_unit.sum()) * size, np.nan, np.nan)
        limits = cluster_difference if signed else cluster_cost
        return Estimate(*(size * each for each in limits(by_unit, sizes, step / size)))

    def share(self, chosen: BoolArray, weights: FloatArray) -> Estimate[float]:
        even = weights * ratio(np.count_nonzero(self.rows), weights.sum())
        hits, trials = (self._summed(each)[0][:, None] for each in (even * chosen, even))
        low, high = Share.of_clusters(hits, trials).limits()
        return Estimate(ratio(hits.sum(), trials.sum()), float(low[0]), float(high[0]))


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each row's highest worth over the labels, held out and as `fitted` on all the rows, and the
    cost of the mistakes that a review of it would spare.
    """

    held_out: FloatArray
    fitted: FloatArray
    spared: FloatArray


@dataclass(frozen=True, eq=False)
class Ration:
    """`price` is the working price; each row is tested `by_row` at one chosen without its truth.

    It is infinite where no review is worth adding to those that are sent at any price.
    """

    price: float
    by_row: FloatArray
    reviewed: BoolArray


class Search:
    """Sums by fold and by working price, from which the choice for any capacity is a look-up."""

    def __init__(
        self, ranking: Ranking, weights: FloatArray, price: float, groups: IntArray | None
    ) -> None:
        self._worth = worth = ranking.held_out
        self._prices, self._usual = _working_prices(ranking.fitted, price)
        self._folds = _folds(ranking, groups)
        self.gains = ranking.spared - price * weights
        gains = self.gains / (np.abs(self.gains).max(initial=0) or 1.0)
        self._saved, self._squares, loads = self._sums(worth, gains, gains**2, weights)
        # The bands themselves must fit too, or the load in use would show as over capacity.
        self._loads = np.maximum(loads, self._sums(ranking.fitted, weights)[0])[:, FOLDS]

    def _sums(self, worth: FloatArray, *amounts: FloatArray) -> list[FloatArray]:
        """Prices by folds: over the rows worth that price, without that fold and last with all."""
        count = len(self._prices)
        cells = FOLDS * np.searchsorted(-self._prices, -worth) + self._folds
        tables = (np.bincount(cells, each, FOLDS * (count + 1)) for each in amounts)
        by_fold = (table.reshape(-1, FOLDS)[:count].cumsum(axis=0) for table in tables)
        return [each.sum(axis=1)[:, None] - np.pad(each, ((0, 0), (0, 1))) for each in by_fold]

    def within(self, capacity: float | None) -> Ration:
        """The true price stands, unless another saves a standard error more or it does not fit."""
        fitting = self._loads <= (np.inf if capacity is None else capacity * (1 + 1e-12))
        last, folds = max(int(np.count_nonzero(fitting)) - 1, 0), np.arange(FOLDS + 1)
        usual, best = min(self._usual, last), self._saved[: last + 1].argmax(axis=0)
        gained = self._saved[best, folds] - self._saved[usual]
        noise = np.sqrt(np.abs(self._squares[best, folds] - self._squares[usual]))
        chosen = np.where(gained > noise, best, usual)
        if not chosen[FOLDS] or not self._pays(chosen[:FOLDS]):
            chosen[:] = 0
        by_row = self._prices[chosen][self._folds]
        return Ration(float(self._prices[chosen[FOLDS]]), by_row, self._worth >= by_row)

    def _pays(self, chosen: IntArray) -> bool:
        added = self._saved - self._saved[0]
        return bool((added[chosen, FOLDS] - added[chosen, np.arange(FOLDS)]).sum() > 1e-9)


def _working_prices(fitted: FloatArray, price: float) -> tuple[FloatArray, int]:
    """Descending from infinity, with each between two rows' worths; and the true price's place."""
    worths = np.unique(fitted[np.isfinite(fitted) & (fitted > 0)])[::-1]
    between = np.append(np.inf, (worths + np.append(worths[1:], 0)) / 2)
    usual = int(np.count_nonzero(worths >= price))
    if usual and price:
        between[usual] = price
    ranks = np.geomspace(1, max(len(worths), 1), _MOST_PRICES).round().astype(np.int64)
    kept = np.union1d([0, usual], ranks[ranks <= len(worths)])
    return between[kept], int(np.searchsorted(kept, usual))


def _folds(ranking: Ranking, groups: IntArray | None) -> IntArray:
    """Rows are dealt in order of worth, so their order in a file cannot matter."""
    if groups is not None:
        return deal(np.zeros(groups.max(initial=-1) + 1, dtype=bool))[groups].astype(np.int64)
    order = np.lexsort((ranking.spared, ranking.held_out))
    folds = np.empty(len(order), dtype=np.int64)
    folds[order] = deal(np.zeros(len(order), dtype=bool))
    return folds
