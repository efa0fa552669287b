"""The dashboard on a million rows by 200 labels, and on ten thousand mask pairs."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.bench_masks import PAIRS, write_pairs
from benchmarks.bench_tables import write_big_parquet
from benchmarks.harness import Result, peak_gb_of
from benchmarks.screen import chromium, dragging, link, switching, wait_until_live
from tests.support.browser import go_to, new_page, settle, visit
from tests.support.server import dashboard

# By page: what shows first, and what shows only once everything is worked out.
_SHOWS = {
    "Decide": (
        "[data-testid=stAlert]",
        "[data-testid=stMetric]",
    ),
    "Trust": (".st-key-trust-meanwhile table", ".st-key-trust-evidence .ms-stage[data-drawn]"),
}
_APPEARS = """async (control, selectors) => {
  const [start, seconds] = [performance.now(), []];
  control.click();
  for (const selector of selectors) {
    while (!document.querySelector(selector)) await new Promise((go) => setTimeout(go, 20));
    seconds.push((performance.now() - start) / 1000);
  }
  return seconds;
}"""


def run() -> Iterator[Result]:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        yield from _rows(browser, write_big_parquet(Path(folder) / "scores.parquet"))
        yield from _masks(browser, Path(folder))


def _first_visits(page: Page, size: str) -> Iterator[Result]:
    """These pages show what they know at once, and the rest when every label is done."""
    for title, (useful, whole) in _SHOWS.items():
        first, last = link(page, title).evaluate(_APPEARS, [f"{useful}, {whole}", whole])
        settle(page)
        measured = f"something useful in {first:.1f} s, all in {last:.1f} s"
        yield Result(
            f"First visit to {title}, {size}", measured, "1 s, 8 s", first <= 1 and last <= 8
        )


def _rows(browser: Browser, path: Path) -> Iterator[Result]:
    start = time.perf_counter()
    with dashboard("open", "--pred", path) as server:
        page = new_page(browser, server.url)
        page.goto("/threshold")
        wait_until_live(page)
        seconds = time.perf_counter() - start
        settle(page)
        yield dragging(page, "Threshold, 1 million rows", "count-fp")
        labels = page.get_by_test_id("ranking").locator("tbody button")
        unseen = [labels.nth(number) for number in range(1, 200, 20)]
        yield switching(page, "label, 1 million x 200", unseen, 0.25)
        go_to(page, "Data")
        yield switching(page, "page, Data to Threshold, 1 million x 200", [link(page, "Threshold")])
        yield from _first_visits(page, "1 million x 200")
        peak = peak_gb_of(server.pid)
        work, measured = (
            "1 million x 200 Parquet to a usable page",
            f"{seconds:.1f} s, {peak:.2f} GB",
        )
        yield Result(work, measured, "20 s, under 3 GB", seconds <= 20 and peak < 3)
        page.context.close()


def _masks(browser: Browser, folder: Path) -> Iterator[Result]:
    write_pairs(folder, PAIRS)
    files = ["--truth", folder / "truth", "--pred", folder / "model"]
    cache = {"METRICSCOPE_CACHE": str(folder / "cache")}
    with dashboard("open", *files, env=cache, patience=1800) as server:
        page = new_page(browser, server.url)
        visit(page, "/outline")
        yield dragging(page, f"Outline vs count, {PAIRS:,} pairs", "image-iou")
        yield switching(
            page, f"image, {PAIRS:,} pairs", [page.get_by_role("button", name="Next")] * 8
        )
        pages = [link(page, "Threshold"), link(page, "Outline vs count")]
        yield switching(page, f"page, {PAIRS:,} pairs", [*pages * 3, pages[0]])
        yield dragging(page, f"Threshold, {PAIRS:,} pairs", "count-fn")
        yield from _first_visits(page, f"{PAIRS:,} pairs")
        peak = peak_gb_of(server.pid)
        yield Result(f"The dashboard on {PAIRS:,} pairs", f"{peak:.2f} GB", "under 2 GB", peak < 2)
