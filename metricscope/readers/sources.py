"""Files, folders and ZIPs as one flat list of named files.

A folder or ZIP given alone adds nothing to the names of its files. Among others it adds its own
name, so that `day/1.png` and `night/1.png` stay apart.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.readers import limits
from metricscope.readers.archives import Unpacker
from metricscope.readers.compression import is_compressed
from metricscope.readers.files import Files, InputFile
from metricscope.readers.formats import named_format, refuse_unread
from metricscope.scratch import scratch_folder

_LITTER = {
    *("__macosx", "__pycache__", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "@eadir"),
    *("_success", "_metadata", "_common_metadata", "_temporary", "_spark_metadata"),  # Spark's.
}
_HIDDEN = (".", "~$", "_committed_", "_started_")


def collect(paths: Sequence[Path]) -> Files:
    """The files at these paths on this machine. What ZIPs hold is removed when the program ends."""
    found: list[InputFile] = []
    for path in paths:
        name = _text(os.path.basename(os.path.abspath(path)))
        if os.path.isdir(path):
            found += _folder_files(path, name if len(paths) > 1 else "")
        elif os.path.isfile(path):
            found.append(InputFile(name, path.absolute(), local=True))
        else:
            cause = "is not an ordinary file" if os.path.exists(path) else "does not exist"
            raise InputError(_text(path), cause, "Give the path of a file, a folder or a ZIP.")
    return _opened(found, [_text(path) for path in paths], None)


def expand(files: Files, scratch: Path) -> Files:
    """Uploaded files without their litter, and with ZIPs unpacked inside `scratch`."""
    kept = [InputFile(_tidy(file.name), file.location) for file in files if _is_data(file.name)]
    return _opened(kept, [file.name for file in files], scratch)


def _opened(files: list[InputFile], given: list[str], scratch: Path | None) -> Files:
    limits.check_file_count(listed(given), len(files))
    for file in files:
        limits.check_file_size(file.name, _size(file))
    if any(file.suffix == ".zip" or is_compressed(file) for file in files):
        files = list(_unzipped(files, Unpacker(scratch or _process_scratch(), _is_data)))
        limits.check_file_count(listed(given), len(files))
    if len(files) == 1 and (found := named_format(files[0])) and "packed" in found.roles:
        refuse_unread(files[0])
    if given and not files:
        raise InputError(listed(given), "holds no data files", "Check that it is the right one.")
    return tuple(sorted(files, key=lambda file: file.name))


def _unzipped(files: list[InputFile], unpacker: Unpacker, depth: int = 1) -> Iterator[InputFile]:
    for given in files:
        file = unpacker.decompress(given) if is_compressed(given) else given
        outer = given.location if given.local and isinstance(given.location, Path) else None
        packed_in = given.packed_in or outer
        if file.suffix != ".zip":
            yield file if file.local else replace(file, packed_in=packed_in)
            continue
        if depth > limits.MAX_ZIP_DEPTH:
            raise InputError(
                file.name,
                f"is nested deeper than the limit of {limits.MAX_ZIP_DEPTH} ZIPs",
                "Put the files in one ZIP.",
            )
        prefix = "" if depth == len(files) == 1 else file.name[: -len(".zip")]
        members = [
            InputFile(_tidy(f"{prefix}/{member.name}"), member.location, packed_in=packed_in)
            for member in unpacker.unpack(file)
        ]
        yield from _unzipped(members, unpacker, depth + 1)


def _folder_files(root: Path, prefix: str) -> list[InputFile]:
    """Links are followed, except back to a folder that is already being read."""
    files: list[InputFile] = []
    pending: list[tuple[Path, str, tuple[str, ...]]]
    pending = [(root.absolute(), prefix, (os.path.realpath(root),))]
    seen = 0
    while pending:
        folder, name, ancestors = pending.pop()
        if len(ancestors) > limits.MAX_FOLDER_DEPTH:
            raise InputError(
                _text(folder),
                f"is nested deeper than the limit of {limits.MAX_FOLDER_DEPTH} folders",
                "Give the folder that holds the files.",
            )
        for path in _entries(folder):
            seen += 1
            limits.check_file_count(_text(root), seen)
            inner = _tidy(f"{name}/{_text(path.name)}")
            if os.path.isdir(path):
                if (real := os.path.realpath(path)) not in ancestors:
                    pending.append((path, inner, (*ancestors, real)))
            # A broken link is kept, so that its reader reports it. Pipes and devices are not.
            elif os.path.isfile(path) or not os.path.exists(path):
                files.append(InputFile(inner, path, local=True))
    return files


def _entries(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if _is_data(path.name)]
    except OSError as error:
        raise InputError(
            _text(folder), f"cannot be read ({error.strerror})", "Check its permissions."
        ) from error


def _size(file: InputFile) -> int:
    """0 for a file that cannot be opened: one among thousands must not lose the rest."""
    try:
        return file.size
    except InputError:
        return 0


def _text(name: str | Path) -> str:
    return os.fsencode(name).decode(errors="replace")


def _tidy(name: str) -> str:
    parts = name.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def _is_data(name: str) -> bool:
    parts = _tidy(name).lower().split("/")
    return not any(not part or part in _LITTER or part.startswith(_HIDDEN) for part in parts)


@cache
def _process_scratch() -> Path:
    return scratch_folder("unpacked")
