"""Large tables, from the file to every label's AP, each in a process of its own."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks.harness import Result, Run, run_measured
from metrics_core.measures import AP

ROWS, LABELS, CSV_LABELS = 1_000_000, 200, 10
_GROUP_ROWS = 100_000


def _parts(rows: int, labels: int) -> Iterator[pa.Table]:
    """Synthetic rows: an id, then for each label L its truth `L` and a float32 `L_score`."""
    random = np.random.default_rng(0)
    rates = np.geomspace(0.3, 0.002, labels)
    for start in range(0, rows, _GROUP_ROWS):
        count = min(_GROUP_ROWS, rows - start)
        columns = {"id": np.arange(start, start + count)}
        for number, rate in enumerate(rates):
            truth = random.random(count, dtype=np.float32) < rate
            logit = random.standard_normal(count, dtype=np.float32) + np.float32(3) * truth - 2
            columns[f"L{number:03}"] = truth
            columns[f"L{number:03}_score"] = 1 / (1 + np.exp(-logit))
        yield pa.table(columns)


def write_big_parquet(path: Path, rows: int = ROWS, labels: int = LABELS) -> Path:
    """One table of truth and scores, to be opened with `--pred PATH` alone."""
    schema = next(_parts(1, labels)).schema
    with parquet.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for part in _parts(rows, labels):
            writer.write_table(part)
    return path


def _write_csv_pair(folder: Path) -> tuple[Path, Path]:
    """Scores and truth in separate files and in different orders, so they must be joined."""
    table = pa.concat_tables(_parts(ROWS, CSV_LABELS))
    scores = [name for name in table.column_names if name.endswith("_score")]
    shuffled = table.select(["id", *scores]).take(np.random.default_rng(1).permutation(ROWS))
    csv.write_csv(shuffled, folder / "scores.csv")
    csv.write_csv(table.drop_columns(scores), folder / "truth.csv")
    return folder / "scores.csv", folder / "truth.csv"


def _with_metricscope(scores: str, truth: str | None = None) -> dict[str, float]:
    from metricscope.readers.inputs import Inputs
    from metricscope.readers.load import load_study
    from metricscope.readers.sources import collect

    study = load_study(
        Inputs({"m": collect([Path(scores)])}, collect([Path(truth)]) if truth else ())
    )
    return dict(study.map_labels("AP", lambda label: (label, study.value(AP, "m", label))))


def _with_peers(scores: str, truth: str | None = None) -> dict[str, float]:
    """pandas and scikit-learn, on as many labels as the CSV has: all 200 would take minutes."""
    import pandas as pd
    from sklearn.metrics import average_precision_score

    labels = [f"L{number:03}" for number in range(CSV_LABELS)]
    if truth:
        table = pd.read_csv(truth).merge(pd.read_csv(scores), on="id")
    else:
        table = pd.read_parquet(scores, columns=labels + [f"{name}_score" for name in labels])
    return {name: average_precision_score(table[name], table[f"{name}_score"]) for name in labels}


def _measure(reader: str, *paths: Path) -> Run:
    return run_measured([sys.executable, "-m", __spec__.name, reader, *map(str, paths)])


def _beside_peers(*paths: Path) -> tuple[Run, Run]:
    ours, theirs = _measure("ours", *paths), _measure("peers", *paths)
    found, expected = (json.loads(each.output)["ap"] for each in (ours, theirs))
    np.testing.assert_allclose([found[label] for label in expected], list(expected.values()), 1e-9)
    return ours, theirs


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        big = _beside_peers(write_big_parquet(folder / "big.parquet"))[0]
        yield Result(
            f"{ROWS:,} x {LABELS} float32 scores, Parquet to every label's AP, with start-up",
            f"{big.seconds:.1f} s, {big.peak_gb:.2f} GB",
            "20 s, under 3 GB",
            big.seconds <= 20 and big.peak_gb < 3,
        )
        small = _measure("ours", write_big_parquet(folder / "small.parquet", ROWS // 10))
        growth = json.loads(big.output)["seconds"] / json.loads(small.output)["seconds"]
        yield Result(
            f"The same against {ROWS // 10:,} rows, without start-up",
            f"{growth:.1f}x the time",
            "at most 12x",
            growth <= 12,
        )
        ours, theirs = _beside_peers(*_write_csv_pair(folder))
        yield Result(
            f"{ROWS:,} x {CSV_LABELS} scores, two CSV files joined by id, to every label's AP",
            f"{ours.seconds:.1f} s, {ours.peak_gb:.2f} GB "
            f"(pandas and scikit-learn: {theirs.seconds:.1f} s, {theirs.peak_gb:.2f} GB)",
        )


def _child(reader: str, *paths: str) -> None:
    if reader == "ours":
        import metricscope.readers.load
        import metricscope.readers.tables  # noqa: F401  Imports are not part of the growth.
    started = time.perf_counter()
    found = (_with_metricscope if reader == "ours" else _with_peers)(*paths)
    print(json.dumps({"ap": found, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    _child(*sys.argv[1:])
