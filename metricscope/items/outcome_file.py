"""Every item's outcome on every label and model, as a CSV for a program to read."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from metricscope.exports import without_formulas
from metricscope.items.columns import as_text
from metricscope.progress import steps
from metricscope.project.settings import Settings
from metricscope.study.base import Study

_OUTCOMES = ("tp", "fp", "fn", "tn")


def write_outcomes(study: Study, settings: Settings, stream: BinaryIO) -> None:
    """A row has one outcome. An image has a line for each that it holds, with their `count`."""
    names = ["id", "model", "label", "score", "outcome"]
    if not study.item_scores(study.models[0]):
        names.append("count")
    stream.write(f"{','.join(names)}\n".encode())
    for table in _tables(study, settings):
        csv.write_csv(table.select(names), stream, csv.WriteOptions(include_header=False))


def _safe(texts: pa.Array) -> pa.ChunkedArray:
    return without_formulas(pa.chunked_array([texts]))


def _tables(study: Study, settings: Settings) -> Iterator[pa.Table]:
    ids = _safe(as_text(study.ids))
    pairs = [(model, label) for model in study.models for label in study.labels]
    for model, label in steps("Writing the items", pairs):
        counts = study.item_counts(model, label, settings.policy(model, label), settings.unit)
        cells = (getattr(counts, outcome) for outcome in _OUTCOMES)
        amounts = np.column_stack([cell for cell in cells if cell is not None])
        items, outcomes = np.nonzero(amounts)
        model_name, label_name = _safe(pa.array([model, label]))
        yield pa.table(
            {
                "id": ids.take(items),
                "model": pa.repeat(model_name, len(items)),
                "label": pa.repeat(label_name, len(items)),
                "score": pa.array(study.top_scores(model, label)[items], from_pandas=True),
                "outcome": pa.array(_OUTCOMES).take(outcomes),
                "count": amounts[items, outcomes],
            }
        )
