"""The order in which pixels join the sweep, and the neighbours that each must join.

Pixels come from the highest level down, and within a level in reading order. A set of neighbours
is a whole number, with a bit for each row of `steps`. Importing this module imports Numba.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.flood_compiler import (
    LOOK_AHEAD,
    Buffer,
    compiled,
    prefetch,
    read_only,
    unsigned,
    wide,
)
from metrics_core.grid import Levels

PLANE_BITS = 9
PLANE = 2**PLANE_BITS - 1


@dataclass(frozen=True, eq=False)
class Order:
    """`queue[bounds[k]:bounds[k + 1]]` are the flat pixels of level k, and `joins` goes by pixel.

    `offsets` goes by bit: the flat step to that neighbour. `peaks` pixels have none to join.
    """

    queue: NDArray[np.int32]
    bounds: IntArray
    joins: NDArray[np.int32]
    offsets: IntArray
    peaks: int


def order_of(levels: Levels, top: int, floor: int, reach: int) -> Order:
    """Queue the pixels above `floor`. No level may be above `top`."""
    joins = np.empty(levels.shape, dtype=np.int32)
    padded = np.zeros([size + 2 for size in levels.shape], dtype=np.uint16)
    padded[(slice(1, -1),) * levels.ndim] = levels
    (_earlier_in_image if levels.ndim == 2 else _earlier_in_volume)(padded, joins)
    del padded
    flat, histogram = read_only(levels), np.zeros(top + 1, dtype=np.int64)
    count_above(flat, floor, histogram)
    bounds = np.concatenate([[0], np.cumsum(histogram)])
    queue = np.empty(bounds[-1], dtype=np.int32)
    peaks = _enqueue(
        flat, floor, _needless(levels.ndim, reach), joins.ravel(), bounds.copy(), queue
    )
    offsets = np.zeros(65, dtype=np.int64)  # Any answer of `lowest_bit` is a place in it.
    offsets[: 3**levels.ndim] = steps(levels.ndim) @ joins.strides // joins.itemsize
    return Order(queue, bounds, joins.ravel(), offsets, peaks)


@cache
def steps(ndim: int) -> IntArray:
    """From a pixel to each of those around it, itself included, in reading order."""
    return np.indices((3,) * ndim).reshape(ndim, -1).T - 1


@cache
def _needless(ndim: int, reach: int) -> NDArray[np.int32]:
    """By plane and by the earlier neighbours in it: the neighbours that need not be joined.

    One is needless if it is out of reach, or is already in one blob with a nearer one in reach.
    """

    def adjacent(step: IntArray) -> BoolArray:
        return np.asarray((np.abs(step).max(-1) == 1) & (np.abs(step).sum(-1) <= reach))

    around = steps(ndim)
    in_reach, touching = adjacent(around), adjacent(around[:, None] - around)
    # Of two as near, the one in the pixel's own row or plane is likelier to be in the cache.
    rank = np.argsort(np.lexsort([*np.abs(around).T[::-1], np.abs(around).sum(-1)]))
    nearer = in_reach[:, None] & (rank[:, None] < rank)
    table = np.zeros((3, PLANE + 1), dtype=np.int32)
    for plane in range(len(around) // PLANE_BITS):
        present = np.zeros((PLANE + 1, len(around)), dtype=bool)
        bits = np.arange(PLANE + 1)[:, None] >> np.arange(PLANE_BITS) & 1
        present[:, plane * PLANE_BITS : (plane + 1) * PLANE_BITS] = bits
        linked = touching & present[:, :, None]
        for _ in range(3):
            linked |= linked @ linked
        table[plane] = ((linked & nearer).any(1) | ~in_reach) @ (1 << np.arange(len(around)))
    return table


@compiled
def _earlier_in_image(padded: Buffer, earlier: Buffer) -> None:
    """For each pixel, the neighbours that are added before it."""
    for y in range(len(earlier)):
        above, row, below, found = padded[y], padded[y + 1], padded[y + 2], earlier[y]
        for x in range(len(found)):
            level = row[x + 1]
            found[x] = (
                (above[x] >= level)
                | (above[x + 1] >= level) << 1
                | (above[x + 2] >= level) << 2
                | (row[x] >= level) << 3
                | (row[x + 2] > level) << 5
                | (below[x] > level) << 6
                | (below[x + 1] > level) << 7
                | (below[x + 2] > level) << 8
            )


@compiled
def _earlier_in_volume(padded: Buffer, earlier: Buffer) -> None:
    depth, height, width = earlier.shape
    for z in range(depth):
        for y in range(height):
            own, found = padded[z + 1, y + 1, 1:], earlier[z, y]
            for x in range(width):
                found[x] = 0
            for bit in range(27):
                row, flag = padded[z + bit // 9, y + bit // 3 % 3, bit % 3 :], np.int32(1 << bit)
                if bit < 13:  # It is read first, so it wins a tie.
                    for x in range(width):
                        found[x] |= flag if row[x] >= own[x] else 0
                else:
                    for x in range(width):
                        found[x] |= flag if row[x] > own[x] else 0


@compiled
def count_above(values: Buffer, floor: int, histogram: Buffer) -> None:
    for place in range(len(values)):
        value = values[place]
        if value > floor:
            histogram[unsigned(value)] += 1


@compiled
def _enqueue(
    levels: Buffer, floor: int, needless: Buffer, joins: Buffer, cursor: Buffer, queue: Buffer
) -> int:
    """Bucket the pixels, and thin their earlier neighbours. Returns how many have none left."""
    peaks = 0
    for pixel in range(len(levels)):
        level = levels[pixel]
        if level > floor:
            earlier = wide(joins[pixel])
            earlier &= ~(
                needless[0, earlier & PLANE]
                | needless[1, earlier >> PLANE_BITS & PLANE]
                | needless[2, earlier >> 2 * PLANE_BITS & PLANE]
            )
            joins[pixel] = earlier
            peaks += earlier == 0
            place = unsigned(cursor[level])
            cursor[level] = place + 1
            prefetch(queue, place + LOOK_AHEAD)  # The processor cannot follow every bucket.
            queue[place] = pixel
    return peaks
