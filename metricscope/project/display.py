"""What the user chose to show, on the pages and in the report."""

from collections.abc import Iterable
from dataclasses import dataclass

from metrics_core.measures import Measure
from metricscope.catalogue import CATALOGUE, Place


@dataclass(frozen=True)
class Display:
    """`threshold` and `comparison` hold the keys of the measures there, or None for the usual.

    With `log_odds` None, thresholds are drawn by log-odds where the recommendation is near an end.
    """

    threshold: tuple[str, ...] | None = None
    comparison: tuple[str, ...] | None = None
    roc: bool = False
    other_models: bool = False
    log_odds: bool | None = None

    def shown(self, place: Place, among: Iterable[Measure]) -> list[Measure]:
        if (keys := getattr(self, place)) is None:
            return [measure for measure in among if place in CATALOGUE[measure].usual]
        return [measure for measure in among if measure.key in keys]
