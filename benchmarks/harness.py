"""What the benchmarks share: a result row, a timer and a measured child process."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")
DATA = Path(os.environ.get("METRICSCOPE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class Result:
    """`met` is None for a figure that has no target."""

    work: str
    measured: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_gb: float
    output: str


def best_time(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The shortest of several runs, in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def tree_memory_gb(pid: int) -> float:
    """The resident memory of a process and its children; 0 if one has just ended."""
    try:
        parent = psutil.Process(pid)
        return sum(p.memory_info().rss for p in [parent, *parent.children(recursive=True)]) / 1e9
    except psutil.NoSuchProcess:
        return 0.0


def run_measured(command: Sequence[str], env: dict[str, str] | None = None) -> Run:
    """Run a command to its end, sampling the memory of its whole process tree."""
    before, start, peak = os.times(), time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, env={**os.environ, **(env or {})})
        while process.poll() is None:
            peak = max(peak, tree_memory_gb(process.pid))
            time.sleep(0.05)
        seconds, after = time.perf_counter() - start, os.times()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        cpu = sum(after[2:4]) - sum(before[2:4])
        return Run(seconds, cpu, peak, output.read())


def peak_gb_of(pid: int) -> float:
    """The most that the process has held, where the system keeps that; else what it holds now."""
    status = Path(f"/proc/{pid}/status")
    if not status.exists():
        return psutil.Process(pid).memory_info().rss / 1e9
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
