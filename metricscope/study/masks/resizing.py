"""A prediction at its truth's size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricscope.study.masks.source import ClassMap, Extent, Layers


class Resized(Layers):
    """Ids and classes take the nearest pixel; only scores are interpolated."""

    def __init__(self, layers: Layers, shape: Extent, hard: bool) -> None:
        self.layers, self.shape, self.hard, self.labels = layers, shape, hard, layers.labels
        self.no_data = None if layers.no_data is None else nearest(layers.no_data, shape)

    def plane(self, label: str) -> NDArray[Any] | None:
        plane = self.layers.plane(label)
        if plane is None:
            return None
        return nearest(plane, self.shape) if self.hard else _bilinear(plane, self.shape)

    def class_map(self) -> ClassMap | None:
        found = self.layers.class_map()
        return found and (found[0], nearest(found[1], self.shape))


def nearest(values: NDArray[Any], shape: Extent) -> NDArray[Any]:
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in zip(values.shape, shape, strict=False)
    )
    return np.ascontiguousarray(values[rows][:, columns])


def _bilinear(scores: NDArray[Any], shape: Extent) -> NDArray[Any]:
    smooth = scores.astype(np.float64)
    for axis, new in enumerate(shape):
        old = smooth.shape[axis]
        position = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
        below = position.astype(np.intp)
        low, high = smooth.take(below, axis), smooth.take(np.minimum(below + 1, old - 1), axis)
        smooth = low + (high - low) * np.expand_dims(position - below, 1 - axis)
    return (smooth if scores.dtype.kind == "f" else np.rint(smooth)).astype(scores.dtype)
