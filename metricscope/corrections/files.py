"""The corrections file, and the truth with the corrections made."""

import numpy as np
import pandas as pd

from metricscope.errors import InputError
from metricscope.exports import from_text
from metricscope.formatting import listed
from metricscope.project.corrections import (
    WHOLE,
    Correction,
    Corrections,
    correction,
    in_force,
    item_names,
    places,
)
from metricscope.readers.files import Files
from metricscope.readers.reading import Reading
from metricscope.readers.tables import words
from metricscope.readers.tables.column import Column
from metricscope.readers.tables.opening import open_tables
from metricscope.readers.tables.table import Table
from metricscope.study.base import Study

_OF_ROWS = {True: "yes", False: "no", None: "unknown"}
_OF_IMAGES = {True: "keep", None: "leave out"}
_UNKNOWN = dict.fromkeys([*words.MISSING, ""])
_ROW_WORDS = _UNKNOWN | dict.fromkeys(words.YES, True) | dict.fromkeys(words.NO, False)
_IMAGE_WORDS = _UNKNOWN | {word: truth for truth, word in _OF_IMAGES.items()}


def read_corrections(files: Files, study: Study) -> dict[tuple[str, str], Correction]:
    table = open_tables(files, Reading(), "corrections")
    ids, truths = _column(table, "id"), _column(table, "truth")
    names, found = item_names(study), dict[tuple[str, str], Correction]()
    rows = zip(_items(ids, study), _labels(table, study), _truths(truths, study), strict=True)
    for position, (item, label, truth) in enumerate(rows):
        made = correction(study, label, truth)
        if found.setdefault((str(names[item]), label), made) != made:
            raise ids.error(position, "is corrected twice, in different ways", "Keep one of them.")
    return found


def _column(table: Table, name: str) -> Column:
    if (column := table.find(name)) is None:
        cause = f"has no column {name}, but {listed(table.columns)}"
        raise InputError(table.file, cause, "Name its columns id, label and truth.")
    return column


def _cells(column: Column) -> list[str]:
    return [from_text(cell or "") for cell in column.text.to_pylist()]


def _unpadded(name: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return name.lstrip("0") or "0" if name.isdecimal() else name


def _items(ids: Column, study: Study) -> list[int]:
    given = _cells(ids)
    items = places(study, given)
    if min(items) >= 0:
        return items
    alike: dict[str, list[int]] = {}
    for item, name in enumerate(study.ids):
        alike.setdefault(_unpadded(str(name)), []).append(item)
    for position in np.flatnonzero(np.array(items) < 0).tolist():
        found = alike.get(_unpadded(given[position]), [])
        if len(found) > 1:
            fix = f"Say which: {listed(item_names(study)[found], 3)}."
            raise ids.error(position, f"is the id of {len(found):,} rows", fix)
        if not found:
            fix = f"Use ids such as {listed(study.ids[:3])}, or remove that line."
            raise ids.error(position, f"is the id of no {study.nouns.item} in the data", fix)
        items[position] = found[0]
    return items


def _labels(table: Table, study: Study) -> list[str]:
    if not study.of_rows:
        return [WHOLE] * len(table)
    if len(study.labels) == 1 and table.find("label") is None:
        return [study.labels[0]] * len(table)
    column, known = _column(table, "label"), set(study.labels)
    labels = _cells(column)
    for position, label in enumerate(labels):
        if label not in known:
            fix = f"Use one of: {listed(study.labels, 20)}."
            raise column.error(position, "is not a label of the data", fix)
    return labels


def _truths(column: Column, study: Study) -> list[bool | None]:
    meanings, usual = (_ROW_WORDS, _OF_ROWS) if study.of_rows else (_IMAGE_WORDS, _OF_IMAGES)
    said = [words.plain(cell).removesuffix(".0").removesuffix(",0") for cell in _cells(column)]
    for position, word in enumerate(said):
        if word not in meanings:
            raise column.error(position, "is not a truth", f"Use one of: {listed(usual.values())}.")
    return [meanings[word] for word in said]


def corrections_table(study: Study, corrections: Corrections) -> pd.DataFrame:
    """Those in force, and what was confirmed."""
    names, spelt = item_names(study), _OF_ROWS if study.of_rows else _OF_IMAGES
    made = sorted(in_force(study, corrections).items())
    rows = [(names[item], label, spelt[each.truth]) for (item, label), each in made]
    return pd.DataFrame(rows, columns=["id", "label", "truth"])


def truth_table(study: Study) -> pd.DataFrame:
    """Of rows: the id, the metadata, and 1, 0 or a blank for each label."""
    model, meta = study.models[0], study.meta.reset_index(drop=True)
    truths = {
        label: pd.Series(study.presence(model, label, "objects")).astype("Int8")
        for label in study.labels
    }
    return pd.concat([pd.DataFrame({"id": study.ids}), meta, pd.DataFrame(truths)], axis=1)
