"""The items that one model or decision fixes and breaks, against another."""

from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metricscope.decide import single_choice
from metricscope.items.columns import where_of
from metricscope.items.conditions import Slice
from metricscope.items.judging import Judging
from metricscope.items.outcomes import changed
from metricscope.items.properties import conditions
from metricscope.items.selection import Selection, Side
from metricscope.progress import steps
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study


@dataclass(frozen=True)
class Changed:
    """`cost` is the change over the items that both sides judge. `p` allows for every row.

    `selection` lists the fixed or the broken items once it is given a `change`.
    """

    name: str
    selection: Selection
    fixed: int
    broken: int
    cost: float
    p: float


@dataclass(frozen=True)
class Changes:
    overall: Changed
    labels: list[Changed]
    slices: list[Changed]


def changes(study: Study, settings: Settings, model: str, against: Side) -> Changes:
    """With one class a row, it is the top class that is judged, and a label's rows are its own."""
    choosing, groups = single_choice.is_on(study, settings), study.groups()
    whole = Selection(model, TOP_CLASS if choosing else None, against=against)

    def moves(label: str | None) -> tuple[IntArray, FloatArray]:
        now = Judging.of(study, settings, replace(whole, label=label))
        before = replace(now, side=against)
        net = changed(now, against, "fixed").astype(np.int64) - changed(now, against, "broken")
        return net, np.where(now.wholly_known & before.wholly_known, now.cost - before.cost, 0)

    def row(
        name: str, which: Selection, net: IntArray, cost: FloatArray, units: IntArray | None
    ) -> Changed:
        fixed, broken = int(np.sum(net > 0)), int(np.sum(net < 0))
        return Changed(name, which, fixed, broken, float(cost.sum()), _sign_test(net, units))

    net, cost = moves(whole.label)

    def among(name: str, which: Selection, inside: BoolArray) -> Changed:
        units = None if groups is None else groups[inside]
        return row(name, which, net[inside], cost[inside], units)

    rows = [row("Overall", whole, net, cost, groups)]
    labels = study.labels if len(study.labels) > 1 else ()
    for label in steps("Comparing the labels", labels):
        if choosing:
            own = study.presence(model, label, "objects") == 1
            rows.append(among(label, replace(whole, true_class=label), own))
        else:
            rows.append(row(label, replace(whole, label=label), *moves(label), groups))
    for condition in conditions(study):
        for level in np.flatnonzero(condition.sizes).tolist():
            part, inside = Slice(condition, (level,)), condition.codes == level
            name, which = f"{condition.name}: {part.name}", replace(whole, where=(where_of(part),))
            rows.append(among(name, which, inside))
    # The whole keeps half of the allowance, so that more metadata cannot hide a plain change.
    others = len(rows) - 1
    factors = [2 if others else 1, *[2 * others] * others]
    rows = [replace(each, p=min(1.0, each.p * by)) for each, by in zip(rows, factors, strict=True)]
    return Changes(rows[0], rows[1 : 1 + len(labels)], rows[1 + len(labels) :])


def _sign_test(net: IntArray, groups: IntArray | None) -> float:
    """Exact and two-sided. A group has one vote, by whether more of it is fixed or broken."""
    from scipy.special import bdtr

    votes = net if groups is None else np.bincount(groups, net)
    up, down = int(np.sum(votes > 0)), int(np.sum(votes < 0))
    return min(1.0, 2 * float(bdtr(min(up, down), up + down, 0.5))) if up + down else 1.0
