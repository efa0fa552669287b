"""How good a model is on each label at the threshold in use, and how good it could be."""

import math
from typing import NamedTuple

import numpy as np

from metrics_core.arrays import FloatArray, ratio
from metrics_core.confusion import Confusion, Counts
from metrics_core.policy import Policy
from metricscope.audit.findings import also, sentences, share, subject
from metricscope.audit.rating import Factor, points
from metricscope.audit.results import Results
from metricscope.decide.saving import chosen_here, prices
from metricscope.formatting import joined, plural
from metricscope.project.settings import Settings

# A threshold is poor if another gains this much, and makes the label at least passable.
_WORTH_MOVING = 0.15
_PASSABLE = 0.5


class Quality(NamedTuple):
    """From 0 for no skill to 1. `mended` is what it would be with a poor threshold put right."""

    now: float
    mended: float


def _skill(
    results: Results, label: str, settings: Settings, counts: Counts | Confusion
) -> FloatArray:
    """The share of the way from needing no model to being perfect.

    Where the mistakes have different prices, a lopsided threshold is right although its F1 is low,
    so the share of the cost that is saved counts if it is higher.
    """
    study, model = results.study, results.model
    guessing = study.guessing(model, label)
    skill = ratio(results.measures[0].of(counts) - guessing, 1 - guessing)
    false_alarm, miss = prices(study, model, label, settings)
    if false_alarm != miss:
        trivial = (study.counts(model, label, Policy(cut), results.unit) for cut in study.trivial)
        least = min(each.fp * false_alarm + each.fn * miss for each in trivial)
        skill = np.fmax(skill, 1 - ratio(counts.fp * false_alarm + counts.fn * miss, least))
    return np.asarray(np.maximum(0, skill))


def _quality(results: Results, label: str, settings: Settings) -> Quality:
    study, model, unit = results.study, results.model, results.unit
    counts = study.counts(model, label, results.policies[label], unit)
    now = float(_skill(results, label, settings, counts)) if counts.positives else math.nan
    if not now <= 1 - _WORTH_MOVING:
        return Quality(now, now)

    def highest() -> float:
        # For rows the best threshold is a positive's score, and a sweep of those is far shorter.
        rows = study.item_scores(model)
        sweep = study.scored(model, label).sweep if rows else study.sweep(model, label, unit)
        return float(np.fmax.reduce(_skill(results, label, settings, sweep)))

    key = ("best skill", model, label, unit, prices(study, model, label, settings))
    best = study.remember(key, highest)
    poor = best >= max(now + _WORTH_MOVING, _PASSABLE)
    # The recommended threshold is never called poor: the best one on the file may just be lucky.
    if poor and results.policies[label] != Policy():
        poor = not chosen_here(study, model, label, settings)
    return Quality(now, best if poor else now)


def _mean(quality: dict[str, Quality]) -> Quality:
    return Quality(*np.mean(list(quality.values()), axis=0).tolist())


def _thresholds_step(quality: dict[str, Quality]) -> str | None:
    poor = [subject(label) for label, each in quality.items() if each.mended > each.now]
    return (
        f"Choose a better threshold for {joined(poor)}: it holds the model back." if poor else None
    )


def label_factors(results: Results, settings: Settings) -> list[Factor]:
    """All labels and, where there are several, the weakest tenth."""
    labels = results.study.labels
    rated = results.study.map_labels("Rating", lambda label: _quality(results, label, settings))
    every = dict(zip(labels, rated, strict=True))
    judged = [label for label in labels if not math.isnan(every[label].now)]
    quality = {label: every[label] for label in sorted(judged, key=lambda one: every[one].now)}
    title = "All labels" if len(every) > 1 else "Overall quality"
    if not quality:
        return [Factor("all_labels", title, None, "No label has examples to be judged on.")]
    mean = _mean(quality)
    over = f", averaged over {plural(len(quality), 'label')}" if len(quality) > 1 else ""
    evidence = sentences(
        f"It gets {share(mean.now)} of the way from no skill to perfect{over}.",
        also("It could not be judged on", [subject(one) for one in every if one not in quality]),
    )
    # One bad label can drag the mean down, and has a step of its own.
    widespread = np.median([each.mended for each in quality.values()]) < 0.9
    step = _thresholds_step(quality)
    if step is None and widespread:
        step = "Improve the model as a whole, with more or cleaner training examples."
    factors = [Factor("all_labels", title, points(mean.now), evidence, step, points(mean.mended))]
    return [*factors, _weakest(quality)] if len(quality) > 1 else factors


def _weakest(quality: dict[str, Quality]) -> Factor:
    """`quality` is worst first."""
    size = math.ceil(len(quality) / 10)
    weakest = dict([*quality.items()][:size])
    names = joined([f"{subject(label)} ({share(each.now)})" for label, each in weakest.items()])
    train = [subject(label) for label, each in weakest.items() if each.mended == each.now]
    step = f"The model does worst on {joined(train)}: add training examples there."
    return Factor(
        "weakest_labels",
        "Weakest labels",
        points(_mean(weakest).now),
        f"It does worst on {names}, where 0% is no skill and 100% is perfect.",
        step if train else _thresholds_step(quality),
        points(float(np.mean(sorted(each.mended for each in quality.values())[:size]))),
    )
