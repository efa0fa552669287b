"""The views, as the stories show them."""

from collections.abc import Sequence
from typing import cast

from metrics_core.recipes import Recipe
from metricscope.project.settings import Settings
from metricscope.stories.step import Exhibit
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy
from metricscope.views.lineup import Lineup
from metricscope.views.outline_view import outline_view
from metricscope.views.panels import View
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import plain_view


def side_by_side(
    study: Study, label: str, image: int, shown: Sequence[str], with_charts: bool = False
) -> Exhibit:
    """Each model has its own slider where the charts are shown."""

    def exhibit(settings: Settings) -> tuple[View, Sequence[float]]:
        lineup = Lineup(
            cast(ImageStudy, study), study.models, label, settings, share=not with_charts
        )
        return _outlines(lineup, image, shown, with_charts)

    return exhibit


def by_recipe(
    study: ImageStudy, model: str, label: str, image: int, shown: Sequence[str], recipe: Recipe
) -> Exhibit:
    def exhibit(settings: Settings) -> tuple[View, Sequence[float]]:
        settings.set_recipe(model, label, recipe)
        return _outlines(Lineup(study, [model], label, settings, False, live=True), image, shown)

    return exhibit


def _outlines(
    lineup: Lineup, image: int, shown: Sequence[str], with_charts: bool = False
) -> tuple[View, Sequence[float]]:
    view = lineup.study.remember_large(
        ("story", lineup.view_key, image, shown, with_charts),
        lambda: outline_view(lineup, image, shown=shown, with_charts=with_charts),
    )
    return view, lineup.positions


def priced(study: Study, model: str, label: str) -> Exhibit:
    def exhibit(settings: Settings) -> tuple[View, Sequence[float]]:
        subject = Subject(study, model, label, settings)
        return plain_view(subject, story=True), subject.positions

    return exhibit
