"""Reopening the nuclei project after a restart."""

import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.harness import DATA, Result, run_measured
from benchmarks.screen import chromium, wait_until_live
from tests.support.browser import new_page, visit
from tests.support.server import dashboard

RESTARTS = 3
_REOPEN = """
import time
from metricscope.project.store import Store, open_project
start = time.perf_counter()
open_project("nuclei").dataset.read()
print(time.perf_counter() - start, Store().find("nuclei"))
"""


def run() -> Iterator[Result]:
    nuclei = DATA / "nuclei"
    files = [f"--{role}={nuclei / role}" for role in ("truth", "images")]
    files += [f"--pred={nuclei / model}" for model in ("outlines", "centres")]
    with tempfile.TemporaryDirectory() as home:
        env = {"METRICSCOPE_HOME": home, "METRICSCOPE_CACHE": f"{home}/cache"}
        create = [sys.executable, "-m", "metricscope", "project", "create", "nuclei"]
        run_measured([*create, *files], env)
        reading, id = run_measured([sys.executable, "-c", _REOPEN], env).output.split()
        seconds = []
        with chromium() as browser:
            for _ in range(RESTARTS):
                with dashboard(env=env) as server:
                    page = new_page(browser, server.url)
                    visit(page, "/threshold")
                    start = time.perf_counter()
                    page.goto(f"/threshold?project={id}")
                    wait_until_live(page)
                    seconds.append(time.perf_counter() - start)
                    page.context.close()
    work = "Reopen the nuclei project in a new process, to its study"
    yield Result(work, f"{float(reading):.2f} s", "under 2 s", float(reading) < 2)
    work = "Follow its link on a restarted server that has shown an example, to drawn charts"
    yield Result(work, f"{median(seconds):.2f} s", "under 2 s", median(seconds) < 2)
