"""True or detected objects placed on a study's images, and which of them overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from hotcoco import mask as rle_tools

from metrics_core.arrays import BoolArray, FloatArray, IntArray
from metrics_core.detections import Candidates, Matches, match_detections
from metricscope.study.detections.outlines import Outline, Rle, Size, box_polygons, to_rle

_PAIRS_AT_ONCE = 1_000_000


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


@dataclass(frozen=True, eq=False)
class Detector:
    """One model's detections, matched to the truth by their outlines or else their boxes."""

    objects: Objects
    known: BoolArray
    by_outline: bool
    matches: Matches


def match_to_truth(truth: Objects, found: Objects, by_outline: bool, iou: float) -> Matches:
    nothing = np.zeros(0, dtype=np.int64)
    pieces = [(nothing, nothing, np.zeros(0))]
    for true_rows, found_rows in _blocks(truth, found):
        crowd = truth.crowd[true_rows].tolist()
        if by_outline:
            ours = [found.masks[row] for row in found_rows.tolist()]
            overlap = rle_tools.iou(ours, [truth.masks[row] for row in true_rows.tolist()], crowd)
        else:
            overlap = rle_tools.bbox_iou(found.boxes[found_rows], truth.boxes[true_rows], crowd)
        down, across = np.nonzero(overlap >= iou)
        pieces.append((found_rows[down], true_rows[across], overlap[down, across]))
    candidates = Candidates(*(np.concatenate(column) for column in zip(*pieces, strict=True)))
    return match_detections(candidates, found.scores, truth.crowd, truth.ignored)


def _blocks(truth: Objects, found: Objects) -> Iterator[tuple[IntArray, IntArray]]:
    """The rows of each that share an image and a class, cut to a size that fits in memory."""
    true_order, found_order = (np.argsort(side.groups, kind="stable") for side in (truth, found))
    groups, true_starts, sizes = np.unique(
        truth.groups[true_order], return_index=True, return_counts=True
    )
    sorted_groups = found.groups[found_order]
    starts, ends = (np.searchsorted(sorted_groups, groups + step) for step in (0, 1))
    for true_start, size, start, end in np.column_stack(
        [true_starts, sizes, starts, ends]
    ).tolist():
        step = max(1, _PAIRS_AT_ONCE // size)
        for first in range(start, end, step):
            yield (
                true_order[true_start : true_start + size],
                found_order[first : min(first + step, end)],
            )
