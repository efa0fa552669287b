"""The cost along the slider, with one handle or two, and the marks of the recommendation."""

import math
from typing import Any

import numpy as np

from metrics_core.policy import NOTHING, Policy
from metricscope.glossary import TERMS
from metricscope.views import sums
from metricscope.views.band_slider import ACT, REVIEW
from metricscope.views.counts import cost_text
from metricscope.views.figures import threshold as figures
from metricscope.views.figures.base import AMBER, BLUE, VERMILION
from metricscope.views.panels import Chart, by_stop, dot
from metricscope.views.subject import Subject

# The cost axis reaches this many times the lowest cost.
COST_HEADROOM = 4


def advice_shapes(subject: Subject) -> list[dict[str, Any]]:
    span = (subject.stops.low, subject.stops.high)
    lines = (figures.advice_shapes(end, None, span)[0] for end in subject.advised_ends)
    return [*figures.advice_shapes(None, subject.advice.usable.good_range, span), *lines]


def _cost_title(subject: Subject) -> str:
    return f"Cost ({currency})" if (currency := subject.settings.currency) else "Cost"


def _cost_ceiling(subject: Subject) -> float:
    """Room for the lowest cost of each model and for all that is advised, and little more."""
    cost, values, advice = subject.cost, subject.stops.values, subject.advice.usable
    low, high = advice.good_range or (math.inf, -math.inf)
    advised = cost[((values >= low) & (values <= high)) | (values == advice.applied)]
    needed = max([advised.max(initial=0), *(rival.cost.min() for rival in subject.rivals)])
    # A model that makes no mistake still needs an axis that shows a few.
    least = cost[cost > 0].min(initial=math.inf)
    ceiling = float(min(cost.max(), max(COST_HEADROOM * least, 1.25 * needed)))
    return ceiling if 0 < ceiling < math.inf else 1.0


def cost_chart(subject: Subject, title: str = "", across: str = "Threshold") -> Chart:
    stops, cost = subject.stops, subject.cost
    lowest, ceiling = None, 1.0
    if subject.cheapest is not None:
        stop = int(np.searchsorted(stops.values, subject.cheapest))
        lowest = (float(stops.positions[stop]), float(cost[stop]))
        ceiling = _cost_ceiling(subject)
    cost = figures.plotted_costs(cost, ceiling)
    rivals = {rival.name: (rival.thresholds, rival.cost) for rival in subject.rivals}
    figure = figures.cost_figure(
        {subject.model: (stops.positions, cost), **rivals},
        axis_titles=(across, _cost_title(subject)),
        span=(stops.low, stops.high),
        lowest=lowest,
        ceiling=ceiling,
        shapes=advice_shapes(subject),
    )
    return Chart(
        title or f"Cost {subject.period}{' with no review' * subject.banded}",
        figure,
        f"{TERMS['price']} The green band holds the settings that are about as good as the best.",
        dots=[dot(by_stop(0, stops.positions), by_stop(0, cost), VERMILION)],
        rules=[0],
        click="x",
        note=[] if title else [cost_text(subject)],
    )


def _band_cost_span(subject: Subject) -> tuple[float, float]:
    """Not from 0: what the other labels cost is a floor that these handles cannot go under."""
    cost, advised = subject.handles.cost, subject.advice.policy or Policy(NOTHING)
    low, high = np.searchsorted(subject.stops.values, [advised.low, advised.threshold])
    least, together = max(cost.least(), 0), cost.low + cost.high
    needed = max(cost.low[low] + cost.high[high], together.min()) - least
    room = (COST_HEADROOM - 1) * subject.cost[subject.cost > 0].min(initial=math.inf)
    room = float(max(min(room, together.max() - least), 1.25 * needed)) or 1.0
    return max(0, least - room / 5), least + room


def band_cost_chart(subject: Subject, title: str = "", across: str = "Threshold") -> Chart:
    stops, cost, span = subject.stops, subject.handles.cost, _band_cost_span(subject)
    figure = figures.band_cost_figure(
        (stops.positions, figures.plotted_costs(cost.low + cost.high, span[1] - span[0])),
        {REVIEW: AMBER, ACT: BLUE},
        axis_titles=(across, _cost_title(subject)),
        spans=((stops.low, stops.high), span),
        shapes=advice_shapes(subject),
    )
    now = sums.number("cost")
    return Chart(
        title or f"Cost {subject.period}{', all labels' * (len(subject.study.labels) > 1)}",
        figure,
        "The dots are the cost now, of mistakes and reviews. Each handle's line shows what moving "
        "it would cost, whatever the team's capacity. The green lines are what is recommended.",
        dots=[dot(by_stop(at, stops.positions), now, hue) for at, hue in enumerate((BLUE, AMBER))],
        rules=[0, 1],
        click="x",
    )
