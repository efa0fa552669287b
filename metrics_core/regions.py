"""Numbered regions of an image (y, x) or a volume (z, y, x), handled as runs of equal pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import BoolArray, IntArray
from metrics_core.object_rules import ObjectRules

Ids = NDArray[np.int32]


def runs(*images: NDArray[Any]) -> tuple[IntArray, IntArray]:
    """The flat start and the length of each stretch of a row along which no image changes."""
    is_start = np.zeros(images[0].size, dtype=bool)
    is_start[:: max(images[0].shape[-1], 1)] = True
    for flat in map(np.ravel, images):
        is_start[1:] |= flat[1:] != flat[:-1]
    starts = np.flatnonzero(is_start)
    return starts, np.diff(starts, append=is_start.size)


def totals(groups: NDArray[Any], amounts: NDArray[Any], size: int) -> IntArray:
    """The sum of the whole `amounts` in each of the groups 0 to `size` - 1."""
    return np.bincount(groups, amounts, size).astype(np.int64)


def areas(ids: Ids, n: int) -> IntArray:
    """The number of pixels with each id, 0 to `n`."""
    starts, lengths = runs(ids)
    return totals(ids.take(starts), lengths, n + 1)


def first_best(groups: NDArray[Any], merit: NDArray[Any]) -> IntArray:
    """For each group that occurs, in ascending order, the first position of its highest merit."""
    best = np.full(groups.max(initial=0) + 1, merit.min(initial=0), dtype=merit.dtype)
    np.maximum.at(best, groups, merit)
    winners = np.flatnonzero(merit == best.take(groups))
    first = np.full(len(best), len(groups), dtype=np.int64)
    np.minimum.at(first, groups[winners], winners)
    return first.compress(first < len(groups))


def structure(ndim: int, rules: ObjectRules) -> BoolArray:
    """A pixel and the neighbours that it joins, as SciPy and scikit-image take them."""
    return np.asarray(np.abs(np.indices((3,) * ndim) - 1).sum(axis=0) <= rules.reach(ndim))


def instance_ids(mask: NDArray[Any], *, keep_ids: bool, rules: ObjectRules) -> tuple[Ids, int]:
    """Number the objects of a mask 1 to n, leaving 0 as background.

    With `keep_ids` each value is one object, however small or scattered, and their order is kept.
    Otherwise objects are the components of at least `rules.min_area` pixels, in reading order.
    """
    if not mask.size:
        return np.zeros(mask.shape, dtype=np.int32), 0
    if keep_ids:
        return _renumber(mask)
    from scipy import ndimage

    joined = structure(mask.ndim, rules)
    ids, n = ndimage.label(np.ascontiguousarray(mask, dtype=bool), joined, output=np.int32)
    if rules.min_area > 1:
        return _renumber(ids * (areas(ids, n) >= rules.min_area)[ids])
    return ids, int(n)


def _renumber(mask: NDArray[Any]) -> tuple[Ids, int]:
    starts, lengths = runs(mask)
    values = mask.take(starts)
    if mask.dtype.kind == "f":  # NumPy may missort float16.
        values = values.astype(np.float64)
    present = np.unique(np.append(values, mask.dtype.type(0)))
    if mask.dtype.kind in "iu" and present[-1] < mask.size:
        table = np.zeros(int(present[-1]) + 1, dtype=np.int32)
        table[present] = np.arange(len(present))
        numbers = table[values]
    else:
        numbers = np.searchsorted(present, values).astype(np.int32)
    return np.repeat(numbers, lengths).reshape(mask.shape), len(present) - 1


def centres(ids: Ids, n: int) -> IntArray:
    """Row k is the x, y (and z) of the pixel of object k that is nearest its centre of mass."""
    starts, lengths = runs(ids)
    owners = ids.take(starts)
    starts, lengths, owners = starts[owners > 0], lengths[owners > 0], owners[owners > 0]
    left, *others = np.unravel_index(starts, np.maximum(ids.shape, 1).tolist())[::-1]
    area = np.bincount(owners, lengths)[owners]
    centre_x = np.bincount(owners, lengths * (left + (lengths - 1) / 2))[owners] / area
    x = np.clip(np.rint(centre_x).astype(np.int64), left, left + lengths - 1)
    distance = x - centre_x
    for place in others:
        distance = np.hypot(distance, place - np.bincount(owners, lengths * place)[owners] / area)
    nearest = first_best(owners, -distance)
    points = np.zeros((n + 1, ids.ndim), dtype=np.int64)
    points[owners[nearest]] = np.column_stack([place[nearest] for place in (x, *others)])
    return points


def overlaps(first: Ids, second: Ids) -> tuple[IntArray, IntArray, IntArray]:
    """Each pair of objects that meet, in ascending order, and how many pixels they share."""
    starts, lengths = runs(first, second)
    a, b = first.take(starts).astype(np.int64), second.take(starts)
    both = (a > 0) & (b > 0)
    pairs, pair = np.unique(a[both] << 32 | b[both], return_inverse=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, totals(pair, lengths[both], len(pairs))
