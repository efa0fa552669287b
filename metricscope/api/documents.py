"""Masks, COCO and class names in memory, as the bytes of the files that hold such things."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from numpy.lib import format as npy

from metricscope.api.values import Images
from metricscope.errors import InputError
from metricscope.readers.files import Files, InputFile
from metricscope.readers.images.arrays import check_numeric


def places(count: int) -> list[str]:
    """The names of images that have none, which sort in their order."""
    return [str(place).zfill(len(str(count - 1))) for place in range(count)]


def image_files(images: Images, source: str) -> Files:
    files = []
    for name, array in zip(images.names or places(len(images.arrays)), images.arrays, strict=True):
        check_numeric(f"{source}, image {name}", array.dtype)
        if np.ma.is_masked(array):
            fix = "Fill them in, and leave them out with --valid."
            raise InputError(source, "has masked pixels", fix, f"image {name}")
        stream, plain = io.BytesIO(), np.ma.getdata(array)
        # The spare axis tells the readers that a lone array is no table.
        npy.write_array(stream, plain[None] if plain.ndim == 2 else plain, allow_pickle=False)
        files.append(InputFile(f"{name}.npy", stream.getvalue()))
    return tuple(sorted(files, key=lambda file: file.name))


def json_file(content: Any, source: str) -> InputFile:
    """Every number comes back as it was: a float32 is written as the double that equals it."""
    try:
        text = orjson.dumps(content, default=_plain, option=orjson.OPT_NON_STR_KEYS)
        if b"null" in text:  # It may stand for a NaN, which the readers must see.
            text = json.dumps(content, default=_plain).encode()
    except TypeError as error:
        cause = f"holds something that JSON cannot ({error})"
        raise InputError(source, cause, "Use numbers, text, lists and dicts.") from error
    return InputFile(f"{source.replace('/', ' ')}.json", text)


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):  # The counts of pycocotools' run lengths.
        return value.decode()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(type(value).__name__)


def names_file(names: Any) -> InputFile:
    """From a list in the order of the class numbers, or a dict by number."""
    if isinstance(names, Mapping):
        if set(names) != set(range(len(names))):
            content = {"names": {str(number): str(name) for number, name in names.items()}}
            return InputFile("names.yaml", orjson.dumps(content))
        names = [names[number] for number in range(len(names))]
    lines = [str(name) for name in names]
    if any(len(line.strip().splitlines()) != 1 for line in lines) or len(set(lines)) < len(lines):
        cause = "has a name that is blank, repeated or of several lines"
        raise InputError("--names", cause, "Give each class a name of its own.")
    return InputFile("names.txt", "\n".join(lines).encode())
