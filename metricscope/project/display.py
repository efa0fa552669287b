"""What the user chose to show, on the pages and in the report."""

from collections.abc import Collection
from dataclasses import dataclass

from metrics_core.measures import Measure
from metricscope.catalogue import CATALOGUE, Place
from metricscope.project.settings import Purpose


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

    def shown(
        self, place: Place, among: Collection[Measure], purpose: Purpose | None = None
    ) -> list[Measure]:
        """Those that fit the `purpose` lead, whatever else is chosen."""
        if (keys := getattr(self, place)) is None:
            keys = [measure.key for measure in among if place in CATALOGUE[measure].usual]
        first = leading(among, purpose)
        return [*first, *(each for each in among if each.key in keys and each not in first)]


def leading(among: Collection[Measure], purpose: Purpose | None) -> list[Measure]:
    return [measure for measure in among if purpose and CATALOGUE[measure].serves == purpose]
