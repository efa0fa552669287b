"""The report on a thousand classes."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from benchmarks.harness import Result, run_measured

ROWS, CLASSES = 10_000, 1_000


def write_classes(folder: Path) -> list[str]:
    """A synthetic classifier's files, as the arguments that load them."""
    actual = np.arange(ROWS) % CLASSES
    logits = 1.5 * np.random.default_rng(0).standard_normal((ROWS, CLASSES), dtype=np.float32)
    logits[np.arange(ROWS), actual] += 7
    names = np.array([f"class_{number}" for number in range(CLASSES)])
    pd.DataFrame({"label": names[actual]}).to_parquet(folder / "truth.parquet")
    pd.DataFrame(softmax(logits, axis=1), columns=names).to_parquet(folder / "pred.parquet")
    return ["--truth", str(folder / "truth.parquet"), "--pred", str(folder / "pred.parquet")]


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        files, out = write_classes(Path(folder)), Path(folder) / "report.html"
        command = [sys.executable, "-m", "metricscope"]
        seconds = run_measured([*command, "report", *files, "--out", str(out)]).seconds
        megabytes = out.stat().st_size / 1e6
        advising = run_measured([*command, "recommend", *files, "--json"]).seconds
    work = f"`metricscope report`, {ROWS:,} rows x {CLASSES:,} classes"
    yield Result(work, f"{seconds:.1f} s", "10 s", seconds <= 10)
    yield Result("Its file", f"{megabytes:.1f} MB", "10 MB", megabytes <= 10)
    yield Result("`metricscope recommend` alone, which it includes", f"{advising:.1f} s")
