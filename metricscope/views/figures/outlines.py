"""The charts of the Outline vs count page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics_core.arrays import FloatArray, IntArray
from metricscope.views.figures.base import (
    GREY,
    Figure,
    Trace,
    axis,
    chart_text,
    figure,
    line,
    points,
    series_colour,
    series_dash,
    series_symbol,
)

MOST_POINTS = 400


@dataclass(frozen=True, eq=False)
class Curve:
    """One model's values against threshold, and its best point as (threshold, value)."""

    model: str
    thresholds: FloatArray
    values: FloatArray
    best: tuple[float, float] | None


def _curves(curves: Sequence[Curve], span: tuple[float, float]) -> list[Trace]:
    traces = []
    for index, curve in enumerate(curves):
        x, y = curve.thresholds, curve.values
        if len(x) == 1:
            x, y = np.array(span), np.repeat(y, 2)
        traces.append(line(x, y, curve.model, series_colour(index), series_dash(index)))
        if curve.best is not None:
            name, (at, value) = f"Best for {curve.model}", curve.best
            traces.append(
                points([at], [value], name, series_colour(index), "star", 15, showlegend=False)
            )
    return [*traces, points([None], [None], "Best", GREY, "star", 12)]


def _bars(curves: Sequence[Curve], title: str, truths: Iterable[int] = ()) -> Figure:
    """For hard masks alone, which have no threshold to plot against."""
    named = [*((c.model, c.values[0]) for c in curves), *(("True", true) for true in truths)]
    colours = [series_colour(at) if at < len(curves) else GREY for at in range(len(named))]
    bars = {"type": "bar", "orientation": "h", "x": [value for _, value in named], "hoverinfo": "x"}
    ticks = {"tickvals": list(range(len(named))), "ticktext": [chart_text(n) for n, _ in named]}
    y = {**ticks, "autorange": "reversed", "showgrid": False, "zeroline": False}
    return figure([{**bars, "marker": {"color": colours}}], axis(title), y)


def _all_hard(curves: Sequence[Curve]) -> bool:
    return all(len(curve.thresholds) == 1 for curve in curves)


def iou_figure(curves: Sequence[Curve], span: tuple[float, float]) -> Figure:
    if _all_hard(curves):
        return _bars(curves, "IoU")
    return figure(_curves(curves, span), axis("Threshold", span), axis("IoU", (0, 1)))


def count_figure(curves: Sequence[Curve], span: tuple[float, float], truths: set[int]) -> Figure:
    """The axis stops at twice the truth, since speckle at a low threshold counts in thousands."""
    if _all_hard(curves):
        return _bars(curves, "Objects", truths)
    highest = max(max(curve.values.max() for curve in curves), *truths)
    needed = max([2 * max(truths), *(curve.best[1] for curve in curves if curve.best)])
    true_lines = [line(span, [true, true], f"True: {true:,}", GREY, "dot") for true in truths]
    y = axis("Objects", (0, 1.05 * (min(highest, needed) or highest or 1)))
    return figure([*_curves(curves, span), *true_lines], axis("Threshold", span), y)


def scatter_figure(ids: pd.Index, models: dict[str, tuple[FloatArray, FloatArray]]) -> Figure:
    """Each model's (IoU, count error) by image. A point's `customdata` is its image."""
    traces = []
    for index, (model, (iou, error)) in enumerate(models.items()):
        shown = _thinned(iou, error)
        hover = "%{text}<br>IoU %{x:.3f}, count error %{y:+,}"
        trace = points(iou[shown], error[shown], model, series_colour(index), series_symbol(index))
        names = [chart_text(str(name)[:40]) for name in ids[shown]]
        traces.append(
            {**trace, "customdata": shown, "text": names, "hovertemplate": hover, "opacity": 0.8}
        )
    y = axis("Counted minus true", zerolinewidth=2, zerolinecolor=GREY)
    return figure(traces, axis("IoU", (0, 1)), y, showlegend=True)


def _thinned(iou: FloatArray, error: FloatArray) -> IntArray:
    """The images that have an IoU; of very many, one from each patch of the chart."""
    shown = np.flatnonzero(~np.isnan(iou))
    defined, cells = shown, 256
    while len(shown) > MOST_POINTS:
        height = (error[defined] - error[defined].min()) / (np.ptp(error[defined]) or 1)
        patch = np.round(iou[defined] * cells) * (cells + 1) + np.round(height * cells)
        shown, cells = defined[np.unique(patch, return_index=True)[1]], cells * 3 // 4
    return shown
