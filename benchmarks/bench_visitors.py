"""Ten visitors at once, each with data of their own, who replace it again and again."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect
from sklearn.metrics import confusion_matrix

from benchmarks.harness import Result, tree_memory_gb
from benchmarks.screen import chromium, link
from tests.support.browser import attach, new_page, settle, shown_counts, visit
from tests.support.server import dashboard

VISITORS, ROUNDS, ROWS = 10, 4, 200_000


def _round(pages: list[Page], folder: Path, seed: int) -> int:
    """How many visitors see their own counts. All ten loads, then all ten pages, overlap."""
    expected = []
    for number, page in enumerate(pages):
        rng = np.random.default_rng([seed, number])
        scores = rng.random(ROWS)
        truth = rng.random(ROWS) < scores**3
        tn, fp, fn, tp = confusion_matrix(truth, scores >= 0.5).ravel()
        expected.append((tp, fp, fn, tn))
        pd.DataFrame({"label": truth, "score": scores}).to_parquet(folder / "scores.parquet")
        link(page, "Data").click()
        settle(page)
        attach(page, "model-0", folder / "scores.parquet")
    for page in pages:
        page.get_by_role("button", name="Load", exact=True).dispatch_event("click")
    for page in pages:
        expect(page.get_by_text("Loaded. Check")).to_be_visible()
    for page in pages:
        link(page, "Threshold").dispatch_event("click")
    for page in pages:
        settle(page)
    return sum(shown_counts(page) == own for page, own in zip(pages, expected, strict=True))


def run() -> Iterator[Result]:
    with chromium() as browser, dashboard() as server, tempfile.TemporaryDirectory() as folder:
        pages = [new_page(browser, server.url) for _ in range(VISITORS)]
        for page in pages:
            visit(page, "/data")
        right, memory = 0, []
        for seed in range(ROUNDS):
            right += _round(pages, Path(folder), seed)
            memory.append(tree_memory_gb(server.pid))
    loads = VISITORS * ROUNDS
    work = f"{VISITORS} visitors at once, {ROWS:,} rows each"
    yield Result(work, f"{right} of {loads} loads show their own counts", "all", right == loads)
    measured = ", ".join(f"{each:.2f}" for each in memory) + " GB"
    level = memory[-1] <= 1.2 * memory[1]
    yield Result("Memory after each round of uploads", measured, "levels off", level)
