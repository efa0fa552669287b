"""Objects in volumes: the sweep beside a scikit-image loop, and a large pair's peak memory."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage
from skimage.measure import label

from benchmarks.harness import DATA, Result, best_time, run_measured
from benchmarks.ratios import speed_up
from metrics_core import ObjectRules, object_sweep

SMALL, LARGE = (64, 256, 256), (300, 512, 512)
THRESHOLDS = np.arange(256, dtype=np.float32) / 255
VOXELS_PER_CELL, RADIUS = 20_000, 12


def synthetic_cells(shape: tuple[int, ...], noise: float) -> tuple[np.ndarray, np.ndarray]:
    """Instance truth of balls, some touching, and float32 scores that are a voxel off.

    With `noise`, its standard deviation, even the background differs from voxel to voxel.
    """
    random = np.random.default_rng(0)
    truth, scores = np.zeros(shape, np.uint16), np.zeros(shape, np.float32)
    side = 2 * RADIUS + 1
    distance = np.linalg.norm(np.indices((side,) * 3) - RADIUS, axis=0)
    for number in range(1, truth.size // VOXELS_PER_CELL + 1):
        corner = random.integers(0, np.subtract(shape, side))
        window, ball = (
            tuple(map(slice, corner, corner + side)),
            distance <= random.uniform(6, RADIUS),
        )
        truth[window][ball], scores[window][ball] = number, random.uniform(0.4, 1)
    scores = ndimage.gaussian_filter(np.roll(scores, 1, axis=2), 1.5)
    for plane in scores:
        plane[:] = np.abs(plane + noise * random.standard_normal(plane.shape, np.float32)).clip(
            0, 1
        )
    return truth, scores


def one_pass(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    sweep = object_sweep(truth, scores, thresholds=THRESHOLDS, rules=ObjectRules(26))
    return np.column_stack([sweep.predicted, sweep.found, sweep.outlined])


def loop(truth: np.ndarray, scores: np.ndarray, thresholds: np.ndarray = THRESHOLDS) -> np.ndarray:
    """Predicted, found and outlined from one labelling a threshold.

    Areas are counted over the predicted voxels only, and overlaps over the true ones.
    """
    inside = np.flatnonzero(truth)
    owners = truth.take(inside)
    true_area = np.bincount(owners)
    rows = []
    for threshold in thresholds:
        flagged = scores >= threshold
        blobs, m = label(flagged, connectivity=3, return_num=True)
        area, over = np.bincount(blobs[flagged], minlength=m + 1), blobs.take(inside)
        met = over > 0
        pairs = over[met].astype(np.int64) * len(true_area) + owners[met]
        pairs, shared = np.unique(pairs, return_counts=True)
        blob, true = np.divmod(pairs, len(true_area))
        by_share = np.lexsort([-shared, blob])
        best = by_share[np.diff(blob, prepend=0) > 0]
        claims = best[(np.bincount(blob, shared, m + 1) * 10 >= area)[blob[best]]]
        matches = 3 * shared >= area[blob] + true_area[true]
        rows.append((m, len(np.unique(true[claims])), len(np.unique(true[matches]))))
    return np.array(rows)


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape[::-1]))


def speed_results() -> Iterator[Result]:
    folder = DATA / "formats" / "tiff"
    truth, scores = (tifffile.imread(folder / name) for name in ("mask3d.tif", "scores3d.tif"))
    real = truth, scores / np.float32(255)
    volumes = {
        f"nuclei in {_size(truth.shape)} voxels": real,
        f"synthetic cells in {_size(SMALL)}": synthetic_cells(SMALL, 0),
        "the same with noisy scores": synthetic_cells(SMALL, 0.1),
    }
    one_pass(*real)  # Compiling, or loading the compiled code, is not timed.
    for name, pair in volumes.items():
        seconds, ours = best_time(lambda pair=pair: one_pass(*pair), 5)
        peer_seconds, theirs = best_time(lambda pair=pair: loop(*pair), 1)
        np.testing.assert_array_equal(ours, theirs)
        work = f"3-D objects at {len(THRESHOLDS)} thresholds, {name}"
        yield speed_up(work, seconds, peer_seconds, "a scikit-image loop", 50)


def write_pair(folder: Path, noise: float) -> list[int]:
    """Write `truth.tif` and `model.tif`. Returns the loop's counts at a threshold of 0.5."""
    truth, scores = synthetic_cells(LARGE, noise)
    for name, volume in (("truth", truth), ("model", scores)):
        tifffile.imwrite(folder / f"{name}.tif", volume, metadata={"axes": "ZYX"})
    return loop(truth, scores, np.float32([0.5]))[0].tolist()


def memory_result(work: str, folder: Path, expected: list[int], *flags: str) -> Result:
    command = [str(Path(sys.executable).with_name("metricscope")), "evaluate", "--json", *flags]
    command += ["--truth", str(folder / "truth.tif"), "--pred", str(folder / "model.tif")]
    with tempfile.TemporaryDirectory() as cache:
        done = run_measured([*command, "--volumes", "yes"], {"METRICSCOPE_CACHE": cache})
    objects = json.loads(done.output)["models"]["model"]["labels"]["foreground"]["objects"]
    assert [objects[name] for name in ("predicted", "found", "outlined")] == expected
    measured = f"{done.peak_gb:.2f} GB ({done.seconds:.0f} s)"
    return Result(work, measured, "under 3 GB", done.peak_gb < 3)


def run() -> Iterator[Result]:
    yield from speed_results()
    for kind, noise in (("smooth", 0), ("noisy", 0.1)):
        work = f"evaluate, a synthetic {_size(LARGE)} pair, {kind} float32 scores"
        with tempfile.TemporaryDirectory() as scratch:
            expected = write_pair(Path(scratch), noise)
            yield memory_result(work, Path(scratch), expected)
            yield memory_result("The same with --boundary", Path(scratch), expected, "--boundary")
