"""`metricscope.show`."""

import sys
from argparse import ArgumentParser
from importlib.util import find_spec
from typing import Any

from metricscope.api.loading import opened
from metricscope.api.wording import in_python
from metricscope.cli.goals import add_goal_arguments
from metricscope.cli.inputs import add_input_arguments
from metricscope.cli.output import terminal_progress
from metricscope.notebook.live import LiveView
from metricscope.notebook.screen import Screen


def add_arguments(parser: ArgumentParser) -> None:
    """The keywords of `show`, which has no command."""
    add_input_arguments(parser)
    add_goal_arguments(parser)


def show(
    truth: Any = None,
    pred: Any = None,
    *,
    model: str | None = None,
    label: str | int | None = None,
    image: str | int | None = None,
    page: str | None = None,
    **options: Any,
) -> LiveView:
    """The live slider, for a notebook. Leave it on a cell's last line, or `display` it.

    `truth` and `pred` are (n,) or (n, k) for rows and (n, height, width) for masks, or anything
    else that `load` takes or returns. It opens on `model`, `label` and, for masks and detections,
    `image` and `page` ("outline" or "threshold"). Other keywords include `threshold`, `cost_fp`,
    `cost_fn`, `volume`, `min_recall`, `images` and `decision`.

    With anywidget installed, moving the slider sets the result's `threshold`. Without it the
    slider still works, but Python does not hear of it.

    >>> import metricscope as ms
    >>> view = ms.show([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], cost_fn=5, cost_fp=0.2)
    >>> view.threshold = 0.3
    >>> view.thresholds
    {'positive': 0.3}
    """
    with in_python(), terminal_progress():
        _, project, study = opened(sys.modules[__name__], truth, pred, options)
        screen = Screen(project, study)
        for key, value in {"page": page, "model": model, "label": label, "image": image}.items():
            if value is not None:
                screen.choose(key, value)
        if find_spec("anywidget") is None:
            return LiveView(screen)
        from metricscope.notebook.widget import Widget

        return Widget(screen)
