"""A table of metadata, joined to images by name."""

from collections.abc import Sequence

import pandas as pd

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.readers.files import Files
from metricscope.readers.images.pairing import pair_names
from metricscope.readers.reading import Reading
from metricscope.readers.tables import read_meta
from metricscope.readers.tables.previews import METADATA, preview

_NAME_WORDS = ("file", "image", "name", "path", "id")


def join_image_meta(
    files: Files, images: pd.Index, own: pd.DataFrame, reading: Reading
) -> pd.DataFrame:
    """A row for each image: the columns it already has in `own`, then the table's."""
    table, file = read_meta(files, reading), listed(file.name for file in files)
    ids = [str(image) for image in images]
    column = reading.choose(
        "id-column",
        source="meta",
        title="The metadata column that names the image",
        guess=(guess := name_column(table, ids)),
        among=tuple(table.columns),
        why="its values are the images' names"
        if guess
        else f"no column holds the images' names, such as {listed(ids, 3)}",
        file=file,
    )
    head = {name: as_names(table[name].head()).fillna("").tolist() for name in table.columns}
    roles = dict.fromkeys(head, METADATA) | {column: "Image name"}
    reading.previews.append(preview(file, head, roles))
    names = as_names(table[column])
    pairing = pair_names(ids, names.dropna())
    if not pairing.pairs:
        raise InputError(
            file,
            f"names none of the images, such as {listed(ids, 3)}",
            "Set --id-column meta=COLUMN to the column of file names.",
            f"column {column}",
        )
    rows = _one_row_each(table.drop(columns=column), names, file, reading)
    for what, which in (
        ("has no row for {}, whose metadata is blank", pairing.left_only),
        ("names {} that the truth lacks", pairing.right_only),
    ):
        if which:
            reading.note(f"{file} {what.format(plural(len(which), 'image'))}: {listed(which)}.")
    if pairing.loose:
        image, name = next(iter(pairing.pairs.items()))
        reading.note(f"{file} was joined on part of each name: {name} is taken to be {image}.")
    joined = rows.reindex([pairing.pairs.get(image) for image in ids])
    if replaced := [name for name in own if name in joined]:
        reading.note(f"{file} replaces the metadata found with the truth: {listed(replaced)}.")
    kept = own.drop(columns=replaced).reset_index(drop=True)
    return pd.concat([kept, joined.reset_index(drop=True)], axis=1)


def as_names(column: pd.Series) -> pd.Series:
    """Whole numbers lose the `.0` that a blank in their column gave them."""
    return column.convert_dtypes().astype("string").astype(object)


def name_column(table: pd.DataFrame, ids: Sequence[str]) -> str | None:
    """The column that names the most images; on a tie, one with a heading such as `file`."""
    headed = [name for name in table.columns if any(w in name.lower() for w in _NAME_WORDS)]
    best, most = None, 0
    for column in dict.fromkeys([*headed, *table.columns]):
        values = as_names(table[column]).dropna().unique()
        named = len(pair_names(ids, values).pairs)
        # A column of measurements can match a few numbered images by chance.
        by_chance = column not in headed and table[column].dtype.kind in "iuf" and named < len(ids)
        if named > most and not by_chance:
            best, most = column, named
        if most == len(ids):
            break
    return best


def _one_row_each(
    rows: pd.DataFrame, names: pd.Series, file: str, reading: Reading
) -> pd.DataFrame:
    if blank := int(names.isna().sum()):
        reading.note(f"{file}: left out {plural(blank, 'row')} with no image name.")
    rows = rows[names.notna()].set_axis(pd.Index(names.dropna()))
    repeated = rows.index[rows.index.duplicated()].unique()
    if len(repeated):
        reading.note(
            f"{file} has several rows for {plural(len(repeated), 'image')}, "
            f"and the first of each was used: {listed(repeated)}."
        )
    return rows[~rows.index.duplicated()]
