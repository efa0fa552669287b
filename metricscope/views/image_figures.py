"""The figures beside one model's picture of one image."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from metrics_core.measures import BOUNDARY_MEASURES
from metricscope.catalogue import CATALOGUE
from metricscope.formatting import whole
from metricscope.glossary import TERMS
from metricscope.views.boundary import NOT_MEASURED, boundary_title
from metricscope.views.lineup import Lineup
from metricscope.views.panels import ByStop, by_stop, figure_of

FIGURES = ("iou", "predicted", "missed", "merged", "spurious", "split")


def image_figures(
    lineup: Lineup, model: str, image: int, shown: Sequence[str]
) -> list[dict[str, Any]]:
    """Those that fit what the masks are for come first."""
    overlap = lineup.study.overlap
    table = lineup.outlines_of(model).of_image(image, lineup.counted_at(model))
    described: dict[str, tuple[str, Callable[[Any], str], str]] = {
        "iou": (CATALOGUE[overlap].title, CATALOGUE[overlap].spell, overlap.key),
        "predicted": (f"Counted, of {table['true'].iloc[0]:,}", whole, "count"),
        "missed": ("Missed", whole, "found"),
        "merged": ("Of those, merged", whole, "merged"),
        "spurious": ("Spurious", whole, "false_alarm"),
        "split": ("Of those, split off", whole, "split"),
    }
    if lineup.settings.purpose == "count":
        described["iou"] = described.pop("iou")

    def spelt(column: str, spell: Callable[[Any], str]) -> ByStop:
        if model in lineup.recipes:
            return _where_it_stands(lineup, model, spell(table[column].iloc[0]))
        return by_stop(lineup.slider_of(model), table[column], spell)

    return _of_boundaries(lineup, model, image) + [
        figure_of(name, spelt(column, spell), TERMS[term], f"image-{column}")
        for column, (name, spell, term) in described.items()
        if column in shown and column in table
    ]


def _of_boundaries(lineup: Lineup, model: str, image: int) -> list[dict[str, Any]]:
    if (tolerance := lineup.tolerance) is None:
        return []
    study, policy = lineup.study, lineup.policy_of(model)
    found = vars(study.boundaries_of_image(model, lineup.label, image, policy, tolerance))
    return [
        figure_of(
            boundary_title(study, each, tolerance),
            _where_it_stands(lineup, model, CATALOGUE[each].spell(found[each.key].item())),
            CATALOGUE[each].explanation,
            f"image-{each.key}",
        )
        for each in BOUNDARY_MEASURES
    ]


def _where_it_stands(lineup: Lineup, model: str, text: str) -> ByStop:
    """For a figure that is known only at the threshold in use."""
    control = lineup.control_of(model)
    texts = np.where(control.stops.values == control.threshold, text, NOT_MEASURED)
    return by_stop(lineup.slider_of(model), texts.tolist())
