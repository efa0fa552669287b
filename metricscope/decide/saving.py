"""What the recommendations save against what is done now, paired item by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.decide.pricing import live_prices
from metrics_core.policy import NOTHING, Policy
from metrics_core.stats.intervals import cluster_difference
from metricscope.decide.recipe_advice import recipe_in_use
from metricscope.decide.recommendation import recommend
from metricscope.decide.review_saving import joint
from metricscope.project.settings import Settings
from metricscope.study.base import Mistakes, Study


@dataclass(frozen=True)
class Saving:
    """A day's with a volume, otherwise on the `items` that both sides have. Negative is a loss.

    It is against the model `today` or, with None, against the thresholds in use. It is `in_place`
    where following the advice would change nothing.
    """

    value: float
    low: float
    high: float
    items: int
    today: str | None
    in_place: bool = False


@dataclass(frozen=True, eq=False)
class _Change:
    """The few items on which the two sides differ, and the mistakes that each is spared."""

    items: IntArray
    false_alarms: NDArray[Any]
    misses: NDArray[Any]
    shared: int


def prices(study: Study, model: str, label: str, settings: Settings) -> tuple[float, float]:
    """The label's `live_prices`: of a false alarm, and of a miss."""
    rate = study.live_rate(settings.label(label).prevalence)
    counts = study.counts(model, label, Policy(NOTHING), settings.unit)
    live = live_prices(settings.costs(label), counts, rate)
    return live.false_alarm, live.miss


def change_of(study: Study, model: str, label: str, settings: Settings) -> _Change | None:
    """None where the advice is in use. A label with no advice stays at its threshold in use."""
    old = settings.today or model
    if old == model and chosen_here(study, model, label, settings):
        return None
    advice, unit = recommend(study, model, label, settings).usable, settings.unit
    by_fold, tuning = advice.by_fold, None if advice.applied is None else advice.tuning
    kept, now = settings.policy(model, label), settings.policy(old, label)

    def compute() -> _Change:
        before = study.mistakes(old, label, now, unit)
        if tuning:
            counts = tuning.counted.priced(unit)
            after = Mistakes(counts.fp, counts.fn, study.known(model, label))
        else:
            after = study.mistakes(model, label, np.array(by_fold) if by_fold else kept, unit)
        shared = before.known & after.known
        items = np.flatnonzero(shared & ((before.fp != after.fp) | (before.fn != after.fn)))
        spared = before.fp[items] - after.fp[items], before.fn[items] - after.fn[items]
        return _Change(items, *spared, int(np.count_nonzero(shared)))

    key = ("change", model, old, label, unit, tuning or by_fold or kept, now)
    return study.remember(key, compute)


def in_place(study: Study, model: str, label: str, settings: Settings) -> bool:
    """Whether the policy in use is the recommended one, or there is none to move to."""
    advised, now = recommend(study, model, label, settings).policy, settings.policy(model, label)
    if advised is not None and study.is_hard(model):
        if advised.recipe != recipe_in_use(study, model, label, settings):
            return False
        ends = ((each.low, each.threshold) for each in (advised, now))
        return len({tuple(study.counts(model, label, Policy(at)) for at in e) for e in ends}) == 1
    return advised in (None, now)


def chosen_here(study: Study, model: str, label: str, settings: Settings) -> bool:
    """Whether the policy in use is the one fitted to this file, which therefore flatters it."""
    advised = recommend(study, model, label, settings).policy
    return settings.policy(model, label) == advised != Policy()


def saving(study: Study, model: str, labels: Sequence[str], settings: Settings) -> Saving:
    """Each item is priced at a threshold that was chosen without it.

    The labels are summed within each row, image or group first, so the 95% range allows for
    mistakes that come together. With review, `labels` are one or all.
    """
    if together := joint(study, model, settings):
        today = None if settings.today == model else settings.today
        if today is None and all(in_place(study, model, label, settings) for label in labels):
            return Saving(0.0, 0.0, 0.0, together.items, None, in_place=True)
        saved = together.total if len(labels) > 1 else together.saved[labels[0]]
        return Saving(*saved, together.items, today)
    sides = (model, settings.today or model)
    policies = (settings.policy(side, label) for side in sides for label in labels)
    # A team that is given no review can still decide whether two goals are promised.
    key = (
        "saving",
        settings.review,
        settings.single_choice,
        settings.tune and settings.today != model,
        *sides,
        *labels,
        settings.unit,
        *map(settings.pricing, labels),
        *policies,
    )
    return study.remember(key, lambda: _saving(study, model, labels, settings))


def _saving(study: Study, model: str, labels: Sequence[str], settings: Settings) -> Saving:
    today = None if settings.today == model else settings.today
    if today is None and all(in_place(study, model, label, settings) for label in labels):
        items = max(study.item_total(model, label) for label in labels)
        return Saving(0.0, 0.0, 0.0, items, None, in_place=True)
    saved: FloatArray = np.zeros(len(study.ids))
    items, step = 0, 0.0
    for label in labels:
        if (change := change_of(study, model, label, settings)) is None:
            continue
        scale = settings.costs(label).scale(change.shared) if change.shared else 0.0
        false_alarm, miss = (
            float(scale * price) for price in prices(study, model, label, settings)
        )
        saved[change.items] += change.false_alarms * false_alarm + change.misses * miss
        items, step = max(items, change.shared), max(step, false_alarm, miss)
    known = np.zeros(len(saved), dtype=bool)
    for label in labels:
        known |= study.known(model, label) & study.known(today or model, label)
        if known.all():
            break
    if (groups := study.groups()) is None:
        by_unit = saved if known.all() else saved[known]
        sizes = np.broadcast_to(np.int64(1), len(by_unit))
    else:
        sizes = np.bincount(groups, known).astype(np.int64)
        by_unit, sizes = np.bincount(groups, saved)[sizes > 0].astype(np.float64), sizes[sizes > 0]
    if len(sizes) < 2:
        return Saving(float(saved.sum()), np.nan, np.nan, items, today)
    # In units of the dearest mistake, as the square of a price times a volume may overflow.
    size = step or 1.0
    value, low, high = cluster_difference(by_unit / size, sizes, step / size)
    return Saving(value * size, low * size, high * size, items, today)
