"""One step of a story."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from metricscope.project.settings import Settings
from metricscope.views.panels import Chart, Panel, View, view

# A view and its sliders' thresholds, for the viewer's own copy of the example's settings.
Exhibit = Callable[[Settings], tuple[View, Sequence[float]]]


@dataclass(frozen=True)
class Step:
    """`answers` maps each answer to the `question` to the reply that opens the next step."""

    heading: str
    text: str
    exhibit: Exhibit
    question: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)


def still(*rows: Sequence[Panel | Chart]) -> Exhibit:
    """An exhibit with no slider."""
    shown = view(rows)
    return lambda _: (shown, ())
