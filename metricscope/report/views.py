"""The views that a report carries: one set for each model and label."""

import base64
import zlib
from collections.abc import Sequence
from typing import Any

from metricscope.progress import steps
from metricscope.project.project import Project
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.views.lineup import Lineup
from metricscope.views.mistakes import mistakes_view
from metricscope.views.outline_view import MOST_SIDE_BY_SIDE, outline_view
from metricscope.views.outlines import worst_first
from metricscope.views.panels import View
from metricscope.views.stops import stop_text
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import threshold_view


def packed(view: View, thresholds: Sequence[float] = ()) -> dict[str, Any]:
    content = base64.b64encode(zlib.compress(view.json.encode())).decode()
    return {"view": content, "stops": [stop_text(threshold) for threshold in thresholds]}


def label_views(
    study: Study, models: Sequence[str], project: Project, examples: bool
) -> list[dict[str, Any]]:
    """In the order of the study's labels; each has a list in the order of `models`."""
    every: list[dict[str, Any]] = []
    settings = project.settings
    for label in steps("Drawing the labels", study.labels):
        subjects = [
            Subject(study, model, label, settings, display=project.display) for model in models
        ]
        views: dict[str, Any] = {
            "threshold": [packed(threshold_view(each), [each.threshold]) for each in subjects],
            "mistakes": [packed(mistakes_view(each)) for each in subjects if examples],
        }
        if isinstance(study, ImageStudy):
            lineup = Lineup(study, models[:MOST_SIDE_BY_SIDE], label, settings, False)
            worst = worst_first(lineup.outlines, lineup.thresholds, by_iou=False)[0]
            view = outline_view(lineup, int(worst) if examples else None)
            views["outline"] = packed(view, lineup.positions)
        every.append(views)
    return every
