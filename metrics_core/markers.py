"""Where to mark the missed and the spurious objects of one image."""

import numpy as np

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.grid import Levels
from metrics_core.matching import judge, mistakes
from metrics_core.object_rules import ObjectRules
from metrics_core.regions import Ids, centres


class _Spans:
    """The unbroken spans of stops at which each object is marked, told from the top stop down."""

    def __init__(self, size: int) -> None:
        self.marked = np.zeros(size, dtype=bool)
        self.last = np.zeros(size, dtype=np.int64)
        self.ended = [np.empty((0, 3), dtype=np.int64)]

    def update(self, stop: int, marked: BoolArray) -> None:
        changed = np.flatnonzero(marked != self.marked)
        ended = changed[self.marked[changed]]
        if len(ended):
            first = np.full(len(ended), stop + 1)
            self.ended.append(np.column_stack([ended, first, self.last[ended]]))
        self.last[changed], self.marked = stop, marked

    def rows(self, points: IntArray) -> IntArray:
        self.update(-1, np.zeros_like(self.marked))
        spans = np.concatenate(self.ended)
        spans = spans[spans[:, 1] <= spans[:, 2]]
        return np.column_stack([points[spans[:, 0]], spans[:, 1:]])


def object_markers(
    ids: Ids, n: int, levels: Levels, n_thresholds: int, rules: ObjectRules
) -> tuple[IntArray, IntArray]:
    """Rows of x, y, first stop, last stop (inclusive) for the missed and the spurious objects.

    At each stop there are as many as `sweep_levels` counts, each on a pixel of its own object.
    """
    from metrics_core.flood import Flood

    flood = Flood(ids, n, levels, n_thresholds, rules)
    missed, spurious = _Spans(n + 1), _Spans(len(flood.blobs))
    missed.update(n_thresholds - 1, np.arange(n + 1) > 0)
    for stop in flood.changing_stops():
        flood.lower_to(stop)
        blobs, claims, shared = flood.verdicts()
        is_missed, is_spurious = mistakes(n, claims, shared)
        marked = np.zeros(len(flood.blobs), dtype=bool)
        marked[blobs] = is_spurious
        missed.update(stop, is_missed)
        spurious.update(stop, marked)
    return missed.rows(centres(ids, n)), spurious.rows(flood.summits())


def match_markers(
    ids: Ids, n: int, predicted_ids: Ids, m: int, rules: ObjectRules
) -> tuple[IntArray, IntArray]:
    """Rows of x, y for the missed and the spurious objects of a hard prediction."""
    verdicts = judge(ids, n, predicted_ids, m, rules)
    missed, spurious = mistakes(n, verdicts.claims, verdicts.shared)
    return centres(ids, n)[missed], centres(predicted_ids, m)[1:][spurious]
