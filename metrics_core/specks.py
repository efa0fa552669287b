"""The level at which each pixel is part of an object, and no longer of a speck.

This is an area opening, by one union-find from the highest level down. Importing this module
imports Numba.
"""

import numpy as np

from metrics_core.flood_compiler import Buffer, compiled, lowest_bit, wide
from metrics_core.flood_order import order_of
from metrics_core.grid import Levels
from metrics_core.object_rules import ObjectRules


def object_levels(levels: Levels, rules: ObjectRules) -> Levels:
    """A pixel is in a component of `rules.min_area` or more at stop i when this is above i."""
    if levels.size < rules.min_area:
        return np.zeros_like(levels)
    # Nothing joins at the lowest level, where the whole image is one object.
    floor, opened = int(levels.min()), levels.copy(order="C")
    order = order_of(levels, int(levels.max()), floor, rules.reach(levels.ndim))
    _link(order.queue, order.bounds, order.offsets, order.joins, int(rules.min_area))
    _lower(opened.ravel(), order.queue, order.bounds, order.joins, int(rules.min_area), floor)
    return opened


@compiled
def _link(queue: Buffer, bounds: Buffer, offsets: Buffer, links: Buffer, min_area: int) -> None:
    """A pixel's link starts as its neighbours to join. It ends as its parent, or minus its area."""
    for level in range(len(bounds) - 2, -1, -1):
        for place in range(bounds[level], bounds[level + 1]):
            pixel, area = queue[place], 1
            joins, links[pixel] = wide(links[pixel]), -1
            while joins:
                root = pixel + offsets[lowest_bit(joins)]
                joins &= joins - 1
                while links[root] >= 0:
                    if links[links[root]] >= 0:
                        links[root] = links[links[root]]
                    root = links[root]
                if root != pixel:
                    area = min(area - links[root], min_area)
                    if -links[root] < min_area:
                        links[root] = pixel
            links[pixel] = -area


@compiled
def _lower(
    levels: Buffer, queue: Buffer, bounds: Buffer, links: Buffer, min_area: int, floor: int
) -> None:
    """Parents come first, since each was added after its children."""
    for level in range(len(bounds) - 1):
        for place in range(bounds[level + 1] - 1, bounds[level] - 1, -1):
            pixel = queue[place]
            if links[pixel] >= 0:
                levels[pixel] = levels[links[pixel]]
            elif -links[pixel] < min_area:
                levels[pixel] = floor
