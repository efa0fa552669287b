"""How long recommendations take."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.harness import DATA, Result, best_time, run_measured
from metrics_core import Costs
from metrics_core.decide.advice import advise
from metrics_core.decide.rows import RowEvidence
from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect


def synthetic(rows: int, labels: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    truth = random.random((rows, labels), dtype=np.float32) < np.geomspace(0.005, 0.4, labels)
    noise = random.standard_normal((rows, labels), dtype=np.float32)
    return truth, expit(1.5 * noise + np.float32(4) * truth - 3)


def command_seconds(rows: int, labels: int, *flags: str) -> float:
    truth, scores = synthetic(rows, labels)
    names = [f"label_{number}" for number in range(labels)]
    with tempfile.TemporaryDirectory() as folder:
        files = [*flags]
        for flag, values in (("truth", truth.astype(np.int8)), ("pred", scores)):
            path = Path(folder) / f"{flag}.parquet"
            pd.DataFrame(values, columns=names).to_parquet(path)
            files += [f"--{flag}", str(path)]
        done = run_measured([sys.executable, "-m", "metricscope", "recommend", *files, "--json"])
    assert len(json.loads(done.output)["models"]["pred"]["labels"]) == labels
    return done.seconds


def banking_seconds() -> float:
    truth, words = (collect([DATA / "banking" / name]) for name in ("truth.csv", "words.csv"))

    def every_label() -> list:
        study = load_study(Inputs({"words": words}, truth))
        return [recommend(study, "words", label, Settings()) for label in study.labels]

    return best_time(every_label)[0]


def run() -> Iterator[Result]:
    if DATA.is_dir():
        seconds = banking_seconds()
        yield Result(
            "Read banking and recommend its 48 labels", f"{seconds:.2f} s", "2 s", seconds <= 2
        )
    truth, scores = synthetic(1_000_000, 1)
    seconds, _ = best_time(lambda: advise(RowEvidence(truth, scores), Costs(1, 10)))
    yield Result("One label of 1 million rows", f"{seconds:.2f} s", "0.15 s", seconds <= 0.15)
    tenth, whole = command_seconds(10_000, 200), command_seconds(100_000, 200)
    work = "`metricscope recommend`, 100,000 rows x 200 labels, Parquet"
    yield Result(work, f"{whole:.1f} s", "30 s", whole <= 30)
    yield Result(
        "The same against a tenth of the rows", f"{whole / tenth:.1f}x", "12x", whole <= 12 * tenth
    )
