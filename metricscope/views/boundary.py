"""The boundary measures under a slider. They are no sweep, so only some stops have a value."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from metrics_core.arrays import defined_mean
from metrics_core.measures import BOUNDARY_MEASURES, NSD, Measure
from metricscope.catalogue import CATALOGUE
from metricscope.formatting import plural, whole
from metricscope.glossary import TERMS
from metricscope.study.base import Study
from metricscope.views.figures.base import axis, figure, marked_line, share_axis
from metricscope.views.panels import ByStop, Chart, by_stop, figure_of
from metricscope.views.stops import COARSE, round_stops
from metricscope.views.subject import Subject


class Point(NamedTuple):
    """Each boundary measure at one threshold, and the images that have no distances there."""

    values: Mapping[Measure, float]
    left_out: int


BoundaryCurve = Mapping[float, Point]
NOT_MEASURED = "…"
_STEPS = 10


def _coarse(subject: Subject) -> list[float]:
    """Round thresholds, without the ends, where all or nothing is flagged."""
    grid = round_stops(subject.sweep, COARSE).values
    places = np.unique(np.linspace(0, len(grid) - 1, _STEPS + 1).round().astype(int))
    return [*map(float, grid[places[1:-1]])]


def _measured(subject: Subject, thresholds: list[float]) -> BoundaryCurve:
    asked = (thresholds, subject.recipe, subject.settings.tolerance)
    found = subject.study.boundaries(subject.model, subject.label, *asked)
    means = {each: defined_mean(getattr(found, each.key), axis=0) for each in BOUNDARY_MEASURES}
    left_out = subject.items - np.count_nonzero(~np.isnan(found.hd95), axis=0)
    return {
        threshold: Point({m: float(mean[at]) for m, mean in means.items()}, int(left_out[at]))
        for at, threshold in enumerate(thresholds)
    }


def curve_parts(subject: Subject) -> Iterator[BoundaryCurve]:
    """The threshold in use first, then the recommended one, and then the coarse grid."""
    yield _measured(subject, [subject.threshold])
    if subject.fixed:
        return
    advised = subject.advice.usable.applied
    if advised is not None and math.isfinite(advised):
        yield _measured(subject, [advised])
    if coarse := _coarse(subject):
        yield _measured(subject, coarse)


def whole_curve(subject: Subject) -> BoundaryCurve:
    return {at: values for part in curve_parts(subject) for at, values in part.items()}


def boundary_title(study: Study, measure: Measure, tolerance: float) -> str:
    title, unit = CATALOGUE[measure].title, study.length_unit
    return f"{title} within {tolerance:g} {unit}" if measure is NSD else f"{title} in {unit}"


def _title(subject: Subject, measure: Measure) -> str:
    return boundary_title(subject.study, measure, subject.settings.tolerance)


def _at_stops(subject: Subject, curve: BoundaryCurve, spell: Callable[[Point], str]) -> ByStop:
    stops = subject.stops.values.tolist()
    return by_stop(0, [spell(curve[at]) if at in curve else NOT_MEASURED for at in stops])


def _values(subject: Subject, measure: Measure, curve: BoundaryCurve) -> ByStop:
    return _at_stops(subject, curve, lambda point: CATALOGUE[measure].spell(point.values[measure]))


def left_out_figures(subject: Subject, curve: BoundaryCurve) -> list[dict[str, Any]]:
    """None unless an image is left out somewhere."""
    if not any(point.left_out for point in curve.values()):
        return []
    counts = _at_stops(subject, curve, lambda point: whole(point.left_out))
    return [figure_of("No distances", counts, TERMS["no_distances"], "no-distances")]


def _left_out_warning(curve: BoundaryCurve, noun: str) -> str | None:
    """A curve can fall merely because the hard images drop out of it."""
    counts = [point.left_out for point in curve.values()]
    if len(set(counts)) < 2:
        return None
    return f"Dots leave out {min(counts):,} to {plural(max(counts), noun)} with an empty mask."


def boundary_figure(subject: Subject, measure: Measure, curve: BoundaryCurve) -> dict[str, Any]:
    help = f"{CATALOGUE[measure].explanation} {NOT_MEASURED} means not measured at this threshold."
    return figure_of(_title(subject, measure), _values(subject, measure, curve), help, measure.key)


def boundary_chart(subject: Subject, measure: Measure, curve: BoundaryCurve) -> Chart:
    entry, stops = CATALOGUE[measure], subject.stops
    x = sorted(at for at in curve if stops.low <= at <= stops.high)
    trace = marked_line(x, np.array([curve[at].values[measure] for at in x]), entry.title, 0)
    y = share_axis(entry.title) if measure is NSD else axis(entry.title, rangemode="tozero")
    return Chart(
        _title(subject, measure),
        figure([trace], axis("Threshold", (stops.low, stops.high)), y, showlegend=False),
        f"{entry.explanation} Only the dots are measured; the line merely joins them.",
        height=180,
        rules=[0],
        click="x",
        note=[_values(subject, measure, curve)],
        warning=None if measure is NSD else _left_out_warning(curve, subject.study.nouns.item),
    )
