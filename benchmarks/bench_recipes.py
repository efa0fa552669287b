"""The search for a recipe on the nuclei, with nothing cached."""

import json
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.harness import DATA, Result, run_measured


def run() -> Iterator[Result]:
    folder = DATA / "nuclei"
    inputs = ["--truth", str(folder / "truth"), "--pred", str(folder / "outlines")]
    command = [sys.executable, "-m", "metricscope", "recommend", *inputs, "--tune", "--json"]
    with tempfile.TemporaryDirectory() as cache:
        done = run_measured(command, {"METRICSCOPE_CACHE": cache})
    advice = json.loads(done.output)["models"]["outlines"]["labels"]["foreground"]["recommended"]
    iou, outlined = advice["held_out"]["iou"], advice["held_out"]["outlined"]
    mistakes = advice["held_out"]["missed"] + advice["held_out"]["spurious"]
    took = f"{done.seconds:.1f} s ({done.cpu_seconds:.1f} s of CPU)"
    yield Result("`recommend --tune` on 65 nuclei images", took, "under 60 s", done.seconds < 60)
    yield Result("Its held-out IoU", f"{iou:.3f}", "0.72 or more", iou >= 0.72)
    yield Result("Missed plus spurious", f"{mistakes:,}", "1,900 at most", mistakes <= 1900)
    yield Result("Outlined", f"{outlined:,}", "2,200 or more", outlined >= 2200)
