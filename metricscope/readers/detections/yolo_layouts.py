"""What the numbers after a YOLO line's class are, judged from the lines alone."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metrics_core.arrays import FloatArray
from metricscope.readers.detections.geometry import LARGEST_FRACTION
from metricscope.readers.detections.lines import LAST, NO_CONFIDENCE, SECOND

Row = list[float]
_MOST = 0.8


class Keypoints(NamedTuple):
    """How many values follow the box, and whether they could hardly be a polygon's instead."""

    values: int
    certain: bool


def keypoints_in(rows: Sequence[Row]) -> Keypoints | None:
    """Pose lines are of one length, and have a box that holds their pairs or triples."""
    length, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if length < 7 or count < _MOST * len(rows):
        return None
    table = np.array([row for row in rows if len(row) == length])
    best, found = (0.6, 0), None
    # After the keypoints may come a confidence, and then a track id.
    for step, spare in ((step, spare) for step in (3, 2) for spare in (0, 1, 2)):
        values = length - 4 - spare
        if values < 3 or values % step or (spare == 2 and (table[:, -1] % 1).any()):
            continue
        points = table[:, 4 : 4 + values].reshape(len(table), -1, step)
        share = _share_in_boxes(table[:, :4], points[..., :2])
        if (merit := (round(share, 1), points.shape[1])) > best:
            certain = share >= _MOST and _is_no_polygon(table[:, :4], points)
            best, found = merit, Keypoints(values, certain)
    return found


def _share_in_boxes(boxes: FloatArray, points: FloatArray) -> float:
    """A point that was not seen is written as 0, 0."""
    centre, size = boxes[:, None, :2], boxes[:, None, 2:]
    on_image = (np.abs(centre - 0.5) + size / 2 <= 0.55).all(axis=2)
    inside = (np.abs(points - centre) <= 0.6 * size).all(axis=2) & on_image
    seen = points.any(axis=2)
    return float(inside[seen].mean()) if seen.any() else 1.0


def _is_no_polygon(boxes: FloatArray, points: FloatArray) -> bool:
    """In a polygon, what would be the box's size is a second point, near the first."""
    if points.shape[2] == 3 and np.isin(points[..., 2], (0, 1, 2)).all():
        return True
    places = np.where(
        points[..., :2].any(axis=2, keepdims=True), points[..., :2], boxes[:, None, :2]
    )
    spread = np.ptp(np.concatenate([places, boxes[:, None, :2]], axis=1), axis=1)
    is_far = np.abs(boxes[:, 2:] - boxes[:, :2]).max(axis=1) > 2 * spread.max(axis=1)
    fills_box = (spread >= 0.65 * boxes[:, 2:]).any(axis=1)
    return bool(is_far.mean() > 0.25 or (points.shape[1] >= 5 and fills_box.mean() > 0.5))


def ends_in_track_ids(rows: Sequence[Row]) -> bool:
    """Whole numbers after a box and its confidence, or after an outline, that no coordinate is.

    Frames in which nothing was tracked have none.
    """
    longer = [row for row in rows if len(row) > 5]
    ids = [row[-1] for row in longer if row[-1] >= 1 and not row[-1] % 1]
    are_boxes = all(len(row) == 6 for row in longer)
    return len(ids) > len(longer) / 2 and (max(ids) > 1 or (are_boxes and len(ids) == len(longer)))


def likely_column(pages: Sequence[Sequence[Row]]) -> tuple[str, str]:
    """Where lines of an odd length have their confidence, and why."""
    rows = [row for page in pages for row in page]
    for at in (-1, 0):
        if _are_ids([[row[at] for row in page] for page in pages]):
            return NO_CONFIDENCE, "whole numbers that no image repeats are track ids"
    last, second = [row[:-1] for row in rows], [row[1:] for row in rows]
    if (inside := sum(map(_is_inside, last)) - sum(map(_is_inside, second))) != 0:
        return LAST if inside > 0 else SECOND, "read this way, more objects lie inside their images"
    if sum(map(_edge, second)) < _MOST * sum(map(_edge, last)):
        return SECOND, "read this way, the outlines are shorter"
    return LAST, "that is its usual place, and nothing in the files says otherwise"


def _are_ids(pages: Sequence[Sequence[float]]) -> bool:
    """Trackers count from 0 or 1, whereas confidences in percent are cut off well above that."""
    values = np.array([value for page in pages for value in page])
    are_distinct = all(len(set(page)) == len(page) for page in pages)
    return are_distinct and not (values % 1).any() and 0 <= values.min() <= 2 <= values.max()


def _is_inside(row: Row) -> bool:
    if len(row) > 4:
        return max(row) <= LARGEST_FRACTION
    x, y, width, height = row
    return max(abs(x - 0.5) + width / 2, abs(y - 0.5) + height / 2) <= 0.51


def _edge(row: Row) -> float:
    points = np.reshape(row, (-1, 2))
    return float(np.abs(points - np.roll(points, 1, axis=0)).sum()) if len(row) > 4 else 0.0


def are_oriented_boxes(outlines: Sequence[Row]) -> bool:
    """Turned rectangles, exact as no drawn outline is. Fractions stretch them to parallelograms."""
    if not outlines or any(len(row) != 8 for row in outlines):
        return False
    first, second, third, fourth = np.reshape(outlines, (-1, 4, 2)).transpose(1, 0, 2)
    is_exact = np.abs(first + third - second - fourth).max(axis=1) < 1e-4
    across, down = ((second - first) * (third - second)).T
    # The sides meet at a right angle on an image whose width over its height, squared, is this.
    aspect = np.divide(-down, across, out=np.zeros(len(down)), where=np.abs(across) > 1e-7)
    is_turned = is_exact & (aspect > 1 / 16) & (aspect < 16)
    return bool(is_exact.mean() >= _MOST and is_turned.any())
