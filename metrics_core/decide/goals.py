"""How each goal chooses its threshold, on the whole file and on each training fold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, as_written, ratio
from metrics_core.decide import targets
from metrics_core.decide.evidence import Evidence
from metrics_core.decide.picker import Prices, pick_lowest, pick_scored, position
from metrics_core.decide.pricing import class_weights
from metrics_core.measures import F1, SPECIFICITY, CountMeasure, Needs
from metrics_core.policy import EVERYTHING, NOTHING
from metrics_core.stats.intervals import Share
from metrics_core.sweep import Sweep

Obstacle = Literal[
    "no_positives",
    "no_negatives",
    "one_unit",
    "too_few",
    "unmet",
    "rarer_live",
    "hidden_positives",
    "unmeasurable",
]
Walk = Callable[[Share, float], targets.Span | None]


@dataclass(frozen=True)
class Choice:
    """`refit` makes the same choice without one fold."""

    threshold: float
    refit: Callable[[int], float]
    guaranteed: tuple[float, float] | None = None


@dataclass(frozen=True)
class Refusal:
    """`needed` more examples would lift it, where that can be told."""

    obstacle: Obstacle
    needed: int = 0


def _tidied(evidence: Evidence, pick: Callable[[int | None], float]) -> Choice:
    threshold = pick(None)
    if math.isfinite(threshold) or threshold not in evidence.trivial:
        threshold = evidence.tidy(threshold, *evidence.scale.around(threshold))
    return Choice(threshold, pick)


def _cheapest(evidence: Evidence, fold: int | None, prices: Prices) -> float:
    sweep = evidence.training(fold)
    if evidence.scored:
        return pick_scored(sweep, evidence.scale, evidence.fit(fold), prices)
    return pick_lowest(sweep, prices.curve(sweep))


def lowest_cost(evidence: Evidence, prices: Prices) -> Choice:
    return _tidied(evidence, lambda fold: _cheapest(evidence, fold, prices))


def best_f1(evidence: Evidence, prevalence: float | None) -> Choice:
    """F1 peaks at F where cost is lowest with a false alarm priced F and a miss 2 - F."""
    positive, negative = class_weights(evidence.at(NOTHING), prevalence)

    def pick(fold: int | None) -> float:
        sweep = evidence.training(fold)
        wrong = sweep.fp * negative / positive + sweep.fn
        best = float(np.nan_to_num(ratio(2 * sweep.tp, 2 * sweep.tp + wrong)).max(initial=0))
        return _cheapest(evidence, fold, Prices(best * negative, (2 - best) * positive))

    return _tidied(evidence, pick)


def well_matched(matches: IntArray) -> BoolArray:
    """Where a detector keeps half its matches; beyond that its IoU rests on a few sure boxes."""
    return 2 * matches >= int(matches.max(initial=0))


def highest(evidence: Evidence, measure: CountMeasure) -> Choice:
    if measure is F1:
        return best_f1(evidence, None)
    sweep = evidence.training()

    def pick(fold: int | None) -> float:
        values = np.nan_to_num(evidence.curve(measure, fold))
        if evidence.scored and Needs.NEGATIVES not in measure.needs:
            values = np.where(well_matched(evidence.training(fold).tp), values, 0)
        return pick_lowest(sweep, -values) if len(values) else NOTHING

    return _tidied(evidence, pick)


def _best_allowed(sweep: Sweep, allowed: BoolArray, merit: IntArray, otherwise: float) -> float:
    """The lowest of the allowed thresholds that have the most merit."""
    if not allowed.any():
        return otherwise
    return as_written(sweep.thresholds[allowed][np.argmax(merit[allowed])])


def within_capacity(evidence: Evidence, most: float, prevalence: float | None) -> Choice | Refusal:
    """Catch as many as possible while flagging at most `most`, on the scale of the file."""
    positive, negative = class_weights(evidence.at(NOTHING), prevalence)

    def pick(sweep: Sweep, share: float) -> float:
        flagged: FloatArray = sweep.tp * positive + sweep.fp * negative
        return _best_allowed(sweep, flagged <= most * share * (1 + 1e-12), sweep.tp, NOTHING)

    threshold = pick(evidence.sweep, 1.0)
    if threshold == NOTHING or not evidence.at(threshold).tp:
        return Refusal("unmet")
    kept = 1 - evidence.fold_items / evidence.items
    return Choice(threshold, lambda fold: pick(evidence.training(fold), kept[fold]))


def _span(
    evidence: Evidence, share: Share, find: Walk, cases: int, target: float
) -> targets.Span | Refusal:
    """`find` serves independent rows, of which `cases` can show the rate."""
    if evidence.sizes is not None:
        if span := targets.clustered_span(share, target):
            return span
        if factor := targets.clustered_shortfall(share, target):
            return Refusal("too_few", math.ceil(evidence.examples * (factor - 1)))
        return Refusal("unmet")
    lacking = targets.fewest_examples(target) - cases
    if lacking > 0:
        return Refusal("too_few", lacking)
    return find(share, target) or Refusal("unmet")


def with_recall(evidence: Evidence, target: float) -> Choice | Refusal:
    positives = evidence.at(NOTHING).positives
    span = _span(evidence, evidence.rates().recall, targets.recall_span, positives, target)
    if isinstance(span, Refusal):
        return span
    whole, (first, last) = evidence.sweep, span
    threshold, reached = as_written(whole.thresholds[last]), whole.take(last).recall

    def refit(fold: int) -> float:
        sweep = evidence.training(fold)
        allowed = sweep.recall >= reached
        return _best_allowed(sweep, allowed, np.arange(len(allowed)), threshold)

    low = as_written(whole.thresholds[first]) if first else EVERYTHING
    return Choice(threshold, refit, (low, threshold))


def with_specificity(evidence: Evidence, target: float) -> Choice | Refusal:
    """The most caught while the promise holds. For masks it is about pixels, whatever is priced."""
    if (share := evidence.specificity()) is None:
        return Refusal("unmeasurable")
    span = _span(evidence, share, targets.specificity_span, evidence.at(NOTHING).tn or 0, target)
    if isinstance(span, Refusal):
        return span
    whole, (first, last) = evidence.sweep, span
    threshold, reached = (
        as_written(whole.thresholds[first]),
        share.hits[first] / share.trials[first],
    )
    if not whole.tp[first]:
        return Refusal("unmet")

    def refit(fold: int) -> float:
        allowed = evidence.curve(SPECIFICITY, fold) >= reached
        return _best_allowed(
            evidence.training(fold), allowed, np.zeros(len(allowed), int), threshold
        )

    high = NOTHING if last == len(whole.thresholds) - 1 else as_written(whole.thresholds[last])
    return Choice(threshold, refit, (threshold, high))


def with_precision(evidence: Evidence, target: float, prevalence: float | None) -> Choice | Refusal:
    """A live rate just under the file's raises the bar; one clearly under it voids the claim."""
    totals = evidence.at(NOTHING)
    positive, negative = class_weights(totals, prevalence)
    if prevalence is not None and positive < negative:
        if prevalence < Share.of(totals.positives, evidence.items).limits()[0]:
            return Refusal("rarer_live")
        target = target * negative / (target * negative + (1 - target) * positive)
    span = _span(
        evidence, evidence.rates().precision, targets.precision_span, totals.positives, target
    )
    if isinstance(span, Refusal):
        return span
    whole, (first, last) = evidence.sweep, span
    best = first + int(np.argmax(whole.tp[first : last + 1]))
    threshold, reached = as_written(whole.thresholds[best]), whole.take(best).precision

    def refit(fold: int) -> float:
        sweep = evidence.training(fold)
        return _best_allowed(sweep, sweep.precision >= reached, sweep.tp, threshold)

    return Choice(
        threshold, refit, (as_written(whole.thresholds[first]), as_written(whole.thresholds[last]))
    )


def as_action(evidence: Evidence, threshold: float) -> float:
    """A threshold beyond every score, as the trivial choice that it amounts to."""
    sweep = evidence.training()
    index = position(sweep, threshold)
    if not sweep.predicted[index:].any():
        return NOTHING
    return EVERYTHING if index == 0 and EVERYTHING in evidence.trivial else threshold
