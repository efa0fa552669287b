"""Takes the README's pictures again: `python -m docs.images.capture`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.support.browser import drag, go_to, launch, new_page, open_example, visit
from tests.support.server import dashboard

FOLDER = Path(__file__).parent


def screenshot(page: Page) -> Image.Image:
    with Image.open(io.BytesIO(page.screenshot())) as image:
        return image.convert("RGB")


def main() -> None:
    with dashboard() as server, sync_playwright() as playwright:
        page = new_page(launch(playwright), server.url, 1280, 850)
        visit(page, "/threshold")
        there_and_back = 0.5 - 0.47 * np.sin(np.linspace(0, 2 * np.pi, 48, endpoint=False))
        frames = [screenshot(page) for _ in drag(page, there_and_back)]
        palette = frames[0].quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
        )
        first.save(FOLDER / "drag.gif", save_all=True, append_images=rest, duration=110, loop=0)

        page.set_viewport_size({"width": 1280, "height": 900})
        open_example(page, "Lemons")
        go_to(page, "Outline vs count")
        screenshot(page).save(FOLDER / "outline.png", optimize=True)


if __name__ == "__main__":
    main()
