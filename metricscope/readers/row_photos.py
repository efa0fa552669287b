"""The photos of an image classifier's rows, paired by id or by a column of file names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics_core.arrays import IntArray
from metricscope.formatting import listed, plural
from metricscope.readers.files import Files, InputFile
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.image_meta import as_names
from metricscope.readers.images.decode import read_photo
from metricscope.readers.images.pairing import pair_key, pair_names
from metricscope.readers.reading import Reading
from metricscope.readers.tables.table import NONE
from metricscope.study.base import Study

_BY_ID = "(id)"
_NAMES_TRIED = 2000


@dataclass(frozen=True, eq=False)
class RowPhotos:
    """`numbers` has each row's place in `files`, or -1. A photo is read when it is asked for."""

    files: tuple[InputFile, ...]
    numbers: IntArray

    def __call__(self, row: int) -> NDArray[np.uint8] | None:
        return None if self.numbers[row] < 0 else read_photo(self.files[self.numbers[row]])


def row_photos(given: Files, study: Study, reading: Reading) -> RowPhotos | None:
    files = {file.name: file for file in given if file.suffix in IMAGE_SUFFIXES}
    if not files:
        reading.note("The photos were not used: none of those files is an image.")
        return None
    columns = {str(name): cells for name, cells in study.meta.items() if cells.dtype.kind in "Oiu"}
    columns[_BY_ID] = pd.Series(study.ids)
    guess = _naming_column(columns, files)
    chosen = reading.choose(
        "photo-column",
        title="The column that names each row's photo",
        guess=guess,
        among=(NONE, *columns),
        why="no column holds their names" if guess == NONE else "it holds their names",
    )
    if chosen == NONE:
        reading.note(
            f"The photos were not used: no id or column names them, such as {listed(files, 3)}. "
            "Add a column of their file names, or set --photo-column."
        )
        return None
    names = as_names(columns[chosen])
    pairing = pair_names(names.dropna().unique(), files)
    place = {name: number for number, name in enumerate(files)}
    found = names.map({name: place[file] for name, file in pairing.pairs.items()})
    numbers = np.asarray(found.fillna(-1), dtype=np.int64)
    if (lacking := numbers < 0).any():
        rows = plural(int(lacking.sum()), "row")
        reading.note(f"There is no photo for {rows}: {listed(study.ids[lacking], 3)}.")
    if pairing.right_only:
        photos = plural(len(pairing.right_only), "photo")
        reading.note(f"No row names {photos}: {listed(pairing.right_only, 3)}.")
    if pairing.loose:
        name, file = next(iter(pairing.pairs.items()))
        reading.note(f"The photos were paired on part of each name: {name} is taken to be {file}.")
    return RowPhotos(tuple(files.values()), numbers) if pairing.pairs else None


def _naming_column(columns: Mapping[str, pd.Series], files: Mapping[str, InputFile]) -> str:
    """The one that names the most photos; on a tie, a column of text before the ids."""
    stems, named = {pair_key(name).lstrip("0") for name in files}, {NONE: 0}
    for column, values in columns.items():
        # Counts and class numbers would match numbered photos by chance.
        if column != _BY_ID and values.dtype.kind != "O":
            continue
        names = as_names(values.dropna().drop_duplicates().head(_NAMES_TRIED)).tolist()
        # Rows that are numbered from 1 would each get the next one's photo.
        if column == _BY_ID and names[:2] == ["1", "2"] and "" in stems:
            continue
        named[column] = len(pair_names(names, files).pairs)
    return max(named, key=named.__getitem__)
