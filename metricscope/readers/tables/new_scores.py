"""New scores for a decision's labels, with no truth and no study."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from metrics_core.arrays import BoolArray, FloatArray
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.files import Files
from metricscope.readers.mapping import LABEL_MAP
from metricscope.readers.reading import Reading
from metricscope.readers.tables.gaps import LEAVE_OUT, LOWEST, MISSING
from metricscope.readers.tables.ids import choose_ids
from metricscope.readers.tables.joining import item_names
from metricscope.readers.tables.label_cells import Spellings
from metricscope.readers.tables.long_form import split_models, widen
from metricscope.readers.tables.metadata import typed_frame
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.outputs import Output
from metricscope.readers.tables.parts import table_files
from metricscope.readers.tables.scoring import LIVE, Scoring
from metricscope.readers.tables.streaming import is_packed_text, stream_table
from metricscope.readers.tables.table import INDEX, NONE, Table


@dataclass(frozen=True, eq=False)
class NewScores:
    """`scores` has every label: NaN where one is left out, and -inf where it ranks lowest.

    Rows with no id are numbered from 1. `rest` holds the table's other columns.
    """

    ids: pa.ChunkedArray
    scores: Mapping[str, FloatArray]
    rest: Table

    def __len__(self) -> int:
        return len(self.ids)

    def meta(self, reading: Reading) -> pd.DataFrame:
        return typed_frame([self.rest], len(self), reading)


def read_new_scores(files: Files, scoring: Scoring, reading: Reading) -> NewScores:
    """`reading` is from `live_reading`. A label that the files lack is an error."""
    table = open_tables(files, reading, LIVE)
    _choose_ids(table, scoring, reading)
    table = _one_row_each(table, scoring, reading)
    scores = _checked(_output(table, scoring, reading), table, scoring, reading)
    return NewScores(item_names(table), scores, table)


def stream_new_scores(
    files: Files, scoring: Scoring, reading: Reading, whole: Callable[[], Files]
) -> Iterator[NewScores]:
    """The same in blocks. A table that gives an item several rows is read at once from `whole`."""
    parts = files if all(map(is_packed_text, files)) else table_files(files)
    blocks = chain.from_iterable(stream_table(part, reading, LIVE) for part in parts)
    first = list(islice(blocks, 2))
    if len(first) == 1 or _is_long(first[0][0], scoring, reading):
        yield read_new_scores(whole(), scoring, reading)
        return
    done, layout = 0, None
    for table, start in chain((first.pop(0) for _ in range(2)), blocks):
        _choose_ids(table, scoring, reading)
        # The first block's id column is that of them all.
        _name_ids(NONE if table.id is None else table.id.name, reading)
        output = _output(table, scoring, reading)
        if (layout := layout or _layout(output, reading)) != _layout(output, reading):
            cause = "holds its scores in another way than the rows before it"
            fix = f"Set --score-column or --{LABEL_MAP}, or split the file there."
            raise InputError(table.file, cause, fix, f"from row {start}")
        scores = _checked(output, table, scoring, reading)
        own = np.flatnonzero(table.rows >= start)
        table.keep_rows(own)
        ids = item_names(table, done + 1)
        yield NewScores(ids, {label: values[own] for label, values in scores.items()}, table)
        done += len(own)


def _choose_ids(table: Table, scoring: Scoring, reading: Reading) -> None:
    if scoring.id_column in table.columns and not reading.chosen("id-column", LIVE):
        _name_ids(scoring.id_column, reading)
    choose_ids([table], reading)


def _name_ids(column: str, reading: Reading) -> None:
    reading.choices = {**reading.choices, f"id-column:{LIVE}": column}


def _layout(output: Output, reading: Reading) -> object:
    """A score is turned round as 1 - x or as -x by its range, and a note says which."""
    turnings = {note.rpartition(": ")[2] for note in reading.notes if " minus " in note}
    return output.kind, sorted(column.name for column in output.columns), turnings


def _is_long(table: Table, scoring: Scoring, reading: Reading) -> bool:
    trial, copy = Reading(reading.choices), replace(table, columns=dict(table.columns), spread={})
    _choose_ids(copy, scoring, trial)
    copy = _one_row_each(copy, scoring, trial)
    if copy.spread or copy.model_column:
        return True
    # Sorted by label, a long table starts like one that gives each row's top class.
    repeats = copy.id is not None and not copy.id.is_unique
    find = Spellings(scoring.labels, {}).find
    naming = (each.coded[0] for each in copy if not each.has_fractions and each is not copy.id)
    return any((len(cells) == 1 or repeats) and all(map(find, cells)) for cells in naming if cells)


def _one_row_each(table: Table, scoring: Scoring, reading: Reading) -> Table:
    models = split_models(table, reading)
    if "" not in models and scoring.model not in models:
        cause = f"holds the models {listed(models)}, and not {scoring.model}"
        raise InputError(table.file, cause, f"Give only the rows of {scoring.model}.")
    table = models.get(scoring.model, table)
    widen(table, "pred-kind", False, reading)
    return table


def _output(table: Table, scoring: Scoring, reading: Reading) -> Output:
    names = [name for name in table.columns if name != INDEX]
    output = scoring.take(table, reading) or Output("", {}, [])
    # A file of each row's likeliest labels need not name them all.
    is_sparse = output.kind == "long" or not set(output.parts.values()) <= set(names)
    may_lack = is_sparse and reading.chosen(MISSING, LIVE) == LOWEST
    lacking = [label for label in scoring.labels if label not in output.scores]
    if lacking and not may_lack:
        raise InputError(
            table.file,
            f"has no scores for {listed(lacking, 20)}, which the decision is about",
            f"Name a column after each label, or set --score-column or --{LABEL_MAP}. "
            f"Its columns are: {listed(names, 20)}.",
        )
    if scoring.is_lost(output, reading):
        cause = (
            f"has {listed(output.parts.values())}, but the decision was made on "
            f"{listed(scoring.columns)}, turned round"
        )
        fix = f"Use the same names, or say what each stands for with --{LABEL_MAP}."
        raise InputError(table.file, cause, fix)
    if scoring.is_unplaced(output, reading):
        cause = f"scores two numbered classes, and nothing says which is {scoring.labels[0]}"
        raise InputError(table.file, cause, "Name its column with --score-column.")
    absent = np.full(len(table), np.nan)
    return replace(
        output, scores={name: output.scores.get(name, absent) for name in scoring.labels}
    )


def _checked(
    output: Output, table: Table, scoring: Scoring, reading: Reading
) -> dict[str, FloatArray]:
    def place(label: str, rows: BoolArray) -> str:
        return f"row {table.rows[np.argmax(rows)]}, {output.parts.get(label, label)}"

    scores = dict(output.scores)
    for label, values in scores.items():
        if scoring.bounded and (outside := (values < 0) | (values > 1)).any():
            cause = f"{values[outside][0]:g} is not from 0 to 1, as the decision's scores were"
            fix = "Give scores on the same scale, or make the decision again on these."
            raise InputError(table.file, cause, fix, place(label, outside))
        if not (blank := np.isnan(values)).any():
            continue
        rule = reading.chosen(MISSING, LIVE)
        if rule not in (LEAVE_OUT, LOWEST):
            fix = (
                f"Use --{MISSING} '{LOWEST}' if missing scores were low, "
                f"or --{MISSING} '{LEAVE_OUT}' to decide nothing about them."
            )
            title = f"What to do with missing scores in {table.file}"
            question = Guess(f"{MISSING}:{LIVE}", title, None, (LEAVE_OUT, LOWEST))
            raise InputError(table.file, "has no score", fix, place(label, blank), question)
        reading.note(f"Missing scores were {'left out' if rule == LEAVE_OUT else 'ranked lowest'}.")
        if rule == LOWEST:
            scores[label] = np.where(blank, -np.inf, values)
    return scores
