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
_FROM_THE_MIDDLE = """
const [track, name] = arguments;
const tick = [...document.querySelectorAll('.ms-ticks span')].find((t) => t.textContent === name);
const middle = ({ left, width }) => left + width / 2;
return middle(tick.getBoundingClientRect()) - middle(track.getBoundingClientRect());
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
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [track])
        for number, tick in enumerate(ticks):
            across = self.driver.execute_script(_FROM_THE_MIDDLE, [track, tick])
            mouse = self._mouse().pointer_move(round(across), 0, origin=track)
            (mouse if number else mouse.pointer_down()).perform()
            yield tick
        self._mouse().pointer_up().perform()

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
