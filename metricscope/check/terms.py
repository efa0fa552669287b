"""What a decision promised for one model, and the figures that it recorded."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray, ratio
from metrics_core.confusion import Confusion
from metrics_core.decide.advice import PROMISES
from metrics_core.decide.pricing import class_weights
from metrics_core.policy import Policy
from metrics_core.stats.intervals import Estimate, Share
from metrics_core.stats.spot_check import Spot, share_finding
from metricscope.decide.record import Decision
from metricscope.decide.spot import RATES, cell_weights, deferring, measures_for, possible_zones
from metricscope.formatting import plural
from metricscope.project.settings import TOP_CLASS, Goal, Settings
from metricscope.readers.groups import NO_GROUP

UNKNOWN = Estimate(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Term:
    """That a measure is at least its `limit`, or else at most. NaN is a limit that is not known.

    A goal with no target of its own is held to the range that the decision `recorded`.
    """

    measure: str
    limit: float
    at_least: bool
    recorded: bool = False


@dataclass(frozen=True, eq=False)
class Terms:
    """Costs and what is flagged are a day's or, with no volume, for the items that were priced."""

    decision: Decision
    model: str

    @cached_property
    def settings(self) -> Settings:
        return self.decision.settings()

    @property
    def of_rows(self) -> bool:
        return self.decision.of_rows

    @property
    def noun(self) -> str:
        return "row" if self.of_rows else "image"

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that need a score, and that a person gives to a row."""
        return tuple(self.decision.document["labels"])

    @property
    def judged(self) -> tuple[str, ...]:
        """Those that get a verdict."""
        return (TOP_CLASS,) if self.settings.single_choice else self.labels

    @property
    def needs_truth(self) -> bool:
        """How many rows are flagged can be told from the scores alone."""
        goals = {self.settings.label(label).goal.kind for label in self.judged}
        return not self.of_rows or self.settings.single_choice or goals != {"capacity"}

    def policy(self, label: str) -> Policy:
        policy = self.settings.policy(self.model, label)
        return deferring(policy) if label == TOP_CLASS else policy

    def entry(self, label: str) -> Mapping[str, Any]:
        document = self.decision.document
        if label == TOP_CLASS:
            return dict(document["single_choice"]["models"][self.model])
        return dict(document["models"][self.model][label])

    def counts(self, label: str, key: str = "counts") -> Confusion | None:
        stored = _part(self.entry(label), key)
        tp, fp, fn, tn = (_number(stored.get(cell)) for cell in ("tp", "fp", "fn", "tn"))
        if math.isnan(tp + fp + fn):
            return None
        return Confusion(int(tp), int(fp), int(fn), None if math.isnan(tn) else int(tn))

    def items(self, label: str | None = None) -> int:
        """How many the decision was made on."""
        stored = self.cells(label) if label else None
        items = stored[0].sum() if stored else _number(self.decision.document.get("items"))
        return int(items) if items >= 1 else 1

    def scale(self, label: str | None = None) -> float:
        return self.settings.volume or self.items(label)

    def period(self, label: str | None = None) -> str:
        return "a day" if self.settings.volume else f"per {plural(self.items(label), self.noun)}"

    def cells(self, label: str) -> tuple[FloatArray, FloatArray] | None:
        """The rows by zone and truth, and what one of each truth stands for at the live rate."""
        if label == TOP_CLASS:
            stored = map(self.entry(label).get, ("deferred", "wrong", "right"))
            deferred, wrong, right = map(_number, stored)
            known = np.array([[0, 0], [deferred, 0], [wrong, right]])
            return None if np.isnan(known).any() else (known, np.ones(2))
        high = self.counts(label)
        if high is None or high.tn is None or not self.of_rows:
            return None
        low = high if self.policy(label).review is None else self.counts(label, "counts_at_low")
        if low is None or low.tn is None or low.tp < high.tp or low.fp < high.fp:
            return None
        cells = [[low.tn, low.fn], [low.fp - high.fp, low.tp - high.tp], [high.fp, high.tp]]
        positive, negative = class_weights(high, self.settings.label(label).prevalence)
        return np.array(cells, dtype=np.float64), np.array([negative, positive])

    @property
    def reviewed_share(self) -> float:
        """Of the rows, at the live rates, those that any label sent; NaN if not recorded."""
        if self.settings.single_choice:
            return 1 - _number(self.entry(TOP_CLASS).get("share"))
        load = _part(self.decision.document, "workload", self.model)
        return _number(load.get("live_share", load.get("share")))

    def recorded(self, label: str) -> dict[str, Estimate[float]]:
        """The figures on the data that it was made on, under the policy in use."""
        figures = self._from_rows(label) if self.of_rows else self._from_image_counts(label)
        for key in (measured := _part(self.entry(label), "measured")):
            figures[key] = _estimate(*map(_part(measured, key).get, Estimate._fields))
        for key in figures.keys() & {"cost", "flagged"}:
            figures[key] = Estimate(*(each * self.scale(label) for each in figures[key]))
        if not math.isnan((advised := self._advised_cost(label)).high):
            if self._follows_advice(label):
                figures["cost"] = advised
            elif "cost" in figures and self._hides_clusters(label):
                figures["cost"] = _as_loose(figures["cost"], advised)
        return figures

    def promised(self, label: str, recorded: Mapping[str, Estimate[float]]) -> list[Term]:
        goal = self.settings.label(label).goal
        if label == TOP_CLASS and goal.kind != "precision":
            goal = Goal()
        if goal.kind in PROMISES:
            targets = {goal.kind: goal.target, "recall": goal.recall or goal.target}
            named = [goal.kind] if goal.recall is None else [goal.kind, "recall"]
            return [Term(name, targets[name] or math.nan, at_least=True) for name in named]
        if goal.kind == "capacity":
            return [Term("flagged", goal.target or math.nan, at_least=False)]
        figure, at_least = recorded.get(goal.kind, UNKNOWN), goal.kind != "cost"
        return [Term(goal.kind, figure.low if at_least else figure.high, at_least, recorded=True)]

    def _from_rows(self, label: str) -> dict[str, Estimate[float]]:
        if (stored := self.cells(label)) is None:
            return {}
        spot = Spot.of_counts(*stored, possible_zones(self.policy(label)))
        fee = self.settings.review.price or 0.0
        figures = {
            key: spot.find(*cell_weights(key, label, self.settings, fee)).estimate
            for key in measures_for(label, self.settings)
        }
        flagged = Share.of(spot.sizes[-1], spot.sizes.sum())
        share = float(ratio(flagged.hits, flagged.trials))
        return {**figures, "flagged": share_finding(share, flagged).estimate}

    def _from_image_counts(self, label: str) -> dict[str, Estimate[float]]:
        """An older file has only totals, so a whole image is taken as one trial."""
        if (counts := self.counts(label)) is None:
            return {}
        items, figures = self.items(), {}
        of_pixels = counts.tn is not None
        for key in RATES.keys() - (() if of_pixels else ("iou", "specificity")):
            hits, trials = RATES[key].parts(counts)
            value, worth = float(ratio(hits, trials)), min(trials, items)
            figures[key] = share_finding(value, Share.of(value * worth, worth)).estimate
        prices = self.settings.costs(label)
        cost = (counts.fp * prices.false_alarm + counts.fn * prices.miss) / items
        flagged = Estimate(counts.predicted / items, math.nan, math.nan)
        return {**figures, "cost": Estimate(cost, math.nan, math.nan), "flagged": flagged}

    def _advised_cost(self, label: str) -> Estimate[float]:
        advice = _part(self.entry(label), "recommended")
        return _estimate(*map(advice.get, ("cost", "cost_low", "cost_high")))

    def _follows_advice(self, label: str) -> bool:
        """With a band anywhere, one label's cost depends on the policies of all."""
        return self._as_advised[label] and (not self._reviews or all(self._as_advised.values()))

    @cached_property
    def _as_advised(self) -> dict[str, bool]:
        def same(entry: Mapping[str, Any]) -> bool:
            beside = {key: entry.get(f"recommended_{key}") for key in ("review", "recipe")}
            advice = {**_part(entry, "recommended"), **beside}
            keys = ("action", "threshold", "review", "recipe")
            return all(advice.get(key) == entry.get(key) for key in keys)

        return {label: same(self.entry(label)) for label in self.judged}

    @cached_property
    def _reviews(self) -> bool:
        entries = [self.entry(label) for label in self.judged]
        return any(e.get("review") or e.get("recommended_review") for e in entries)

    def _hides_clusters(self, label: str) -> bool:
        """Whether an older file's counts are of things that are not independent."""
        grouped = not self.of_rows or self.decision.choices.get("group", NO_GROUP) != NO_GROUP
        return grouped and "measured" not in self.entry(label)


def _part(stored: Any, *keys: str) -> Mapping[str, Any]:
    """Recorded figures are outside the schema, so what is absent or damaged is just not known."""
    for key in keys:
        stored = stored.get(key) if isinstance(stored, Mapping) else None
    return stored if isinstance(stored, Mapping) else {}


def _number(stored: object) -> float:
    return float(stored) if isinstance(stored, int | float) and stored >= 0 else math.nan


def _estimate(*stored: object) -> Estimate[float]:
    return Estimate(*map(_number, stored))


def _as_loose(own: Estimate[float], advised: Estimate[float]) -> Estimate[float]:
    """With at least the recommended cost's margins, grown as a count's would be."""
    growth = math.sqrt(max(own.value / advised.value, 1)) if advised.value else 1.0
    low, high = (own.value + (end - advised.value) * growth for end in advised[1:])
    return Estimate(own.value, max(float(np.fmin(low, own.low)), 0), float(np.fmax(high, own.high)))
