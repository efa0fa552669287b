"""The audit's charts: the long tail, slices, degradation, and labelled against live data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.measures import Measure
from metrics_core.stats.intervals import Estimate
from metricscope.audit.drift import Mix
from metricscope.audit.slices import Degradation
from metricscope.audit.tail import LongTail
from metricscope.catalogue import title_of
from metricscope.formatting import plural
from metricscope.items.conditions import Condition
from metricscope.views.figures import base
from metricscope.views.figures.base import Figure, Trace, chart_text

MOST_LEVELS = 24
_LONGEST_TICK = 28


def tail_figure(tail: LongTail, noun: str) -> Figure:
    """Every bar is labelled, because the few items that matter are too few to see."""
    width = 1 / len(tail.histogram)
    middles = (np.arange(len(tail.histogram)) + 0.5) * width
    bars = {
        "type": "bar",
        "x": middles,
        "y": tail.histogram,
        "width": 0.9 * width,
        "customdata": list(range(len(middles))),
        "text": [f"{count:,}" if count else "" for count in tail.histogram],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "marker": {"color": np.where(middles < tail.mean / 2, base.MISS, base.BLUE).tolist()},
        "hovertemplate": f"%{{y:,}} {noun}s<extra></extra>",
    }
    return base.figure(
        [bars],
        base.share_axis(f"{tail.measure} of one {noun}"),
        base.axis(f"Number of {noun}s", range=[0, 1.12 * max(tail.histogram.max(), 1)]),
        showlegend=False,
        hovermode="x",  # So that a bar too low to see can be clicked.
    )


def shown_levels(condition: Condition, badness: FloatArray) -> IntArray:
    """The levels that hold items, in order; or, if there are too many, the worst of them."""
    levels = np.flatnonzero(condition.sizes)
    if len(levels) <= MOST_LEVELS:
        return levels
    return levels[np.argsort(-badness[levels], kind="stable")[:MOST_LEVELS]]


def slices_figure(
    condition: Condition,
    estimates: Estimate[FloatArray],
    measure: Measure,
    floor: float | None = None,
) -> Figure:
    name = title_of(measure)
    levels = shown_levels(condition, estimates.value * (-1 if measure.better == "higher" else 1))
    value, places = estimates.value[levels], np.arange(len(levels))
    under = value < (-np.inf if floor is None else floor)
    dots = base.points(value, places, name, base.BLUE, hoverinfo="x", showlegend=False)
    dots["customdata"] = levels
    dots["marker"] |= {
        "color": np.where(under, base.MISS, base.BLUE).tolist(),
        "symbol": np.where(under, "x", "circle").tolist(),
    }
    dots["error_x"] = _whiskers(value, estimates.low[levels], estimates.high[levels], base.GREY)
    traces = [dots]
    if floor is not None:
        traces.append(
            base.line(
                [floor] * 2, [-0.5, len(levels) - 0.5], "Floor", base.GREY, "dot", hoverinfo="skip"
            )
        )
    sizes = condition.sizes
    names = [f"{tick(condition.levels[level])} ({sizes[level]:,})" for level in levels]
    return base.figure(
        traces,
        _measure_axis(measure, name),
        level_axis("", names, range=[len(levels) - 0.5, -0.5]),
    )


def degradation_figure(
    condition: Condition,
    curves: Sequence[Degradation],
    measure: Measure,
    name: str = "",
    sizes: IntArray | None = None,
) -> Figure:
    """One line for each model, with its interval and a cross where it breaks.

    A point's `customdata` is its curve's position and its level.
    """
    places, traces = np.arange(condition.ordered), list[Trace]()
    for index, each in enumerate(curves):
        held = (condition.sizes if sizes is None else sizes[index])[: condition.ordered]
        told = {"text": [plural(n, "item") for n in held], "hovertemplate": "%{y}, on %{text}"}
        colour, curve = base.series_colour(index), each.curve
        bounded = ~np.isnan(curve.low)
        traces += base.band(places[bounded], curve.low[bounded], curve.high[bounded], colour)
        line = base.marked_line(places, curve.value, each.model, index, connectgaps=True)
        traces.append(line | {"customdata": [[index, level] for level in places.tolist()], **told})
    breaks = [(each.breaks_at, each.curve) for each in curves if each.breaks_at is not None]
    if breaks:
        x, y = [at for at, _ in breaks], [curve.value[at] for at, curve in breaks]
        traces.append(base.points(x, y, "Breaks here", base.MISS, "x", 15, hoverinfo="skip"))
    ticks = [tick(level) for level in condition.levels[: condition.ordered]]
    return base.figure(
        traces,
        level_axis(condition.name, ticks),
        _measure_axis(measure, name or title_of(measure)),
        showlegend=True,
    )


def mix_figure(mix: Mix) -> Figure:
    """How the labelled and the live items are spread over a condition's levels."""
    labelled, live = mix.shares
    names = (*mix.condition.levels, "never labelled")
    series = {"Labelled": labelled, "Live": live}
    return _bars(mix.condition, names, series, labelled + live > 0, "Share of the items")


def rates_figure(condition: Condition, true: FloatArray, live: FloatArray | None) -> Figure:
    """How often a label is true at each level, and how often live items are given it."""
    series = {"In the labelled data": true} | (
        {} if live is None else {"Flagged in live data": live}
    )
    held = ~np.isnan(list(series.values())).all(axis=0)
    return _bars(condition, condition.levels, series, held, "Share with the label")


def _bars(
    condition: Condition,
    names: Sequence[str],
    series: Mapping[str, FloatArray],
    held: Any,
    title: str,
) -> Figure:
    levels = np.flatnonzero(held)
    tallest = np.nan_to_num(list(series.values())).max(axis=0)[levels]
    levels = np.sort(levels[np.argsort(-tallest, kind="stable")[:MOST_LEVELS]])
    traces = [
        {
            "type": "bar",
            "name": name,
            "y": values[levels],
            "marker": {
                "color": base.series_colour(index),
                "pattern": {"shape": "/" * index, "fillmode": "overlay"},
            },
            "hoverinfo": "y+name",
        }
        for index, (name, values) in enumerate(series.items())
    ]
    x = level_axis(condition.name, [tick(names[level]) for level in levels.tolist()])
    y = base.axis(title, tickformat=".0%", hoverformat=".1%", rangemode="tozero")
    return base.figure(traces, x, y, showlegend=True)


def _measure_axis(measure: Measure, name: str) -> dict[str, Any]:
    if measure.better == "lower":
        return base.axis(name, rangemode="tozero")
    return base.share_axis(name) if measure.span == (0, 1) else base.axis(name, measure.span)


def tick(name: str) -> str:
    return chart_text(name if len(name) <= _LONGEST_TICK else f"{name[: _LONGEST_TICK - 1]}…")


def level_axis(title: str, ticks: Sequence[str], **more: Any) -> dict[str, Any]:
    """By position, since two levels may be shortened to the same text."""
    places = list(range(len(ticks)))
    return base.axis(title, tickvals=places, ticktext=list(ticks), zeroline=False, **more)


def _whiskers(value: FloatArray, low: FloatArray, high: FloatArray, colour: str) -> dict[str, Any]:
    above, below = np.nan_to_num(high - value), np.nan_to_num(value - low)
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.5, "width": 0}
