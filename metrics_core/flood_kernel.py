"""The compiled loop behind `Flood`, which adds pixels to blobs and judges those again.

Importing this module imports Numba. Row 0 of every table is unused, so 0 always means "none".
"""

from metrics_core.flood_compiler import (
    LOOK_AHEAD,
    Buffer,
    compiled,
    lowest_bit,
    prefetch,
    unsigned,
    wide,
)
from metrics_core.matching import IOU_UNIT
from metrics_core.measures import MATCH_TWENTIETHS
from metrics_core.object_rules import CLAIM_SHARE

# A blob is a component of the pixels added so far. BEST is the true object it shares most pixels
# with (SHARED of them); SNUG is the smallest of those that tie.
PARENT, AREA, ON_TRUTH, SHARED, BEST, SNUG, TOUCHED, FIRST, PEAK = range(9)
# Its verdicts when last judged: the true object that it claims (UNCOUNTED if it is too small or
# absorbed), outlines and matches at an IoU of 0.5, its matches at higher IoUs, and that IoU.
CLAIM, OUTLINE, MATCH, GRADE, FIT = range(9, 14)
BLOB_FIELDS = 14
UNCOUNTED = -1
# A true object: its area, the pixels it lacks to be half predicted, and its blobs by verdict.
SIZE, LACKING, CLAIMERS, OUTLINERS, MATCHERS = range(5)
TRUTH_FIELDS = 5
# An overlap of one blob with one true object, chained in a hash bucket and in its blob's list.
BLOB, TRUTH, PIXELS, NEXT_IN_BUCKET, NEXT_IN_BLOB = range(5)
OVERLAP_FIELDS = 5
# Running totals: the fields of `ObjectFigures`, and the rows in use.
PREDICTED, FOUND, OUTLINED, MERGED, SPLIT, MATCHES, IOU_SUM, BLOBS, OVERLAPS = range(9)
FIGURES, TALLY_FIELDS = 7, 9
TOP_GRADE = len(MATCH_TWENTIETHS) - 1


@compiled
def _root(blobs: Buffer, blob: int) -> int:
    while blobs[blob, PARENT] != blob:
        above = unsigned(blobs[unsigned(blobs[blob, PARENT]), PARENT])
        blobs[blob, PARENT] = above
        blob = above
    return unsigned(blob)


@compiled
def _bucket(buckets: Buffer, blob: int, truth: int) -> int:
    return ((blob * 0x9E3779B1 + truth * 0x85EBCA6B) >> 7) & (len(buckets) - 1)


@compiled
def _share(
    blobs: Buffer,
    truths: Buffer,
    overlaps: Buffer,
    buckets: Buffer,
    blob: int,
    truth: int,
    pixels: int,
    spare: int,
) -> bool:
    """Add to the overlap of a blob and a true object. True if it is new and took row `spare`."""
    bucket = _bucket(buckets, blob, truth)
    row = unsigned(buckets[unsigned(bucket)])
    while row and (overlaps[row, BLOB] != blob or overlaps[row, TRUTH] != truth):
        row = unsigned(overlaps[row, NEXT_IN_BUCKET])
    if not row:
        row = unsigned(spare)
        overlaps[row, BLOB], overlaps[row, TRUTH], overlaps[row, PIXELS] = blob, truth, 0
        overlaps[row, NEXT_IN_BUCKET], buckets[bucket] = buckets[bucket], row
        overlaps[row, NEXT_IN_BLOB], blobs[blob, FIRST] = blobs[blob, FIRST], row
    overlaps[row, PIXELS] += pixels
    blobs[blob, ON_TRUTH] += pixels
    # Overlaps only grow, so the largest is known without ever scanning the blob's list.
    if overlaps[row, PIXELS] > blobs[blob, SHARED]:
        blobs[blob, SHARED] = overlaps[row, PIXELS]
        blobs[blob, BEST] = blobs[blob, SNUG] = truth
    elif overlaps[row, PIXELS] == blobs[blob, SHARED]:
        blobs[blob, BEST] = min(blobs[blob, BEST], truth)
        if truths[truth, SIZE] < truths[blobs[blob, SNUG], SIZE]:
            blobs[blob, SNUG] = truth
    return bool(row == spare)


@compiled
def _absorb(
    blobs: Buffer, truths: Buffer, overlaps: Buffer, buckets: Buffer, large: int, small: int
) -> None:
    blobs[small, PARENT] = large
    blobs[large, AREA] += blobs[small, AREA]
    row = unsigned(blobs[small, FIRST])
    while row:
        following, truth = overlaps[row, NEXT_IN_BLOB], unsigned(overlaps[row, TRUTH])
        bucket = _bucket(buckets, small, truth)
        before = buckets[bucket]
        if before == row:
            buckets[bucket] = overlaps[row, NEXT_IN_BUCKET]
        else:
            while overlaps[before, NEXT_IN_BUCKET] != row:
                before = overlaps[before, NEXT_IN_BUCKET]
            overlaps[before, NEXT_IN_BUCKET] = overlaps[row, NEXT_IN_BUCKET]
        _share(blobs, truths, overlaps, buckets, large, truth, wide(overlaps[row, PIXELS]), row)
        row = following


@compiled
def _cover(truths: Buffer, tally: Buffer, truth: int, pixels: int) -> None:
    """More pixels of a true object are now in blobs that count."""
    lacking = truths[truth, LACKING]
    truths[truth, LACKING] = lacking - pixels
    if 0 < lacking <= pixels:
        tally[MERGED] += truths[truth, CLAIMERS] == 0


@compiled
def _admit(blobs: Buffer, truths: Buffer, overlaps: Buffer, tally: Buffer, blob: int) -> None:
    """A speck is about to be part of a blob that counts."""
    row = blobs[blob, FIRST]
    while row:
        _cover(truths, tally, unsigned(overlaps[row, TRUTH]), wide(overlaps[row, PIXELS]))
        row = overlaps[row, NEXT_IN_BLOB]


@compiled
def _vote(truths: Buffer, truth: int, field: int, sign: int) -> int:
    """Give a true object one blob more or less. Returns `sign` if that is its only one, or 0."""
    truths[truth, field] += sign
    return sign if truths[truth, field] == (sign > 0) else 0


@compiled
def _count_claim(truths: Buffer, tally: Buffer, claim: int, sign: int) -> None:
    """Add a blob's claim to the totals (`sign` 1), or take it back (-1)."""
    if claim != UNCOUNTED:
        tally[PREDICTED] += sign
    if claim > 0:
        found = _vote(truths, claim, wide(CLAIMERS), sign)
        tally[FOUND] += found
        tally[SPLIT] += sign - found
        tally[MERGED] -= found * (truths[claim, LACKING] <= 0)


@compiled
def _rematch(truths: Buffer, field: int, old: int, new: int) -> int:
    """Move a blob's match. Returns the change in the number of true objects that have one."""
    lost = _vote(truths, old, field, wide(-1)) if old else 0
    return lost + (_vote(truths, new, field, wide(1)) if new else 0)


@compiled
def judge(
    blobs: Buffer, truths: Buffer, tally: Buffer, blob: int, min_area: int, least_iou: float
) -> None:
    area, shared, snug = blobs[blob, AREA], blobs[blob, SHARED], blobs[blob, SNUG]
    claim, outline, match, grade, fit = UNCOUNTED, 0, 0, 0, 0
    if blobs[blob, PARENT] == blob and area >= min_area:
        claim = blobs[blob, BEST] if blobs[blob, ON_TRUTH] * CLAIM_SHARE >= area else 0
        # An IoU of 0.5 takes half the blob, so only a largest overlap can reach it.
        union = area + truths[snug, SIZE] - shared
        if 2 * shared >= union:
            iou, match = shared / union, snug
            outline = snug if iou >= least_iou else 0
            if 2 * shared > union:
                grade, fit = min(20 * shared // union - 10, TOP_GRADE), int(iou * IOU_UNIT)
    if claim != blobs[blob, CLAIM]:
        _count_claim(truths, tally, wide(blobs[blob, CLAIM]), wide(-1))
        _count_claim(truths, tally, claim, wide(1))
        blobs[blob, CLAIM] = claim
    if not (match or blobs[blob, MATCH]):
        return
    if outline != blobs[blob, OUTLINE] or match != blobs[blob, MATCH]:
        tally[OUTLINED] += _rematch(truths, wide(OUTLINERS), wide(blobs[blob, OUTLINE]), outline)
        tally[MATCHES] += _rematch(truths, wide(MATCHERS), wide(blobs[blob, MATCH]), match)
        blobs[blob, OUTLINE], blobs[blob, MATCH] = outline, match
    tally[MATCHES] += grade - blobs[blob, GRADE]
    tally[IOU_SUM] += fit - blobs[blob, FIT]
    blobs[blob, GRADE], blobs[blob, FIT] = grade, fit


@compiled
def _touch(blobs: Buffer, touched: Buffer, count: int, blob: int) -> int:
    touched[unsigned(count)] = blob
    count += 1 - wide(blobs[blob, TOUCHED])
    blobs[blob, TOUCHED] = 1
    return count


@compiled
def pour(
    first: int,
    last: int,
    queue: Buffer,
    bounds: Buffer,
    offsets: Buffer,
    owner: Buffer,
    ids: Buffer,
    blobs: Buffer,
    truths: Buffer,
    overlaps: Buffer,
    buckets: Buffer,
    touched: Buffer,
    tally: Buffer,
    counts: Buffer,
    min_area: int,
    iou: float,
) -> None:
    """Add the levels `first` down to `last`, and write the totals after each into `counts`.

    `owner` holds the neighbours that a pixel must join until it is added, and then its blob.
    """
    end = len(queue) - 1
    for level in range(first, last - 1, -1):
        n_touched = wide(0)
        for place in range(bounds[level], bounds[level + 1]):
            far = queue[unsigned(min(place + 2 * LOOK_AHEAD, end))]
            near = unsigned(queue[unsigned(min(place + LOOK_AHEAD, end))])
            prefetch(owner, wide(far))
            prefetch(ids, wide(far))
            prefetch(owner, near + offsets[lowest_bit(wide(owner[near]))])
            pixel = unsigned(queue[unsigned(place)])
            joins = wide(owner[pixel])
            if joins:
                blob = _root(blobs, unsigned(owner[unsigned(pixel + offsets[lowest_bit(joins)])]))
                joins &= joins - 1
            else:
                tally[BLOBS] += 1
                blob = tally[BLOBS]
                blobs[blob, PARENT], blobs[blob, CLAIM], blobs[blob, PEAK] = blob, UNCOUNTED, level
            while joins:
                other = _root(blobs, unsigned(owner[unsigned(pixel + offsets[lowest_bit(joins)])]))
                joins &= joins - 1
                if other != blob:
                    if blobs[other, AREA] > blobs[blob, AREA]:
                        blob, other = other, blob
                    if blobs[other, AREA] < min_area <= blobs[blob, AREA] + blobs[other, AREA]:
                        _admit(blobs, truths, overlaps, tally, other)
                        if blobs[blob, AREA] < min_area:
                            _admit(blobs, truths, overlaps, tally, blob)
                    _absorb(blobs, truths, overlaps, buckets, blob, other)
                    n_touched = _touch(blobs, touched, n_touched, other)
            blob = unsigned(blob)
            blobs[blob, AREA] += 1
            if min_area > 1 and blobs[blob, AREA] == min_area:
                _admit(blobs, truths, overlaps, tally, blob)
            n_touched = _touch(blobs, touched, n_touched, blob)
            truth, owner[pixel] = unsigned(ids[pixel]), blob
            if truth:
                spare = tally[OVERLAPS] + 1
                tally[OVERLAPS] += _share(
                    blobs, truths, overlaps, buckets, blob, truth, wide(1), spare
                )
                if blobs[blob, AREA] >= min_area:
                    _cover(truths, tally, truth, wide(1))
        for place in range(n_touched):
            blob = unsigned(touched[place])
            blobs[blob, TOUCHED] = 0
            judge(blobs, truths, tally, blob, min_area, iou)
        for field in range(len(counts)):
            counts[field, level - 1] = tally[field]
