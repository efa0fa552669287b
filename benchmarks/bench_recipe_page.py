"""How soon the image on show follows a change of recipe, on the most crowded of the nuclei."""

import tempfile
from collections.abc import Iterable, Iterator

from playwright.sync_api import Locator, Page

from benchmarks.harness import DATA, Result
from benchmarks.screen import chromium, switching
from tests.support.browser import click, finish_opening, new_page, visit
from tests.support.server import dashboard

MOST_SECONDS = 0.3


def _typed(page: Page, title: str, values: Iterable[float]) -> Iterator[Locator]:
    box = page.locator(f'input[aria-label="{title}"]')
    for value in values:
        box.fill(str(value))
        yield box


def run() -> Iterator[Result]:
    nuclei = DATA / "nuclei"
    files = [f"--{role}={nuclei / role}" for role in ("truth", "images")]
    with (
        tempfile.TemporaryDirectory() as cache,
        dashboard(
            "open", *files, f"--pred={nuclei / 'outlines'}", env={"METRICSCOPE_CACHE": cache}
        ) as server,
        chromium() as browser,
    ):
        page = new_page(browser, server.url)
        visit(page, "/outline")
        page.get_by_text("Split touching objects").click()
        finish_opening(page)
        for way, title, values in (
            ("By seeds", "Seed threshold", (0.8, 0.85, 0.88, 0.9, 0.92, 0.95, 0.97)),
            ("By shape", "Centres apart, in pixels", (3, 4, 5, 6, 8, 9, 10)),
            ("By shape", "Minimum area, in pixels", (40, 60, 80, 100, 120, 140, 160)),
        ):
            if not page.locator(f'input[aria-label="{title}"]').count():
                click(page, way, role="radio")
            yield switching(page, f"recipe: {title}", _typed(page, title, values), MOST_SECONDS)
