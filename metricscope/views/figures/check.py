"""A project's checks over time."""

from collections.abc import Sequence
from typing import Any

from metricscope.check.wording import VERDICT_NAMES, measure_name
from metricscope.formatting import capitalised
from metricscope.project.checks import KeptCheck, KeptFigure
from metricscope.views.figures.base import (
    GREEN,
    GREY,
    VERMILION,
    Figure,
    axis,
    chart_text,
    figure,
    line,
    points,
)

_LOOKS = {"broken": (VERMILION, "x"), "cannot_tell": (GREY, "diamond"), "holds": (GREEN, "circle")}
_LONGEST_NAME = 24


def _time_axis(checks: Sequence[KeptCheck]) -> dict[str, Any]:
    """Evenly spaced, since several weeks may be checked in one sitting."""
    names = [f"{c.made:%d %b %Y}<br>{chart_text(c.live[-_LONGEST_NAME:])}" for c in checks]
    places = list(range(len(checks)))
    span = (-0.5, len(checks) - 0.5)
    return axis("", span, tickvals=places, ticktext=names, zeroline=False, automargin=True)


def verdicts_figure(checks: Sequence[KeptCheck]) -> Figure:
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": list(range(len(checks))),
            "y": [[*check.verdicts.values()].count(verdict) for check in checks],
            "marker": {"color": _LOOKS[verdict][0]},
            "width": 0.5,
        }
        for verdict, name in VERDICT_NAMES.items()
    ]
    step = max(len(check.verdicts) for check in checks) // 6 + 1
    return figure(bars, _time_axis(checks), axis("Labels", dtick=step), barmode="stack")


def measure_figure(checks: Sequence[KeptCheck], label: str, measure: str) -> Figure:
    """Each check's figure and range, against the limit that it was held to."""
    kept = {
        place: each
        for place, check in enumerate(checks)
        for each in check.figures
        if (each.label, each.measure) == (label, measure)
    }
    limits = [each.limit for each in kept.values() for _ in range(2)]
    ends = [place + side for place in kept for side in (-0.5, 0.5)]
    traces = [line(ends, limits, "Limit", GREY, "dash")]
    for verdict, name in VERDICT_NAMES.items():
        own = {at: e for at, e in kept.items() if e.verdict == verdict and e.value is not None}
        if own:
            colour, symbol = _LOOKS[verdict]
            below, above = zip(*map(_margins, own.values()), strict=True)
            bars = {"symmetric": False, "arrayminus": below, "array": above, "color": colour}
            values = [each.value for each in own.values()]
            traces.append(points([*own], values, name, colour, symbol, 11, error_y=bars))
    title = capitalised(measure_name(measure, label))
    is_amount = measure in ("cost", "flagged")
    scale = {"rangemode": "tozero"} if is_amount else {"tickformat": ".1~%", "hoverformat": ".1%"}
    return figure(traces, _time_axis(checks), axis(title) | scale)


def _margins(kept: KeptFigure) -> tuple[float, float]:
    if kept.value is None or kept.low is None or kept.high is None:
        return 0, 0
    return kept.value - kept.low, kept.high - kept.value
