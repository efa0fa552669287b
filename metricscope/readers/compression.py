"""Single compressed files, such as `.csv.gz`, unpacked within the limits."""

import bz2
import gzip
import lzma
import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, cast

from metricscope.errors import InputError
from metricscope.readers import formats, limits
from metricscope.readers.files import InputFile

_BLOCK_BYTES = 1024**2


def _zstandard(stream: BinaryIO) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "zstd")


_OPENERS: dict[formats.Format, Callable[[BinaryIO], Any]] = {
    formats.GZIP: gzip.open,
    formats.BZIP2: bz2.open,
    formats.XZ: lzma.open,
    formats.ZSTANDARD: _zstandard,
}


def _opener(file: InputFile) -> Callable[[BinaryIO], Any] | None:
    with file.open() as stream:
        head = stream.read(formats.HEAD_BYTES)
    return next((opener for each, opener in _OPENERS.items() if each.matches(head)), None)


def is_compressed(file: InputFile) -> bool:
    return formats.named_format(file) in formats.COMPRESSIONS


def open_unpacked(file: InputFile) -> BinaryIO:
    """Its content, unpacked as it is read if it is compressed."""
    opener = _opener(file) if is_compressed(file) else None
    return cast(BinaryIO, opener(file.open())) if opener else file.open()


def decompress(file: InputFile, scratch: Path, unpacked: int) -> InputFile:
    """What it holds, named without the last suffix. `unpacked` bytes of the limit are spent."""
    name, opener = file.name[: -len(file.suffix)], _opener(file)
    if opener is None:  # A browser unpacks it on the way, and pandas names Parquet like this.
        return InputFile(name, file.location, file.local)
    scratch.mkdir(parents=True, exist_ok=True)
    room, what = min(
        (limits.MAX_FILE_BYTES, "the limit for one file"),
        (limits.MAX_UNPACKED_BYTES - unpacked, "what is left of the limit for one source"),
        (shutil.disk_usage(scratch).free, "the free space on the temporary disk"),
        (
            max(limits.MAX_INFLATION * file.size, limits.ANY_INFLATION_BYTES),
            f"the limit of {limits.MAX_INFLATION} times its size",
        ),
    )
    location = Path(tempfile.mkdtemp(dir=scratch)) / "0"
    try:
        if not _copy(file, opener, location, room):
            cause = f"unpacks to more than {room / 1024**2:,.0f} MB, {what}"
            raise InputError(file.name, cause, "Unpack it yourself, or use a sample of it.")
    except BaseException:
        shutil.rmtree(location.parent, ignore_errors=True)
        raise
    return InputFile(name, location)


def _copy(file: InputFile, opener: Callable[[BinaryIO], Any], location: Path, room: int) -> bool:
    """Whether it fitted. These formats do not state their size, so it is counted as it comes."""
    try:
        with file.open() as stream, opener(stream) as source, location.open("wb") as target:
            while block := source.read(_BLOCK_BYTES):
                if target.tell() + len(block) > room:
                    return False
                target.write(block)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = f"could not be unpacked; it is damaged or cut short ({error})"
        raise InputError(file.name, cause, "Make or download it again.") from error
    return True
