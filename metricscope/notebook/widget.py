"""The live view as an anywidget, through which the slider and the pickers reach Python."""

from collections.abc import Mapping
from typing import Any

import anywidget
import traitlets

from metricscope.assets import packed_plotly, script
from metricscope.notebook.live import LiveView
from metricscope.notebook.outputs import publish
from metricscope.notebook.saved import styles
from metricscope.notebook.screen import Screen
from metricscope.ui.positions import position_of


class Widget(LiveView, anywidget.AnyWidget):
    """In a notebook its saved HTML stands ahead of it, hidden for as long as the kernel lives."""

    _esm, _css = script("widget.js"), styles()
    # Apart, so that a release does not send the view again.
    _spec = traitlets.Unicode().tag(sync=True)
    _state: Any = traitlets.Dict().tag(sync=True)
    _has_twin = traitlets.Bool().tag(sync=True)
    _saved_views = 12
    _ticket = None

    def __init__(self, screen: Screen) -> None:
        super().__init__(screen)
        self.on_msg(self._hear)

    def _hear(self, _: object, event: Mapping[str, Any], __: object) -> None:
        kind, screen = event["type"], self._screen
        if kind == "plotly":
            self.send({"plotly": packed_plotly()})
            return
        with self._lock:
            self._ticket = event["ticket"]
            try:
                if kind == "threshold":
                    position_of(event).move(screen.settings, event, float(event["value"]))
                else:
                    screen.choose(kind, event["value"])
            finally:
                self._follow()

    def _draw(self) -> None:
        shot = self._screen.shot(self._screen.choice)
        own = {"pickers": self._screen.pickers(), "ticket": self._ticket, "model_id": self.model_id}
        with self.hold_sync():
            self._spec, self._state = shot.view.json, shot.state | own
        super()._draw()

    def _display(self) -> None:
        super()._display()
        self._has_twin = True
        bundle = self._repr_mimebundle_()
        assert bundle is not None
        publish(bundle[0] | {"text/plain": ""}, metadata=bundle[1])

    def _saved_html(self, twin: str = "") -> str:
        return super()._saved_html(self.model_id)
