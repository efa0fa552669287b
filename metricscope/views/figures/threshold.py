"""The charts of the Threshold page."""

import math
from collections.abc import Mapping
from itertools import cycle, islice
from typing import Any

import numpy as np

from metrics_core import Counts
from metrics_core.arrays import FloatArray, IntArray
from metrics_core.measures import SPECIFICITY
from metrics_core.stats.intervals import Rates
from metricscope.views.figures.base import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    VERMILION,
    Figure,
    Trace,
    axis,
    band,
    chart_text,
    figure,
    line,
    points,
    series_dash,
    share_axis,
    translucent,
)

Span = tuple[float, float]


def plotted(shares: FloatArray) -> FloatArray:
    """Shares that are only drawn: their other digits would be most of a view's bytes."""
    return np.round(shares, 4)


def plotted_costs(costs: FloatArray, ceiling: float) -> FloatArray:
    """The same for costs, on an axis that stops at `ceiling`."""
    return np.round(costs, 4 - math.floor(math.log10(ceiling)))


def advice_shapes(threshold: float | None, good: Span | None, span: Span) -> list[dict[str, Any]]:
    """The recommended threshold and the range that is about as good, over a threshold axis."""
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    shapes: list[dict[str, Any]] = []
    if good is not None:
        low, high = np.clip(good, *span)
        shade = {"fillcolor": translucent(GREEN, 0.13), "line": {"width": 0}}
        shapes.append({"type": "rect", "x0": low, "x1": high, **shade, **upright})
    if threshold is not None:
        style = {"line": {"color": GREEN, "width": 2, "dash": "dot"}}
        shapes.append({"type": "line", "x0": threshold, "x1": threshold, **style, **upright})
    return shapes


def _model_lines(
    curves: Mapping[str, tuple[FloatArray, FloatArray]], first: str, shape: str = "linear"
) -> list[Trace]:
    """The first model is the one on the slider. It has the colour `first`."""
    colours = (first, *islice(cycle((PURPLE, GREEN, AMBER)), len(curves) - 1))
    return [
        line(*curve, name, colours[at], series_dash(at), shape)
        for at, (name, curve) in enumerate(curves.items())
    ]


def pr_figure(models: Mapping[str, Counts], chance: float | None, as_steps: bool) -> Figure:
    """Counts are at ascending thresholds. Mask objects merge and split, so make no steps."""

    def curve(counts: Counts) -> tuple[FloatArray, FloatArray]:
        defined = counts.take(counts.predicted > 0)
        recall, precision = plotted(defined.recall), plotted(defined.precision)
        if as_steps and len(recall):
            return np.append(recall, 0), np.append(precision, precision[-1])
        return recall, precision

    curves = {name: curve(counts) for name, counts in models.items()}
    traces = _model_lines(curves, BLUE, "hv" if as_steps else "linear")
    guides = {"hoverinfo": "skip", "showlegend": len(models) == 1}
    traces.append(line([0, 1, 1], [1, 1, chance or 0], "Perfect", GREY, "dash", "linear", **guides))
    if chance is not None:
        traces.append(line([0, 1], [chance, chance], "Chance", GREY, "dot", "linear", **guides))
    return figure(traces, share_axis("Recall (share caught)"), share_axis("Precision"))


def roc_figure(models: Mapping[str, Counts]) -> Figure:
    def curve(counts: Counts) -> tuple[FloatArray, FloatArray]:
        rates = (1 - SPECIFICITY.of(counts), counts.recall)
        x, y = (np.concatenate([[1], plotted(rate), [0]]) for rate in rates)
        return x, y

    traces = _model_lines({name: curve(counts) for name, counts in models.items()}, BLUE)
    traces.append(line([0, 1], [0, 1], "Chance", GREY, "dot", hoverinfo="skip"))
    return figure(traces, share_axis("False alarms (share of negatives)"), share_axis("Recall"))


def cost_figure(
    models: Mapping[str, tuple[FloatArray, FloatArray]],
    *,
    axis_titles: tuple[str, str],
    span: Span,
    lowest: Span | None,
    ceiling: float,
    shapes: list[dict[str, Any]],
) -> Figure:
    """Each model's thresholds and costs.

    The axis stops at `ceiling`, or one ruinous end would flatten the part that matters.
    """
    traces = [trace | {"showlegend": len(models) > 1} for trace in _model_lines(models, VERMILION)]
    if lowest is not None:
        traces.append(points([lowest[0]], [lowest[1]], "Lowest on this data", AMBER, "star", 13))
    if any(shape["type"] == "line" for shape in shapes):
        traces.append(line([None], [None], "Recommended", GREEN, "dot"))
    y = axis(axis_titles[1], (0, ceiling))
    return figure(traces, axis(axis_titles[0], span), y, shapes=shapes, showlegend=True)


def band_cost_figure(
    together: tuple[FloatArray, FloatArray],
    handles: Mapping[str, str],
    *,
    axis_titles: tuple[str, str],
    spans: tuple[Span, Span],
    shapes: list[dict[str, Any]],
) -> Figure:
    """The cost where the handles meet. Their own lines move, so only their colours are here."""
    traces = [line([None], [None], name, colour) for name, colour in handles.items()]
    traces.append(line(*together, "No band", GREY))
    x, y = map(axis, axis_titles, spans)
    return figure(traces, x, y, shapes=shapes, showlegend=True)


def rates_figure(
    thresholds: FloatArray, counts: Counts, span: Span, bands: list[Trace], shapes: list[Any]
) -> Figure:
    traces = [
        *bands,
        line(thresholds, plotted(counts.precision), "Precision", BLUE),
        line(thresholds, plotted(counts.recall), "Recall", AMBER, "dash"),
    ]
    if counts.tn is not None:
        traces.append(line(thresholds, plotted(counts.accuracy), "Accuracy", GREY, "dot"))
    return figure(traces, axis("Threshold", span), share_axis(""), shapes=shapes)


def rate_band_traces(thresholds: FloatArray, rates: Rates) -> list[Trace]:
    """The limits hold for each threshold alone."""
    traces = []
    for rate, colour in ((rates.precision, BLUE), (rates.recall, AMBER)):
        low, high = rate.limits()
        defined = ~np.isnan(low + high)
        traces += band(thresholds[defined], plotted(low[defined]), plotted(high[defined]), colour)
    return traces


def histogram_figure(
    edges: FloatArray, positive: IntArray, negative: IntArray, names: tuple[str, str]
) -> Figure:
    def bars(counts: IntArray, name: str, colour: str, pattern: str) -> Trace:
        return {
            "type": "bar",
            "x": (edges[:-1] + edges[1:]) / 2,
            "y": counts,
            "width": np.diff(edges),
            "name": chart_text(name),
            "marker": {
                "color": translucent(colour, 0.9 if pattern else 0.6),
                "pattern": {"shape": pattern, "size": 5},
            },
            "hovertemplate": "%{y:,}",
        }

    traces = [bars(positive, names[0], BLUE, ""), bars(negative, names[1], AMBER, "/")]
    top = np.log10(max(positive.max(initial=1), negative.max(initial=1), 10)) + 0.1
    y = axis("Count (log scale)", type="log", range=[-0.3, top], dtick=1 + int(top > 6))
    return figure(traces, axis("Score", (edges[0], edges[-1])), y, barmode="overlay")


def class_confusion_figure(classes: tuple[str, ...], counts: IntArray) -> Figure:
    names = [chart_text(name) for name in classes]
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "showgrid": False,
    }
    heatmap = {
        "type": "heatmap",
        "z": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        "text": [[f"{count:,}" for count in row] for row in counts.tolist()],
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#eef3f9"], [1, "#14507f"]],
        "colorbar": {"tickformat": ".0%", "thickness": 12},
        "texttemplate": "%{text}" if len(names) <= 15 else "",
        "hovertemplate": "%{text} (%{z:.1%} of the true class)<extra></extra>",
    }
    x = axis("The model's class", zeroline=False, **ticks)
    return figure([heatmap], x, axis("True class", autorange="reversed", zeroline=False, **ticks))
