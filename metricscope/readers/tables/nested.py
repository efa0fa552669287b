"""Cells that hold a score for each label: vectors, Spark's vectors, and lists of scored labels."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metricscope.errors import InputError
from metricscope.readers.decoding import python_literal
from metricscope.readers.limits import check_dense
from metricscope.readers.tables import words
from metricscope.readers.tables.typed_formats import check_width

Named = Iterator[tuple[str, pa.ChunkedArray]]

_VECTOR = re.compile(r"\[[-+\d.e,\s]+\]")
_SCORED_LABELS = re.compile(r"""\[\{["'](label|score)["']:.*\}\]""", re.DOTALL)
_SPARK_FIELDS = {"type", "size", "indices", "values"}


def parsed_lists(name: str, text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """What pandas writes for a column of arrays, `[0.1 0.9]`, or of lists of scored labels."""
    first = (text[0].as_py() if len(text) else None) or ""
    try:
        if _SCORED_LABELS.fullmatch(first):
            cells = [cell and python_literal(cell) for cell in text.to_pylist()]
            lists = pa.chunked_array([pa.array(cells)])
            return lists if _holds_scored_labels(lists.type) else None
        if not words.has(name, words.ROLE) or not _VECTOR.fullmatch(first):
            return None
        parts = pc.split_pattern_regex(pc.utf8_trim(text, "[] \n"), r"[,\s]+")
        vectors = parts.cast(pa.list_(pa.float64()))
    except (pa.ArrowException, ValueError, SyntaxError):
        return None
    return vectors if _vector_length(name, vectors) else None


def list_columns(name: str, cells: pa.ChunkedArray, file: str) -> Named | None:
    """A column for each place or label in these lists; None if they hold something else."""
    if _holds_scored_labels(cells.type):
        return _by_label(name, cells, file)
    if length := _vector_length(name, cells):
        check_width(file, length)
        return ((f"{name}.{at}", pc.list_element(cells, at)) for at in range(length))
    return None


def _vector_length(name: str, cells: pa.ChunkedArray) -> int:
    """The length of lists that hold a score or a 0/1 for each label; 0 for any other lists."""
    if not words.has(name, words.ROLE) or not hasattr(cells.type, "value_type"):
        return 0
    kind = cells.type.value_type
    if not (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
        return 0
    lengths = pc.unique(pc.list_value_length(cells).drop_null()).to_pylist()
    values = pc.list_flatten(cells).to_numpy()
    is_class_numbers = (np.floor(values) == values).all() and values.max(initial=0) > 1
    return lengths[0] if len(lengths) == 1 and lengths[0] > 1 and not is_class_numbers else 0


def _holds_scored_labels(kind: pa.DataType) -> bool:
    return _score_field(kind) is not None


def _score_field(kind: pa.DataType) -> str | None:
    """In lists of a `label` and its `score`, `prob` or the like, the name of the second."""
    inner = getattr(kind, "value_type", pa.null())
    if not pa.types.is_struct(inner) or len(inner.names) != 2 or "label" not in inner.names:
        return None
    return next((name for name in inner.names if words.only(name, words.SCORE)), None)


def _by_label(name: str, cells: pa.ChunkedArray, file: str) -> Named:
    """As a Hugging Face pipeline gives them: each row's labels, in the order of their scores."""
    lists = cells.combine_chunks()
    rows, pairs = pc.list_parent_indices(lists).to_numpy(), pc.list_flatten(lists)
    fields = "label", _score_field(cells.type)
    labels, scores = (pc.struct_field(pairs, field) for field in fields)
    prefix = "" if words.only(name, words.ROLE) else f"{name} "
    if np.array_equal(rows, np.arange(len(lists))):
        yield f"{prefix}predicted", pa.chunked_array([labels])
        yield f"{prefix}score", pa.chunked_array([scores])
        return
    coded = pc.utf8_normalize(labels.cast(pa.string()), "NFC").dictionary_encode()
    names, codes = coded.dictionary.to_pylist(), coded.indices.fill_null(-1).to_numpy()
    check_width(file, len(names))
    check_dense(file, len(lists), len(names), len(rows))
    order = np.argsort(codes, kind="stable")
    ends = np.searchsorted(codes[order], np.arange(len(names) + 1))
    for code in sorted(range(len(names)), key=lambda code: words.natural_order(names[code])):
        own = order[ends[code] : ends[code + 1]]
        if len(twice := np.flatnonzero(np.diff(rows[own]) == 0)):
            cause, place = f"scores {names[code]} twice", f"row {rows[own[twice[0]]] + 1}"
            raise InputError(file, cause, "Give each item one score for each label.", place)
        places = np.full(len(lists), -1)
        places[rows[own]] = own
        column = scores.take(pa.array(places, mask=places < 0))
        yield f"{prefix}score.{names[code]}", pa.chunked_array([column])


def is_spark_vector(fields: Collection[str]) -> bool:
    """JSON leaves out the fields that a dense one does not use."""
    return set(fields) in (_SPARK_FIELDS, {"type", "values"})


def spark_columns(name: str, cells: pa.ChunkedArray, file: str) -> Named:
    """A sparse vector has the `indices` of its values, and 0 elsewhere."""
    vectors = cells.combine_chunks()
    lists = pc.struct_field(vectors, "values")
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    rows = np.repeat(np.arange(len(lists)), lengths)
    places = np.arange(len(rows)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    is_sparse = pc.equal(pc.struct_field(vectors, "type"), 0).fill_null(False)
    width = int(lengths.max(initial=0))
    if pc.any(is_sparse).as_py():
        sparse = vectors.filter(is_sparse)
        indices = pc.list_flatten(pc.struct_field(sparse, "indices")).to_numpy(False)
        places[is_sparse.to_numpy(False)[rows]] = indices
        width = max(width, pc.max(pc.struct_field(sparse, "size")).as_py())
    check_width(file, width)
    check_dense(file, len(lists), width, len(rows))
    dense = np.zeros((width, len(lists)))
    dense[places, rows] = pc.list_flatten(lists).to_numpy(False)
    blank = lists.is_null().to_numpy(False)
    for at, values in enumerate(dense):
        yield f"{name}.{at}", pa.chunked_array([pa.array(values, mask=blank)])
