"""A screen as HTML that needs no kernel: what a saved notebook shows."""

from itertools import islice
from typing import Any

from metricscope.assets import asset, filled, packed, packed_plotly, script
from metricscope.notebook.screen import Choice, Screen
from metricscope.views.stops import BRIEF, FULL, Detail

# The views that go with the one on show stop at this many bytes.
MOST_BYTES = 1_000_000
# With more of them, their sliders have fewer stops.
MOST_IN_FULL = 7


def styles() -> str:
    return asset("view.css") + asset("notebook.css")


def plotly_html() -> str:
    """It serves every view on the page."""
    arrive = 'dispatchEvent(new Event("metricscope-plotly"))'
    return f'<script>window.metricscopePackedPlotly="{packed_plotly()}";{arrive}</script>'


def saved_html(screen: Screen, most_views: int, summary: str, twin: str = "") -> str:
    """Without Plotly. A live widget whose id is `twin` hides it, and takes its place."""
    shots, pickers, lacking = _held_shots(screen, most_views), [], []
    for picker in screen.pickers():
        key = picker["key"]
        values = {shot["choice"][key] for shot in shots} if key != "image" else set()
        options = [option for option in picker["options"] if option[0] in values]
        pickers.append(picker | {"options": options})
        if len(options) < len(picker["options"]):
            lacking.append(f"{key}s")
    remark = "This copy stands alone: what you do here changes nothing in Python."
    if lacking:
        remark += f" Other {' and '.join(lacking)} are chosen from Python."
    return filled(
        "notebook.html",
        data={"shots": shots, "pickers": pickers, "remark": remark},
        summary=summary,
        twin=twin,
        styles=styles(),
        script=script("saved.js"),
    )


def _held_shots(screen: Screen, most: int) -> list[dict[str, Any]]:
    """The one on show, then as many others as fit."""
    others = list(islice(screen.others(), most - 1))
    detail = FULL if len(others) <= MOST_IN_FULL else BRIEF
    shots, room = [_held(screen, screen.choice, FULL)], MOST_BYTES
    for choice in others:
        held = _held(screen, choice, detail)
        if (room := room - len(held["view"])) < 0:
            break
        shots.append(held)
    return shots


def _held(screen: Screen, choice: Choice, detail: Detail) -> dict[str, Any]:
    shot = screen.shot(choice, detail)
    view = screen.memo(("packed", shot.view.id), lambda: packed(shot.view.json.encode()))
    return {**shot.state, "view": view}
