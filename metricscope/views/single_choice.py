"""The view in which one slider decides which rows' top class is accepted."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from metrics_core import Counts
from metrics_core.arrays import FloatArray, IntArray, in_precision
from metrics_core.decide.single_choice import as_deferred
from metrics_core.policy import Zone
from metricscope.decide.single_choice import (
    ChoiceAdvice,
    accuracy_limits,
    advise_choice,
    choices,
    rates,
    sweep_of,
)
from metricscope.formatting import money, percent, whole
from metricscope.items.query import to_link
from metricscope.items.selection import Selection
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study
from metricscope.views import panels
from metricscope.views.cost_charts import COST_HEADROOM
from metricscope.views.counts import tile, tiles
from metricscope.views.figures import threshold as figures
from metricscope.views.figures.base import BLUE, VERMILION, axis, band, figure, line, share_axis
from metricscope.views.panels import Chart, Panel, View, by_stop, dot
from metricscope.views.stops import FULL, Stops, fine_stops, slider
from metricscope.views.threshold_view import PLAIN_NAME

MOST_CLASSES = 20
_DETAIL = replace(FULL, round=201, by_rank=200, by_recall=0, near_each_end=60)


@dataclass(frozen=True, eq=False)
class Choosing:
    """One model's single choice, with its exact counts at a slider's stops."""

    study: Study
    model: str
    settings: Settings

    @property
    def threshold(self) -> float:
        return self.settings.policy(self.model, TOP_CLASS).threshold

    @cached_property
    def advice(self) -> ChoiceAdvice:
        return advise_choice(self.study, self.model, self.settings)

    @cached_property
    def stops(self) -> Stops:
        key = ("choice stops", self.model)
        usual = self.study.remember(
            key, lambda: fine_stops(sweep_of(self.study, self.model), _DETAIL)
        )
        return usual.including([self.advice.policy.threshold, self.threshold])

    @property
    def view_key(self) -> Hashable:
        """Equal for two of one study whose views are the same."""
        priced = rates(self.study, self.model, self.settings), self.settings.volume
        shown = self.settings.currency, self.advice.policy, self.stops.values.tobytes()
        return self.model, priced, shown

    @cached_property
    def counts(self) -> Counts:
        """tp and fp are accepted and right or wrong, and fn are deferred."""
        return as_deferred(sweep_of(self.study, self.model).lookup(self.stops.values))

    @cached_property
    def share(self) -> FloatArray:
        return np.asarray(self.counts.predicted / (self.counts.predicted + self.counts.fn))

    @cached_property
    def cost(self) -> FloatArray:
        priced = rates(self.study, self.model, self.settings)
        return np.asarray(priced.cost(self.counts.fp, self.counts.fn), dtype=np.float64)


def choice_view(choosing: Choosing, plain: bool = False) -> View:
    """`plain` is for people who have never heard of a threshold."""
    stops, advised = choosing.stops, choosing.advice.policy.threshold
    name = PLAIN_NAME if plain else "Threshold"
    rows: list[list[Panel | Chart]] = [
        [_tiles(choosing)],
        [_accuracy_chart(choosing), _cost_chart(choosing, name)],
        [] if plain else [_matrix(choosing)],
    ]
    marks = [{"kind": "point", "from": advised, "to": advised}] if np.isfinite(advised) else []
    control = slider(
        stops, [choosing.model], TOP_CLASS, name, marks=marks, jumps=[("Recommended", advised)]
    )
    control |= {
        "help": "A row's top class is accepted if it scores this or more.",
        "lowText": f"{stops.low:g}: accepts more",
        "highText": f"{stops.high:g}: asks people more",
    }
    return panels.view(rows, [control], "ms-large" if plain else "")


def _tiles(choosing: Choosing) -> Panel:
    counts, settings = choosing.counts, choosing.settings
    period = "in this data" if settings.volume is None else "a day"
    cost = by_stop(0, choosing.cost, lambda value: money(value, settings.currency))
    shown = [
        ("rows accepted and right", by_stop(0, counts.tp, whole), "hit", "right"),
        ("rows accepted and wrong", by_stop(0, counts.fp, whole), "false-alarm", "wrong"),
        ("rows sent to a person", by_stop(0, counts.fn, whole), "plain", "deferred"),
        ("of the accepted are right", by_stop(0, counts.precision, percent), "plain", "accuracy"),
        (f"cost {period}", cost, "plain", "cost"),
    ]
    rows = partial(Selection, choosing.model, TOP_CLASS)
    opens = {
        "right": to_link(rows("right", zone=Zone.ACT)),
        "wrong": to_link(rows("wrong", zone=Zone.ACT)),
        "deferred": to_link(rows(zone=Zone.REVIEW)),
    }
    return tiles(
        [
            tile(name, value, kind, "", f"choice-{key}") | {"opens": opens.get(key)}
            for name, value, kind, key in shown
        ]
    )


def _accuracy_chart(choosing: Choosing) -> Chart:
    share, accuracy = (figures.plotted(x) for x in (choosing.share, choosing.counts.precision))
    some = np.flatnonzero(choosing.counts.predicted)[::4]
    limits = accuracy_limits(choosing.study, choosing.model, choosing.stops.values[some])
    along, (low, high) = share[some], map(figures.plotted, limits)
    lowest = max(0.0, min(float(np.nanmin(accuracy, initial=1)) - 0.03, 0.95))
    y = axis("Right, of those accepted", (lowest, 1), tickformat=".0%", hoverformat=".1%")
    traces = [*band(along, low, high, BLUE), line(share, accuracy, "Accuracy", BLUE)]
    return Chart(
        "Accuracy against the share accepted",
        figure(traces, share_axis("Share of the rows accepted"), y, showlegend=False),
        "The surest rows are accepted first. The pale band is the 95% range.",
        dots=[dot(by_stop(0, share), by_stop(0, accuracy), BLUE)],
        click="dot",
        note=["accepts ", by_stop(0, choosing.share, percent)],
    )


def _cost_chart(choosing: Choosing, across: str) -> Chart:
    stops, advised = choosing.stops, choosing.advice.policy.threshold
    span, ceiling = (stops.low, stops.high), float(choosing.cost.max()) or 1.0
    ceiling = min(ceiling, COST_HEADROOM * float(choosing.cost.min()) or ceiling)
    cost, currency = figures.plotted_costs(choosing.cost, ceiling), choosing.settings.currency
    return Chart(
        "Cost of wrong classes and of people",
        figures.cost_figure(
            {"Cost": (stops.positions, cost)},
            axis_titles=(across, f"Cost ({currency})" if currency else "Cost"),
            span=span,
            lowest=None,
            ceiling=ceiling,
            shapes=figures.advice_shapes(advised if np.isfinite(advised) else None, None, span),
        ),
        "Each wrong class that is accepted has its price, and so has each row that a person sees.",
        dots=[dot(by_stop(0, stops.positions), by_stop(0, cost), VERMILION)],
        rules=[0],
        click="x",
    )


def _matrix(choosing: Choosing) -> Panel:
    labels, rows = choosing.study.labels, choices(choosing.study, choosing.model)
    wrong = np.concatenate([rows.actual[~rows.right], rows.top[~rows.right]])
    muddled = np.argsort(-np.bincount(wrong, minlength=len(labels)), kind="stable")
    shown = np.sort(muddled[:MOST_CLASSES])
    size, stops = len(shown), len(choosing.stops.values)
    place = np.full(len(labels), -1)
    place[shown] = np.arange(size)
    actual, top = place[rows.actual], place[rows.top]
    cuts = in_precision(choosing.stops.values, rows.score.dtype)
    passed = cuts.searchsorted(rows.score, side="right")
    cells = ((actual * size + top) * (stops + 1) + passed)[(actual >= 0) & (top >= 0)]
    by_passed = np.bincount(cells, minlength=size**2 * (stops + 1)).reshape(size, size, -1)
    counts = np.cumsum(by_passed[..., :0:-1], axis=-1)[..., ::-1]
    diagonal = np.eye(size, dtype=bool)
    most = {side: max(1, int(counts[diagonal == side].max())) for side in (True, False)}

    def cell(i: int, j: int) -> dict[str, Any] | None:
        classes: dict[str, Any] = {"true_class": labels[shown[i]], "top_class": labels[shown[j]]}
        link = to_link(Selection(choosing.model, TOP_CLASS, zone=Zone.ACT, **classes))
        return (found := _cell(counts[i, j], i == j, most[i == j])) and found | {"opens": link}

    return {
        "type": "matrix",
        "title": "Classes of the accepted rows",
        "help": "A row is a true class, and a column the class that was accepted for it.",
        "corner": "True ↓  Accepted as →",
        "names": [labels[number] for number in shown],
        "cells": [[cell(i, j) for j in range(size)] for i in range(size)],
        "note": f"These are the {size} classes of {len(labels):,} that are most often confused."
        * (size < len(labels)),
    }


def _cell(counts: IntArray, is_right: bool, most: int) -> dict[str, Any] | None:
    if not counts.any():
        return None
    starts = np.flatnonzero(np.diff(counts, prepend=-1))
    return {
        "kind": "right" if is_right else "wrong",
        "from": starts,
        "text": [whole(count) if count else "" for count in counts[starts].tolist()],
        "shade": np.round(np.sqrt(counts[starts] / most), 2),
    }
