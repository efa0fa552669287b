"""Launching the dashboard, and dragging on the examples and on the nuclei."""

import time
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Browser

from benchmarks.harness import DATA, Result
from benchmarks.screen import chromium, dragging, wait_until_live
from tests.support.browser import click, enter, go_to, new_page, open_example, visit
from tests.support.server import dashboard

LAUNCHES = 5


def _launch(browser: Browser) -> float:
    """From the command to four drawn charts, in a new tab with nothing cached."""
    start = time.perf_counter()
    with dashboard() as server:
        page = new_page(browser, server.url)
        page.goto("/")
        wait_until_live(page)
        seconds = time.perf_counter() - start
        page.context.close()
    return seconds


def run() -> Iterator[Result]:
    with chromium() as browser:
        _launch(browser)
        seconds = [_launch(browser) for _ in range(LAUNCHES)]
        measured = f"median {median(seconds):.1f} s, longest {max(seconds):.1f} s"
        yield Result("Launch to a live example", measured, "under 5 s", median(seconds) < 5)

        with dashboard() as server:
            page = new_page(browser, server.url)
            visit(page, "/threshold")
            yield dragging(page, "Threshold, Bank mailbox", "count-fp")
            click(page, "Review team")
            enter(page, "Cost of a review", 0.05)
            page.keyboard.press("Escape")
            for handle, name in (("review", "lower"), ("threshold", "upper")):
                click(page, "Recommended")
                yield dragging(page, f"a band's {name} handle, Bank mailbox", "band-cost", handle)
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
