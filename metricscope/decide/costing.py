"""What each row is expected to cost, for a day at the live rates, when people review some."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import cast

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray, ratio
from metrics_core.decide.bands import Folds, passes
from metrics_core.decide.picker import Prices
from metrics_core.decide.queue import Handled, Queue
from metrics_core.decide.rationing import Units, raked
from metrics_core.decide.rows import RowEvidence
from metricscope.decide.advising import live_weights
from metricscope.decide.workload import even_weights, handled, scored_rows, sent_rows
from metricscope.project.settings import Settings
from metricscope.study.base import Study


def folds_of(study: Study, model: str, label: str) -> Folds:
    """The folds on which the label's threshold is cross-validated."""
    return study.remember(
        ("folds", model, label), lambda: cast(RowEvidence, study.evidence(model, label)).row_folds()
    )


@dataclass(frozen=True, eq=False)
class Costing:
    """Only the rows that the `rival` model has too are priced. It may be the model itself."""

    study: Study
    model: str
    settings: Settings
    rival: str

    def known(self, label: str) -> BoolArray:
        return self.study.known(self.model, label) & self.study.known(self.rival, label)

    @cached_property
    def units(self) -> Units:
        rows = scored_rows(self.study, self.model) & scored_rows(self.study, self.rival)
        return Units(rows, self.study.groups())

    @cached_property
    def weights(self) -> FloatArray:
        """The live rows that each row stands for."""
        rates = []
        for label in self.study.labels:
            if (rate := self.settings.label(label).prevalence) is not None:
                true = self.study.presence(self.model, label, "objects")
                rates.append((true == 1, true == 0, rate))
        return raked(even_weights(self.units.rows, self.settings), rates)

    def reviewed_share(self) -> float:
        """Of the live rows, those that the bands in use would send."""
        study, model = self.study, self.model
        policies = self.settings.policies_of(model, study.labels)
        sent = {label: sent_rows(study, model, label, each) for label, each in policies.items()}
        return float(ratio(self.queue(sent).load, self.weights.sum()))

    def prices(self, label: str) -> Prices:
        costs = self.settings.costs(label)
        positive, negative = live_weights(self.study, self.model, label, self.settings)
        scale = costs.scale(int(np.count_nonzero(self.known(label))) or 1)
        return Prices(costs.false_alarm * negative * scale, costs.miss * positive * scale)

    def step(self, label: str) -> float:
        """The price of the label's dearer mistake."""
        return float(max(astuple(self.prices(label))))

    def handled(self, label: str, thresholds: FloatArray) -> Handled:
        """`thresholds` has one for each fold, and last that for the rows in none."""
        study, model = self.study, self.model
        folds = folds_of(study, model, label) if (thresholds != thresholds[0]).any() else None
        flagged = passes(study.item_scores(model)[label], thresholds, folds)
        return handled(study, model, label, self.known(label), flagged, self.prices(label))

    def queue(self, sent: Mapping[str, IntArray]) -> Queue:
        team = self.settings.review
        return Queue.of(sent.values(), self.weights, team.price or 0.0, team.accuracy)
