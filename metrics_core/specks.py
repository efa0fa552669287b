"""The level at which each pixel is part of an object, and no longer of a speck.

This is an area opening, by one union-find from the highest level down. Importing this module
imports Numba.
"""

import numpy as np

from metrics_core.flood_kernel import Buffer, compiled
from metrics_core.grid import Levels
from metrics_core.object_rules import ObjectRules
from metrics_core.regions import structure


def object_levels(levels: Levels, rules: ObjectRules) -> Levels:
    """A pixel is in a component of `rules.min_area` or more at stop i when this is above i."""
    if levels.size < rules.min_area:
        return np.zeros_like(levels)
    # Nothing joins at the lowest level, where the whole image is one object; nor does the margin.
    floor = levels.min()
    padded = np.pad(np.ascontiguousarray(levels), 1, constant_values=floor)
    steps = np.argwhere(structure(levels.ndim, rules)) - 1
    offsets = steps @ padded.strides // padded.itemsize
    flat = padded.ravel()
    order = np.flatnonzero(flat > floor).astype(np.int32)
    order = order[np.argsort(flat[order], kind="stable")]
    links = np.zeros(flat.size, dtype=np.int32)
    _open(flat, order, offsets, links, int(rules.min_area), int(floor))
    return padded[(slice(1, -1),) * levels.ndim]


@compiled
def _open(
    levels: Buffer, order: Buffer, offsets: Buffer, links: Buffer, min_area: int, floor: int
) -> None:
    """A link is 0 until its pixel is added, then minus the area of a root, or else its parent."""
    for place in range(len(order) - 1, -1, -1):
        pixel, area = order[place], 1
        for offset in offsets:
            root = pixel + offset
            if links[root] == 0:
                continue
            while links[root] > 0:
                if links[links[root]] > 0:
                    links[root] = links[links[root]]
                root = links[root]
            if root == pixel:
                continue
            area = min(area - links[root], min_area)
            if -links[root] < min_area:
                links[root] = pixel
        links[pixel] = -area
    for pixel in order:
        if links[pixel] > 0:
            levels[pixel] = levels[links[pixel]]
        elif -links[pixel] < min_area:
            levels[pixel] = floor
