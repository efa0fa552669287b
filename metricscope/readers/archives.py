"""ZIP files, unpacked under generated names and within the limits."""

import io
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from metricscope.errors import InputError
from metricscope.readers import limits
from metricscope.readers.compression import decompress
from metricscope.readers.files import Files, InputFile

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# The standard library inflates the other methods with no bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OverflowError, ValueError)
_DIRECTORY_BYTES_PER_FILE = 256
_TAIL_BYTES = 66_000


@dataclass
class Unpacker:
    """Keeps one running total for all that a load unpacks, so that nesting cannot multiply it."""

    scratch: Path
    wanted: Callable[[str], bool]
    total_bytes: int = 0
    total_files: int = 0

    def unpack(self, file: InputFile) -> Files:
        """The wanted members, under their names in the ZIP."""
        try:
            with file.open() as stream:
                self._check_directory(file.name, stream)
                with zipfile.ZipFile(stream) as archive:
                    return self._members(file.name, archive)
        except (*_DAMAGE, NotImplementedError, OSError) as error:
            raise InputError(
                file.name,
                f"could not be unpacked; it is damaged, cut short or not a ZIP ({error})",
                "Make or download the ZIP again.",
            ) from error

    def decompress(self, file: InputFile) -> InputFile:
        inner = decompress(file, self.scratch, self.total_bytes)
        self.total_bytes += inner.size
        return inner

    def _check_directory(self, name: str, stream: BinaryIO) -> None:
        """The list of members is read whole, so first see how long the end record says it is."""
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - _TAIL_BYTES))
        tail = stream.read()
        end = tail.rfind(b"PK\x05\x06")
        if end >= 76 and tail.startswith(b"PK\x06\x06", end - 76):
            count, size = struct.unpack_from("<QQ", tail, end - 44)
        elif end >= 0:
            count, size = struct.unpack_from("<HI", tail, end + 10)
        else:
            return
        limits.check_file_count(name, max(count, size // _DIRECTORY_BYTES_PER_FILE))

    def _members(self, name: str, archive: zipfile.ZipFile) -> Files:
        named = [(_member_name(member), member) for member in archive.infolist()]
        kept = [pair for pair in named if not pair[0].endswith("/") and self.wanted(pair[0])]
        self.scratch.mkdir(parents=True, exist_ok=True)
        self._admit(name, [member for _, member in kept])
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        files = []
        try:
            for number, (member_name, member) in enumerate(kept):
                location = folder / str(number)
                # A member is never read past the size that it declared.
                with archive.open(member) as source, location.open("wb") as target:
                    shutil.copyfileobj(source, target)
                files.append(InputFile(member_name, location))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return tuple(files)

    def _admit(self, name: str, members: list[zipfile.ZipInfo]) -> None:
        for member in members:
            if member.flag_bits & _ENCRYPTED:
                raise InputError(name, "is protected by a password", "Unzip it first.")
            if member.compress_type not in _METHODS:
                raise InputError(
                    name,
                    "uses an unusual kind of compression",
                    "Unzip it first, or zip it again with the ordinary method (Deflate).",
                    member.filename,
                )
            limits.check_file_size(f"{name}/{member.filename}", member.file_size)
        size = sum(member.file_size for member in members)
        self.total_bytes += size
        self.total_files += len(members)
        limits.check_file_count(name, self.total_files)
        if self.total_bytes > limits.MAX_UNPACKED_BYTES:
            room = f"the limit of {limits.gigabytes(limits.MAX_UNPACKED_BYTES)}"
        elif size > shutil.disk_usage(self.scratch).free:
            room = "the free space on the temporary disk"
        else:
            return
        raise InputError(
            name,
            f"would unpack to {limits.gigabytes(self.total_bytes)}, more than {room}",
            "Unzip it yourself and give the folder to `metricscope open`.",
        )


def _member_name(member: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without saying so, and some write backslashes."""
    name = member.filename.replace("\\", "/")
    if member.flag_bits & _UTF8_NAME:
        return name
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name
