"""The view in which models stand side by side on one image."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from metricscope.figures.base import series_colour
from metricscope.figures.outlines import Curve, count_figure, iou_figure
from metricscope.formatting import decimal, whole
from metricscope.glossary import TERMS
from metricscope.live import panels
from metricscope.live.comparison import Comparison, Control
from metricscope.live.outlines import Outlines, verdict
from metricscope.live.panels import Live, Panel, View, chart, dot, figure_of, live
from metricscope.live.scenes import (
    LARGEST_SIDE,
    legend_panel,
    photo_url,
    scene_panel,
    without_markers,
)
from metricscope.live.stops import slider

MOST_SIDE_BY_SIDE = 4


def outline_view(
    comparison: Comparison,
    image: int | None,
    *,
    shown: Sequence[str] = ("iou", "predicted", "missed", "spurious", "count_mae"),
    with_charts: bool = True,
) -> View:
    """`shown` are the image's figures. With no `image`, none of the user's pixels go in."""
    rows: list[list[Panel]] = []
    if with_charts:
        rows.append([panels.sentence([verdict(comparison.outlines)], "verdict")])
    if image is not None:
        photo = photo_url(comparison.study, image, LARGEST_SIDE)
        scenes = [_scene(comparison, each, image, photo, shown) for each in comparison.outlines]
        rows += [scenes, [legend_panel(comparison.study, zoom=True)]]
    if with_charts:
        rows.append(_charts(comparison))
    sliders = [_slider(comparison, control) for control in comparison.controls]
    return panels.view(rows, sliders, "ms-outline")


def _slider(comparison: Comparison, control: Control) -> dict[str, Any]:
    if len(control.models) > 1:
        return slider(control.stops, control.models, comparison.label, "Shared threshold")
    best = Outlines(comparison.study, control.models[0], comparison.label).best
    bests = (("Best IoU", best.iou_threshold), ("Best count", best.count_threshold))
    jumps = [(name, at) for name, at in bests if at is not None and at in control.usual.values]
    name = "Threshold" if len(comparison.models) == 1 else f"Threshold of {control.models[0]}"
    return slider(control.stops, control.models, comparison.label, name, jumps=jumps)


def _scene(
    comparison: Comparison, outlines: Outlines, image: int, photo: str | None, shown: Sequence[str]
) -> Panel:
    study, model, label = comparison.study, outlines.model, comparison.label
    if not study.known(model, label)[image]:
        return panels.sentence([f"{model} has no usable prediction for this image."], "unknown")
    index, stops = comparison.slider_of(model), comparison.control_of(model).stops.values
    table = outlines.of_image(image, stops).assign(count_mae=outlines.pooled(stops)["count_mae"])
    masks = study.kind == "masks"
    described: dict[str, tuple[str, Callable[[Any], str], str]] = {
        "iou": ("IoU" if masks else "IoU of matches", decimal, "iou" if masks else "matched_iou"),
        "predicted": (f"Counted, of {table['true'].iloc[0]:,}", whole, "count"),
        "missed": ("Missed", whole, "found"),
        "spurious": ("Spurious", whole, "false_alarm"),
        "count_mae": ("Mean count error", partial(decimal, digits=2), "count_mae"),
    }
    figures = [
        figure_of(name, live(index, table[column], spell), TERMS[term], f"image-{column}")
        for column, (name, spell, term) in described.items()
        if column in shown
    ]
    panel = scene_panel(
        study, model, label, image, stops, title=model, photo=photo, slider=index, figures=figures
    )
    return without_markers(panel) if masks and "missed" not in shown else panel


def _charts(comparison: Comparison) -> list[Panel]:
    controls = comparison.controls
    span = (min(each.stops.low for each in controls), max(each.stops.high for each in controls))
    rules = [index for index, each in enumerate(controls) if len(each.stops.values) > 1]
    tables = {
        each.model: each.pooled(comparison.control_of(each.model).stops.values)
        for each in comparison.outlines
    }

    def plotted(column: str, spell: Any) -> tuple[list[Curve], dict[str, Any]]:
        curves, dots = [], []
        note: list[str | Live] = []
        for number, each in enumerate(comparison.outlines):
            index, best = comparison.slider_of(each.model), each.best
            x, y = controls[index].stops.positions, tables[each.model][column].to_numpy()
            at = best.iou_threshold if column == "iou" else best.count_threshold
            star = None if at is None else (at, best.iou if column == "iou" else best.count)
            curves.append(Curve(each.model, x, y, star if index in rules else None))
            if index in rules:
                dots.append(dot(live(index, x), live(index, y), series_colour(number)))
            note += [" · " if note else "", live(index, y, spell)]
        click = "x" if len(rules) == 1 else None
        return curves, {"dots": dots, "rules": rules, "click": click, "note": note, "height": 200}

    iou_curves, iou_options = plotted("iou", decimal)
    count_curves, count_options = plotted("predicted", whole)
    truths = {int(table["true"].iloc[0]) for table in tables.values()}
    masks = comparison.study.kind == "masks"
    counting = f"{TERMS['count']} So the star is where the fewest are missed or spurious."
    return [
        chart(
            "IoU, pooled over all images" if masks else "IoU of matched objects, all images",
            iou_figure(iou_curves, span),
            TERMS["iou" if masks else "matched_iou"],
            **iou_options,
        ),
        chart(
            "Objects counted in all images",
            count_figure(count_curves, span, truths),
            counting,
            **count_options,
        ),
    ]
