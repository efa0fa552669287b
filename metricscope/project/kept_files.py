"""A kept project's files: uploads under their digests, and what is known of those given by path."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import BinaryIO

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers.files import Files, InputFile
from metricscope.readers.sources import collect
from metricscope.scratch import scratch_folder

_BLOCK_BYTES = 1024**2
# The digest of a file that could not be opened. One among thousands must not lose the rest.
UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Stamp:
    """What was at a path. While its size and time stay the same, it is not read again."""

    path: str
    size: int
    modified: int
    sha256: str

    @classmethod
    def of(cls, path: Path, earlier: "Stamp | None" = None) -> "Stamp":
        try:
            status = path.stat()
            if earlier and (earlier.size, earlier.modified) == (status.st_size, status.st_mtime_ns):
                return earlier
            return cls(str(path), status.st_size, status.st_mtime_ns, InputFile("", path).digest())
        except (OSError, InputError):
            return cls(str(path), -1, 0, UNREADABLE)

    def now(self) -> "Stamp":
        return Stamp.of(Path(self.path), self)


@dataclass(frozen=True)
class KeptFile(InputFile):
    """`given` is the file itself or its archive, if that was given by path."""

    sha256: str = field(kw_only=True)
    given: Stamp | None = field(default=None, compare=False, kw_only=True)


class FileKeeper:
    """Keeps files for one project, whose uploads are in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def file(self, name: str, sha256: str, given: Stamp | None, near: Files = ()) -> KeptFile:
        if given is None:
            return KeptFile(name, self.folder / sha256, near=near, sha256=sha256)
        path = Path(given.path)
        if given.sha256 == sha256:
            return KeptFile(name, path, True, near=near, sha256=sha256, given=given)
        return KeptFile(name, _unpacked() / sha256, packed_in=path, sha256=sha256, given=given)

    def keep(self, file: InputFile, archives: dict[Path, Stamp]) -> KeptFile:
        """An upload is on the disk when this returns. `archives` remembers those already read."""
        near = tuple(self.keep(each, archives) for each in file.near)
        if isinstance(file, KeptFile):
            if file.given or file.location == self.folder / file.sha256:
                return self.file(file.name, file.sha256, file.given, near)
        elif archive := file.packed_in:
            if archive not in archives:
                archives[archive] = Stamp.of(archive)
            return self.file(file.name, _hold_unpacked(file), archives[archive])
        elif file.local and isinstance(path := file.location, Path):
            stamp = archives[path] = archives.get(path) or Stamp.of(path)
            return self.file(file.name, stamp.sha256, stamp, near)
        with file.open() as stream:
            sha256 = write_by_digest(stream, self.folder)
        if isinstance(file, KeptFile) and sha256 != file.sha256:
            raise InputError(file.name, "is damaged in the store", "Add the file again.")
        return self.file(file.name, sha256, None, near)


def write_by_digest(stream: BinaryIO, folder: Path) -> str:
    """Whole or not at all. Writing it again mends a copy that was damaged."""
    partial, digest = folder / f".{secrets.token_hex(8)}", hashlib.sha256()
    try:
        with partial.open("xb") as copy:
            while block := stream.read(_BLOCK_BYTES):
                digest.update(block)
                copy.write(block)
            copy.flush()
            os.fsync(copy.fileno())
        partial.replace(folder / digest.hexdigest())
    finally:
        partial.unlink(missing_ok=True)
    return digest.hexdigest()


def flush_folder(folder: Path) -> None:
    """So that the names in it outlast a power cut. Windows has no such call, and needs none."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def unpack_missing(files: Iterable[InputFile]) -> None:
    """Open the archives that these came out of. `problems_of` tells of any that cannot be."""
    missing = (file for file in files if isinstance(file, KeptFile) and file.packed_in)
    for archive in {f.packed_in for f in missing if not (_unpacked() / f.sha256).exists()}:
        with suppress(InputError, OSError):
            for member in collect([archive] if archive else []):
                _hold_unpacked(member)


def problems_of(files: Iterable[InputFile]) -> list[str]:
    """A sentence each for those that are gone, changed or damaged."""
    kept = [each for file in files for each in (file, *file.near) if isinstance(each, KeptFile)]
    gone, changed = set[str](), set[str]()
    for stamp in {file.given for file in kept if file.given}:
        if (sha256 := stamp.now().sha256) != stamp.sha256:
            (gone if sha256 == UNREADABLE else changed).add(stamp.path)
    damaged = {file.name for file in kept if not file.given and _digest(file) != file.sha256}
    found = {
        "Moved, deleted or unreadable": gone,
        "Changed since the project took it in": changed,
        "Damaged in the store": damaged,
    }
    return [f"{what}: {listed(sorted(names))}." for what, names in found.items() if names]


def same_content(kept: Files, given: Files) -> bool:
    """Whether `given` are the files that were kept, wherever they are now."""
    known = [(file.name, file.sha256) for file in kept if isinstance(file, KeptFile)]
    if len(known) == len(given) == 1:  # A lone file's name pairs it with nothing.
        return known[0][1] == _digest(given[0])
    return sorted(known) == sorted((file.name, _digest(file)) for file in given)


def as_they_are(files: Files) -> Files:
    """With those that have changed at their paths taken afresh. The others stay as they were."""
    archives = {file.given if isinstance(file, KeptFile) else None for file in files}
    if len(archives) == 1 and (archive := files[0].packed_in) and (stamp := archives.pop()):
        is_changed = stamp.now().sha256 not in (stamp.sha256, UNREADABLE)
        return collect([archive]) if is_changed else files
    return tuple(map(_as_it_is, files))


def _as_it_is(file: InputFile) -> InputFile:
    if not isinstance(file, KeptFile) or file.given is None or file.packed_in:
        return file
    if (stamp := file.given.now()).sha256 == UNREADABLE:
        return file
    return replace(file, sha256=stamp.sha256, given=stamp, near=tuple(map(_as_it_is, file.near)))


def _digest(file: InputFile) -> str:
    try:
        return file.digest()
    except (InputError, OSError):
        return UNREADABLE


def _hold_unpacked(member: InputFile) -> str:
    sha256 = member.digest()
    if isinstance(member.location, Path):
        try:
            os.link(member.location, _unpacked() / sha256)
        except FileExistsError:
            pass
        except OSError:
            shutil.copyfile(member.location, _unpacked() / sha256)
    return sha256


@cache
def _unpacked() -> Path:
    return scratch_folder("members")
