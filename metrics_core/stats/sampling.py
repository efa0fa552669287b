"""Which unlabelled rows are worth labelling, and each one's chance of being drawn."""

import math

import numpy as np
from scipy.special import expit

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.policy import Policy, Zone

# Of the labels: to flagged rows, to the others, and to all alike, where a new kind of miss may be.
FLAGGED, OTHERS, EVENLY = 0.30, 0.45, 0.25
_IGNORED_STRATA = 3
# Scores are often overconfident, so no stratum is taken to be surer than this.
_LEAST_RATE, _MOST_RATE = 1e-4, 0.95


def _as_rates(scores: FloatArray, cuts: list[float]) -> tuple[FloatArray, FloatArray]:
    """The scores and the cuts from 0 to 1, where they are on another scale."""
    values, ends = scores.astype(np.float64), np.array(cuts)
    if values.min() >= 0 and values.max() <= 1:
        return values, ends
    spread = float(np.std([*cuts, *values[np.isfinite(values)][:100_000]])) or 1.0
    return expit(2 * (values - cuts[0]) / spread), expit(2 * (ends - cuts[0]) / spread)


def label_shares(scores: FloatArray, policy: Policy) -> FloatArray:
    """Each row's share of the labels. They sum to 1; a row with no score (NaN) has none."""
    shares, scored = np.zeros(len(scores)), ~np.isnan(scores)
    if not scored.any():
        return shares
    cuts = [cut for cut in (policy.low, policy.threshold) if math.isfinite(cut)] or [0.5]
    rates, ends = _as_rates(scores[scored], cuts)
    zones = Policy(cuts[-1], cuts[0]).zones(scores[scored])
    strata = np.select(
        [zones == Zone.IGNORE, zones == Zone.REVIEW],
        [(rates >= ends[0] / 30).astype(int) + (rates >= ends[0] / 5), _IGNORED_STRATA],
        _IGNORED_STRATA + 1 + (rates >= (1 + ends[-1]) / 2),
    )
    sizes = np.bincount(strata)
    rate = np.clip(np.bincount(strata, rates) / np.maximum(sizes, 1), _LEAST_RATE, _MOST_RATE)
    doubt, each = np.sqrt(rate * (1 - rate)), np.full(len(sizes), EVENLY / len(strata))
    flagged = np.arange(len(sizes)) >= _IGNORED_STRATA
    for side, part in ((flagged, FLAGGED), (~flagged, OTHERS)):
        if sizes[side].any():
            each[side] += part * doubt[side] / (sizes[side] @ doubt[side])
    shares[scored] = each[strata] / (sizes @ each)
    return shares


def chances(shares: FloatArray, size: int) -> FloatArray:
    """In proportion to the shares but at most 1, and summing to `size` if there are enough rows."""
    sure = np.zeros(len(shares), dtype=bool)
    while rest := shares[~sure].sum():
        scaled = np.where(sure, 1.0, shares * (size - np.count_nonzero(sure)) / rest)
        if scaled.max() <= 1:
            return scaled
        sure = scaled >= 1
    return sure.astype(np.float64)


def draw(shares: FloatArray, size: int, seed: int = 0) -> tuple[IntArray, FloatArray]:
    """Rows in a random order, with their chances. A larger draw holds the rows of a smaller one.

    This is Ohlsson's sequential Poisson sampling: the rows with the least of luck over share.
    """
    chance = chances(shares, size)
    luck, order = np.random.default_rng(seed).random((2, len(shares)))
    able = np.flatnonzero(chance)
    rank = np.where(chance[able] == 1, -1, luck[able] / chance[able])
    rows = able[np.argsort(rank, kind="stable")[:size]]
    rows = rows[np.argsort(order[rows])]
    return rows, chance[rows]
