"""The view in which models stand side by side on one image."""

from collections.abc import Sequence
from typing import Any

from metrics_core.measures import COUNT_MAE
from metrics_core.policy import NOTHING
from metricscope.catalogue import CATALOGUE
from metricscope.formatting import decimal, plural, whole
from metricscope.glossary import TERMS
from metricscope.views import panels
from metricscope.views.figures.base import series_colour
from metricscope.views.figures.outlines import Curve, count_figure, iou_figure
from metricscope.views.image_figures import FIGURES, image_figures
from metricscope.views.lineup import Control, Lineup
from metricscope.views.log_odds import ON_A_GRID, LogOdds
from metricscope.views.outlines import Outlines, verdict
from metricscope.views.panels import ByStop, Chart, Panel, View, by_stop, dot
from metricscope.views.recipes import recipe_effects
from metricscope.views.scenes import legend_panel, scene_panel
from metricscope.views.stops import slider

MOST_SIDE_BY_SIDE = 4
_ON_RELEASE = "Let go to apply the recipe here."


def outline_view(
    lineup: Lineup,
    image: int | None,
    *,
    shown: Sequence[str] = FIGURES,
    with_charts: bool = True,
    stretch: bool = False,
) -> View:
    """`shown` are the image's figures. With no `image`, none of the user's pixels go in.

    Charts are of sweeps, so under a recipe a sentence stands for them. `stretch` draws the
    thresholds by log-odds, if every model's scores are within 0 to 1.
    """
    rows: list[Sequence[Panel | Chart]] = []
    if with_charts:
        said = recipe_effects(lineup) if lineup.recipes else verdict(lineup.outlines)
        rows.append([panels.sentence([said], "verdict")])
    if image is not None:
        scenes = [_scene(lineup, each, image, shown) for each in lineup.outlines]
        rows += [scenes, [legend_panel(lineup.study, zoom=True, marked="missed" in shown)]]
    if with_charts and not lineup.recipes:
        rows += [_charts(lineup), [_count_error(lineup)]]
    stretch &= all((each.stops.low, each.stops.high) == (0, 1) for each in lineup.controls)
    scale = ON_A_GRID if stretch else None
    sliders = [_slider(lineup, control, scale) for control in lineup.controls]
    return panels.view(rows, sliders, "ms-outline")


def _slider(lineup: Lineup, control: Control, scale: LogOdds | None) -> dict[str, Any]:
    stops, (model, *others) = control.stops, control.models
    name = "Threshold" if len(lineup.models) == 1 else f"Threshold of {model}"
    options: dict[str, Any] = {"log_odds": scale}
    if lineup.recipes.keys() & control.models:
        options["warnings"] = [
            "" if at == control.threshold else _ON_RELEASE for at in stops.values
        ]
    elif not others:
        best = lineup.outlines_of(model).best
        bests = (("Best IoU", best.iou_threshold), ("Best count", best.count_threshold))
        options["jumps"] = [(text, at) for text, at in bests if at in control.usual.values]
    name = "Shared threshold" if others else name
    return slider(stops, control.models, lineup.label, name, **options)


def _scene(lineup: Lineup, outlines: Outlines, image: int, shown: Sequence[str]) -> Panel:
    study, model, label, recipe = lineup.study, outlines.model, lineup.label, outlines.recipe
    if not study.known(model, label)[image]:
        lacking = f"{model} has no usable prediction for this {study.nouns.item}."
        return panels.sentence([lacking], "unknown")
    return scene_panel(
        study,
        model,
        label,
        image,
        lineup.counted_at(model),
        title=model,
        slider=None if recipe else lineup.slider_of(model),
        recipe=recipe,
        marked="missed" in shown,
        figures=image_figures(lineup, model, image, shown),
    )


def _all_of(lineup: Lineup) -> str:
    shared, noun = lineup.outlines[0].shared, lineup.study.nouns.item
    return f"all {noun}s" if shared.all() else plural(int(shared.sum()), noun)


def _count_error(lineup: Lineup) -> Panel:
    text: list[str | ByStop] = [f"Mean count error over {_all_of(lineup)}: "]
    for number, each in enumerate(lineup.outlines):
        errors = each.pooled(lineup.control_of(each.model).stops.values)["count_mae"]
        spelt = by_stop(lineup.slider_of(each.model), errors, CATALOGUE[COUNT_MAE].spell)
        text += [f"{' · ' if number else ''}{each.model} ", spelt]
    return panels.sentence(text, "count-error")


def _charts(lineup: Lineup) -> list[Panel | Chart]:
    controls = lineup.controls
    span = (min(each.stops.low for each in controls), max(each.stops.high for each in controls))
    rules = [index for index, each in enumerate(controls) if len(each.stops.values) > 1]
    tables = {
        each.model: each.pooled(lineup.control_of(each.model).stops.values)
        for each in lineup.outlines
    }

    def plotted(column: str, spell: Any) -> tuple[list[Curve], dict[str, Any]]:
        curves, dots = [], []
        note: list[str | ByStop] = []
        for number, each in enumerate(lineup.outlines):
            index, best = lineup.slider_of(each.model), each.best
            x, y = controls[index].stops.positions, tables[each.model][column].to_numpy()
            at = best.iou_threshold if column == "iou" else best.count_threshold
            star = (
                None
                if at is None or at == NOTHING
                else (at, best.iou if column == "iou" else best.count)
            )
            curves.append(Curve(each.model, x, y, star if index in rules else None))
            if index in rules:
                dots.append(dot(by_stop(index, x), by_stop(index, y), series_colour(number)))
            note += [" · " if note else "", by_stop(index, y, spell)]
        click = "x" if len(rules) == 1 else None
        return curves, {"dots": dots, "rules": rules, "click": click, "note": note, "height": 200}

    iou_curves, iou_options = plotted("iou", decimal)
    count_curves, count_options = plotted("predicted", whole)
    truths = {int(table["true"].iloc[0]) for table in tables.values()}
    images = _all_of(lineup)
    overlap = CATALOGUE[lineup.study.overlap]
    counting = f"{TERMS['count']} So the star is where the fewest are missed or spurious."
    return [
        Chart(
            f"{overlap.title}, pooled over {images}",
            iou_figure(iou_curves, span),
            overlap.explanation,
            **iou_options,
        ),
        Chart(
            f"Objects counted in {images}",
            count_figure(count_curves, span, truths),
            counting,
            **count_options,
        ),
    ]
