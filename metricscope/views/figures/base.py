"""What every chart shares: the palette, the layout and the escaping of users' text.

Figures are plain dicts in Plotly's schema; the browser adds the theme's fonts and grid.
"""

import html
from collections.abc import Sequence
from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's colour-blind-safe hues, at a lightness that reads on both themes.
BLUE, VERMILION, GREEN, PURPLE, AMBER = "#2a7fc1", "#d55e00", "#009e73", "#c265a0", "#b98200"
GREY = "#7d8794"
MISS = VERMILION

_COLOURS = (BLUE, AMBER, GREEN, PURPLE, VERMILION, GREY)
_DASHES = ("solid", "dash", "dashdot", "longdash", "dot")
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x")


def series_colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def series_dash(index: int) -> str:
    return _DASHES[index % len(_DASHES)]


def series_symbol(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def chart_text(text: object) -> str:
    """Users' text for a name, tick, title or hover, where Plotly would render tags and links."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def line(
    x: Any, y: Any, name: str, colour: str, dash: str = "solid", shape: str = "linear", **more: Any
) -> Trace:
    """`name` is escaped here."""
    style = {"color": colour, "dash": dash, "shape": shape, "width": 1.5 if colour == GREY else 2.5}
    return {"x": x, "y": y, "name": chart_text(name), "mode": "lines", "line": style, **more}


def marked_line(x: Any, y: Any, name: str, index: int, colour: str = "", **more: Any) -> Trace:
    """The series at `index`, told from the others by its colour, its dashes and its markers."""
    trace = line(x, y, name, colour or series_colour(index), series_dash(index), **more)
    return trace | {"mode": "lines+markers", "marker": {"symbol": series_symbol(index), "size": 9}}


def points(
    x: Any, y: Any, name: str, colour: str, symbol: str = "circle", size: int = 9, **more: Any
) -> Trace:
    """`name` is escaped here."""
    marker = {"color": colour, "symbol": symbol, "size": size}
    return {"x": x, "y": y, "name": chart_text(name), "mode": "markers", "marker": marker, **more}


def band(x: Any, low: Any, high: Any, colour: str) -> list[Trace]:
    """A shaded interval around a line."""
    edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip", "showlegend": False}
    fill = {"fill": "tonexty", "fillcolor": translucent(colour, 0.16)}
    return [{**edge, "y": low}, {**edge, "y": high, **fill}]


def axis(title: str, span: Sequence[float] | None = None, **more: Any) -> dict[str, Any]:
    """`title` is escaped here. A `span` gets a little room at both ends."""
    settings = {"title": {"text": chart_text(title), "standoff": 6}, **more}
    if span is not None:
        room = 0.025 * ((span[1] - span[0]) or 1)
        settings["range"] = [span[0] - room, span[1] + room]
    return settings


def share_axis(title: str) -> dict[str, Any]:
    return axis(title, (0, 1), tickformat=".0%", hoverformat=".1%")


def figure(traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    return {"data": list(traces), "layout": {"xaxis": x, "yaxis": y, **layout}}
