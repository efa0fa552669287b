"""What every reader needs to make sense of bytes: text in any common encoding, literals and NPY."""

import ast
import codecs
import io
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, BinaryIO, TextIO, TypeVar

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.files import Files, InputFile
from metricscope.readers.formats import suffixes
from metricscope.readers.normal_form import composed
from metricscope.readers.reading import Reading

T = TypeVar("T")
_PARSER_RETRIES = 5
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UTF8, _WESTERN = "utf-8", "cp1252"
_LEGACY = (_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932")
_ENCODINGS = (*_LEGACY, "gb18030", "cp949", "cp950", "mac-roman", "cp850", "latin-1")
_UNICODE = (_UTF8, "utf-16-le", "utf-16-be")
_UNLIKE_WESTERN = re.compile(rb"[\xa1-\xff]{4}|[\x81-\x83\x86-\x89\x8b\x8d\x8f\x90\x98\x9b\x9d]")
_SAMPLE_BYTES = 200_000
_SAMPLED_FILES = 50
_TEXT_SUFFIXES = suffixes("annotations", "names")
_NOT_ASCII = bytes(range(0x80, 0x100))


def read_utf8(file: InputFile, reading: Reading, source: str) -> bytes:
    """A text file as UTF-8. An encoding that had to be guessed is offered as a choice."""
    data = file.read().removeprefix(codecs.BOM_UTF8)
    encoding = _marked(data) or _choose(data, file.name, reading, source)
    try:
        return data if encoding is None else data.decode(encoding).encode()
    except UnicodeError as error:
        cause = f"is cut short, or is not {encoding} text"
        raise InputError(file.name, cause, "Save it again as UTF-8.") from error


def text_stream(stream: BinaryIO, head: bytes, file: str, reading: Reading, source: str) -> TextIO:
    """For a file that is too long to hold. Its encoding is told from the `head`."""
    if b"\0" not in head:  # Its last letter may have been cut in two.
        head = head[: head.rfind(b"\n") + 1] or head
    encoding = _marked(head) or _choose(head, file, reading, source) or _UTF8
    return io.TextIOWrapper(stream, "utf-8-sig" if encoding == _UTF8 else encoding, newline="")


def with_encoding(files: Files, reading: Reading, source: str) -> Files:
    """A source's files, marked with the encoding of any text among them that is not Unicode.

    One guess serves them all, since each may hold too few letters to tell.
    """
    texts = [file for file in files if file.suffix in _TEXT_SUFFIXES]
    # A lone list of names lies among thousands of numbered files.
    worded = [file for file in texts if not any(map(str.isdigit, file.stem))]
    sample = [*worded[:_SAMPLED_FILES], *texts[:: 1 + len(texts) // _SAMPLED_FILES]]
    heads = {file.name: first_bytes(file) for file in dict.fromkeys(sample)}
    if odd := {name: start for name, start in heads.items() if _is_legacy(start)}:
        encoding = _choose(b"\n".join(odd.values()), listed(odd, 2), reading, source)
    elif texts and reading.chosen("encoding", source):
        encoding = _ask(_UTF8, f"the text of {source}", reading, source)
    else:
        return files
    return tuple(replace(file, encoding=encoding) for file in files)


def decoded(content: bytes, encoding: str | None = None) -> str:
    """Never fails. `encoding` is the file's, from `with_encoding`."""
    content = content.removeprefix(codecs.BOM_UTF8)
    known = _marked(content) or (encoding if encoding and _is_legacy(content) else None)
    return composed(content.decode(known or _guess(content), errors="replace"))


def _is_legacy(content: bytes) -> bool:
    return b"\0" not in content[:2000] and not _decodes(content, _UTF8)


def first_bytes(file: InputFile, size: int = _SAMPLE_BYTES) -> bytes:
    """Without a last character that was cut in two; nothing if the file cannot be opened."""
    try:
        with file.open() as stream:
            head = stream.read(size)
    except InputError:  # Reported when the file is read.
        return b""
    return head.rstrip(_NOT_ASCII) if len(head) == size and b"\0" not in head else head


def _choose(data: bytes, file: str, reading: Reading, source: str) -> str | None:
    """None for UTF-8, which an encoding that is set for all the files does not overrule."""
    guess, chosen = _guess(data), reading.chosen("encoding", source)
    is_for_others = not data.isascii() and f"encoding:{source}" not in reading.choices
    if guess == _UTF8 and (chosen is None or is_for_others):
        return None
    encoding = _ask(guess, file, reading, source)
    reading.note(f"{file} was read as {encoding}. If letters look wrong, change that.")
    return encoding


def _ask(guess: str, file: str, reading: Reading, source: str) -> str:
    return reading.choose(
        "encoding",
        title=f"The encoding of {file}",
        guess=guess,
        among=(*_UNICODE, *_ENCODINGS),
        why="it is not UTF-8, and does not say what it is",
        source=source,
        file=file,
    )


def _marked(data: bytes) -> str | None:
    return next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True


def _guess(data: bytes) -> str:
    head = data[:2000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    if data.isascii() or _decodes(data, _UTF8):
        return _UTF8
    start = next(re.finditer(rb"[\x80-\xff]", data)).start()
    lines = data[data.rfind(b"\n", 0, start) + 1 : start + _SAMPLE_BYTES].splitlines()
    sample = b"\n".join([line for line in lines if not line.isascii()][:200])
    # Western text has an accent here and there; other scripts have whole words of such bytes.
    if not _UNLIKE_WESTERN.search(sample) and _decodes(data, _WESTERN):
        return _WESTERN
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=[name.replace("-", "_") for name in _ENCODINGS])
    found = [match.encoding.replace("_", "-") for match in matches]
    return next(name for name in (*found, _WESTERN, "latin-1") if _decodes(data, name))


def _parsed(parse: Callable[[], T]) -> T:
    """In some releases of Python 3.11, threads that parse literals at once can fail by chance."""
    for _ in range(_PARSER_RETRIES):
        with suppress(SystemError):
            return parse()
    return parse()


def python_literal(text: str) -> Any:
    return _parsed(lambda: ast.literal_eval(text))


def npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the values are stored column by column, and their type."""

    def read() -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
        stream.seek(0)
        is_old = npy.read_magic(stream) == (1, 0)
        return (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(stream)

    return _parsed(read)


def npy_values(stream: IO[bytes]) -> NDArray[Any]:
    def read() -> NDArray[Any]:
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)

    return _parsed(read)
