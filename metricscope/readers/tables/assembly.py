"""A label study from tables: ids, joins, the truth, the models, and the rest as metadata."""

import pandas as pd

from metricscope.errors import Guess, InputError
from metricscope.formatting import listed
from metricscope.readers.decoding import read_utf8
from metricscope.readers.inputs import Inputs
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading
from metricscope.readers.tables.copied_truth import drop_copied_truth, without_one_hot_truth
from metricscope.readers.tables.gaps import Scores, settle_gaps
from metricscope.readers.tables.ids import choose_ids
from metricscope.readers.tables.joining import item_names, join
from metricscope.readers.tables.long_form import split_models, widen
from metricscope.readers.tables.metadata import choose_text_column, typed_frame
from metricscope.readers.tables.offers import Offers
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.outputs import Output, Wanted
from metricscope.readers.tables.predictions import take_outputs
from metricscope.readers.tables.reconciling import reconcile
from metricscope.readers.tables.table import Table
from metricscope.readers.tables.truth import read_truth
from metricscope.study.labels.study import LabelStudy

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_label_study(inputs: Inputs, reading: Reading) -> LabelStudy:
    """With no file of truth, the first model's table holds it."""
    base, sources, metas = _joined_tables(inputs, reading)
    truth = read_truth(base, Offers(list(sources.values())), _class_names(inputs, reading), reading)
    wanted = Wanted(
        tuple(truth.marks),
        is_open=truth.others is not None,
        has_lists=truth.has_lists,
        aliases=truth.aliases,
        truth_name=truth.columns[0].name if len(truth.columns) == 1 else "",
        truth_file=base.file,
    )
    ids = item_names(base)
    models: dict[str, Scores] = {}
    for source, table in sources.items():
        if table is not base:
            drop_copied_truth(table, truth, not inputs.truth, reading)
        outputs = without_one_hot_truth(take_outputs(table, wanted, reading), truth)
        outputs.sort(key=lambda output: output.is_hard)
        for name, output in zip(
            _model_names(source, outputs, len(sources) > 1), outputs, strict=True
        ):
            while name in models:
                name += " (2)"
            models[name] = settle_gaps(output.scores, name, table, ids, reading, truth.marks)
            base.remove(output.columns)
    marks, scores = reconcile(truth, models, reading)
    _note_unscored_columns(base, reading)
    tables = dict.fromkeys([base, *metas, *sources.values()])
    meta = typed_frame(tables, len(base), reading)
    return LabelStudy(
        ids=pd.Index(ids.to_pandas()),
        labels=tuple(marks),
        models=tuple(scores),
        meta=meta,
        truth=marks,
        scores=scores,
        text_column=choose_text_column(meta, reading),
    )


def _joined_tables(inputs: Inputs, reading: Reading) -> tuple[Table, dict[str, Table], list[Table]]:
    """The truth's table, each source of predictions and any metadata, all with the same rows."""
    truths = [open_tables(inputs.truth, reading, "truth")] if inputs.truth else []
    opened = [open_tables(files, reading, name) for name, files in inputs.predictions.items()]
    metas = [open_tables(inputs.meta, reading, "meta")] if inputs.meta else []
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
    return base, sources, metas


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


def _note_unscored_columns(table: Table, reading: Reading) -> None:
    if unscored := [column.name for column in table if column.is_yes_no]:
        reading.note(
            f"{table.file}: these yes/no columns were kept as metadata, as no scores are named "
            f"after them: {listed(unscored, 20)}."
        )
