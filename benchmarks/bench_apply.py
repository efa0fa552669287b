"""`metricscope apply` on ever longer files, whose memory must stay level."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import Result, run_measured

LABELS = [f"label_{letter}" for letter in "abcdefghij"]
COMMAND = [sys.executable, "-m", "metricscope"]


def _scores(rows: int) -> pd.DataFrame:
    values = np.random.default_rng(0).random((rows, len(LABELS))).round(4)
    return pd.DataFrame(values, columns=LABELS).rename_axis("id").reset_index()


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        truth, model, decision, out = (
            str(Path(scratch) / name) for name in ("truth.csv", "m.csv", "d.json", "out.csv")
        )
        labelled = _scores(1000)
        labelled.to_csv(model, index=False)
        labelled.round().astype(int).to_csv(truth, index=False)
        run_measured([*COMMAND, "recommend", "--truth", truth, "--pred", model, "--out", decision])
        peaks = []
        for rows in (1_000_000, 10_000_000):
            csv.write_csv(pa.Table.from_pandas(_scores(rows), preserve_index=False), model)
            words = ["apply", "--decision", decision, "--pred", model, "--out", out, "--json"]
            child = run_measured([*COMMAND, *words])
            assert json.loads(child.output)["rows"] == rows
            peaks.append(child.peak_gb)
            is_last = len(peaks) > 1
            yield Result(
                f"A CSV file of {rows:,} rows x {len(LABELS)} labels",
                f"{child.seconds:.1f} s, {child.peak_gb:.2f} GB",
                "at most 1.25 times the memory of a tenth of the rows" * is_last,
                peaks[-1] <= 1.25 * peaks[0] if is_last else None,
            )
