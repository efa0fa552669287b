"""A plain list of COCO results, read as columns in about half the time that objects take."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import compute as pc
from pyarrow import json

from metrics_core.arrays import FloatArray, IntArray
from metricscope.readers.detections.text import content_of, head
from metricscope.readers.files import InputFile

_RESULT = pa.struct(
    {
        "image_id": pa.int64(),
        "category_id": pa.int64(),
        "bbox": pa.list_(pa.float64()),
        "score": pa.float64(),
    }
)


class Results(NamedTuple):
    """`image` and `label` are positions among the ids, which are in order of first appearance."""

    images: list[str]
    image: IntArray
    classes: list[str]
    label: IntArray
    boxes: FloatArray
    scores: FloatArray


def plain_results(file: InputFile) -> Results | None:
    """None for a file with any other field or with any fault, which the full reader names."""
    if not head(file).lstrip().startswith("[") or (rows := _rows(file)) is None:
        return None
    image, label, bbox, score = columns = rows.flatten()
    if not len(rows) or any(column.null_count for column in columns):
        return None
    if not pc.all(pc.equal(pc.list_value_length(bbox), 4)).as_py():
        return None
    boxes, scores = np.array(bbox.flatten()).reshape(-1, 4), np.array(score)
    if not (np.isfinite(boxes).all() and np.isfinite(scores).all() and (boxes[:, 2:] >= 0).all()):
        return None
    return Results(*_numbered(image), *_numbered(label), boxes, scores)


def _rows(file: InputFile) -> pa.StructArray | None:
    """Arrow reads only objects, so the list goes inside one."""
    wrapped = b'{"rows":%b}' % content_of(file)
    whole = json.ReadOptions(use_threads=False, block_size=len(wrapped) + 1)
    strict = json.ParseOptions(
        pa.schema({"rows": pa.list_(_RESULT)}), unexpected_field_behavior="error"
    )
    try:
        table = json.read_json(pa.BufferReader(wrapped), whole, strict)
    except (pa.ArrowException, UnicodeError):
        return None
    return table["rows"][0].values if len(table) == 1 else None


def _numbered(ids: pa.Array) -> tuple[list[str], IntArray]:
    encoded = ids.dictionary_encode()
    return [*map(str, encoded.dictionary.to_pylist())], np.array(encoded.indices, dtype=np.int64)
