"""A few images' pixels, on which rival readings are tried and their luck is measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics_core.arrays import FloatArray, IntArray
from metrics_core.grid import levels
from metricscope.readers.doubts import Contest, Trial
from metricscope.readers.masks.survey import spread
from metricscope.study.masks.pair import Pair
from metricscope.study.masks.source import Layers
from metricscope.study.masks.study import MaskStudy

_IMAGES, _PIXELS_OPENED, _PIXELS_KEPT = 12, 16_000_000, 10_000
# Large, plain shapes still fit one another when shifted, but this well only by design.
_NEARLY_EXACT, _TILES = 0.8, 8

Codes = NDArray[Any]
# The truth's and the prediction's code for each pixel, from 0.
Coder = Callable[[Pair], tuple[Codes, Codes]]


@dataclass(frozen=True, eq=False)
class Sample:
    """Thinned images. A true code of -1 marks a pixel that does not count."""

    truths: list[Codes]
    predictions: list[Codes]

    def tables(self, shape: tuple[int, int]) -> IntArray:
        """For each image, the pixels of each true and predicted code."""
        rows, columns = shape[0] + 1, shape[1]
        cells = (
            np.bincount(((truth + 1) * columns + predicted).ravel(), minlength=rows * columns)
            for truth, predicted in zip(self.truths, self.predictions, strict=True)
        )
        return np.array([each.reshape(rows, columns)[1:] for each in cells])

    def displaced(self, random: np.random.Generator, in_tiles: bool) -> "Sample":
        """Each image's truth is moved by itself, so that even one image shows what luck can do."""
        return Sample([_moved(truth, random, in_tiles) for truth in self.truths], self.predictions)


def sample_of(study: MaskStudy, model: str, labels: Sequence[str], coder: Coder) -> Sample:
    """From images whose truth has one of these labels."""
    holds = np.any([study.presence(model, label, "pixels") == 1 for label in labels], axis=0)
    images = np.flatnonzero(holds & study.results[model].known).tolist()
    sample, opened = Sample([], []), 0
    for image in spread(images, _IMAGES):
        pair = study.pixels.pair(model, image)
        truth, predicted = coder(pair)
        step = int(np.ceil((truth.size / _PIXELS_KEPT) ** (1 / truth.ndim)))
        kept = (slice(None, None, step),) * truth.ndim
        counts = True if pair.valid is None else pair.valid[kept]
        sample.truths.append(np.where(counts, truth[kept].astype(np.int64), -1))
        sample.predictions.append(predicted[kept].astype(np.int64))
        if (opened := opened + truth.size) > _PIXELS_OPENED:
            break
    return sample


def trial_on(sample: Sample, contest: Callable[[Sample], Contest | None]) -> Trial:
    seen = contest(sample) if sample.truths else None
    in_tiles = seen is not None and seen.rival_skill >= _NEARLY_EXACT
    return lambda random: seen if random is None else contest(sample.displaced(random, in_tiles))


def _moved(truth: Codes, random: np.random.Generator, in_tiles: bool) -> Codes:
    for axis, length in enumerate(truth.shape):
        tiles = np.array_split(np.roll(np.arange(length), random.integers(length)), _TILES)
        order = random.permutation(_TILES) if in_tiles else range(_TILES)
        places = np.concatenate([tiles[k] for k in order])
        truth = truth.take(places[:: random.choice((1, -1))], axis)
    return truth


def class_codes(layers: Layers, names: Sequence[str]) -> Codes:
    """Each pixel's position among `names`, or -1."""
    found = layers.class_map()
    assert found is not None
    place = {name: position for position, name in enumerate(names)}
    return np.array([place.get(name, -1) for name in found[0]], dtype=np.int32)[found[1]]


def covered(layers: Layers, label: str) -> Codes:
    plane = layers.plane(label)
    return np.zeros(layers.shape, dtype=bool) if plane is None else plane != 0


def predicted_levels(pair: Pair, label: str) -> Codes:
    """How many of the rubric's thresholds each pixel reaches."""
    plane = None if pair.rubric.prediction.hard else pair.prediction.plane(label)
    if plane is None:
        return covered(pair.prediction, label) + np.uint8(1)
    return levels(plane, pair.rubric.thresholds)


def kappas(table: NDArray[Any]) -> FloatArray:
    """Cohen's kappa of each true code, alone, with each predicted one: 0 is chance, 1 perfect."""
    shares = table / max(table.sum(), 1)
    true, predicted = shares.sum(axis=1, keepdims=True), shares.sum(axis=0, keepdims=True)
    room = true + predicted - 2 * true * predicted
    return np.asarray(2 * (shares - true * predicted) / np.where(room > 0, room, np.inf))


def correlations(table: NDArray[Any]) -> FloatArray:
    """The MCC at each cut, from the false and the true pixels at each level."""
    fp, tp = np.cumsum(table[:, ::-1], axis=1, dtype=np.float64)
    negatives, positives = fp[-1], tp[-1]
    room = np.sqrt((tp + fp) * (positives + negatives - tp - fp) * positives * negatives)
    return np.asarray((tp * negatives - fp * positives) / np.where(room > 0, room, np.inf))


def best_iou(table: NDArray[Any]) -> float:
    """Over the cuts that flag some pixels but not all."""
    fp, tp = np.cumsum(table[:, ::-1], axis=1)
    ious = tp / np.maximum(tp[-1] + fp, 1)
    return float(ious[tp + fp < table.sum()].max(initial=0))
