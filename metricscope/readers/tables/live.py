"""An unlabelled table from live use."""

from collections.abc import Mapping
from types import MappingProxyType

from metricscope.readers.files import Files
from metricscope.readers.reading import Reading, listed
from metricscope.readers.tables import words
from metricscope.readers.tables.gaps import settle_gaps
from metricscope.readers.tables.ids import choose_ids
from metricscope.readers.tables.joining import item_names
from metricscope.readers.tables.long_form import split_models, widen
from metricscope.readers.tables.metadata import typed_frame
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.outputs import Output, Wanted
from metricscope.readers.tables.predictions import find_outputs, long_outputs
from metricscope.study.base import Study
from metricscope.study.labels import LiveSample

_SOURCE = "live"
# These describe the labelled files, so they apply here only when set for the live source.
_OWN_OPTIONS = ("id-column", "score-column", "pred-kind", "header-row", "sheet", "separator")


def read_live(
    files: Files, study: Study, model: str, choices: Mapping[str, str] = MappingProxyType({})
) -> LiveSample:
    """The model's scores for the study's labels, if there are any, and the rest as metadata."""
    reading = Reading({key: value for key, value in choices.items() if key not in _OWN_OPTIONS})
    table = open_tables(files, reading, _SOURCE)
    known = {words.key(name): name for name in study.meta.columns}
    shared = {each.name: each for each in table if each.key in known}
    table.remove(list(shared.values()))
    choose_ids([table], reading)
    table.columns.update(shared)
    table = split_models(table, reading).get(model, table)
    widen(table, "pred-kind", False, reading)
    shared = {name: table.columns.pop(name) for name in shared if name in table.columns}

    is_array = all(name.isdigit() for name in table.columns)
    wanted = Wanted(study.labels, may_guess=is_array and len(study.labels) == 1)
    outputs = long_outputs(table, wanted, reading) or find_outputs(table, wanted, reading)
    table.remove([column for output in outputs for column in output.columns])
    scores = {}
    if outputs:
        output = _own_output(outputs, study, model)
        own = {label: output.scores[label] for label in study.labels if label in output.scores}
        scores = settle_gaps(own, table.file, table, item_names(table), reading) if own else {}
        if len(outputs) > 1:
            reading.note(f"{table.file} holds several models; {output.name} was taken as {model}.")
    if lacking := [label for label in study.labels if label not in scores]:
        reading.note(f"{table.file} has no scores for {listed(lacking)}.")
    table.columns.update(shared)
    meta = typed_frame([table], len(table), reading)
    meta = meta.rename(
        columns={
            name: known[words.key(name)] for name in shared if known[words.key(name)] not in meta
        }
    )
    return LiveSample(table.file, meta, scores, tuple(reading.notes))


def _own_output(outputs: list[Output], study: Study, model: str) -> Output:
    """The one whose name is most like the model's; failing that, one of the same kind."""
    name = set(words.words(model))
    return max(
        outputs,
        key=lambda each: (
            len(name & set(words.words(each.name))),
            each.is_hard == study.is_hard(model),
        ),
    )
