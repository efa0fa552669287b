"""The most that will be read. Each limit is checked before the memory or disk is taken."""

import math
from collections.abc import Sequence

from metricscope.errors import InputError

GB = 1024**3
MAX_FILE_BYTES = 4 * GB
MAX_UNPACKED_BYTES = 20 * GB
# A compressed file may grow by this factor, or else up to this size.
MAX_INFLATION, ANY_INFLATION_BYTES = 500, 64 * 1024**2
MAX_BATCH_BYTES = 2 * GB
MAX_FILES = 500_000
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 32
MAX_PIXELS = MAX_VOXELS = 150_000_000
MAX_IMAGE_VALUES = 1_000_000_000
MAX_TABLE_CELLS = 1_000_000_000
# A table may outgrow its file by this factor, or else up to this many cells.
MAX_SPREAD, MAX_SPREAD_CELLS = 10, 50_000_000


def gigabytes(size: int) -> str:
    return f"{size / GB:,.1f}".removesuffix(".0") + " GB"


def check_file_size(file_name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            file_name,
            f"holds {gigabytes(size)}, over the limit of {gigabytes(MAX_FILE_BYTES)} for one file",
            "Use a sample of it, or a more compact format such as Parquet or PNG.",
        )


def check_file_count(file_name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(
            file_name,
            f"holds more than the limit of {MAX_FILES:,} files",
            "Give only the files to be evaluated, or a sample of them.",
        )


def check_pixels(file_name: str, width: int, height: int, planes: int = 1) -> None:
    """`planes` counts the channels or class maps that are held together."""
    pixels = int(width) * int(height)
    if pixels > MAX_PIXELS:
        cause = f"is {width:,} x {height:,} pixels, over the limit of {MAX_PIXELS:,} in one image"
    elif pixels * int(planes) > MAX_IMAGE_VALUES:
        cause = (
            f"has {planes:,} planes of {width:,} x {height:,} pixels, "
            f"over the limit of {MAX_IMAGE_VALUES:,} values in one image"
        )
    else:
        return
    raise InputError(file_name, cause, "Cut it into tiles or scale it down.")


def check_voxels(file_name: str, shape: Sequence[int], planes: int = 1) -> None:
    voxels, size = math.prod(map(int, shape)), " x ".join(f"{length:,}" for length in shape)
    if voxels > MAX_VOXELS:
        cause = f"is {size} voxels, over the limit of {MAX_VOXELS:,} in one volume"
    elif voxels * int(planes) > MAX_IMAGE_VALUES:
        cause = (
            f"has {planes:,} volumes of {size} voxels, "
            f"over the limit of {MAX_IMAGE_VALUES:,} values in one file"
        )
    else:
        return
    raise InputError(file_name, cause, "Crop it to the part that matters, or cut it into blocks.")


def check_batches(file_name: str, size: int) -> None:
    if size > MAX_BATCH_BYTES:
        cause = f"brings the images kept in batches over the limit of {MAX_BATCH_BYTES // GB} GB"
        raise InputError(file_name, cause, "Give each image a file of its own.")


def check_cells(file_name: str, rows: int, columns: int) -> None:
    if int(rows) * int(columns) > MAX_TABLE_CELLS:
        raise InputError(
            file_name,
            f"has {rows:,} rows and {columns:,} columns, "
            f"over the limit of {MAX_TABLE_CELLS:,} cells",
            "Use a sample of the rows, or fewer columns.",
        )


def check_dense(file_name: str, rows: int, labels: int, given: int | None = None) -> None:
    """Before a few values a row are spread over a cell for each row and label.

    `given` counts the values that the file holds; by default, one a row.
    """
    given = rows if given is None else given
    if int(rows) * int(labels) > max(MAX_SPREAD_CELLS, MAX_SPREAD * int(given)):
        raise InputError(
            file_name,
            f"would spread {given:,} values over {rows:,} rows and {labels:,} labels, "
            f"over the limit of {MAX_SPREAD_CELLS:,} cells in a table that is mostly empty",
            "Use a sample of the rows, or only the labels that matter.",
        )
    check_cells(file_name, rows, labels)
