"""A Chromium for tests, which keeps compiled scripts from one visitor to the next.

Benchmarks time what a person gets, so they use the ordinary one in `browser.py`.
"""

import os
import shutil
from contextlib import contextmanager

from tests.support.browser import launch, watched_page

# A test is over before optimised code has paid for its compiling.
_V8 = "--no-maglev --no-turbofan --no-flush-bytecode --min-semi-space-size=32 --single-threaded-gc"
_STORES = "local_storage,indexeddb,cache_storage,service_workers,file_systems"
# Spinners and fades are drawn by the processor, sixty times a second, for as long as a test waits.
_STILL = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`*, ::before, ::after {
    animation-duration: 0s !important; transition-duration: 0s !important }`);
  document.adoptedStyleSheets.push(sheet);
}"""


def launch_lean(playwright):
    """Chromium's headless shell is the same engine, without a window to draw around each page."""
    chosen = os.environ.get("METRICSCOPE_CHROMIUM") or shutil.which("chromium-headless-shell")
    flags = ("--disable-gpu", "--process-per-site", f"--js-flags={_V8}")
    # A script that is streamed is parsed again, even if the process has it compiled.
    return launch(playwright, *flags, path=chosen, without=["ScriptStreaming"])


class Visitors:
    """One visitor after another at `url`, who share nothing but the browser's caches.

    A test that changes its context for good, as `add_init_script` does, needs `new_page`.
    """

    def __init__(self, browser, url):
        self.browser, self.url, self.anchor = browser, url, None

    @contextmanager
    def next(self):
        if self.anchor is None or self.anchor.is_closed():
            self.anchor = self._anchor()
        self._forget()
        try:
            yield watched_page(self.anchor.context, self.url)
        finally:
            for page in self.anchor.context.pages:
                if page is not self.anchor:
                    page.close()

    def close(self):
        if self.anchor is not None:
            self.anchor.context.close()

    def _anchor(self):
        """A tab that stays open on the site, so that the site's process lives on."""
        context = self.browser.new_context(
            viewport={"width": 1440, "height": 900}, base_url=self.url, reduced_motion="reduce"
        )
        context.add_init_script(_STILL)
        anchor = context.new_page()
        anchor.goto("/_stcore/health", timeout=0)
        return anchor

    def _forget(self):
        context = self.anchor.context
        context.unroute_all()
        context.set_offline(False)
        context.clear_permissions()
        context.clear_cookies()
        session = context.new_cdp_session(self.anchor)
        session.send("Storage.clearDataForOrigin", {"origin": self.url, "storageTypes": _STORES})
        session.detach()
