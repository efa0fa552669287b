"""Charts for comparing models and for calibration."""

from collections.abc import Mapping

import pandas as pd

from metricscope.decide.compare import Comparison, Ranking
from metricscope.views.figures.base import (
    GREY,
    Figure,
    axis,
    chart_text,
    figure,
    line,
    marked_line,
    points,
    series_colour,
    share_axis,
)


def _bars(below: object, above: object, colour: str) -> dict[str, object]:
    return {"symmetric": False, "arrayminus": below, "array": above, "color": colour, "width": 3}


def calibration_figure(models: Mapping[str, pd.DataFrame]) -> Figure:
    traces = [line([0, 1], [0, 1], "Perfectly calibrated", GREY, "dot", hoverinfo="skip")]
    for index, (model, table) in enumerate(models.items()):
        score, share, low, high, count = table.to_numpy().T.copy()
        bars = _bars(share - low, high - share, series_colour(index)) | {"thickness": 1}
        hover = "Score %{x:.2f}: %{y:.1%} of %{customdata:,} were real"
        trace = marked_line(score, share, model, index, error_y=bars)
        traces.append(trace | {"customdata": count, "hovertemplate": hover})
    return figure(traces, axis("Mean score", (0, 1)), share_axis("Share that was real"))


def ranks_figure(comparison: Comparison) -> Figure:
    """Lines cross where the measures disagree."""
    titles, traces = [ranking.title for ranking in comparison.rankings], []
    for index, who in enumerate(comparison.contenders):
        ranks = [ranking.of(who).rank for ranking in comparison.rankings]
        traces.append(marked_line(titles, ranks, who.name, index, GREY if who.trivial else ""))
    places = axis("Rank", (len(comparison.contenders) + 0.2, 0.8), dtick=1, zeroline=False)
    return figure(traces, axis("", type="category"), places)


def gaps_figure(ranking: Ranking) -> Figure:
    """How far each model trails the leader. A bar that crosses 0 is too close to call."""
    ranked = [each for each in ranking.standings if each.rank]
    # A hopeless trivial choice would squash the bars that matter.
    trivial = next((each for each in ranked if each.contender.trivial), None)
    shown = [each for each in ranked if not each.contender.trivial or each is trivial]
    traces = []
    for row, each in enumerate(shown):
        colour = GREY if each.contender.trivial else series_colour(0)
        bars = _bars([each.behind - each.behind_low], [each.behind_high - each.behind], colour)
        traces.append(points([each.behind], [row], each.contender.name, colour, error_x=bars))
    names = axis(
        "",
        (len(shown) - 0.5, -0.5),
        tickvals=list(range(len(shown))),
        ticktext=[chart_text(each.contender.name) for each in shown],
        zeroline=False,
        automargin=True,
    )
    gap = axis(f"{ranking.title}: gap to the leader", zeroline=True, zerolinecolor=GREY)
    return figure(traces, gap, names, showlegend=False)
