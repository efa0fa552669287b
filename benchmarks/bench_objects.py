"""The one-pass object sweep, beside loops that label the image again at every threshold."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np
from skimage.measure import label

from benchmarks.harness import Result, best_time
from benchmarks.nuclei import load_nuclei
from benchmarks.ratios import growth, speed_up
from metrics_core import match_objects, object_sweep

Pair = tuple[np.ndarray, np.ndarray]
SIDE, TILE = 4096, 256


def one_pass(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    sweep = object_sweep(truth, scores)
    return np.column_stack([sweep.predicted, sweep.found, sweep.outlined])


def vectorised_loop(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Predicted, found and outlined from one labelling and one overlap table a threshold."""
    size = int(truth.max()) + 1
    rows = []
    for value in range(256):
        blobs, m = label(scores >= value, connectivity=2, return_num=True)
        table = np.bincount((blobs * size + truth).ravel(), minlength=(m + 1) * size)
        table = table.reshape(m + 1, size)
        area, true_area, shared = table[1:].sum(1), table[:, 1:].sum(0), table[1:, 1:]
        claims = shared[shared.sum(1) * 10 >= area].argmax(1)
        matches = 3 * shared >= area[:, None] + true_area
        outlined = matches[matches.any(1)].argmax(1)
        rows.append((m, len(np.unique(claims)), len(np.unique(outlined))))
    return np.array(rows)


def stardist_loop(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Predicted and outlined: StarDist has no count of objects found."""
    from stardist.matching import matching

    results = (matching(truth, label(scores >= value, connectivity=2)) for value in range(256))
    return np.array([(result.n_pred, result.tp) for result in results])


def timed(work: Callable[..., object], pairs: list[Pair], repeats: int = 5) -> tuple[float, list]:
    return best_time(lambda: [work(*pair) for pair in pairs], repeats)


def peer_results(images: list[Pair]) -> Iterator[Result]:
    work = "Objects at 256 thresholds, nuclei, one thread"
    seconds, ours = timed(one_pass, images)
    peer_seconds, theirs = timed(vectorised_loop, images, 1)
    np.testing.assert_array_equal(ours, theirs)
    yield speed_up(work, seconds, peer_seconds, "a vectorised scikit-image loop", 30)

    try:
        stardist_loop(*(image[:8, :8] for image in images[0]))  # It compiles on first use.
    except ModuleNotFoundError:
        yield Result(work, "StarDist is missing: install the bench extra", "150x or more", False)
        return
    peer_seconds, theirs = timed(stardist_loop, images, 1)
    np.testing.assert_array_equal(np.array(ours)[..., [0, 2]], theirs)
    yield speed_up(work, seconds, peer_seconds, "scikit-image with stardist.matching", 150)


def nuclei_results(images: list[Pair]) -> Iterator[Result]:
    seconds = timed(one_pass, images)[0]
    labelling = timed(lambda _, scores: label(scores >= 128, connectivity=2), images)[0]
    yield Result(
        "Objects at 256 thresholds, nuclei, one thread",
        f"{seconds / labelling:.1f}x one labelling ({seconds:.3g} s against {labelling:.3g} s)",
        "8x or less",
        seconds / labelling <= 8,
    )
    with ThreadPoolExecutor(2) as pool:
        threaded = best_time(lambda: list(pool.map(lambda pair: one_pass(*pair), images)), 5)[0]
    yield Result("The same on two threads", f"{seconds / threaded:.1f}x one thread")
    yield growth("Objects, ten times the images", seconds, timed(one_pass, images * 10, 3)[0])


def mosaic(tiles: list[Pair]) -> Pair:
    """One SIDE x SIDE image made of the tiles, in which every object has an id of its own."""
    truth, scores = np.zeros((SIDE, SIDE), np.int32), np.zeros((SIDE, SIDE), np.uint8)
    used = 0
    for index, (ids, values) in enumerate(tiles):
        top, left = (TILE * place for place in divmod(index, SIDE // TILE))
        window = np.s_[top : top + TILE, left : left + TILE]
        truth[window], scores[window] = np.where(ids > 0, ids.astype(np.int32) + used, 0), values
        used += int(ids.max())
    return truth, scores


def large_results(images: list[Pair]) -> Iterator[Result]:
    """Each 16-megapixel image is timed against its own 256 x 256 tiles, swept one by one."""
    rng = np.random.default_rng(0)
    corners = cycle(
        [
            (ids[:TILE, :TILE], values[:TILE, :TILE])
            for ids, values in images
            if min(ids.shape) >= TILE
        ]
    )
    nuclei = [next(corners) for _ in range((SIDE // TILE) ** 2)]
    scenes = {
        "a mosaic of nuclei": nuclei,
        "one blob over every object": [
            (ids, np.where(ids > 0, 255 - values, np.uint8(255))) for ids, values in nuclei
        ],
        "uniform noise": [(ids, rng.integers(0, 256, ids.shape, np.uint8)) for ids, _ in nuclei],
    }
    for name, tiles in scenes.items():
        truth, scores = large = mosaic(tiles)
        small = timed(one_pass, [(ids.copy(), values.copy()) for ids, values in tiles], 2)[0]
        seconds, (counts,) = timed(one_pass, [large], 2)
        for value in (40, 160):
            expected = match_objects(truth, scores >= value)
            assert list(counts[value]) == [expected.predicted, expected.found, expected.outlined]
        yield Result(
            f"Objects in 16 megapixels: {name}",
            f"{seconds / small:.1f}x small images' time per pixel ({seconds:.3g} s)",
            "5x or less",
            seconds / small <= 5,
        )


def run() -> Iterator[Result]:
    images = load_nuclei()
    one_pass(*images[0])  # Compiling, or loading the compiled code, is not timed.
    yield from peer_results(images)
    yield from nuclei_results(images)
    yield from large_results(images)
