"""Shows live views and charts on a page."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import streamlit as st

from metricscope.assets import script
from metricscope.figures.base import Figure
from metricscope.live import panels
from metricscope.live.stops import stop_text
from metricscope.server.application import PLOTLY_URL
from metricscope.settings import Settings

Event = Mapping[str, Any]


@cache
def _component(entry: str) -> Any:
    name = f"metricscope_{entry.removesuffix('.js')}"
    return st.components.v2.component(name, js=script(entry), isolate_styles=False)


def show_view(
    view: panels.View,
    key: str,
    thresholds: Sequence[float] = (),
    *,
    settings: Settings | None = None,
    on_event: Callable[[Event], None] | None = None,
    subject: str = "",
) -> None:
    """`thresholds` has one for each slider, and a released slider is stored in `settings`.

    `on_event` gets the clicks: a `type` of `label` or `point`, and a `value`. The zoom is kept
    for as long as `subject` stays the same.
    """

    def heard() -> None:
        event = st.session_state[key].get("event") or {}
        if event.get("type") == "threshold":
            st.session_state[f"{key}-ticket"] = event["ticket"]
            if settings is not None and not math.isnan(value := float(event["value"])):
                for model in event["models"]:
                    settings.set_threshold(model, event["label"], value)
        elif event and on_event is not None:
            on_event(event)

    if thresholds:
        state = {
            "key": key,
            "view": view.id,
            "stops": [stop_text(threshold) for threshold in thresholds],
            "ticket": st.session_state.get(f"{key}-ticket"),
        }
        _component("thresholds.js")(key=f"thresholds-{key}", data=state)
    data = {"key": key, "id": view.id, "json": view.json, "subject": subject, "plotly": PLOTLY_URL}
    _component("component.js")(key=key, data=data, on_event_change=heard)


def show_chart(
    figure: Figure,
    title: str,
    key: str,
    help: str = "",
    height: int = 280,
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """A themed chart that can be saved as an image. `title` and `help` are shown as plain text.

    `on_click` gets the `customdata` of the point that was clicked.
    """
    panel = panels.chart(title, figure, help, height=height, click="point" if on_click else None)
    clicked = None if on_click is None else lambda event: on_click(event["value"])
    show_view(panels.view([[panel]]), key, on_event=clicked)
