"""Writing the file that `--out` names."""

from pathlib import Path

from metricscope.errors import InputError


def check_destination(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        cause = "is a folder" if path.is_dir() else "is in a folder that does not exist"
        raise InputError(str(path), cause, "Give --out the name of a file to write.")


def save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        cause = f"cannot be written ({error.strerror})"
        raise InputError(str(path), cause, "Give --out another place.") from error
