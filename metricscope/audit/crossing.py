"""A measure in every cell of two conditions."""

from dataclasses import dataclass, replace

import numpy as np

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.measures import Measure
from metrics_core.stats.intervals import Estimate
from metricscope.audit.slices import Degradation, by_slice
from metricscope.items.columns import where_of
from metricscope.items.conditions import Condition, Slice
from metricscope.items.properties import conditions
from metricscope.items.selection import Selection
from metricscope.project.settings import Settings
from metricscope.readers.groups import is_stress_set
from metricscope.study.base import Study

MOST_CROSSED = 40  # levels of one column


@dataclass(frozen=True, eq=False)
class Crossing:
    """Arrays have a row for each level of `split`, and a column for each of `along`."""

    along: Condition
    split: Condition
    found: Estimate[FloatArray]
    sizes: IntArray

    @property
    def rows(self) -> list[int]:
        return [int(row) for row in np.flatnonzero(self.sizes.any(axis=1))]

    def curves(self) -> list[Degradation]:
        """One for each of `rows`."""
        stop = self.along.ordered
        parts = (Estimate(*(part[row, :stop] for part in self.found)) for row in self.rows)
        return [
            Degradation(self.split.levels[row], curve, np.nan, None, "")
            for row, curve in zip(self.rows, parts, strict=True)
        ]

    def selection(self, model: str, label: str | None, row: int, column: int) -> Selection:
        parts = Slice(self.along, (column,)), Slice(self.split, (row,))
        return Selection(model, label, where=tuple(map(where_of, parts)))


def partners(study: Study, along: Condition) -> list[Condition]:
    """The conditions that it can be crossed with."""
    few = [each for each in conditions(study) if len(each.levels) <= MOST_CROSSED]
    return [each for each in few if each is not along] if along in few else []


def stress_pair(study: Study) -> tuple[Condition, Condition] | None:
    """Strength and kind, if the study is a stress set."""
    named = {each.name: each for each in conditions(study)}
    along, split = named.get("strength"), named.get("kind")
    if along is None or split is None or along.ordered < 2 or split not in partners(study, along):
        return None
    return (along, split) if study.remember("stress", lambda: is_stress_set(study.meta)) else None


def cross(
    study: Study,
    model: str,
    settings: Settings,
    pair: tuple[Condition, Condition],
    measure: Measure,
    label: str | None,
) -> Crossing:
    along, split = pair
    shape = len(split.levels), len(along.levels)

    def combine() -> Condition:
        names = tuple(f"{row}, {column}" for row in split.levels for column in along.levels)
        return replace(
            along,
            levels=names,
            codes=split.codes.astype(np.int64) * shape[1] + along.codes,
            spans=(),
        )

    cells = study.remember(("cells", along, split), combine)
    found = by_slice(study, model, settings, cells, measure, label)
    shaped = Estimate(*(part.reshape(shape) for part in found))
    return Crossing(along, split, shaped, cells.sizes.reshape(shape))


def gap(curve: Estimate[FloatArray], other: Estimate[FloatArray]) -> tuple[FloatArray, list[int]]:
    """How far a curve is above another, and the levels where its whole interval is under theirs."""
    return curve.value - other.value, [int(at) for at in np.flatnonzero(curve.high < other.low)]
