"""Annotation files as text, whatever their encoding."""

import io
import json
from typing import Any

import orjson

from metricscope.errors import InputError
from metricscope.readers.decoding import decoded, first_bytes
from metricscope.readers.files import InputFile
from metricscope.readers.limits import GB, gigabytes
from metricscope.readers.normal_form import composed

MAX_ANNOTATION_BYTES = GB


def content_of(file: InputFile) -> bytes:
    """Parsed annotations take about ten times the memory of their file, hence a lower limit."""
    with file.open() as stream:
        if (size := stream.seek(0, io.SEEK_END)) > MAX_ANNOTATION_BYTES:
            limit = gigabytes(MAX_ANNOTATION_BYTES)
            cause = f"holds {gigabytes(size)}, over the limit of {limit} for an annotation file"
            raise InputError(file.name, cause, "Use fewer images, or drop the lowest confidences.")
        stream.seek(0)
        return stream.read()


def text_of(file: InputFile) -> str:
    return decoded(content_of(file), file.encoding)


def head(file: InputFile, size: int = 65_536) -> str:
    """The start of a file; nothing if it cannot be opened."""
    return decoded(first_bytes(file, size), file.encoding)


def read_json(file: InputFile) -> Any:
    content = content_of(file)
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        return _read_loose_json(file.name, decoded(content, file.encoding))


def _read_loose_json(name: str, text: str) -> Any:
    """Other encodings, and the NaN that Python writes."""
    fix = "Export it again; it may have been cut short."
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair cannot be shown.
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(name, f"is not valid JSON ({error.msg})", fix, place) from error
    except (RecursionError, ValueError) as error:
        raise InputError(name, "is not JSON that can be read", fix) from error
    return value


def as_name(value: Any, what: str) -> str:
    """An id or a name as text, so that 7, 7.0 and "7" agree."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int) or not (name := str(value).strip()):
        raise ValueError(f"{what} is {'missing' if value in (None, '') else f'{value!r:.60}'}")
    return composed(name)
