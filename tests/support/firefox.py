"""Driving an ordinary Firefox through Marionette. Playwright needs its own build."""

import os
import shutil
import tempfile
from contextlib import contextmanager

from marionette_driver import Wait
from marionette_driver.marionette import Marionette

from tests.support.browser import PATIENCE_MS
from tests.support.server import free_port

HOW_TO_GET_FIREFOX = (
    "Firefox is missing. Install it (Debian: apt-get install firefox-esr), or set "
    "METRICSCOPE_FIREFOX to its path."
)
# In one step, as the ticks are drawn anew whenever the track changes its width.
_WHERE = """
const [track, name] = arguments;
const tick = [...document.querySelectorAll('.ms-ticks span')].find((t) => t.textContent === name);
const [across, down] = [tick.getBoundingClientRect(), track.getBoundingClientRect()];
return [across.left + across.width / 2, down.top + down.height / 2].map(Math.round);
"""


def find_firefox():
    found = shutil.which("firefox-esr") or shutil.which("firefox")
    return os.environ.get("METRICSCOPE_FIREFOX") or found


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def run(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def wait_for(self, expression):
        Wait(self.driver, PATIENCE_MS / 1000).until(
            lambda _: self.run(expression), message=expression
        )

    def visit(self, url, charts):
        self.driver.navigate(url)
        self.wait_for(f"document.querySelectorAll('.ms-stage[data-drawn]').length >= {charts}")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def threshold(self):
        return float(self.find("[data-testid=threshold-value]").get_property("value"))

    def counts(self):
        tiles = (self.find(f"[data-testid=count-{name}]") for name in ("tp", "fp", "fn", "tn"))
        return tuple(int(tile.text.replace(",", "")) for tile in tiles)

    def drag(self, ticks):
        """Hold the slider down and pause level with each named tick; release it at the end."""
        track = self.find("input[type=range]")
        self._wait_until_still(track, ticks[0])
        try:
            for number, tick in enumerate(ticks):
                mouse = self._mouse().pointer_move(*self._where(track, tick))
                (mouse if number else mouse.pointer_down()).perform()
                # The page hears of the pointer a moment after Marionette has moved it.
                Wait(self.driver, PATIENCE_MS / 1000).until(
                    lambda _, tick=tick: abs(self.threshold() / float(tick) - 1) <= 0.1,
                    message=f"the slider did not reach {tick}",
                )
                yield tick
        finally:
            self._mouse().pointer_up().perform()

    def _where(self, track, tick):
        return self.driver.execute_script(_WHERE, [track, tick])

    def _wait_until_still(self, track, tick):
        """The page goes on shifting for a while after its charts are drawn."""
        places = []

        def is_still(_):
            self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [track])
            places.append(self._where(track, tick))
            return places[-8:] == [places[-1]] * 8

        self.wait_for("document.fonts.status === 'loaded'")
        Wait(self.driver, PATIENCE_MS / 1000, interval=0.25).until(is_still)

    def _mouse(self):
        return self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})


@contextmanager
def launch_firefox():
    with tempfile.TemporaryDirectory() as folder:
        driver = Marionette(
            bin=find_firefox(), port=free_port(), headless=True, workspace=folder, gecko_log=folder
        )
        try:
            driver.start_session()
            driver.set_window_rect(width=1440, height=1000)
            yield Firefox(driver)
        finally:
            driver.cleanup()
