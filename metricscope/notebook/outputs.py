"""A notebook's outputs, which can be rewritten after their cell has run."""

import secrets
import sys
from dataclasses import dataclass, field
from typing import Any

from metricscope.notebook.saved import plotly_html


def kernel() -> Any:
    """The Jupyter kernel that this code runs in, if any."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)


def _this_run() -> object:
    return kernel().get_parent().get("header", {}).get("msg_id")


@dataclass
class Output:
    """Wherever it was shown, it is updated."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    shown: bool = False
    _run: object = None

    @property
    def is_in_this_cell(self) -> bool:
        """Whether it was shown by the very run of a cell that is asking."""
        return self.shown and self._run == _this_run()

    def show(self, html: str, text: str) -> None:
        self.shown, self._run = True, _this_run()
        publish({"text/html": html, "text/plain": text}, display_id=self.id)

    def update(self, html: str, text: str) -> None:
        publish({"text/html": html, "text/plain": text}, display_id=self.id, update=True)


def publish(bundle: dict[str, Any], **options: Any) -> None:
    sys.modules["IPython"].display.display(bundle, raw=True, **options)


class PlotlyCarriers:
    """Plotly is 2 MB, so only the first cell that shows a view and the latest keep a copy.

    Either can then be deleted, and running any such cell again brings it back.
    """

    def __init__(self) -> None:
        self._first_cell: object = None
        self._first, self._latest = Output(), Output()

    def carry(self) -> None:
        """Call it in each cell that shows a view."""
        if self._first.is_in_this_cell or self._latest.is_in_this_cell:
            return
        cell = kernel().get_parent().get("metadata", {}).get("cellId") or _this_run()
        self._first_cell, output = self._first_cell or cell, Output()
        # Colab puts each cell's outputs in a page of their own.
        if cell == self._first_cell or "google.colab" in sys.modules:
            self._first = output
        else:
            if self._latest.shown:
                self._latest.update("", "")
            self._latest = output
        output.show(plotly_html(), "")
