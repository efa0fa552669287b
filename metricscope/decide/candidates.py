"""The bands that each label could have, and the order in which rows are worth a review."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray
from metrics_core.decide.advice import Advice
from metrics_core.decide.bands import Bands, Ladder
from metrics_core.decide.evidence import FOLDS
from metrics_core.decide.picker import Prices
from metrics_core.decide.rationing import Ranking
from metricscope.decide.advising import Basis, basis, live_weights, without_people
from metricscope.decide.costing import Costing, folds_of
from metricscope.decide.workload import has_team
from metricscope.progress import steps


def by_fold(advice: Advice) -> FloatArray:
    return np.array([*advice.by_fold, advice.applied])


def on_every_fold(threshold: float) -> FloatArray:
    return np.full(FOLDS + 1, threshold)


def _ladder(costing: Costing, label: str) -> Ladder:
    study, model, chosen = costing.study, costing.model, costing.settings.label(label)
    costs, accuracy = Prices(chosen.cost_fp, chosen.cost_fn), costing.settings.review.accuracy
    weights = live_weights(study, model, label, costing.settings)
    # While the label's evidence is at hand.
    folds_of(study, model, label)
    return study.remember(
        ("ladder", model, label, costs, weights, accuracy),
        lambda: Ladder.fit(study.evidence(model, label), costs, weights, accuracy),
    )


def _bands(costing: Costing, label: str, found: Basis) -> Bands:
    """A promise stays at its own end, so its band opens only the other way."""
    if found.usable.applied is None:
        kept = costing.settings.policy(costing.model, label)
        return Bands(on_every_fold(kept.low), on_every_fold(kept.threshold))
    highs = by_fold(found.usable)
    if found.reach or not has_team(costing.settings):
        return Bands(by_fold(found.reach or found.usable), highs)
    ladder, goal = _ladder(costing, label), found.goal
    if not found.fallback and (goal.kind == "recall" or goal.recall is not None):
        ladder = replace(ladder, low=None)
    if not found.fallback and goal.kind in ("precision", "specificity"):
        ladder = replace(ladder, high=None)
    return Bands(highs, highs, ladder)


def prepared(costing: Costing, label: str) -> tuple[Basis, Bands]:
    found = basis(costing.study, costing.model, label, costing.settings)
    return found, _bands(costing, label, found)


def worth_of(
    costing: Costing, label: str, bands: Bands, rows: BoolArray | None = None
) -> FloatArray:
    """Held out, of all the rows or of these."""
    study, model, some = costing.study, costing.model, slice(None) if rows is None else rows
    fixed = bands.ladder is None and np.unique([bands.lows, bands.highs], axis=1).shape[1] == 1
    folds = None if fixed else folds_of(study, model, label)[some]
    return bands.worth(study.item_scores(model)[label][some], folds)


def candidates(costing: Costing) -> tuple[dict[str, Bands], dict[str, float]]:
    """Each label's bands; and where two goals need a band that does not fit, the load it takes.

    Such bands are admitted from the lightest up.
    """
    study, model, settings = costing.study, costing.model, costing.settings
    every = {label: prepared(costing, label) for label in study.labels}
    bands, crowded = {label: each for label, (_, each) in every.items()}, dict[str, float]()
    if (capacity := settings.review.capacity) is None:
        return bands, crowded

    def sent(label: str) -> BoolArray:
        fitted = bands[label].worth(study.item_scores(model)[label])
        return np.isinf([worth_of(costing, label, bands[label]), fitted])

    def load(rows: BoolArray) -> float:
        return max(float(costing.weights[each].sum()) for each in rows)

    taken = np.zeros((2, len(study.ids)), dtype=bool)
    for label in (name for name, (found, _) in every.items() if found.usable.applied is None):
        taken |= sent(label)
    needing = [label for label, (found, _) in every.items() if found.reach]
    for label in sorted(needing, key=lambda label: load(sent(label))):
        if (needed := load(both := taken | sent(label))) <= capacity:
            taken = both
        else:
            crowded[label] = needed
            bands[label] = _bands(costing, label, without_people(study, model, label, settings))
    return bands, crowded


def rank(costing: Costing, bands: Mapping[str, Bands]) -> tuple[Ranking, FloatArray]:
    """With what each row costs if nobody reviews it."""
    study, accuracy = costing.study, costing.settings.review.accuracy
    held_out, fitted, unaided, aided = np.zeros((4, len(study.ids)))
    for label, each in steps("Finding the rows that are worth a review", bands.items()):
        np.maximum(held_out, worth_of(costing, label, each), out=held_out)
        np.maximum(fitted, each.worth(study.item_scores(costing.model)[label]), out=fitted)
        rows = costing.handled(label, each.highs)
        unaided += rows.unaided()
        aided += rows.aided(accuracy)
    return Ranking(held_out, fitted, unaided - aided), unaided
