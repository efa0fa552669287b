"""Tables of labels, scores and metadata."""

import numpy as np
import pandas as pd

from metricscope.readers.files import Files, InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.reading import Reading
from metricscope.study.base import Study
from metricscope.study.labels import UNKNOWN, LabelStudy, LiveSample

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl"})


def read_table(file: InputFile, reading: Reading, source: str) -> pd.DataFrame:
    """The cells of a table, as text where the format has no types; a blank is missing."""
    with file.open() as stream:
        if file.suffix == ".npy":
            return pd.DataFrame(np.load(stream)).rename(columns=str)
        return pd.read_csv(stream, dtype=str, keep_default_na=False, na_values=[""])


def _typed(column: pd.Series) -> pd.Series:
    if column.name == "id":
        return column
    for convert in (pd.to_numeric, lambda cells: pd.to_datetime(cells, format="ISO8601")):
        try:
            return pd.Series(convert(column))
        except ValueError:
            continue
    return column


def read_meta(files: Files, reading: Reading) -> pd.DataFrame:
    """A table with its columns typed as numbers, timestamps or text."""
    table = read_table(files[0], reading, "meta")
    return pd.DataFrame({name: _typed(table[name]) for name in table})


def read_live(
    files: Files, study: Study, model: str, choices: dict[str, str] | None = None
) -> LiveSample:
    """Unlabelled items: the columns named after labels are scores, the rest metadata."""
    table = read_meta(files, Reading(choices or {}))
    scores = {name: table.pop(name).to_numpy(float) for name in study.labels if name in table}
    return LiveSample(files[0].name, table, scores)


def read_label_study(inputs: Inputs, reading: Reading) -> LabelStudy:
    """Join a table of truth with each model's table of scores."""
    table = read_meta(inputs.truth, reading)
    ids = pd.Index(table.pop("id") if "id" in table else table.index.astype(str))
    preds = {name: read_meta(files, reading) for name, files in inputs.predictions.items()}
    preds = {n: p.set_index("id").reindex(ids) if "id" in p else p for n, p in preds.items()}
    first = next(iter(preds.values()))
    if "labels" in table:
        cells = table.pop("labels").fillna("").str.get_dummies(";")
        marks = cells.reindex(columns=first.columns, fill_value=0)
    else:
        names = [name for name in first if name in table] or list(table)
        marks, table = table[names], table.drop(columns=names)
    labels = tuple(marks)
    scores = {
        model: {n: (p[n] if n in p else p.iloc[:, i]).to_numpy() for i, n in enumerate(labels)}
        for model, p in preds.items()
    }
    if inputs.meta:
        table = table.join(read_meta(inputs.meta, reading))
    return LabelStudy(
        ids=ids,
        labels=labels,
        models=tuple(preds),
        meta=table,
        truth={name: marks[name].fillna(UNKNOWN).to_numpy(np.int8) for name in labels},
        scores=scores,
        text_column=next((name for name in ("text", "subject") if name in table), None),
    )
