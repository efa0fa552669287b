"""The thresholds at which a target holds with 95% confidence."""

import math
from bisect import bisect_left

import numpy as np

from metrics_core.arrays import ratio
from metrics_core.decide.picker import run_around
from metrics_core.stats.intervals import RISK, Share

# With clusters the walk starts where the evidence is strongest, a choice that has to be paid for.
START_RISK = RISK / 5

Span = tuple[int, int]


def fewest_examples(target: float) -> int:
    """How many trials, all of them right, show that a rate is at least `target`."""
    return math.ceil(math.log(RISK) / math.log(target))


def recall_span(recall: Share, target: float) -> Span | None:
    """Independent rows: every threshold up to the highest that passes an exact binomial test."""

    def fails(index: int) -> bool:
        return bool(Share.of(recall.hits[index], recall.trials[index]).doubt(target) > RISK)

    passing = bisect_left(range(len(recall.hits)), True, key=fails)
    return (0, passing - 1) if passing else None


def specificity_span(specificity: Share, target: float) -> Span | None:
    """The same from the other end: every threshold from the lowest that passes."""
    last = len(specificity.hits) - 1
    span = recall_span(Share(specificity.hits[::-1], specificity.trials[::-1]), target)
    return span and (last - span[1], last)


def precision_span(precision: Share, target: float) -> Span | None:
    """Independent rows: walk down from the top scores, and stop at the first test that fails."""
    testable = int(np.count_nonzero(precision.trials >= fewest_examples(target)))
    hits, trials = precision.hits[:testable], precision.trials[:testable]
    margin = hits / trials - target
    first = int(np.flatnonzero(margin <= 0).max(initial=-1)) + 1
    # Hoeffding's bound settles most thresholds, which spares a million exact tests.
    unsettled = first + np.flatnonzero((2 * trials * margin**2)[first:] < -math.log(RISK))
    failed = unsettled[Share(hits[unsettled], trials[unsettled]).doubt(target) > RISK]
    first = int(failed.max(initial=first - 1)) + 1
    return (first, testable - 1) if first < testable else None


def clustered_span(share: Share, target: float) -> Span | None:
    """Images or groups: the unbroken run of passes around the strongest evidence."""
    doubt = share.doubt(target)
    if doubt.min(initial=1.0) > START_RISK:
        return None
    return run_around(doubt <= RISK, int(np.argmin(doubt)))


def clustered_shortfall(share: Share, target: float) -> float | None:
    """By what factor like data would have to grow to show the target; None if it never would."""
    promising = np.nan_to_num(ratio(share.hits, share.trials)) > target
    for factor in np.geomspace(1.1, 100, 60):
        grown = Share(share.hits[promising] * factor, share.trials[promising] * factor)
        if clustered_span(grown, target):
            return float(factor)
    return None
