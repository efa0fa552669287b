"""Shows views and charts on a page."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from metricscope.project.settings import Settings
from metricscope.ui.components import component
from metricscope.ui.opening import open_clicked
from metricscope.ui.releases import scope_of
from metricscope.ui.session import current_tab
from metricscope.views import panels
from metricscope.views.figures.base import Figure
from metricscope.views.stops import stop_text

Event = Mapping[str, Any]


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
        # A click just before a change of page arrives after its view has gone.
        event = st.session_state.get(key, {}).get("event")
        if event and event["type"] == "items":
            open_clicked(current_tab(), event)
        elif event and event["type"] == "slice":
            st.session_state[f"{key}-slice"] = view.id, event["value"]
        elif event and on_event is not None:
            on_event(event)

    data: dict[str, Any] = {"key": key, "id": view.id, "json": view.json, "subject": subject}
    # Counts open their items, unless they are of a trial or a story.
    data["opens"] = settings is None or settings is current_tab().settings
    if settings is not None and thresholds:
        state = {
            "key": key,
            "view": view.id,
            "scope": scope_of(current_tab(), settings, key),
            "stops": [stop_text(threshold) for threshold in thresholds],
            "ticket": st.session_state.get("ticket"),
            "sharp": _sharp_slice(view, key),
        }
        component("thresholds.js")(key=f"unseen-{key}", data=state)
    component("component.js")(key=key, data=data, on_event_change=heard)


def _sharp_slice(view: panels.View, key: str) -> dict[str, Any] | None:
    """The slice that the browser last asked for, if that was of this view."""
    asked_of, z = st.session_state.get(f"{key}-slice", (None, 0))
    if asked_of != view.id:
        return None
    return {"slice": z, "pictures": [sharp(z) for sharp in view.sharp]}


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
    panel = panels.Chart(title, figure, help, height=height, click="point" if on_click else None)
    clicked = None if on_click is None else lambda event: on_click(event["value"])
    show_view(panels.view([[panel]]), key, on_event=clicked)
