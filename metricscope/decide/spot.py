"""The figures that a decision is held to, from rows or images whose truth is known.

A decision records them and a check finds them again, so both come from here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, sum_by
from metrics_core.confusion import Outcomes
from metrics_core.decide.pricing import class_weights
from metrics_core.decide.top_class import TopClass
from metrics_core.measures import F1, IOU, PRECISION, RECALL, SPECIFICITY, Needs
from metrics_core.policy import EVERYTHING, NOTHING, Policy, Zone, Zones
from metrics_core.stats.spot_check import (
    CELLS,
    Finding,
    Spot,
    cluster_mean,
    cluster_rate,
    zone_weights,
)
from metricscope.decide.single_choice import is_on, review_price
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study

RATES = {measure.key: measure for measure in (PRECISION, RECALL, SPECIFICITY, F1, IOU)}
ByLabel = Mapping[str, FloatArray]


def measures_for(label: str, settings: Settings) -> list[str]:
    """Those that are always shown, and the one that its goal is about."""
    if label == TOP_CLASS:
        return ["precision", "cost"]
    kind, usual = settings.label(label).goal.kind, ["precision", "recall", "cost"]
    return [*usual, kind] if kind in RATES and kind not in usual else usual


@dataclass(frozen=True, eq=False)
class Lane:
    """The zones of one label's rows. `fee` is its part of the price of a review, on average."""

    zones: Zones
    scored: BoolArray
    possible: BoolArray
    fee: float = 0.0

    @property
    def sizes(self) -> IntArray:
        return np.bincount(self.zones[self.scored], minlength=len(Zone))


class Routing:
    """What a model's policies do with these scores."""

    def __init__(self, scores: ByLabel, model: str, settings: Settings) -> None:
        self._scores, self._price = scores, settings.review.price or 0.0
        self.top = TopClass.of([*scores.values()]) if settings.single_choice else None
        self.policies = settings.policies_of(model, [TOP_CLASS] if self.top else scores)
        if self.top:
            self.policies[TOP_CLASS] = deferring(self.policies[TOP_CLASS])
        self.banded = [name for name, each in self.policies.items() if each.review is not None]
        self.senders = np.zeros(len(next(iter(scores.values()))), dtype=np.int32)
        for label in self.banded:
            self.senders += self.lane(label).zones == Zone.REVIEW

    def scores(self, label: str) -> FloatArray:
        return self.top.score if self.top else self._scores[label]

    def lane(self, label: str) -> Lane:
        """By the label's own policy, which is what a promise is about."""
        policy, scores = self.policies[label], self.scores(label)
        return Lane(policy.zones(scores), ~np.isnan(scores), possible_zones(policy))

    def priced_lane(self, label: str) -> Lane:
        """For its cost: a row that any label sends is settled for all, and the senders pay."""
        own, reviewed = self.lane(label), self.senders > 0
        paid = (1 / self.senders[own.zones == Zone.REVIEW]).sum() * self._price
        return Lane(
            np.where(reviewed, np.int8(Zone.REVIEW), own.zones),
            own.scored,
            own.possible | np.array([False, bool(self.banded), False]),
            float(paid / max(np.count_nonzero(reviewed & own.scored), 1)),
        )

    def truth(self, label: str, marks: ByLabel) -> FloatArray:
        """1, 0 or NaN, as `marks` are. Of a single choice: whether the top class is right."""
        unknown = np.full(len(self.senders), np.nan)
        if self.top is None:
            return marks.get(label, unknown)
        table = np.stack([marks.get(name, unknown) for name in self._scores])
        own = table[self.top.number, np.arange(len(unknown))]
        return np.where(np.isnan(own) & (table == 1).any(axis=0), 0, own)


def deferring(policy: Policy) -> Policy:
    """A single choice sends to a person whatever it does not accept."""
    return Policy(policy.threshold, EVERYTHING)


def possible_zones(policy: Policy) -> BoolArray:
    ignores, acts = policy.low != EVERYTHING, policy.threshold != NOTHING
    return np.array([ignores, policy.review is not None, acts])


def cell_weights(
    measure: str, label: str, settings: Settings, fee: float = 0.0
) -> tuple[FloatArray, FloatArray]:
    """What a row in each cell adds to the top and to the bottom of a figure.

    Recall counts what reaches a person as caught; the other rates are of what is acted on.
    """
    if measure == "cost":
        prices, slips = settings.costs(label), 1 - settings.review.accuracy
        reviewed = [fee + slips * prices.false_alarm, fee + slips * prices.miss]
        if label == TOP_CLASS:  # A deferral costs the same whether or not the model was right.
            reviewed = [review_price(settings) + slips * prices.false_alarm] * 2
        return np.array([[0, prices.miss], reviewed, [prices.false_alarm, 0]]), np.ones(CELLS)
    yes, true = np.array([[0], [measure == "recall"], [1]], dtype=np.float64), np.array([0, 1])
    cells: Any = Outcomes(yes * true, yes * (1 - true), (1 - yes) * true, (1 - yes) * (1 - true))
    hits, trials = RATES[measure].parts(cells)
    return hits, trials


@dataclass(frozen=True, eq=False)
class Known:
    """One label's `truth` (NaN if it has none) in rows that each stand for `weights` others."""

    routing: Routing
    truth: FloatArray
    weights: FloatArray
    groups: IntArray | None = None


def row_findings(
    label: str, settings: Settings, known: Known, live: Routing | None = None
) -> dict[str, Finding]:
    """For the `live` rows, of which the known ones are a sample. A cost is one row's."""
    found = {}
    for measure in measures_for(label, settings):
        lane_of = Routing.priced_lane if measure == "cost" else Routing.lane
        lane, whole = lane_of(known.routing, label), lane_of(live, label) if live else None
        parts = cell_weights(measure, label, settings, (whole or lane).fee)
        found[measure] = _find(parts, lane, whole, known, is_rate=measure != "cost")
    return found


def _find(
    parts: tuple[FloatArray, FloatArray],
    lane: Lane,
    whole: Lane | None,
    known: Known,
    is_rate: bool,
) -> Finding:
    rows = lane.scored & ~np.isnan(known.truth)
    zones, true, weights = lane.zones[rows], known.truth[rows] == 1, known.weights[rows]
    sizes = np.bincount(zones, weights, len(Zone))
    if whole is not None:
        sizes = np.maximum(whole.sizes, np.bincount(zones, minlength=len(Zone)))
    finding = Spot.of(sizes, lane.possible, zones, true, weights).find(*parts)
    if known.groups is None:
        return finding
    units = known.groups[rows]
    members = np.bincount(units)
    if members.max(initial=0) <= 1:
        return finding
    each = zone_weights(sizes, zones, weights)
    hits, trials = (
        sum_by(each * part[zones, true.astype(int)], units, len(members))[members > 0]
        for part in parts
    )
    step, room = float(parts[0][lane.possible].max()), sizes.sum() / len(units)
    if is_rate:
        return finding.widened_by(cluster_rate(hits, trials, room))
    return finding.widened_by(cluster_mean(hits, trials, step, room))


def image_findings(study: Study, model: str, label: str, settings: Settings) -> dict[str, Finding]:
    """A cost is one image's, and so is what is `flagged`."""
    policy, prices = settings.policy(model, label), settings.costs(label)
    counts, units = study.item_counts(model, label, policy, settings.unit), study.item_units()

    def by_unit(values: Any) -> FloatArray:
        numbers = np.unique(units[counts.known], return_inverse=True)[1]
        return np.asarray(np.bincount(numbers, values[counts.known]), dtype=np.float64)

    step = max(policy.at_stake(prices.false_alarm, prices.miss, counts))
    costs, images = counts.fp * prices.false_alarm + counts.fn * prices.miss, by_unit(counts.known)
    found = {
        "cost": cluster_mean(by_unit(costs), images, step),
        "flagged": cluster_mean(by_unit(counts.predicted), images, policy.threshold != NOTHING),
    }
    for key in measures_for(label, settings):
        measure = study.overlap if key == "iou" else RATES.get(key)
        if measure and measure.needs in study.has | Needs.NOTHING:
            own = study.item_counts(model, label, policy, study.unit_for(measure, settings.unit))
            hits, trials = map(by_unit, measure.parts(own))
            found[key] = cluster_rate(hits, trials)
    return found


def measured(study: Study, model: str, settings: Settings) -> dict[str, dict[str, Any]]:
    """By label, each figure with its limits, where a decision's counts alone cannot give them."""
    if not study.item_scores(model):
        found = {label: image_findings(study, model, label, settings) for label in study.labels}
    elif study.clustered or settings.has_band(model, study.labels):
        chosen = replace(settings, single_choice=is_on(study, settings))
        found = _study_findings(study, model, chosen)
    else:
        return {}
    return {
        label: {key: finding.estimate._asdict() for key, finding in each.items()}
        for label, each in found.items()
    }


def _study_findings(study: Study, model: str, settings: Settings) -> dict[str, dict[str, Finding]]:
    scores, found = study.item_scores(model), {}
    routing = Routing({label: scores[label] for label in study.labels}, model, settings)
    for label in routing.policies:
        names = study.labels if routing.top else [label]
        marks = {name: study.presence(model, name, "objects") for name in names}
        truth, weights = routing.truth(label, marks), np.ones(len(study.ids))
        if not routing.top:
            totals = study.counts(model, label, Policy(NOTHING))
            weights = np.where(truth == 1, *class_weights(totals, settings.label(label).prevalence))
        known = Known(routing, truth, weights, study.groups())
        found[label] = row_findings(label, settings, known)
    return found
