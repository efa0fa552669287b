"""An unlabelled table from live use."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType

from metricscope.formatting import listed
from metricscope.readers.files import Files
from metricscope.readers.tables import words
from metricscope.readers.tables.gaps import settle_gaps
from metricscope.readers.tables.ids import choose_ids
from metricscope.readers.tables.joining import item_names
from metricscope.readers.tables.long_form import split_models, widen
from metricscope.readers.tables.metadata import typed_frame
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.scoring import LIVE, Scoring, live_reading
from metricscope.readers.tables.table import Table
from metricscope.study.base import Study
from metricscope.study.live import LiveSample


def read_live(
    files: Files, study: Study, model: str, choices: Mapping[str, str] = MappingProxyType({})
) -> LiveSample:
    """The model's scores for the study's labels, if there are any, and the rest as metadata."""
    reading = live_reading(choices, model)
    table = open_tables(files, reading, LIVE)
    known = {words.key(name): name for name in study.meta.columns}
    with _without(table, known):
        if table.columns:
            choose_ids([table], reading)
    table = split_models(table, reading).get(model, table)
    widen(table, "pred-kind", False, reading)
    with _without(table, known):
        output = Scoring.of(study, model, choices).take(table, reading)
    scores = output.scores if output else {}
    if scores:
        scores = settle_gaps(scores, table.file, table, item_names(table), reading)
    if lacking := [label for label in study.labels if label not in scores]:
        reading.note(f"{table.file} has no scores for {listed(lacking)}.")
    meta = typed_frame([table], len(table), reading)
    spellings = {each.name: known.get(each.key, each.name) for each in table}
    meta = meta.rename(columns={old: new for old, new in spellings.items() if new not in meta})
    return LiveSample(table.file, meta, scores, tuple(reading.notes))


@contextmanager
def _without(table: Table, keys: Container[str]) -> Iterator[None]:
    """What is metadata in the study is neither an id nor a score here."""
    hidden = {column.name: column for column in table if column.key in keys}
    table.remove(list(hidden.values()))
    yield
    table.columns.update(hidden)
