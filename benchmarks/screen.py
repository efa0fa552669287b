"""Timing what a person sees in Chromium."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import Browser, Locator, Page, sync_playwright

from benchmarks.harness import Result
from tests.support.browser import launch, settle

FRAMES = 300
# One input event in every frame, so that no idle frame flatters the figures.
_DRAG = """async ([frames, watched, handle]) => {
  const slider = document.querySelector(`[data-testid=${handle}-slider]`);
  const shown = document.querySelector(`[data-testid=${watched}]`);
  const [low, high, times, seen] = [Number(slider.min), Number(slider.max), [], new Set()];
  slider.dispatchEvent(new Event('pointerdown'));
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    slider.value = low + (high - low) * (0.5 + 0.48 * Math.sin(frame / 15));
    slider.dispatchEvent(new Event('input'));
    seen.add(shown.textContent);
  }
  slider.dispatchEvent(new Event('pointerup'));
  return [times, seen.size];
}"""
_NEW_VIEW = """async (control) => {
  const first = () => document.querySelector('.ms:has(.ms-controls)');
  const [old, start] = [first(), performance.now()];
  control.matches('input[type=text]') ? control.blur() : control.click();
  for (;;) {
    await new Promise(requestAnimationFrame);
    const view = first();
    const drawn = (part) => part.dataset.drawn;
    if (view && view !== old && view.querySelector('.ms-typed').value
        && [...view.querySelectorAll('.ms-stage, .ms-scene')].every(drawn)) {
      return (performance.now() - start) / 1000;
    }
  }
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright)


def dragging(page: Page, work: str, watched: str, handle: str = "threshold") -> Result:
    """`watched` is the test id of a figure that must change along the way."""
    times, values = page.evaluate(_DRAG, [FRAMES, watched, handle])
    assert values > 5, f"{watched} did not follow the slider"
    settle(page)
    median, slow = np.percentile(np.diff(times), [50, 95])
    measured = f"median frame {median:.1f} ms, 95th percentile {slow:.1f} ms"
    return Result(f"Dragging: {work}", measured, "17 ms, 34 ms", median <= 17 and slow <= 34)


def switching(page: Page, work: str, controls: Iterable[Locator], most: float = 0.5) -> Result:
    """From each click, or leaving a box, until the new view's figures and pictures are drawn."""
    seconds = []
    for control in controls:
        seconds.append(control.evaluate(_NEW_VIEW))
        settle(page)
    measured = f"median {np.median(seconds):.2f} s, longest {max(seconds):.2f} s"
    return Result(f"Switching {work}", measured, f"under {most} s", bool(np.median(seconds) < most))


def link(page: Page, title: str) -> Locator:
    return page.get_by_test_id("stTopNavLink").filter(has_text=title).first


def wait_until_live(page: Page) -> None:
    """Until all four charts of the Threshold page are drawn. A locator would poll too seldom."""
    page.wait_for_function("document.querySelectorAll('.ms-stage[data-drawn]').length >= 4")
