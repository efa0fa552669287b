"""Stepping through a large volume in the dashboard: the wait, what travels, and the memory."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from playwright.sync_api import Page

from benchmarks.bench_volumes import LARGE, synthetic_cells
from benchmarks.harness import Result, peak_gb_of
from benchmarks.screen import chromium, dragging
from tests.support.browser import new_page, visit
from tests.support.server import dashboard

PATIENCE_S = 900
# From each click until that slice is painted, and then until the last one is there in full.
_STEP = """async (steps) => {
  const scene = document.querySelector('.ms-scene');
  const rough = document.querySelector('[data-testid=slice-rough]');
  const forward = Number(scene.dataset.slice) <= steps;
  const button = document.querySelector(`[aria-label="${forward ? 'Next' : 'Previous'} slice"]`);
  const until = async (done) => {
    const start = performance.now();
    while (!done()) await new Promise(requestAnimationFrame);
    return performance.now() - start;
  };
  const times = [];
  for (let step = 0; step < steps; step++) {
    const before = scene.dataset.slice;
    button.click();
    times.push(await until(() => scene.dataset.slice !== before));
  }
  return [times, await until(() => !rough.textContent)];
}"""


def _write(folder: Path) -> list[str]:
    truth, scores = synthetic_cells(LARGE, noise=0.1)
    volumes = {"truth": truth, "pred": scores, "images": (255 * scores).astype(np.uint8)}
    for role, volume in volumes.items():
        tifffile.imwrite(folder / f"{role}.tif", volume, metadata={"axes": "ZYX"})
    return [f"--{role}={folder / role}.tif" for role in volumes]


def _opening(page: Page, work: str) -> Result:
    sizes: list[int] = []
    page.on("websocket", lambda ws: ws.on("framereceived", lambda data: sizes.append(len(data))))
    start = time.perf_counter()
    visit(page, "/outline")
    seconds, sent = time.perf_counter() - start, sum(sizes) / 1e6
    return Result(f"Opening {work}", f"{seconds:.0f} s, {sent:.1f} MB sent", "under 8 MB", sent < 8)


def _stepping(page: Page, work: str) -> Result:
    times, sharp = page.evaluate(_STEP, 100)
    median = float(np.median(times))
    measured = f"median {median:.0f} ms; in full {sharp / 1000:.1f} s after the last"
    return Result(f"Stepping through {work}", measured, "under 100 ms", median < 100)


def run() -> Iterator[Result]:
    work = f"a synthetic {' x '.join(map(str, LARGE[::-1]))} volume, noisy scores and a photo"
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        files, cache = _write(Path(folder)), {"METRICSCOPE_CACHE": f"{folder}/cache"}
        with dashboard("open", *files, "--volumes=yes", env=cache, patience=PATIENCE_S) as server:
            page = new_page(browser, server.url)
            page.set_default_timeout(1000 * PATIENCE_S)
            yield _opening(page, work)
            yield _stepping(page, "it")
            yield dragging(page, "the threshold over one of its slices", "image-iou")
            peak = peak_gb_of(server.pid)
            yield Result("The dashboard on it", f"{peak:.2f} GB", "under 3 GB", peak < 3)
