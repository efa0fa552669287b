"""Ten thousand one-megapixel mask pairs from a folder, through `metricscope evaluate`."""

import io
import json
import os
import sys
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.harness import Result, Run, best_time, run_measured

PAIRS = int(os.environ.get("METRICSCOPE_BENCH_PAIRS", 10_000))
SIDE = 1000
SCENES = 20
OBJECTS = 150


def write_pairs(folder: Path, pairs: int) -> dict[str, int]:
    """Fill `truth/` and `model/` with synthetic instance masks and 8-bit probability maps.

    Encoding takes far longer than evaluating, so a few scenes are repeated. A comment makes
    each file's content unique, and no pair can be served from another's entry in the cache.
    Returns the pixel counts at a threshold of 0.5, from plain NumPy.
    """
    scenes = [_scene(np.random.default_rng(seed)) for seed in range(min(SCENES, pairs))]
    for role in ("truth", "model"):
        (folder / role).mkdir(parents=True)
    expected = np.zeros(3, dtype=np.int64)
    for index in range(pairs):
        truth, scores, counts = scenes[index % len(scenes)]
        (folder / "truth" / f"{index:05}.png").write_bytes(_stamped(truth, index))
        (folder / "model" / f"{index:05}.png").write_bytes(_stamped(scores, index))
        expected += counts
    return dict(zip(("tp", "fp", "fn"), expected.tolist(), strict=True))


def _scene(random):
    ids = np.zeros((SIDE, SIDE), dtype=np.uint8)
    confidence = np.zeros((SIDE, SIDE), dtype=np.float32)
    rows, columns = np.ogrid[-25:26, -25:26]
    for number in range(1, OBJECTS + 1):
        y, x = random.integers(0, SIDE - 51, 2)
        disc = np.hypot(rows, columns) <= random.uniform(8, 25)
        ids[y : y + 51, x : x + 51][disc] = number
        confidence[y : y + 51, x : x + 51][disc] = random.uniform(0.3, 1)
    blurred = ndimage.gaussian_filter(np.roll(confidence, 2, axis=1), 2.5)
    scores = np.rint(255 * blurred).astype(np.uint8)
    actual, flagged = ids > 0, scores / 255 >= 0.5
    counts = [np.sum(actual & flagged), np.sum(~actual & flagged), np.sum(actual & ~flagged)]
    return _png(ids), _png(scores), counts


def _png(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def _stamped(png, index):
    chunk = b"tEXtComment\0%d" % index
    framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return png[:-12] + framed + png[-12:]


def _evaluate(folder: Path, expected: dict[str, int]) -> Run:
    command = [str(Path(sys.executable).with_name("metricscope")), "evaluate", "--json"]
    command += ["--truth", str(folder / "truth"), "--pred", str(folder / "model")]
    done = run_measured(command, {"METRICSCOPE_CACHE": str(folder / "cache")})
    figures = json.loads(done.output)["models"]["model"]["labels"]["foreground"]
    assert {name: figures[name] for name in expected} == expected
    return done


def _decoding_seconds(folder: Path) -> float:
    """Only decoding every file with Pillow, as Metricscope does, in a thread for each core."""

    def decode(path: Path) -> None:
        with Image.open(path) as image:
            np.asarray(image)

    paths = list(folder.glob("*/*.png"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return best_time(lambda: list(pool.map(decode, paths)), repeats=1)[0]


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        tenth, whole = Path(scratch, "tenth"), Path(scratch, "whole")
        small = _evaluate(tenth, write_pairs(tenth, PAIRS // 10))
        expected = write_pairs(whole, PAIRS)
        first, again = _evaluate(whole, expected), _evaluate(whole, expected)
        ratio = first.seconds / _decoding_seconds(whole)
    work = f"{PAIRS:,} one-megapixel mask pairs"
    cores, growth = first.cpu_seconds / first.seconds, first.seconds / small.seconds
    yield Result(f"{work}: time", f"{first.seconds:.0f} s")
    yield Result(f"{work}: against only decoding", f"{ratio:.1f}x", "at most 3.5x", ratio <= 3.5)
    yield Result(f"{work}: cores busy", f"{cores:.2f}", "1.7 or more", cores >= 1.7)
    yield Result(f"{work}: peak memory", f"{first.peak_gb:.2f} GB", "under 2 GB", first.peak_gb < 2)
    yield Result(f"{work}: reopening", f"{again.seconds:.1f} s", "under 20 s", again.seconds < 20)
    yield Result(f"{work}: against a tenth as many", f"{growth:.1f}x", "at most 12x", growth <= 12)
