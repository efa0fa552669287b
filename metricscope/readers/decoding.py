"""What every reader needs to make sense of bytes: text encodings and NPY headers."""

import codecs
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def marked_encoding(content: bytes) -> str | None:
    """UTF-16 or UTF-32, if a byte-order mark says so."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if content.startswith(mark)), None)


def decoded(content: bytes) -> str:
    """UTF-8, or what a byte-order mark or zero bytes show, or else Windows' western encoding."""
    if encoding := marked_encoding(content):
        return content.decode(encoding, errors="replace")
    if (zero := content.find(b"\0", 0, 2)) >= 0:
        return content.decode("utf-16-le" if zero else "utf-16-be", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


def npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the values are stored column by column, and their type."""
    is_old = npy.read_magic(stream) == (1, 0)
    return (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(stream)
