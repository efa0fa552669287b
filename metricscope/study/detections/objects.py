"""True or detected objects placed on a study's images, and which of them overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from hotcoco import mask as rle_tools

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.detections import Candidates, Matches, first_choices, match_detections, paired_iou
from metricscope.study.detections.outlines import Outline, Rle, Size, box_polygons, to_rle

_PAIRS_AT_ONCE = 1_000_000
# Up to this many true boxes of a class in an image, all the images are compared together.
_FEW = 8
Pairs = tuple[IntArray, IntArray, FloatArray]


@dataclass(frozen=True, eq=False, kw_only=True)
class Objects:
    """One row for each object; `image` and `label` are positions in the study.

    Boxes are left, top, width and height on the image's `canvas`. Crowds are also `ignored`.
    """

    canvases: Sequence[Size]
    image: IntArray
    label: IntArray
    boxes: FloatArray
    outlines: Sequence[Outline | None]
    scores: FloatArray
    crowd: BoolArray
    ignored: BoolArray

    def __len__(self) -> int:
        return len(self.image)

    def outline(self, row: int) -> Outline:
        return self.outlines[row] or box_polygons(self.boxes[row])

    @cached_property
    def masks(self) -> list[Rle]:
        images = enumerate(self.image.tolist())
        return [to_rle(self.outline(row), self.canvases[image]) for row, image in images]

    @cached_property
    def groups(self) -> IntArray:
        """A number for each pair of an image and a class."""
        return self.label * len(self.canvases) + self.image

    def surest_first(self, rows: IntArray) -> IntArray:
        """These rows by group, and in each by falling score; of equal scores, the earlier."""
        return rows[np.lexsort((-self.scores[rows], self.groups[rows]))]


@dataclass(frozen=True, eq=False)
class Detector:
    """One model's detections, matched to the truth by their outlines or else their boxes."""

    objects: Objects
    known: BoolArray
    by_outline: bool
    matches: Matches


def match_to_truth(truth: Objects, found: Objects, by_outline: bool, iou: float) -> Matches:
    """Memory grows with the number of objects, however many of them overlap."""
    order = np.argsort(truth.groups, kind="stable")
    groups, starts, sizes = np.unique(truth.groups[order], return_index=True, return_counts=True)
    rows = np.flatnonzero(np.isin(found.groups, groups))
    group = np.searchsorted(groups, found.groups[rows])
    is_few = (sizes[group] <= _FEW) & (not by_outline)
    nothing = np.zeros(0, dtype=np.int64)
    pieces: list[Pairs] = [(nothing, nothing, np.zeros(0))]
    for first in range(0, len(rows), _PAIRS_AT_ONCE // _FEW):
        part = first + np.flatnonzero(is_few[first : first + _PAIRS_AT_ONCE // _FEW])
        counts = sizes[group[part]]
        ours = np.repeat(rows[part], counts)
        offsets = np.repeat(starts[group[part]] - np.cumsum(counts) + counts, counts)
        theirs = order[offsets + np.arange(len(ours))]
        overlap = paired_iou(found.boxes[ours], truth.boxes[theirs], truth.crowd[theirs])
        close = overlap >= iou
        pieces.append((ours[close], theirs[close], overlap[close]))
    others = found.surest_first(rows[~is_few])
    busy, firsts = np.unique(np.searchsorted(groups, found.groups[others]), return_index=True)
    for at, members in zip(busy.tolist(), np.split(others, firsts)[1:], strict=True):
        true_rows = order[starts[at] : starts[at] + sizes[at]]
        pieces += _chosen_pairs(truth, true_rows, found, members, by_outline, iou)
    candidates = Candidates(*(np.concatenate(column) for column in zip(*pieces, strict=True)))
    return match_detections(candidates, found.scores, truth.crowd, truth.ignored)


def _chosen_pairs(
    truth: Objects, free: IntArray, found: Objects, waiting: IntArray, by_outline: bool, iou: float
) -> Iterator[Pairs]:
    """The matches in one image and class, a block of detections at a time."""
    while len(free) and len(waiting):
        step = max(1, _PAIRS_AT_ONCE // len(free))
        rows, waiting, crowd = waiting[:step], waiting[step:], truth.crowd[free]
        if by_outline:
            ours = [found.masks[row] for row in rows.tolist()]
            theirs = [truth.masks[row] for row in free.tolist()]
            overlap = rle_tools.iou(ours, theirs, crowd.tolist())
        else:
            overlap = rle_tools.bbox_iou(found.boxes[rows], truth.boxes[free], crowd.tolist())
        down, across = first_choices(overlap, iou, crowd, truth.ignored[free])
        yield rows[down], free[across], overlap[down, across]
        free = np.delete(free, across[~crowd[across]]) if len(waiting) else free
