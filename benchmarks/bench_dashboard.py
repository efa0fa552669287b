"""Launching the dashboard, and dragging on the examples and on the nuclei."""

import time
from collections.abc import Iterator

from benchmarks.harness import DATA, Result
from benchmarks.screen import chromium, dragging, wait_until_live
from tests.support.browser import go_to, new_page, open_example, settle, visit
from tests.support.server import dashboard


def run() -> Iterator[Result]:
    with chromium() as browser:
        for first_run in (True, False):
            start = time.perf_counter()
            with dashboard() as server:
                page = new_page(browser, server.url)
                page.goto("/")
                wait_until_live(page)
                seconds = time.perf_counter() - start
                if not first_run:
                    yield Result(
                        "Launch to a live example", f"{seconds:.1f} s", "under 5 s", seconds < 5
                    )
                    settle(page)
                    yield dragging(page, "Threshold, Bank mailbox", "count-fp")
                    open_example(page, "Lemons")
                    go_to(page, "Outline vs count")
                    yield dragging(page, "Outline vs count, Lemons", "image-iou")
                page.context.close()

        nuclei = DATA / "nuclei"
        files = ["--truth", nuclei / "truth", "--images", nuclei / "images"]
        models = ["--pred", nuclei / "outlines", "--pred", nuclei / "centres"]
        with dashboard("open", *files, *models) as server:
            page = new_page(browser, server.url)
            visit(page, "/outline")
            yield dragging(page, "Outline vs count, nuclei", "image-iou")
