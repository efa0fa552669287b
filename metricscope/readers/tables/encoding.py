"""Text in any common encoding, as UTF-8."""

import codecs
import re

from metricscope.errors import InputError
from metricscope.readers.decoding import marked_encoding
from metricscope.readers.files import InputFile
from metricscope.readers.reading import Reading

_WESTERN = "cp1252"
_LEGACY = (_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932")
_ENCODINGS = (*_LEGACY, "gb18030", "cp949", "cp950", "mac-roman", "cp850", "latin-1")
_UNICODE = ("utf-8", "utf-16-le", "utf-16-be")
_UNLIKE_WESTERN = re.compile(rb"[\xa1-\xff]{4}|[\x81-\x83\x86-\x89\x8b\x8d\x8f\x90\x98\x9b\x9d]")
_SAMPLE_BYTES = 200_000


def read_utf8(file: InputFile, reading: Reading, source: str) -> bytes:
    data = file.read().removeprefix(codecs.BOM_UTF8)
    encoding = marked_encoding(data)
    if encoding is None:
        guess = _guess(data)
        if guess == "utf-8" and reading.chosen("encoding", source) is None:
            return _checked(data, file)
        encoding = reading.choose(
            "encoding",
            title=f"The encoding of {file.name}",
            guess=guess,
            among=(*_UNICODE, *_ENCODINGS),
            why="it is not UTF-8, and does not say what it is",
            source=source,
            file=file.name,
        )
        reading.note(f"{file.name} was read as {encoding}. If letters look wrong, change that.")
    try:
        return _checked(data.decode(encoding).encode(), file)
    except UnicodeError as error:
        cause = f"is cut short, or is not {encoding} text"
        raise InputError(file.name, cause, "Save it again as CSV UTF-8.") from error


def _checked(data: bytes, file: InputFile) -> bytes:
    head = data[:_SAMPLE_BYTES]
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", head)) > 1 + len(head) // 100:
        raise InputError(file.name, "is not a table", "Save it as CSV, Excel or Parquet.")
    return data.replace(b"\0", b"")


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
    if data.isascii() or _decodes(data, "utf-8"):
        return "utf-8"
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
