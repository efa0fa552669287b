"""How long review bands take, and how they do on rows that they have not seen."""

from collections.abc import Iterator

import numpy as np

from benchmarks.bench_recommend import command_seconds
from benchmarks.harness import DATA, Result
from tests.support.review_trials import REFERENCE_MISTAKES, banking, held_out

SEEDS = 10


def simulation(seeds: int = SEEDS) -> Iterator[Result]:
    study, shares = banking(DATA), [*REFERENCE_MISTAKES]
    means = np.mean([held_out(study, shares, seed) for seed in range(seeds)], axis=0)
    for share, (load, mistakes) in zip(shares, means.tolist(), strict=True):
        work, most = f"Held-out banking, capacity {share:.0%}", 1.05 * REFERENCE_MISTAKES[share]
        limits = f"{0.9 * share:.1%} to {1.1 * share:.1%}"
        yield Result(f"{work}: rows reviewed", f"{load:.1%}", limits, abs(load / share - 1) <= 0.1)
        yield Result(f"{work}: mistakes left", f"{mistakes:,.0f}", f"{most:,.0f}", mistakes <= most)


def speed(rows: int = 100_000, labels: int = 200) -> Result:
    team = ["--review-cost", "1", "--review-capacity", str(rows // 10)]
    seconds = command_seconds(rows, labels, "--cost-fn", "5", *team)
    work = f"`metricscope recommend` with bands, {rows:,} rows x {labels} labels"
    return Result(work, f"{seconds:.1f} s", "30 s", seconds <= 30)


def run() -> Iterator[Result]:
    yield speed()
    if DATA.is_dir():
        yield from simulation()
