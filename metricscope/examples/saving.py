"""Generated tables and images, as the files that a user would upload."""

import io

import pandas as pd
from PIL import Image

from metricscope.readers.files import Files, InputFile


def mail_table(name: str, table: pd.DataFrame) -> Files:
    rows = table.set_axis([f"mail-{number:04}" for number in range(1, len(table) + 1)])
    return (InputFile(name, rows.to_csv(index_label="id", float_format="%.6g").encode()),)


def image_file(name: str, image: Image.Image) -> InputFile:
    """A JPEG or a PNG, as the name says."""
    stream = io.BytesIO()
    if name.endswith(".jpg"):
        image.save(stream, "JPEG", quality=90)
    else:
        image.save(stream, "PNG", compress_level=1)
    return InputFile(name, stream.getvalue())
