"""HD95, ASSD and NSD, beside two whole distance transforms."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from benchmarks.harness import Result, best_time
from benchmarks.nuclei import load_nuclei
from benchmarks.ratios import speed_up
from metrics_core.boundary import TOLERANCE, TrueBoundary

Spacing = tuple[float, ...] | None
VOLUME = (64, 512, 512)


def ours(truth: np.ndarray, predicted: np.ndarray, spacing: Spacing) -> tuple[float, ...]:
    found = TrueBoundary(truth, spacing).distances(predicted)
    return found.hd95, found.assd, found.nsd()


def transforms(truth: np.ndarray, predicted: np.ndarray, spacing: Spacing) -> tuple[float, ...]:
    edges = [mask & ~ndimage.binary_erosion(mask) for mask in (truth, predicted)]
    if not all(edge.any() for edge in edges):
        return np.nan, np.nan, 0
    each = [ndimage.distance_transform_edt(~to, spacing)[of] for of, to in (edges, edges[::-1])]
    both = np.concatenate(each)
    return max(np.percentile(d, 95) for d in each), both.mean(), np.mean(both <= TOLERANCE)


def synthetic_volume(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Smooth blobs in a tenth of the voxels, and the same with finer errors."""
    random = np.random.default_rng(0)

    def field(grain: int) -> np.ndarray:
        coarse = random.normal(size=[side // grain + 1 for side in shape]).astype(np.float32)
        return ndimage.zoom(coarse, np.divide(shape, coarse.shape), order=1)

    blobs = field(24)
    level = np.quantile(blobs, 0.9)
    return blobs > level, blobs + 0.2 * field(8) > level


def compared(work: str, pairs: list[tuple[np.ndarray, np.ndarray]], spacing: Spacing) -> Result:
    seconds, found = best_time(lambda: [ours(*pair, spacing) for pair in pairs])
    peer_seconds, expected = best_time(lambda: [transforms(*pair, spacing) for pair in pairs], 2)
    np.testing.assert_allclose(found, expected)
    return speed_up(work, seconds, peer_seconds, "SciPy's distance transforms", 3)


def run() -> Iterator[Result]:
    nuclei = [(truth > 0, scores >= 128) for truth, scores in load_nuclei()]
    yield compared("HD95, ASSD and NSD, nuclei, one thread", nuclei, None)
    size = " x ".join(map(str, VOLUME[::-1]))
    yield compared(f"The same, a synthetic {size} volume", [synthetic_volume(VOLUME)], (2, 1, 1))
