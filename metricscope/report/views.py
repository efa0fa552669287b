"""The views that a report carries: one set for each model and label."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import orjson

from metricscope.assets import packed, packed_plotly
from metricscope.decide.plan import review_plan
from metricscope.decide.sheet import prepare
from metricscope.decide.single_choice import is_on
from metricscope.progress import steps
from metricscope.project.project import Project
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.images import as_images
from metricscope.views.lineup import Lineup
from metricscope.views.mistakes import mistakes_view
from metricscope.views.outline_view import MOST_SIDE_BY_SIDE, outline_view
from metricscope.views.panels import View
from metricscope.views.ranking import ranking_panel
from metricscope.views.single_choice import Choosing, choice_view
from metricscope.views.stops import BRIEF, FULL, stop_text
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view

# Beyond this many sliders, each has fewer stops.
MOST_IN_FULL = 200
# Labels are compressed several at a time, so that what their views share is stored about once.
LABELS_A_BATCH = 20


def _placed(view: View, thresholds: Sequence[float] = ()) -> dict[str, Any]:
    return {"view": orjson.Fragment(view.json), "stops": [stop_text(each) for each in thresholds]}


def _packed_choices(study: Study, models: Sequence[str], settings: Settings) -> str:
    chosen = [Choosing(study, model, settings) for model in models if is_on(study, settings)]
    return packed(orjson.dumps([_placed(choice_view(each), [each.threshold]) for each in chosen]))


def report_data(
    study: Study, models: Sequence[str], project: Project, examples: bool
) -> dict[str, Any]:
    """What assets/report.js unpacks. `batches` follow the labels, the rest the models."""
    settings, display = project.settings, project.display
    detail = FULL if len(study.labels) * len(models) <= MOST_IN_FULL else BRIEF

    def views_of(label: str) -> dict[str, Any]:
        subjects = [
            Subject(study, model, label, settings, display=display, detail=detail)
            for model in models
        ]
        for model in models:  # For the report's tables, while the label's rows are at hand.
            prepare(study, model, label, settings)
        views: dict[str, Any] = {
            "threshold": [
                _placed(threshold_view(each, with_ranks=False), each.positions) for each in subjects
            ],
            "mistakes": [_placed(mistakes_view(each)) for each in subjects if examples],
        }
        if images := as_images(study):
            lineup = Lineup(images, models[:MOST_SIDE_BY_SIDE], label, settings, False)
            worst = lineup.worst_first()[0]
            stretch = subjects[0].log_odds is not None
            view = outline_view(lineup, int(worst) if examples else None, stretch=stretch)
            views["outline"] = _placed(view, lineup.positions)
        return views

    for model in models:  # Here, where its progress can be seen.
        review_plan(study, model, settings)
    every = (views_of(label) for label in steps("Drawing the labels", study.labels))
    batches = []
    while batch := list(islice(every, LABELS_A_BATCH)):
        batches.append(packed(orjson.dumps(batch)))
    return {
        "labels": study.labels,
        "labelsABatch": LABELS_A_BATCH,
        "batches": batches,
        "ranks": packed(orjson.dumps([ranking_panel(study, model)["rows"] for model in models])),
        "choices": _packed_choices(study, models, project.settings),
        "outlines": study.overlap is not None,
        "plotly": packed_plotly(),
    }
