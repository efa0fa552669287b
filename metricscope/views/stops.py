"""The thresholds at which a slider can stand."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metrics_core import Sweep
from metrics_core.arrays import FloatArray, IntArray, in_precision
from metrics_core.decide.picker import middle_of
from metrics_core.grid import grid_for
from metrics_core.sweep import locate
from metricscope.formatting import threshold_text
from metricscope.glossary import TERMS

FINE, COARSE = 1001, 201
_BY_RANK, _BY_RECALL, _NEAR_EACH_END = 500, 400, 150
_MOST_DIGITS = 17


@dataclass(frozen=True, eq=False)
class Stops:
    """Ascending `values`. Those beyond `low` to `high`, infinities too, are drawn at the ends."""

    values: FloatArray
    low: float
    high: float

    @property
    def positions(self) -> FloatArray:
        return np.clip(self.values, self.low, self.high)

    def including(self, thresholds: Iterable[float | None]) -> "Stops":
        more = [threshold for threshold in thresholds if threshold is not None]
        return Stops(np.union1d(self.values, more), self.low, self.high)

    def lacking(self, thresholds: Iterable[float]) -> tuple[float, ...]:
        return tuple(sorted({value for value in thresholds if value not in self.values}))


def stop_text(threshold: float) -> str:
    """Text that Python and JavaScript both read back as exactly this number."""
    if math.isinf(threshold):
        return "Infinity" if threshold > 0 else "-Infinity"
    return threshold_text(threshold)


def round_stops(sweep: Sweep, most: int) -> Stops:
    """Evenly spaced round numbers over the scores' range, at each of which the sweep is exact."""
    scores = sweep.thresholds
    low, high = (scores[0], scores[-1]) if len(scores) else (0, 1)
    values = grid_for(float(low), float(high), np.float64, most).thresholds
    exact = locate(scores, sweep.complete, values)[1]
    if np.count_nonzero(exact) < COARSE // 2 and not exact.all():
        return Stops(
            shortest(scores, sweep.complete, np.arange(len(scores))), float(low), float(high)
        )
    return Stops(values[exact], float(values[0]), float(values[-1]))


def fine_stops(sweep: Sweep) -> Stops:
    """Round stops, and more wherever the scores crowd between them, above all near both ends."""
    stops, size = round_stops(sweep, FINE), len(sweep.thresholds)
    if not sweep.complete or not size:
        return stops
    from_an_end = np.geomspace(1, size, _NEAR_EACH_END).astype(np.int64)
    by_recall = np.searchsorted(sweep.fn, np.linspace(0, sweep.fn[-1], _BY_RECALL), "right") - 1
    by_rank = np.linspace(0, size - 1, _BY_RANK).astype(np.int64)
    wanted = np.concatenate([from_an_end - 1, size - from_an_end, by_recall.clip(0), by_rank])
    reached = locate(sweep.thresholds, True, stops.values)[0]
    return stops.including(shortest(sweep.thresholds, True, np.setdiff1d(wanted, reached)))


def shortest(scores: FloatArray, complete: bool, entries: IntArray) -> FloatArray:
    """For entries of a sweep's grid, the decimal with the fewest digits that gives their counts."""
    found = scores[entries].astype(np.float64)
    open_ = np.ones(len(found), dtype=bool)
    for digits in range(_MOST_DIGITS):
        with np.errstate(all="ignore"):
            nearest = np.nan_to_num(np.round(found, digits))
            below = np.nan_to_num(np.round(nearest - 10.0**-digits, digits))
        for candidate in (nearest, below):
            index, exact = locate(scores, complete, candidate)
            # Below the lowest score every number gives the same counts; stay beside it.
            near = (entries > 0) | (in_precision(candidate, scores.dtype) == scores[0])
            fits = open_ & exact & near & (index == entries)
            found[fits] = candidate[fits] + 0.0
            open_ &= ~fits
    return found


def middle_least(loss: FloatArray | IntArray) -> int:
    """Where the loss is least: the middle one of a tie, which is furthest from a worse one."""
    return middle_of(loss == np.nanmin(loss))


def slider(
    stops: Stops,
    models: Sequence[str],
    label: str,
    name: str = "Threshold",
    *,
    marks: Sequence[dict[str, Any]] = (),
    jumps: Sequence[tuple[str, float]] = (),
    warnings: Sequence[str] | None = None,
) -> dict[str, Any]:
    """The slider of these models' threshold. With a single stop it is not shown."""
    return {
        "name": name,
        "help": f"{TERMS['threshold']} Arrow keys move it by 1%, or with Shift by the least step.",
        "stops": [stop_text(value) for value in stops.values.tolist()],
        "low": stops.low,
        "high": stops.high,
        "lowText": f"{stops.low:g}: flags more",
        "highText": f"{stops.high:g}: flags less",
        "target": {"models": models, "label": label},
        "marks": marks,
        "jumps": [{"name": text, "stop": stop_text(value)} for text, value in jumps],
        "warnings": warnings,
    }
