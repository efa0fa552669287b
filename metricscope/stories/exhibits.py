"""The live views, as the stories show them."""

from collections.abc import Sequence

from metricscope.live.comparison import Comparison
from metricscope.live.outline_view import outline_view
from metricscope.live.panels import View
from metricscope.live.subject import Subject
from metricscope.live.threshold_view import plain_view
from metricscope.settings import Settings
from metricscope.stories.step import Exhibit
from metricscope.study.base import Study
from metricscope.study.images import ImageStudy


def side_by_side(
    study: Study, label: str, image: int, shown: Sequence[str], with_charts: bool = False
) -> Exhibit:
    """Each model has its own slider where the charts are shown."""
    assert isinstance(study, ImageStudy)

    def exhibit(settings: Settings) -> tuple[View, Sequence[float]]:
        comparison = Comparison(study, study.models, label, settings, share=not with_charts)
        key = ("story", comparison.view_key, image, shown, with_charts)
        view = study.remember_large(
            key, lambda: outline_view(comparison, image, shown=shown, with_charts=with_charts)
        )
        return view, comparison.positions

    return exhibit


def priced(study: Study, model: str, label: str) -> Exhibit:
    def exhibit(settings: Settings) -> tuple[View, Sequence[float]]:
        subject = Subject(study, model, label, settings)
        return plain_view(subject, story=True), [subject.threshold]

    return exhibit
