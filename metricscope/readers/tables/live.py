"""An unlabelled table from live use."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType

from metricscope.formatting import listed
from metricscope.readers.files import Files
from metricscope.readers.mapping import LABEL_MAP, LabelMap, parse_map
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.gaps import Scores, settle_gaps
from metricscope.readers.tables.ids import choose_ids
from metricscope.readers.tables.joining import item_names
from metricscope.readers.tables.long_form import split_models, widen
from metricscope.readers.tables.metadata import typed_frame
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.outputs import Output, Wanted
from metricscope.readers.tables.predictions import find_outputs, long_outputs
from metricscope.readers.tables.relabelling import has_map, relabel
from metricscope.readers.tables.table import Table
from metricscope.study.base import Study
from metricscope.study.live import LiveSample

_SOURCE = "live"
# These describe the labelled files, so they apply here only when set for the live source.
_OWN_OPTIONS = (
    LABEL_MAP,
    "id-column",
    "score-column",
    "pred-kind",
    "header-row",
    "sheet",
    "separator",
)


def read_live(
    files: Files, study: Study, model: str, choices: Mapping[str, str] = MappingProxyType({})
) -> LiveSample:
    """The model's scores for the study's labels, if there are any, and the rest as metadata."""
    reading = Reading({key: value for key, value in choices.items() if key not in _OWN_OPTIONS})
    if rule := choices.get(f"missing-scores:{model}"):  # The model saves live scores the same way.
        reading.choices = {f"missing-scores:{_SOURCE}": rule, **reading.choices}
    table = open_tables(files, reading, _SOURCE)
    known = {words.key(name): name for name in study.meta.columns}
    with _without(table, known):
        if table.columns:
            choose_ids([table], reading)
    table = split_models(table, reading).get(model, table)
    widen(table, "pred-kind", False, reading)
    with _without(table, known):
        scores = _take_scores(table, study, model, reading)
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


def _take_scores(table: Table, study: Study, model: str, reading: Reading) -> Scores:
    is_array = all(name.isdigit() for name in table.columns)
    known = _known_map(study, model)
    wanted = Wanted(
        study.labels,
        may_guess=is_array and len(study.labels) == 1,
        source=_SOURCE,
        has_map=bool(known) or has_map(reading, _SOURCE),
    )
    outputs = long_outputs(table, wanted, reading) or find_outputs(table, wanted, reading)
    outputs = relabel(outputs, table, wanted, reading, known).outputs
    if not outputs:
        return {}
    table.remove([column for output in outputs for column in output.columns])
    output = _own_output(outputs, study, model)
    if len(outputs) > 1:
        reading.note(f"{table.file} holds several models; {output.name} was taken as {model}.")
    own = {label: output.scores[label] for label in study.labels if label in output.scores}
    return settle_gaps(own, table.file, table, item_names(table), reading) if own else {}


def _known_map(study: Study, model: str) -> LabelMap:
    """What the columns of this model's labelled file were taken to stand for."""
    maps = {
        guess.key.partition(":")[2]: guess
        for guess in study.guesses
        if guess.key.startswith(f"{LABEL_MAP}:") and guess.key != f"{LABEL_MAP}:truth"
    }
    own = [source for source in maps if f"{model} ".startswith(f"{source} ")]
    if not own and len(maps) != 1:
        return {}
    guess = maps[max(own or maps, key=len)]
    return parse_map(guess.value or "", guess.parts, guess.among)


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
