"""Small files with many labels, which become a cell for each row and label if nothing stops it."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Result, run_measured

ROWS = 50_000
# What the file holds, its labels, and how many of them each row has a score for.
_CASES = (("A top class", 10_000, 1), ("A long table", 5_000, 3), ("A long table", 1_000, 5))


def _write(folder: Path, labels: int, kept: int) -> tuple[Path, Path]:
    """Synthetic rows, four in five of which have their true class first."""
    random = np.random.default_rng(0)
    truth = np.arange(ROWS) % labels
    first = np.where(random.random(ROWS) < 0.8, truth, random.integers(labels, size=ROWS))
    scores = np.sort(random.uniform(0.01, 1 / kept, (ROWS, kept)))[:, ::-1]
    lines = ["id,predicted,confidence" if kept == 1 else "id,label,score"] + [
        f"{row},k{(first[row] + place) % labels},{scores[row, place]:.4f}"
        for row in range(ROWS)
        for place in range(kept)
    ]
    paths = folder / "scores.csv", folder / "truth.csv"
    paths[0].write_text("\n".join(lines))
    paths[1].write_text("\n".join(["id,label", *(f"{n},k{k}" for n, k in enumerate(truth))]))
    return paths


def run() -> Iterator[Result]:
    for what, labels, kept in _CASES:
        with tempfile.TemporaryDirectory() as scratch:
            paths = _write(Path(scratch), labels, kept)
            child = run_measured([sys.executable, "-m", __spec__.name, *map(str, paths)])
        found = json.loads(child.output)
        outcome = "refused" if found["refusal"] else "every label's AP"
        is_prompt = "limit" in found["refusal"] and found["seconds"] <= 2
        yield Result(
            f"{what}: {ROWS:,} rows, with scores for {kept} of {labels:,} labels",
            f"{outcome} in {found['seconds']:.1f} s, {child.peak_gb:.2f} GB",
            "under 1 GB; a refusal within 2 s",
            child.peak_gb < 1 and (is_prompt or not found["refusal"]),
        )


def _child(scores: str, truth: str) -> None:
    import metricscope.readers.tables  # noqa: F401  Start-up is not part of the time.
    from metrics_core.measures import AP
    from metricscope.errors import InputError
    from metricscope.readers.inputs import Inputs
    from metricscope.readers.load import load_study
    from metricscope.readers.sources import collect

    started, refusal = time.perf_counter(), ""
    files = {"m": collect([Path(scores)])}, collect([Path(truth)])
    try:
        study = load_study(Inputs(*files, choices={"missing-scores": "rank lowest"}))
        for label in study.labels:
            study.value(AP, "m", label)
    except InputError as error:
        refusal = str(error)
    print(json.dumps({"refusal": refusal, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    _child(*sys.argv[1:])
