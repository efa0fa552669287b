"""Tables of labels, scores and metadata.

`opening` turns any format into a `Table` of `Column`s. `assembly` then finds the ids, joins the
tables, and takes out the `truth` and the `predictions`; what remains is `metadata`.
"""

import pandas as pd

from metricscope.readers.files import Files, InputFile
from metricscope.readers.reading import Reading
from metricscope.readers.tables.assembly import read_label_study
from metricscope.readers.tables.live import read_live
from metricscope.readers.tables.metadata import typed_frame
from metricscope.readers.tables.opening import open_table, open_tables

__all__ = ["read_label_study", "read_live", "read_meta", "read_table"]


def read_table(file: InputFile, reading: Reading, source: str) -> pd.DataFrame:
    """The cells of a table, as text where the format has no types; a blank is missing."""
    table = open_table(file, reading, source)
    return pd.DataFrame({column.name: column.cells.to_pandas() for column in table})


def read_meta(files: Files, reading: Reading) -> pd.DataFrame:
    """A table with its columns typed as numbers, timestamps or text."""
    table = open_tables(files, reading, "meta")
    return typed_frame([table], len(table), reading)
