"""The thresholds at which a slider can stand."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from metrics_core import Sweep
from metrics_core.arrays import FloatArray, IntArray, in_precision
from metrics_core.decide.picker import middle_of
from metrics_core.grid import grid_for
from metrics_core.sweep import locate
from metricscope.formatting import threshold_text
from metricscope.glossary import TERMS
from metricscope.views.log_odds import LogOdds

COARSE = 201
KEYS = "Arrow keys move it 1% of the way, or with Shift one step."
_DIGITS_AT_A_TIME = (np.arange(9), np.arange(9, 17))


@dataclass(frozen=True)
class Detail:
    """How many stops of each sort a slider has at most, and how many points a chart's band."""

    round: int
    by_rank: int
    by_recall: int
    near_each_end: int
    per_decade: int
    band: int


FULL = Detail(round=1001, by_rank=500, by_recall=400, near_each_end=150, per_decade=24, band=50)
BRIEF = Detail(round=101, by_rank=0, by_recall=20, near_each_end=5, per_decade=5, band=20)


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


@lru_cache(maxsize=16)
def _grid(low: float, high: float, most: int) -> FloatArray:
    return grid_for(low, high, np.float64, most).thresholds


def round_stops(sweep: Sweep, most: int) -> Stops:
    """Evenly spaced round numbers over the scores' range, at each of which the sweep is exact."""
    scores = sweep.thresholds
    low, high = (scores[0], scores[-1]) if len(scores) else (0, 1)
    within_unit = low >= 0 and high <= 1
    values = _grid(0, 1, most) if within_unit else _grid(float(low), float(high), most)
    exact = locate(scores, sweep.complete, values)[1]
    if np.count_nonzero(exact) < COARSE // 2 and not exact.all():
        return Stops(
            shortest(scores, sweep.complete, np.arange(len(scores))), float(low), float(high)
        )
    return Stops(values[exact], float(values[0]), float(values[-1]))


def fine_stops(sweep: Sweep, detail: Detail = FULL) -> Stops:
    """Round stops, and more wherever the scores crowd between them, above all near both ends."""
    stops, size = round_stops(sweep, detail.round), len(sweep.thresholds)
    if not sweep.complete or not size:
        return stops
    from_an_end = np.geomspace(1, size, detail.near_each_end).astype(np.int64)
    missed = np.linspace(0, sweep.fn[-1], detail.by_recall).astype(np.int64)
    by_recall = np.searchsorted(sweep.fn, missed, "right") - 1
    by_rank = np.linspace(0, size - 1, detail.by_rank).astype(np.int64)
    wanted = np.concatenate([from_an_end - 1, size - from_an_end, by_recall.clip(0), by_rank])
    reached = locate(sweep.thresholds, True, stops.values)[0]
    return stops.including(shortest(sweep.thresholds, True, np.setdiff1d(wanted, reached)))


def shortest(scores: FloatArray, complete: bool, entries: IntArray) -> FloatArray:
    """For entries of a sweep's grid, the decimal with the fewest digits that gives their counts."""
    found = scores[entries].astype(np.float64)
    open_ = np.arange(len(found))
    for digits in _DIGITS_AT_A_TIME:
        if not len(open_):
            break
        unit, wanted = 10.0 ** digits[:, None], entries[open_]
        with np.errstate(all="ignore"):
            nearest = np.rint(found[open_] * unit)
            pairs = np.stack([nearest / unit, (nearest - 1) / unit], axis=1)
        candidates = np.nan_to_num(pairs).reshape(-1, len(open_))
        index, exact = locate(scores, complete, candidates)
        # Below the lowest score every number gives the same counts; stay beside it.
        near = (wanted > 0) | (in_precision(candidates, scores.dtype) == scores[0])
        fits = exact & near & (index == wanted)
        settled = fits.any(axis=0)
        found[open_[settled]] = (
            candidates[fits.argmax(axis=0), np.arange(len(open_))][settled] + 0.0
        )
        open_ = open_[~settled]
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
    log_odds: LogOdds | None = None,
) -> dict[str, Any]:
    """The slider of these models' threshold. With a single stop it is not shown."""
    return {
        "name": name,
        "help": f"{TERMS['threshold']} {KEYS}",
        "stops": [stop_text(value) for value in stops.values.tolist()],
        "low": stops.low,
        "high": stops.high,
        "logOdds": log_odds and log_odds.for_slider(),
        "lowText": "flags more" if log_odds else f"{stops.low:g}: flags more",
        "highText": "flags less" if log_odds else f"{stops.high:g}: flags less",
        "target": {"models": models, "label": label},
        "marks": marks,
        "jumps": [{"name": text, "stop": stop_text(value)} for text, value in jumps],
        "warnings": warnings,
    }
