"""Charts that follow a model across its versions."""

from collections.abc import Sequence

from metricscope.decide.earlier import Standing
from metricscope.views.figures.base import Figure, Trace, axis, figure, marked_line, share_axis


def cost_figure(standings: Sequence[Standing], title: str) -> Figure:
    cost = axis(title, rangemode="tozero", hoverformat=",.6~g")
    return figure(_lines(standings, "cost"), _versions(standings), cost)


def precision_figure(standings: Sequence[Standing]) -> Figure:
    lines = _lines(standings, "average_precision")
    return figure(lines, _versions(standings), share_axis("Average precision (AP)"))


def _lines(standings: Sequence[Standing], field: str) -> list[Trace]:
    traces = []
    for index, model in enumerate(dict.fromkeys(each.model for each in standings)):
        own = [each for each in standings if each.model == model and not each.problem]
        values = [getattr(each, field) for each in own]
        traces.append(marked_line([each.number for each in own], values, model, index))
    return traces


def _versions(standings: Sequence[Standing]) -> dict[str, object]:
    numbers = sorted({each.number for each in standings})
    return axis("Version", (numbers[0] - 0.2, numbers[-1] + 0.2), tickvals=numbers, zeroline=False)
