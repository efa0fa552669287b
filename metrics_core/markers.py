"""Where to mark the missed and the spurious objects of one image or volume.

A marker is a row of x, y, first stop, last stop (inclusive), `seen` and, in a volume, z. `seen` is
1 for a merged or a split object, and 0 for an unseen or an invented one.
"""

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.grid import Levels
from metrics_core.matching import judge, mistakes
from metrics_core.object_rules import ObjectRules
from metrics_core.regions import Ids, centres

Kinds = NDArray[np.int8]
UNMARKED = -1


def _kinds(marked: BoolArray, seen: BoolArray) -> Kinds:
    return np.where(marked, seen, np.int8(UNMARKED))


class _Spans:
    """The unbroken spans of stops at which each object is of one kind, told from the top down."""

    def __init__(self, size: int) -> None:
        self.kinds = np.full(size, UNMARKED, dtype=np.int8)
        self.last = np.zeros(size, dtype=np.int64)
        self.ended = [np.empty((0, 4), dtype=np.int64)]

    def update(self, stop: int, kinds: Kinds, objects: IntArray | None = None) -> None:
        """From this stop down, these objects (by default all) are of these kinds."""
        differs = np.flatnonzero(kinds != (self.kinds if objects is None else self.kinds[objects]))
        changed = differs if objects is None else objects[differs]
        ended = changed[self.kinds[changed] != UNMARKED]
        if len(ended):
            first = np.full(len(ended), stop + 1)
            self.ended.append(np.column_stack([ended, first, self.last[ended], self.kinds[ended]]))
        self.last[changed], self.kinds[changed] = stop, kinds[differs]

    def rows(self, points: IntArray, first: int = 0) -> IntArray:
        self.update(first - 1, np.full_like(self.kinds, UNMARKED))
        spans = np.concatenate(self.ended)
        spans = spans[spans[:, 1] <= spans[:, 2]]
        places = points[spans[:, 0]]
        return np.column_stack([places[:, :2], spans[:, 1:], places[:, 2:]])


def object_markers(
    ids: Ids, n: int, levels: Levels, n_thresholds: int, rules: ObjectRules
) -> tuple[IntArray, IntArray]:
    """The markers of the missed and of the spurious objects, each on a pixel of its own object.

    At each stop there are as many of each kind as `sweep_levels` counts.
    """
    from metrics_core.flood import Flood

    flood = Flood(ids, n, levels, n_thresholds, rules)
    missed, spurious = _Spans(n + 1), _Spans(len(flood.blobs))
    missed.update(n_thresholds - 1, _kinds(np.arange(n + 1) > 0, flood.seen()))
    for stop in flood.changing_stops():
        flood.lower_to(stop)
        blobs, counted, claims, shared = flood.verdicts()
        is_missed, is_spurious = mistakes(n, claims, shared)
        kinds = np.full(len(blobs), UNMARKED, dtype=np.int8)
        kinds[counted] = _kinds(is_spurious, claims > 0)
        missed.update(stop, _kinds(is_missed, flood.seen()))
        spurious.update(stop, kinds, blobs)
    return missed.rows(centres(ids, n)), spurious.rows(flood.summits())


def match_markers(
    ids: Ids, n: int, predicted_ids: Ids, m: int, rules: ObjectRules, stops: tuple[int, int]
) -> tuple[IntArray, IntArray]:
    """The same for a hard prediction, which holds from the first of `stops` to the last."""
    verdicts = judge(ids, n, predicted_ids, m, rules)
    is_missed, is_spurious = mistakes(n, verdicts.claims, verdicts.shared)
    (first, last), missed, spurious = stops, _Spans(n + 1), _Spans(m)
    missed.update(last, _kinds(is_missed, verdicts.seen))
    spurious.update(last, _kinds(is_spurious, verdicts.claims > 0))
    return missed.rows(centres(ids, n), first), spurious.rows(centres(predicted_ids, m)[1:], first)
