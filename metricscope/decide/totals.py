"""What all the labels cost together, under the recommendations and under simpler policies."""

import math
from dataclasses import dataclass

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.recommendation import recommend
from metricscope.decide.saving import chosen_here, prices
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
    false_alarm, miss = prices(study, model, label, settings)
    total = counts.fp * false_alarm + counts.fn * miss
    return total * settings.costs(label).scale(items) if items else 0.0


def label_costs(study: Study, model: str, label: str, settings: Settings) -> list[float]:
    """The label's part of each figure in `Totals`."""
    thresholds = (settings.policy(model, label).threshold, 0.5, NOTHING, EVERYTHING)
    plain = [cost_at(study, model, label, threshold, settings) for threshold in thresholds]
    advice = recommend(study, model, label, settings).usable
    if advice.applied is None:
        return [plain[0]] * 3 + plain
    if chosen_here(study, model, label, settings):
        plain[0] = advice.cost
    return [advice.cost, advice.cost_low, advice.cost_high, *plain]


def totals(study: Study, model: str, settings: Settings) -> Totals:
    rows = [label_costs(study, model, label, settings) for label in study.labels]
    unadvised = [n for n in study.labels if recommend(study, model, n, settings).applied is None]
    recommended, low, high, current, half, nothing, everything = map(
        math.fsum, zip(*rows, strict=True)
    )
    return Totals(recommended, low, high, current, half, nothing, everything, tuple(unadvised))


def by_importance(study: Study, model: str, settings: Settings) -> list[str]:
    """The labels, from the one with the most at stake: its cost now or, if more, as recommended."""

    def at_stake(label: str) -> float:
        recommended, _, _, current, *_ = label_costs(study, model, label, settings)
        return max(recommended, current)

    return sorted(study.labels, key=at_stake, reverse=True)
