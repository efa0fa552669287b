"""A file that the user gave, wherever its bytes are kept."""

import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

from metricscope.errors import InputError
from metricscope.readers.normal_form import composed

PACKED_NIFTI = ".nii.gz"


@dataclass(frozen=True)
class InputFile:
    """`name` is the user's relative name, for pairing and messages, and is never opened.

    The bytes are at `location`, or are `location`. Instances pickle, so workers can read them.
    `local` marks a file named on the command line, never an upload: its neighbours may be read.
    `encoding` is that of its text, if it turns out not to be Unicode. `packed_in` is the archive,
    given by path, that it came out of. `near` are the neighbours that it was once read with.
    """

    name: str
    location: Path | bytes
    local: bool = field(default=False, compare=False)
    encoding: str | None = field(default=None, compare=False)
    packed_in: Path | None = field(default=None, compare=False)
    near: tuple["InputFile", ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", composed(self.name))

    @cached_property
    def suffix(self) -> str:
        """`.nii.gz` is one suffix, as such a file is read without being unpacked first."""
        is_scan = self.name.lower().endswith(PACKED_NIFTI)
        return PACKED_NIFTI if is_scan else PurePosixPath(self.name).suffix.lower()

    @cached_property
    def stem(self) -> str:
        name = PurePosixPath(self.name).name
        return name[: len(name) - len(self.suffix)]

    @property
    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, io.SEEK_END)

    def open(self) -> BinaryIO:
        if isinstance(self.location, bytes):
            return io.BytesIO(self.location)
        try:
            return self.location.open("rb")
        except OSError as error:
            raise InputError(
                self.name, f"cannot be opened ({error.strerror})", "Check that it is still there."
            ) from error

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def digest(self) -> str:
        """The SHA-256 of the content, in hex."""
        with self.open() as stream:
            return hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()


Files = tuple[InputFile, ...]
