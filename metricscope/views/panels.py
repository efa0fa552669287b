"""The pieces of a view, as the data that assets/panels.js draws."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
from numpy.typing import ArrayLike

from metricscope.formatting import jsonable
from metricscope.views.figures.base import Figure

Panel = dict[str, Any]
# One value for each stop of one slider.
ByStop = dict[str, Any]
Text = Sequence[str | ByStop]


def by_stop(slider: int, values: ArrayLike, spell: Callable[[Any], str] | None = None) -> ByStop:
    """With `spell`, the values become text here, so that the browser formats no number."""
    if spell is None:
        return {"slider": slider, "values": values}
    distinct, position = np.unique(np.asarray(values), return_inverse=True)
    spelt = np.array([spell(value) for value in distinct.tolist()], dtype=object)
    return {"slider": slider, "values": spelt[position].tolist()}


def sentence(text: Text, test_id: str = "sentence") -> Panel:
    return {"type": "sentence", "text": text, "testId": test_id}


def figure_of(name: str, value: str | ByStop, help: str = "", test_id: str = "") -> dict[str, Any]:
    """One named figure in a list of them."""
    return {"name": name, "value": value, "help": help, "testId": test_id}


def dot(x: ByStop, y: ByStop, colour: str) -> dict[str, Any]:
    """A marker that follows a slider along a curve."""
    return {"x": x, "y": y, "colour": colour}


@dataclass(frozen=True)
class Chart:
    """`rules` are the sliders drawn as upright lines.

    `click` is `x` (go to that threshold), `dot` (go to the nearest point of the first dot's
    curve) or `point` (report the `customdata` of the point). With `opens`, which says so in
    words, a bar opens the link in its `customdata` where there is an Items page.
    """

    title: str
    figure: Figure
    help: str = ""
    height: int = 250
    dots: Sequence[dict[str, Any]] = ()
    rules: Sequence[int] = ()
    click: str | None = None
    opens: str = ""
    note: Text = ()
    warning: ByStop | str | None = None
    type: str = "chart"


@dataclass(frozen=True)
class View:
    """A view as JSON. It holds no current threshold, so it stays the same as a slider moves.

    Each of `sharp` gives any slice in full, of a volume that is too large to be in the JSON.
    """

    id: str
    json: str
    sharp: Sequence[Callable[[int], Panel]] = field(default=(), compare=False)


def view(
    rows: Sequence[Sequence[Panel | Chart]],
    sliders: Sequence[dict[str, Any]] = (),
    style: str = "",
    sums: Mapping[str, Any] | None = None,
) -> View:
    """`sums` has the columns of the values that follow two handles (see sums.py)."""
    content = {
        "rows": [row for row in rows if row],
        "sliders": sliders,
        "style": style,
        "sums": sums,
    }
    sharp: list[Callable[[int], Panel]] = []

    def plain(value: Any) -> Any:
        """A function stays here, and the browser gets its place in the list."""
        if not callable(value):
            return jsonable(value)
        sharp.append(value)
        return len(sharp) - 1

    encoded = orjson.dumps(content, default=plain, option=orjson.OPT_SERIALIZE_NUMPY)
    return View(hashlib.sha256(encoded).hexdigest()[:16], encoded.decode(), sharp)
