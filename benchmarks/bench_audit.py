"""How long an audit takes: on 100,000 rows by 200 labels, and on the real data."""

import sys
from collections.abc import Iterable

import numpy as np

from benchmarks.harness import DATA, Result, best_time, run_measured
from metricscope.audit.run import audit
from metricscope.project.settings import Settings
from metricscope.study.live import LiveSample
from tests.support.audit_populations import MODEL, label_study, metadata

LABELS, ROWS = 200, 100_000
REAL = {
    "ecg": "--truth truth.csv --pred model_1.npy --pred model_2.npy --meta attributes.csv",
    "banking": "--truth truth.csv --pred words.csv --pred characters.csv",
    "nuclei": "--truth truth --pred outlines --pred centres --images images",
}


def _sample(rng, rows, group_size):
    """The first label's examples are mostly missed at site E."""
    meta = metadata(rng, rows // group_size, group_size)
    truth, scores = {}, {}
    for number, rate in enumerate(np.geomspace(0.2, 0.002, LABELS)):
        has = rng.random(rows) < rate
        seen = has & ((meta["site"] != "E").to_numpy() | (number > 0))
        evidence = rng.standard_normal(rows, dtype=np.float32) + np.float32(4.5) * seen - 3
        truth[f"label {number}"], scores[f"label {number}"] = has, 1 / (1 + np.exp(-2 * evidence))
    if group_size > 1:
        meta["thread"] = np.arange(rows) // group_size
    return truth, scores, meta


def timed(rows, group_size=1):
    """With metadata, a live file of the same size and a floor; and whether the fault was named."""
    rng = np.random.default_rng(0)
    group = "thread" if group_size > 1 else None
    study = label_study(*_sample(rng, rows, group_size), group_column=group)
    _, scores, meta = _sample(rng, rows, group_size)
    live = LiveSample("live", meta, scores)
    seconds, result = best_time(lambda: audit(study, MODEL, Settings(floor=0.5), live), repeats=1)
    named = {(each.check, each.label, each.level) for each in result.findings}
    return seconds, ("slice", "label 0", "E") in named


def run() -> Iterable[Result]:
    timed(500)  # Imports are not part of the work.
    small, _ = timed(ROWS // 10)
    for name, group_size in (("independent", 1), ("in groups of 4", 4)):
        seconds, named = timed(ROWS, group_size)
        measured = f"{seconds:.1f} s" + ("" if named else ", and missed the planted fault")
        work = f"Audit, {ROWS:,} rows x {LABELS} labels, {name}"
        yield Result(work, measured, "30 s", seconds <= 30 and named)
        if group_size == 1:
            growth = seconds / small
            yield Result("Audit, ten times the rows", f"{growth:.1f}x", "12x", growth <= 12)
    for name, words in REAL.items():
        paths = [word if word[0] == "-" else str(DATA / name / word) for word in words.split()]
        command = [sys.executable, "-m", "metricscope", "audit", *paths]
        seconds = run_measured(command).seconds
        yield Result(f"`metricscope audit` on {name}, two models", f"{seconds:.1f} s")
