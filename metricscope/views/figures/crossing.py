"""Charts of two columns at once, and of the gap to another model."""

from collections.abc import Mapping

import numpy as np

from metrics_core.arrays import FloatArray
from metrics_core.measures import Measure
from metricscope.audit.crossing import Crossing
from metricscope.catalogue import title_of
from metricscope.formatting import plural
from metricscope.items.conditions import Condition
from metricscope.views.figures import base
from metricscope.views.figures.base import Figure
from metricscope.views.figures.trust import degradation_figure, level_axis, tick


def split_figure(crossing: Crossing, measure: Measure) -> Figure:
    """A point's `customdata` is its curve's position and its level."""
    sizes = crossing.sizes[crossing.rows]
    return degradation_figure(crossing.along, crossing.curves(), measure, sizes=sizes)


def heat_figure(crossing: Crossing, measure: Measure) -> Figure:
    """Darker is worse. A cell's `customdata` is its row and column."""
    rows, columns = (range(length) for length in crossing.sizes.shape)
    form = ".0%" if measure.span == (0, 1) else ".3g"
    cells = {
        "type": "heatmap",
        "z": crossing.found.value,
        "text": [[plural(size, "item") for size in row] for row in crossing.sizes],
        "customdata": [[[row, column] for column in columns] for row in rows],
        "colorscale": [[0, "#eef3f9"], [1, "#14507f"]],
        "reversescale": measure.better == "higher",
        "colorbar": {"tickformat": form, "thickness": 12},
        "texttemplate": f"%{{z:{form}}}" if len(columns) <= 12 else "",
        "hoverongaps": False,
        "hovertemplate": f"%{{z:{form}}}, on %{{text}}<extra></extra>",
    }
    along, split = crossing.along, crossing.split
    x = level_axis(along.name, [*map(tick, along.levels)], showgrid=False)
    y = level_axis(split.name, [*map(tick, split.levels)], showgrid=False, autorange="reversed")
    return base.figure([cells], x, y)


def gap_figure(along: Condition, gaps: Mapping[str, FloatArray], measure: Measure) -> Figure:
    places = np.arange(along.ordered)
    traces = [
        base.marked_line(places, values, name, index, connectgaps=True)
        | {"customdata": [[index, level] for level in places.tolist()]}
        for index, (name, values) in enumerate(gaps.items())
    ]
    x = level_axis(along.name, [*map(tick, along.levels[: along.ordered])])
    y = base.axis(f"Gap in {title_of(measure)}", tickformat="+.0%", rangemode="tozero")
    return base.figure(traces, x, y, showlegend=True)
