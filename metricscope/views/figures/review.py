"""The chart of cost against the capacity for review."""

from metricscope.decide.plan import Plan
from metricscope.project.settings import Settings
from metricscope.views.figures.base import (
    AMBER,
    BLUE,
    GREY,
    Figure,
    axis,
    band,
    figure,
    line,
    points,
)


def capacity_figure(plan: Plan, settings: Settings, period: str) -> Figure:
    """For a plan that has a curve. It flattens where no more rows are worth a review."""
    x = [each.capacity for each in plan.curve]
    cost, low, high = map(list, zip(*(each.cost for each in plan.curve), strict=True))
    hover = {"hovertemplate": "Capacity %{x:,.0f}: cost %{y:,.4~r}<extra></extra>"}
    traces = [
        *band(x, low, high, BLUE),
        line([x[0], x[-1]], [plan.alone] * 2, "No review", GREY, "dot", hoverinfo="skip"),
        line(x, cost, "Mistakes and reviews", BLUE, **hover),
    ]
    if (capacity := settings.review.capacity) is not None and x[0] <= capacity <= x[-1]:
        traces.append(
            points([capacity], [plan.cost.value], "Your capacity", AMBER, size=12, **hover)
        )
    rows = "Capacity: rows a day" if settings.volume else "Capacity: loaded rows"
    return figure(traces, axis(rows), axis(f"Cost {period}", rangemode="tozero"))
