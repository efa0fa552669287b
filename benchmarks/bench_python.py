"""How long the Python functions take to import and to answer."""

import subprocess
import sys
from collections.abc import Iterator

import metricscope as ms
from benchmarks.bench_recommend import synthetic
from benchmarks.harness import Result, best_time


def fresh_seconds(code: str) -> float:
    """In a new interpreter, without its own start."""
    timed = f"import time; start = time.perf_counter(); {code}; print(time.perf_counter() - start)"
    runs = (subprocess.check_output([sys.executable, "-c", timed]) for _ in range(3))
    return min(map(float, runs))


def run() -> Iterator[Result]:
    seconds = fresh_seconds("import metricscope")
    yield Result("`import metricscope`", f"{seconds:.3f} s", "0.3 s", seconds < 0.3)
    seconds = fresh_seconds("import metricscope as ms; ms.recommend([0, 1] * 50, [0.2, 0.7] * 50)")
    yield Result("The same and a first `recommend`, which imports the rest", f"{seconds:.2f} s")
    truth, scores = (table[:, 1] for table in synthetic(10_000, 3))
    seconds, _ = best_time(lambda: ms.recommend(truth, scores, cost_fn=5, cost_fp=0.2), repeats=5)
    yield Result("`recommend`, 10,000 rows, one label", f"{seconds:.3f} s", "0.1 s", seconds < 0.1)
