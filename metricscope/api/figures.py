"""The dashboard's charts of one model and label, as Plotly figures."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from metrics_core.measures import SPECIFICITY
from metricscope.audit.crossing import cross, stress_pair
from metricscope.audit.slices import by_slice, sliceable
from metricscope.audit.tail import long_tail
from metricscope.catalogue import title_of
from metricscope.decide.calibration import calibration
from metricscope.formatting import jsonable
from metricscope.items.conditions import Condition
from metricscope.items.properties import conditions
from metricscope.views import threshold_view
from metricscope.views.cost_charts import cost_chart
from metricscope.views.figures.base import GREY, chart_text
from metricscope.views.figures.crossing import split_figure
from metricscope.views.figures.decide import calibration_figure
from metricscope.views.figures.trust import slices_figure, tail_figure
from metricscope.views.panels import Chart
from metricscope.views.subject import Subject

Charts = dict[str, Callable[[], Chart]]


def threshold_charts(subject: Subject) -> Charts:
    """Those that apply, by name. Each is drawn when it is called."""
    builders = {"pr": threshold_view.pr_chart}
    if SPECIFICITY in subject.measures:
        builders["roc"] = threshold_view.roc_chart
    if not subject.fixed:
        builders |= {
            "cost": cost_chart,
            "rates": threshold_view.rates_chart,
            "histogram": threshold_view.histogram_chart,
        }
    charts: Charts = {name: partial(build, subject) for name, build in builders.items()}
    if found := calibration(subject.study, subject.model, subject.label):
        table = {subject.model: found[1]}
        charts["calibration"] = lambda: Chart("Calibration", calibration_figure(table))
    return charts


def audit_charts(subject: Subject, label: str | None) -> Charts:
    """With `label` None, they are of all the labels together."""
    study, model, settings = subject.study, subject.model, subject.settings
    noun, measure = study.nouns.item, sliceable(study, label)[0]

    def tail() -> Chart:
        figure = tail_figure(long_tail(study, model, settings, label), noun)
        return Chart(f"Every {noun}'s result", figure)

    def slices(condition: Condition) -> Chart:
        found = by_slice(study, model, settings, condition, measure, label)
        floor = settings.floor if measure is study.floor_measure else None
        figure = slices_figure(condition, found, measure, floor)
        return Chart(f"{title_of(measure)} by {condition.name}", figure)

    def split(pair: tuple[Condition, Condition]) -> Chart:
        figure = split_figure(cross(study, model, settings, pair, measure, label), measure)
        return Chart(f"{title_of(measure)} against strength, by kind", figure)

    stress = stress_pair(study)
    first: Charts = {"strength by kind": partial(split, stress)} if stress else {}
    return {**first, "tail": tail} | {
        f"by {each.name}": partial(slices, each) for each in conditions(study)
    }


def plotly_figure(chart: Chart, subject: Subject, of: str) -> Any:
    """The slider's lines are drawn in, at the policy in use."""
    from plotly.graph_objects import Figure

    content = jsonable(chart.figure)
    traces = [{"type": "scatter", **trace} for trace in content["data"]]
    figure = Figure(traces, content["layout"])
    figure.update_layout(title_text=chart_text(f"{chart.title}: {of}"), template="plotly_white")
    has_lines = chart.rules and not subject.settings.single_choice
    for edge in (subject.policy.review, subject.threshold) if has_lines else ():
        if edge is not None and math.isfinite(edge):
            figure.add_vline(edge, line={"color": GREY, "width": 1.5})
    return figure
