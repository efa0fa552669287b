"""What `show` returns: a screen whose threshold and choices are observable attributes."""

import math
import threading
from collections.abc import Mapping
from dataclasses import asdict, replace
from numbers import Real
from typing import Any

import traitlets

from metricscope.api.wording import InputError
from metricscope.formatting import threshold_text
from metricscope.notebook.outputs import Output, PlotlyCarriers, kernel
from metricscope.notebook.saved import plotly_html, saved_html
from metricscope.notebook.screen import Screen
from metricscope.project.settings import TOP_CLASS

_CHOICES = ("page", "model", "label", "image")
_carriers = PlotlyCarriers()


class _Checked(traitlets.Any):
    """Traitlets would let None pass its validators."""

    allow_none = False


class LiveView(traitlets.HasTraits):
    """Each attribute can be read, set and observed: `view.observe(print, "threshold")`.

    `threshold` and `review`, which is `(low, high)` or None, are those of the `model` and the
    `label` on show.
    """

    threshold: Any = _Checked()
    review: Any = _Checked()
    page: Any = _Checked()
    model: Any = _Checked()
    label: Any = _Checked()
    image: Any = _Checked()

    # With no widget, the saved HTML is all that the pickers have.
    _saved_views = 200

    def __init__(self, screen: Screen) -> None:
        self._screen, self._output = screen, Output()
        # JupyterLab's widgets are heard on a thread of their own, while a cell runs.
        self._lock = threading.RLock()
        super().__init__()
        self._follow()

    @property
    def thresholds(self) -> dict[str, float]:
        """The threshold of each label, for the model on show."""
        policies = self._screen.settings.policies_of(self.model, self._screen.among("label"))
        return {label: float(policy.threshold) for label, policy in policies.items()}

    def to_html(self) -> str:
        """The view as HTML that needs no kernel, server or network."""
        return plotly_html() + saved_html(self._screen, LiveView._saved_views, repr(self))

    def __repr__(self) -> str:
        return f"Metricscope: {self.model} on {self.label}, at {threshold_text(self.threshold)}"

    def _repr_html_(self) -> str:
        return self.to_html()

    def _ipython_display_(self) -> None:
        if kernel() is None:
            print(repr(self))
        else:
            self._display()

    def _display(self) -> None:
        _carriers.carry()
        self._output.show(self._saved_html(), repr(self))

    def _saved_html(self, twin: str = "") -> str:
        return saved_html(self._screen, self._saved_views, repr(self), twin)

    @traitlets.validate("threshold")
    def _valid_threshold(self, proposal: Mapping[str, Any]) -> float:
        return _number("threshold", proposal["value"])

    @traitlets.validate("review")
    def _valid_review(self, proposal: Mapping[str, Any]) -> tuple[float, float] | None:
        if (band := proposal["value"]) is None:
            return None
        if self.image is not None or self.label == TOP_CLASS:
            raise InputError("review", "is not for images or a single choice", "Leave it at None.")
        if isinstance(band, tuple | list) and len(band) == 2:
            low, high = (_number("review", each) for each in band)
            if low < high:
                return low, high
        raise InputError(f"review={band!r}", "is not a band", "Give (low, high), or None.")

    @traitlets.validate(*_CHOICES)
    def _valid_choice(self, proposal: Mapping[str, Any]) -> str | None:
        key, value = proposal["trait"].name, proposal["value"]
        return value if value == self._now()[key] else self._screen.checked(key, value)

    @traitlets.observe("threshold", "review", *_CHOICES)
    def _set_from_python(self, change: Mapping[str, Any]) -> None:
        key = change["name"]
        with self._lock:
            if (value := getattr(self, key)) != self._now()[key]:
                self._store(key, value)
                self._follow()

    def _store(self, key: str, value: Any) -> None:
        screen = self._screen
        where = (screen.choice.model, screen.choice.label)
        if key == "threshold":
            screen.settings.set_threshold(*where, value)
        elif key == "review":
            low, high = value or (None, self.threshold)
            policy = screen.settings.policy(*where)
            screen.settings.policies[where] = replace(policy, threshold=high, review=low)
        else:
            screen.choose(key, value)

    def _now(self) -> dict[str, Any]:
        choice = self._screen.choice
        policy = self._screen.settings.policy(choice.model, choice.label)
        band = None if policy.review is None else (policy.review, policy.threshold)
        return {**asdict(choice), "threshold": float(policy.threshold), "review": band}

    def _follow(self) -> None:
        """Bring the attributes and the outputs up to the screen. Observers see them all changed."""
        try:
            with self.hold_trait_notifications():
                for key, value in self._now().items():
                    setattr(self, key, value)
        finally:
            self._draw()

    def _draw(self) -> None:
        if self._output.shown:
            self._output.update(self._saved_html(), repr(self))


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise InputError(f"{name}={value!r}", "is not a number", "Give one, such as 0.35.")
    return float(value)
