"""A bound on the voxels that this process's threads hold at once."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from metricscope.study.masks.source import Extent

MOST_VOXELS_AT_ONCE = 100_000_000

_turn = threading.Condition()
_held: dict[int, int] = {}


@contextmanager
def room_for(shape: Extent | None) -> Iterator[None]:
    """Wait until a volume fits beside those of other threads. A larger one is worked on alone."""
    thread = threading.get_ident()
    if shape is None or len(shape) < 3 or thread in _held:
        yield
        return
    voxels = math.prod(shape)
    with _turn:
        _turn.wait_for(lambda: not _held or sum(_held.values()) + voxels <= MOST_VOXELS_AT_ONCE)
        _held[thread] = voxels
    try:
        yield
    finally:
        with _turn:
            del _held[thread]
            _turn.notify_all()
