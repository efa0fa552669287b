"""What all the labels cost together, under the recommendations and under simpler policies."""

import math
from dataclasses import dataclass

from metrics_core.decide.pricing import class_weights
from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Settings
from metricscope.study.base import Study


@dataclass(frozen=True)
class Totals:
    """`unadvised` labels have no advice for their goal: they are priced at their fallback or, with
    none, at their current threshold.

    In `current`, a label at its recommended threshold has its cross-validated cost.
    `low` and `high` add up the labels' limits, which holds however their mistakes are related.
    """

    recommended: float
    low: float
    high: float
    current: float
    half: float
    nothing: float
    everything: float
    unadvised: tuple[str, ...]

    def named(self) -> list[tuple[str, float]]:
        return [
            ("Recommended", self.recommended),
            ("Thresholds in use", self.current),
            ("Threshold 0.5", self.half),
            ("Flag nothing", self.nothing),
            ("Flag everything", self.everything),
        ]


def cost_at(study: Study, model: str, label: str, threshold: float, settings: Settings) -> float:
    """The cost on the file at one threshold, reweighted to the live prevalence if there is one."""
    counts = study.counts(model, label, Policy(threshold), settings.unit)
    items = study.item_total(model, label)
    positive, negative = class_weights(counts, study.live_rate(settings.label(label).prevalence))
    costs = settings.costs(label)
    total = counts.fp * costs.false_alarm * negative + counts.fn * costs.miss * positive
    return total * costs.scale(items) if items else 0.0


def label_costs(study: Study, model: str, label: str, settings: Settings) -> list[float]:
    """The label's part of each figure in `Totals`."""
    thresholds = (settings.policy(model, label).threshold, 0.5, NOTHING, EVERYTHING)
    plain = [cost_at(study, model, label, threshold, settings) for threshold in thresholds]
    advice = recommend(study, model, label, settings).usable
    if advice.applied is None:
        return [plain[0]] * 3 + plain
    # The default of 0.5 was not chosen on the file, so the file does not flatter it.
    if thresholds[0] == advice.applied != 0.5:
        plain[0] = advice.cost
    return [advice.cost, advice.cost_low, advice.cost_high, *plain]


def totals(study: Study, model: str, settings: Settings) -> Totals:
    rows = [label_costs(study, model, label, settings) for label in study.labels]
    unadvised = [n for n in study.labels if recommend(study, model, n, settings).applied is None]
    recommended, low, high, current, half, nothing, everything = map(
        math.fsum, zip(*rows, strict=True)
    )
    return Totals(recommended, low, high, current, half, nothing, everything, tuple(unadvised))
