"""Writing the file that `--out` names: never over an input, and never by halves."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from metricscope.errors import InputError


@contextmanager
def _blaming(path: Path, flag: str = "--out") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be written ({error.strerror})"
        raise InputError(str(path), cause, f"Give {flag} another name or place.") from error


def check_destination(path: Path, flag: str = "--out") -> None:
    with _blaming(path, flag):
        if path.is_dir() or not path.parent.is_dir():
            cause = "is a folder" if path.is_dir() else "is in a folder that does not exist"
            raise InputError(str(path), cause, f"Give {flag} the name of a file to write.")


def check_not_among(path: Path, inputs: Iterable[Path], flag: str = "--out") -> None:
    """By the files themselves, so a link or another spelling of the path makes no difference."""
    for other in inputs if path.exists() else ():
        with suppress(OSError):
            if path.samefile(other):
                cause = "is one of the inputs, and would be overwritten"
                raise InputError(str(path), cause, f"Give {flag} another name.")


def check_outside(path: Path, folders: Iterable[Path]) -> None:
    """What is written among the inputs would be read with them the next time."""
    target = Path(os.path.realpath(path))
    for folder in folders:
        if target.is_relative_to(os.path.realpath(folder)):
            raise InputError(
                str(path), f"is among the inputs, in {folder}", "Give --out another place."
            )


@contextmanager
def writing(path: Path, flag: str = "--out") -> Iterator[BinaryIO]:
    """If anything fails, what was there before is untouched."""
    with _blaming(path, flag):
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".metricscope-{secrets.token_hex(8)}")
        try:
            with partial.open("xb") as stream:
                if target.exists():
                    target.open("ab").close()  # Replacing would ignore that it is read-only.
                    shutil.copymode(target, partial)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def save(path: Path, content: bytes) -> None:
    with writing(path) as stream:
        stream.write(content)


@contextmanager
def filling(path: Path) -> Iterator[Path]:
    """A folder to write in, which takes this name only once it is complete."""
    with _blaming(path):
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(str(path), "is already in use", "Give --out a new or empty folder.")
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".metricscope-{secrets.token_hex(8)}")
        partial.mkdir(parents=True)
        try:
            yield partial
            if not target.exists():
                partial.rename(target)
                return
            for entry in list(partial.iterdir()):  # A shell may be standing in it.
                shutil.move(entry, target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
