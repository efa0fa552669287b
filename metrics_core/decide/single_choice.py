"""One class a row: its top class is accepted, or the row is deferred to a person.

That is a sweep, in which the score is the top class's and the truth is whether that is right.
"""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import FloatArray
from metrics_core.confusion import Confusion, Counts
from metrics_core.decide import goals
from metrics_core.decide.advice import pursue, settle
from metrics_core.decide.evidence import FOLDS, Evidence
from metrics_core.decide.goals import Choice, Refusal
from metrics_core.decide.picker import Prices, between
from metrics_core.decide.pricing import Pricing
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metrics_core.stats.intervals import Estimate


@dataclass(frozen=True)
class Acceptance:
    """A threshold for the top class, with its cross-validated cost and counts.

    In `held_out`, tp and fp are accepted and right or wrong, and fn are deferred. `refused` says
    why an accuracy cannot be promised; the threshold is then that of the lowest cost. It is
    `rationed` if a higher one would cost less, but would defer too many rows.
    """

    threshold: float
    cost: Estimate[float]
    held_out: Confusion
    refused: Refusal | None = None
    rationed: bool = False


def as_deferred(counts: Counts) -> Counts:
    """From the sweep's counts to right, wrong and deferred."""
    assert counts.tn is not None
    return Counts(counts.tp, counts.fp, counts.fn + counts.tn, 0 * counts.tn)


def accept(
    evidence: Evidence, wrong: float, deferral: float, accuracy: float | None, room: float
) -> Acceptance:
    """By the price of a wrong class and of a deferral, or by a promised `accuracy`.

    Only a promise may defer more than `room` rows.
    """
    promise = None if accuracy is None else goals.with_precision(evidence, accuracy, None)
    rationed = False
    if isinstance(promise, Choice):
        threshold, by_fold = settle(Pricing(evidence, Prices(1, 1), False), promise, False)
    else:
        threshold, by_fold = _cheapest(evidence, wrong, deferral)
        sweep = evidence.sweep
        fitting = int(np.count_nonzero(evidence.items - sweep.predicted <= room))
        most = between(sweep, fitting - 1) if room < evidence.items else NOTHING
        rationed = evidence.items - evidence.at(threshold).predicted > room
        threshold, by_fold = min(threshold, most), np.minimum(by_fold, most)
    counts = as_deferred(evidence.unit_counts(by_fold))
    cost = Pricing(evidence, Prices(wrong, deferral), False).cost(counts, Policy(threshold))
    refused = promise if isinstance(promise, Refusal) else None
    return Acceptance(threshold, cost, counts.total(), refused, rationed)


def _cheapest(evidence: Evidence, wrong: float, deferral: float) -> tuple[float, FloatArray]:
    """Accepting saves a deferral, so a wrong class costs the difference."""
    all_right = evidence.at(NOTHING).positives == evidence.items
    if deferral >= wrong or all_right:
        return EVERYTHING, np.full(FOLDS, EVERYTHING)
    pricing = Pricing(evidence, Prices(wrong - deferral, deferral), False)
    choice = pursue(pricing, "cost", None, None, 1.0, 0)
    if isinstance(choice, Refusal):
        return pricing.baseline(), np.full(FOLDS, pricing.baseline())
    return settle(pricing, choice, must_pay=True)
