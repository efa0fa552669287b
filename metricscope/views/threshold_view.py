"""The view in which one slider drives the counts, the curves and the cost."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from metrics_core import Counts, Sweep
from metrics_core.arrays import FloatArray, ratio
from metrics_core.measures import AP, POSITIVE_RATE, ROC_AUC, SPECIFICITY, Measure
from metrics_core.policy import Policy
from metricscope.catalogue import CATALOGUE
from metricscope.decide.wording import goal_text
from metricscope.formatting import percent, threshold_text
from metricscope.glossary import TERMS
from metricscope.items.figures import score_bar_links
from metricscope.views import panels, zones
from metricscope.views.band_slider import two_handles
from metricscope.views.boundary import BoundaryCurve, boundary_chart, whole_curve
from metricscope.views.cost_charts import advice_shapes, band_cost_chart, cost_chart
from metricscope.views.counts import (
    cost_text,
    counts_panel,
    daily_tiles,
    plain_sentence,
    shown_measures,
)
from metricscope.views.figures import threshold as figures
from metricscope.views.figures.base import AMBER, BLUE
from metricscope.views.panels import Chart, Panel, View, by_stop, dot
from metricscope.views.ranking import ranking_panel
from metricscope.views.stops import COARSE, FULL, round_stops, slider
from metricscope.views.subject import Subject

Rows = list[list[Panel | Chart]]
BINS = 40
PLAIN_NAME = "How sure the model must be"
MERGING_NOTE = "Objects merge, so this curve can turn back."
HARD_NOTE = "This model gives yes/no answers, not scores, so it has no threshold to move."


def threshold_view(
    subject: Subject, *, with_ranks: bool = True, boundary: BoundaryCurve | None = None
) -> View:
    """Without `with_ranks`, whoever shows the view fills in the rows of its list of labels.

    `boundary` is what has been measured so far. Without it, any that is shown is measured now.
    """
    of_boundaries = [each for each in shown_measures(subject) if each.of_boundaries]
    if boundary is None:
        boundary = whole_curve(subject) if of_boundaries else {}
    ranking = ranking_panel(subject.study, subject.model) | {"current": subject.label}
    if not with_ranks:
        ranking["rows"] = []
    curve = roc_chart if subject.display.roc and SPECIFICITY in subject.measures else pr_chart
    opening = zones.zone_panels(subject) if subject.banded else [plain_sentence(subject)]
    rows: Rows = [[panel] for panel in opening]
    rows.append([counts_panel(subject, boundary), curve(subject)])
    if subject.fixed:
        rows[-1].append(ranking)
        cost = f" Its mistakes{' before review' * subject.banded}, {subject.period}, cost "
        warning = _accuracy_warning(subject)["values"][-1]
        text: panels.Text = [_why_fixed(subject), cost, cost_text(subject), f". {warning}"]
        rows.append([panels.sentence(text, "hard")])
    else:
        rows[-1].append(band_cost_chart(subject) if subject.banded else cost_chart(subject))
        rows.append([boundary_chart(subject, each, boundary) for each in of_boundaries])
        rows.append([rates_chart(subject), histogram_chart(subject), ranking])
    return _with_slider(subject, rows, "Recommended", subject.advice.policy)


def _why_fixed(subject: Subject) -> str:
    if subject.recipe is None:
        return HARD_NOTE
    at = "" if subject.hard else f" at the threshold {threshold_text(subject.threshold)}"
    return (
        f"This model is counted with a recipe{at}: objects are {subject.recipe_text}. "
        "The dashboard sets it on Outline vs count."
    )


def plain_view(subject: Subject, reset: Policy | None = None, *, story: bool = False) -> View:
    """For people who have never heard of precision. `reset` must lie on the usual stops."""
    rows: Rows = [[daily_tiles(subject, with_accuracy=story)]]
    if subject.banded:
        rows = [[panel] for panel in zones.zone_panels(subject, daily=True)]
    if subject.recipe is not None:
        rows.append([panels.sentence([f"Objects are {subject.recipe_text}."], "recipe")])
    if not subject.fixed:
        chart = band_cost_chart if subject.banded else cost_chart
        title = f"What the mistakes {'and the reviews ' * subject.banded}cost"
        rows.append([chart(subject, title, PLAIN_NAME)])
    return _with_slider(subject, rows, "Reset", reset, "" if story else "ms-large", plain=True)


def _with_slider(
    subject: Subject, rows: Rows, jump: str, to: Policy | None, style: str = "", plain: bool = False
) -> View:
    control = _slider(subject, [] if to is None else [(jump, to.threshold)], plain)
    if plain:
        control |= {"name": PLAIN_NAME, "help": ""}
    if not subject.banded:
        return panels.view(rows, [control], style)
    both = two_handles(subject, control, to, plain)
    return panels.view(rows, both, f"{style} ms-banded", zones.columns(subject))


def _slider(subject: Subject, jumps: Sequence[tuple[str, float]], plain: bool) -> dict[str, Any]:
    advice, stops = subject.advice.usable, subject.stops
    marks = []
    if advice.good_range is not None:
        low, high = np.clip(advice.good_range, stops.low, stops.high)
        marks.append({"kind": "range", "from": low, "to": high})
    marks += [{"kind": "point", "from": end, "to": end} for end in subject.advised_ends]
    return slider(
        stops,
        [subject.model],
        subject.label,
        marks=marks,
        jumps=jumps,
        warnings=_warnings(subject, plain),
        log_odds=subject.log_odds,
    )


def _warnings(subject: Subject, plain: bool) -> list[str]:
    """What to say at each stop: a promise that no longer holds, or why a figure is undefined."""
    counts, values = subject.counts, subject.stops.values
    text = np.full(len(values), "", dtype=object)
    for where, fact, undefined in (
        (counts.predicted == 0, "Nothing is flagged", "precision is"),
        (counts.positives == 0, "This label never occurs here", "recall and AP are"),
    ):
        text[where] = f"{fact}." if plain else f"{fact}, so {undefined} undefined."
    beyond = np.isfinite(values) & (values != subject.stops.positions)
    text[beyond] = f"The scores run only from {subject.stops.low:g} to {subject.stops.high:g}."
    if (
        not (subject.banded or subject.recipe)
        and (promised := subject.advice.guaranteed_range) is not None
    ):
        goal = goal_text(subject.settings.label(subject.label).goal)
        outside = (values < promised[0]) | (values > promised[1])
        text[outside] = f"Here, {goal} is no longer guaranteed."
    return list(text)


def _rules(subject: Subject) -> list[int]:
    return list(range(len(subject.positions)))


def _curve_dots(subject: Subject, x: FloatArray, y: FloatArray) -> list[dict[str, Any]]:
    """One for each handle."""
    x, y = figures.plotted(x), figures.plotted(y)
    return [dot(by_stop(at, x), by_stop(at, y), (BLUE, AMBER)[at]) for at in _rules(subject)]


def _share(values: FloatArray) -> panels.ByStop:
    return by_stop(0, figures.plotted(values))


def _curves(subject: Subject) -> dict[str, Counts]:
    own = subject.sweep if subject.fixed else subject.counts
    rivals = {rival.name: rival.counts for rival in subject.rivals}
    return {subject.model if rivals else "This model": own, **rivals}


def _area(subject: Subject, measure: Measure) -> str:
    value = CATALOGUE[measure].spell(subject.study.value(measure, subject.model, subject.label))
    return f"{subject.title(measure)}{'' if subject.sweep.complete else ' (on a grid)'} {value}"


def roc_chart(subject: Subject) -> Chart:
    counts = subject.counts
    rate = percent(POSITIVE_RATE.of(counts)[0])
    return Chart(
        "ROC curve",
        figures.roc_figure(_curves(subject)),
        TERMS["roc_curve"],
        height=230,
        warning=f"ROC flatters a rare label. {rate} have this one.",
        dots=_curve_dots(subject, 1 - SPECIFICITY.of(counts), counts.recall),
        click=None if subject.fixed else "dot",
        note=[_area(subject, ROC_AUC)],
    )


def pr_chart(subject: Subject) -> Chart:
    counts = subject.counts
    everything = subject.sweep.at(-math.inf)
    chance = None if everything.tn is None else ratio(everything.tp, everything.predicted)
    note = MERGING_NOTE if subject.mask_objects and not subject.hard else None
    if subject.recipe is not None:
        note = "The dot is with the recipe, and the curve without."
    return Chart(
        "Precision against recall",
        figures.pr_figure(_curves(subject), chance, as_steps=not subject.mask_objects),
        TERMS["pr_curve"],
        height=230 if subject.mask_objects else 250,
        warning=note,
        dots=_curve_dots(subject, counts.recall, counts.precision),
        click=None if subject.fixed else "dot",
        note=[_area(subject, AP)],
    )


def _accuracy_warning(subject: Subject) -> panels.ByStop:
    useless = "Accuracy is no better than never flagging this label."
    beaten = (subject.counts.tp <= subject.counts.fp) & (subject.counts.tn is not None)
    return by_stop(0, beaten, lambda is_beaten: useless if is_beaten else "")


def _evenly(subject: Subject, sweep: Sweep, steps: int) -> FloatArray:
    """Thresholds that the sweep knows, which cut the axis into about as many equal steps."""
    grid = round_stops(sweep, COARSE).values
    if (scale := subject.log_odds) is None:
        return grid.take(np.unique(np.linspace(0, len(grid) - 1, steps + 1).round().astype(int)))
    return scale.spread(scale.round_numbers(FULL.per_decade) if sweep.complete else grid, steps + 1)


def rates_chart(subject: Subject) -> Chart:
    stops, counts = subject.stops, subject.counts
    coarse = _evenly(subject, subject.sweep, subject.detail.band)
    asked = (subject.model, subject.label, coarse, subject.settings.unit)
    key = ("rates", subject.model, subject.label, subject.settings.unit, coarse.tobytes())
    traces = figures.rate_band_traces(
        coarse, subject.study.remember(key, lambda: subject.study.rates(*asked))
    )
    span, x = (stops.low, stops.high), by_stop(0, stops.positions)
    return Chart(
        "Precision, recall and accuracy" if counts.tn is not None else "Precision and recall",
        figures.rates_figure(stops.positions, counts, span, traces, advice_shapes(subject)),
        f"The pale bands show the uncertainty. {TERMS['interval']}",
        height=215,
        dots=[dot(x, _share(counts.precision), BLUE), dot(x, _share(counts.recall), AMBER)],
        rules=_rules(subject),
        click="x",
        warning=_accuracy_warning(subject),
    )


def histogram_chart(subject: Subject) -> Chart:
    study = subject.study
    sweep = study.sweep(subject.model, subject.label, "pixels")
    edges = _evenly(subject, sweep, BINS)
    if len(edges) < 2:
        edges = np.append(edges, edges[-1] + 1)
    at_least = sweep.lookup(np.append(edges[:-1], math.inf))
    scored, names = study.nouns.scored, study.nouns.classes
    figure = figures.histogram_figure(edges, -np.diff(at_least.tp), -np.diff(at_least.fp), names)
    for trace, links in zip(
        figure["data"], score_bar_links(subject.model, subject.label, edges), strict=True
    ):
        trace["customdata"] = links
    return Chart(
        f"{scored} scores by true class".strip().capitalize(),
        figure,
        TERMS["histogram"],
        opens=f"Click a bar to open its {study.nouns.item}s, or above the bars to move the slider.",
        height=235,
        rules=_rules(subject),
        click="x",
    )
