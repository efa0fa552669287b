"""A label study from tables: ids, joins, the truth, the models, and the rest as metadata."""

import shlex
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from metrics_core.arrays import IntArray
from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.decoding import read_utf8
from metricscope.readers.inputs import Inputs
from metricscope.readers.mapping import LABEL_MAP, map_text
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.copied_truth import (
    drop_copied_truth,
    dropped_positives,
    without_one_hot_truth,
)
from metricscope.readers.tables.gaps import Scores, settle_gaps
from metricscope.readers.tables.ids import choose_ids, repeated_ids
from metricscope.readers.tables.joining import item_names, join
from metricscope.readers.tables.long_form import split_models, widen
from metricscope.readers.tables.metadata import choose_text_column, typed_frame
from metricscope.readers.tables.offers import Offers
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.outputs import Output, Wanted
from metricscope.readers.tables.predictions import take_outputs
from metricscope.readers.tables.previews import Previews, origin, truth_names
from metricscope.readers.tables.reconciling import reconcile
from metricscope.readers.tables.relabelling import has_map, shared_map_is_for, without_shared_map
from metricscope.readers.tables.table import Table
from metricscope.readers.tables.trials import check_labels, check_truth
from metricscope.readers.tables.truth import Truth, read_truth, with_positive_class
from metricscope.readers.tables.truth_columns import is_generic
from metricscope.study.labels.study import LabelStudy

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_label_study(inputs: Inputs, reading: Reading) -> LabelStudy:
    """With no file of truth, the first model's table holds it."""
    base, sources, metas, previews = _joined_tables(inputs, reading)
    names = _class_names(inputs, reading)
    offers = Offers(list(sources.values()), reading)
    written = read_truth(base, offers, names, reading)
    truth = with_positive_class(written, reading)
    previews.mark_truth(base, truth, reading)
    truth_columns = truth_names(base, truth, reading)
    reading.origins["truth"] = origin(truth_columns, base.file)
    wanted = Wanted(
        tuple(written.marks),
        is_open=truth.others is not None,
        has_lists=truth.has_lists,
        aliases=truth.aliases,
        truth_name=truth.columns[0].name if len(truth.columns) == 1 else "",
        truth_file=base.file,
        is_choice=truth.is_choice,
        is_flipped=truth is not written,
        names=tuple(names),
        room=offers.cells,
    )
    del offers  # It would keep the text of every column that has been read.
    ids, id_numbers = item_names(base), repeated_ids(base, reading)
    units = _units(id_numbers, [base, *metas], reading)
    models: dict[str, Scores] = {}
    for source, table in sources.items():
        if table is not base:
            drop_copied_truth(table, truth, not inputs.truth, reading)
        outputs = _checked_outputs(table, truth, wanted, units, reading)
        for name, output in zip(
            _model_names(source, outputs, len(sources) > 1), outputs, strict=True
        ):
            while name in models:
                name += " (2)"
            models[name] = settle_gaps(output.scores, name, table, ids, reading, truth.marks)
            base.remove(output.columns)
            previews.mark_model(table, name, output)
            columns = [column.name for column in output.columns]
            reading.origins[f"pred:{name}"] = origin(columns, table.file)
    dropped = dropped_positives(sources.values(), truth, truth_columns[0], wanted.is_flipped)
    marks, scores = reconcile(truth, models, dropped, reading)
    check_truth(base, truth, marks, scores, units, reading)
    _note_leftovers(base, truth, sources.values(), reading)
    tables = dict.fromkeys([base, *metas, *sources.values()])
    meta = typed_frame(tables, len(base), reading)
    text_column = choose_text_column(meta, reading)
    previews.finish(tables, text_column, reading)
    return LabelStudy(
        ids=pd.Index(ids.to_pandas()),
        labels=tuple(marks),
        models=tuple(scores),
        meta=meta,
        truth=marks,
        scores=scores,
        text_column=text_column,
        id_numbers=id_numbers,
        dropped_positives=dropped,
    )


def _checked_outputs(
    table: Table, truth: Truth, wanted: Wanted, units: IntArray | None, reading: Reading
) -> list[Output]:
    """The table's models, those with scores first."""
    if truth.is_named_by_order and shared_map_is_for(reading, truth.aliases):
        reading = without_shared_map(reading)
    wanted = replace(wanted, source=table.source, has_map=has_map(reading, table.source))
    read = take_outputs(table, wanted, reading)
    outputs = without_one_hot_truth(read.outputs, truth)
    check_labels(replace(read, outputs=outputs), table, truth, units, reading)
    return sorted(outputs, key=lambda output: output.is_hard)


def _units(ids: IntArray | None, tables: list[Table], reading: Reading) -> IntArray | None:
    """What a check of the reading may take to be independent."""
    name = reading.choices.get("group")
    column = next((each for table in tables if name and (each := table.find(name))), None)
    return ids if column is None else column.coded[1].astype(np.int64)


def _joined_tables(
    inputs: Inputs, reading: Reading
) -> tuple[Table, dict[str, Table], list[Table], Previews]:
    """The truth's table, each source of predictions and any metadata, all with the same rows."""
    truths = [open_tables(inputs.truth, reading, "truth")] if inputs.truth else []
    opened = [open_tables(files, reading, name) for name, files in inputs.predictions.items()]
    metas = [open_tables(inputs.meta, reading, "meta")] if inputs.meta else []
    previews = Previews([*truths, *opened, *metas])
    _refuse_boxes([*truths, *opened], reading)
    choose_ids([*truths, *opened, *metas], reading)
    sources = {}
    for table in opened:
        for name, part in split_models(table, reading).items():
            sources[name if name and len(opened) == 1 else f"{table.source} {name}".strip()] = part
    base, *others = [*truths, *sources.values()]
    widen(base, "truth-kind", not truths, reading)
    for table in others:
        widen(table, "pred-kind", False, reading)
    join(base, [*others, *metas], reading)
    return base, sources, metas, previews


def _refuse_boxes(tables: list[Table], reading: Reading) -> None:
    """Joined as labels, detections would be judged with no regard to where they are."""
    if len(tables) < 2 or reading.chosen("kind"):
        return
    if all(table.find(name) is not None for table in tables for name in _CORNERS):
        cause = f"holds boxes ({listed(_CORNERS)}), and boxes are not read from tables"
        fix = (
            "Export them as COCO, YOLO or Pascal VOC. "
            "If each row is an item to classify, set --kind to labels."
        )
        question = Guess("kind", "What the files hold", None, ("labels",), cause)
        raise InputError(tables[0].file, cause, fix, "", question)


def _class_names(inputs: Inputs, reading: Reading) -> list[str]:
    if not inputs.names:
        return []
    lines = composed(read_utf8(inputs.names[0], reading, "names").decode()).splitlines()
    return list(dict.fromkeys(line.strip() for line in lines if line.strip()))


def _model_names(source: str, outputs: list[Output], is_one_of_many: bool) -> list[str]:
    """A table's only scoring model takes the table's name; the others take their columns'."""
    soft = [output for output in outputs if not output.is_hard] or outputs
    prefix = f"{source} " if is_one_of_many else ""
    return [source if soft == [output] else prefix + output.name for output in outputs]


def _note_leftovers(table: Table, truth: Truth, sources: Iterable[Table], reading: Reading) -> None:
    """Yes/no columns beside scores that found no label are likely to be labels that were lost."""
    unscored = [column.name for column in table if column.is_yes_no]
    left = (column for source in sources for column in source)
    spare = [each.name for each in left if words.names_output(each.name) and each.has_fractions]
    if unscored:
        reading.note(
            f"{table.file}: these yes/no columns were kept as metadata, as no scores are named "
            f"after them: {listed(unscored, 20)}."
        )
    if spare:
        reading.note(
            f"These columns are named like scores, but were kept as metadata: {listed(spare, 20)}. "
            f"--score-column or --{LABEL_MAP} can take them."
        )
    is_particular = truth.others is None and not any(map(is_generic, truth.columns))
    if unscored and spare and is_particular and not reading.chosen("truth-column", table.source):
        reading.warn(
            f"{listed(unscored, 3)} and {listed(spare, 3)} were left out, as their names do not "
            f"match; --{LABEL_MAP} {shlex.quote(map_text({spare[0]: unscored[0]}))} pairs them."
        )
