"""A sample of images with their true and predicted boxes: evidence of how to read the files."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from hotcoco import mask as rle_tools

from metrics_core.arrays import FloatArray, IntArray
from metricscope.errors import InputError
from metricscope.readers.detections.annotations import Annotations
from metricscope.readers.files import Files
from metricscope.readers.images.decode import image_size
from metricscope.readers.images.pairing import pair_names
from metricscope.study.detections.outlines import Size

_IMAGES, _OBJECTS_IN_AN_IMAGE, _TRUE_OBJECTS = 1000, 300, 5000


class Scene(NamedTuple):
    """One image's boxes in common units, and their classes. The surest detections are first."""

    true_boxes: FloatArray
    true_labels: IntArray
    boxes: FloatArray
    labels: IntArray

    def overlaps(self) -> FloatArray:
        """Detections by true objects."""
        if not len(self.boxes) or not len(self.true_boxes):
            return np.zeros((len(self.boxes), len(self.true_boxes)))
        return rle_tools.bbox_iou(self.boxes, self.true_boxes, [False] * len(self.true_boxes))


class Sample:
    """`images` are positions among the predictions' images, spread over all that have any."""

    def __init__(self, truth: Annotations, photos: Files, found: Annotations) -> None:
        self.truth, self.found, self._photos = truth, found, photos
        filled = np.flatnonzero(np.bincount(found.image))
        each = min(len(truth.image) / max(1, len(truth.images)), _OBJECTS_IN_AN_IMAGE)
        wanted = min(_IMAGES, int(_TRUE_OBJECTS / max(1, each)))
        self.images = filled[:: 1 + len(filled) // wanted]
        self._true_rows = _rows_by_image(truth, np.flatnonzero(~truth.crowd))
        self._partners = self._paired(found.images)
        self._measured: dict[int, Size | None] = {}

    def part(self, images: IntArray) -> Annotations:
        return self.found.take(np.flatnonzero(np.isin(self.found.image, images)))

    def scenes(self, part: Annotations, images: IntArray) -> list[Scene]:
        """`part` is any reading of these images. One that it cannot place has no true boxes."""
        is_same = part.images == self.found.images
        partners = self._partners if is_same else self._paired(part.images)
        rows = _rows_by_image(part, np.flatnonzero(np.isin(part.image, images)))
        none, scenes = np.zeros(0, dtype=np.int64), []
        for image in images.tolist():
            ours, partner = rows.get(image, none), partners.get(part.images[image], -1)
            theirs = self._true_rows.get(partner, none)
            boxes, true_boxes = part.boxes[ours], self.truth.boxes[theirs]
            if len(theirs):
                boxes = boxes * self._scale(part, image, partner)
            scenes.append(Scene(true_boxes, self.truth.label[theirs], boxes, part.label[ours]))
        return scenes

    def _paired(self, names: Sequence[str]) -> dict[str, int]:
        position = {name: at for at, name in enumerate(self.truth.images)}
        if position.keys() >= set(names):
            return position
        pairs = pair_names(self.truth.images, names).pairs
        return {theirs: position[ours] for ours, theirs in pairs.items()}

    def _scale(self, part: Annotations, image: int, partner: int) -> FloatArray:
        """From the predictions' units to the truth's; 0 if no size relates them."""
        own, true = part.sizes[image], self.truth.sizes[partner]
        size = true or own
        if size is None and part.normalised != self.truth.normalised:
            size = self._photo_size(partner)
            if size is None:
                return np.zeros(4)
        ours = (1, 1) if part.normalised or not size else own or size
        theirs = (1, 1) if self.truth.normalised or not size else size
        return np.divide(theirs * 2, ours * 2, dtype=np.float64)

    def _photo_size(self, image: int) -> Size | None:
        if image not in self._measured and image in self._photo_of:
            self._measured[image] = None
            with suppress(InputError):  # It is named when the images are measured.
                self._measured[image] = image_size(self._photos[self._photo_of[image]])
        return self._measured.get(image)

    @cached_property
    def _photo_of(self) -> dict[int, int]:
        names = [photo.name for photo in self._photos]
        paired = self._paired(names)
        return {paired[name]: at for at, name in enumerate(names) if name in paired}


def _rows_by_image(side: Annotations, rows: IntArray) -> dict[int, IntArray]:
    """The surest first. Runs of pixels that still wait for a size have no box."""
    rows = rows[~np.isnan(side.boxes[rows, 0])]
    doubt = np.zeros(len(rows)) if side.scores is None else -side.scores[rows]
    rows = rows[np.lexsort((doubt, side.image[rows]))]
    images, starts, counts = np.unique(side.image[rows], return_index=True, return_counts=True)
    spans = np.column_stack([images, starts, starts + np.minimum(counts, _OBJECTS_IN_AN_IMAGE)])
    return {image: rows[start:end] for image, start, end in spans.tolist()}
