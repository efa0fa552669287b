"""A project as one file: a ZIP of `project.json`, and of `files/DIGEST` for each data file.

It holds the present state, not the history. It has no place for a path or a scheduler.
"""

import json
import re
import shutil
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from metricscope.errors import InputError
from metricscope.project.bounds import check_bounds
from metricscope.project.coding import MISFITS, Coder, as_text, key_from
from metricscope.project.entries import DATASET, Entries, project_of
from metricscope.project.kept_files import UNREADABLE, KeptFile, problems_of
from metricscope.project.project import Project, Version, files_in
from metricscope.readers import limits
from metricscope.readers.archives import Unpacker
from metricscope.readers.files import InputFile

SUFFIX = ".metricscope"
FILE_VERSION = 1
MAX_CONTENTS_BYTES = 128 * 1024**2
_KIND, _CONTENTS = "metricscope project", "project.json"
_MEMBER = re.compile(r"project\.json|files/[0-9a-f]{64}")
_AGAIN = "Export the project again."


def write_project(name: str, entries: Entries, stream: BinaryIO) -> list[str]:
    """`entries` are a kept project's. Returns the earlier versions whose files are gone."""
    problems = {key: problems_of(files_in(value)) for key, value in entries.items()}
    lost = [key for key in entries if problems[key] and isinstance(entries[key], Version)]
    if found := [each for key in entries if key not in lost for each in problems[key]]:
        cause = f"cannot be exported with its data. {' '.join(found)}"
        raise InputError(f"Project “{name}”", cause, "Put the files back, or give new ones.")
    files: dict[str, InputFile] = {}

    def write_file(file: InputFile) -> dict[str, Any]:
        assert isinstance(file, KeptFile)
        # What could not be opened travels empty, and is reported by its reader as before.
        content = InputFile(file.name, b"") if file.sha256 == UNREADABLE else file
        sha256 = file.sha256 if content is file else content.digest()
        files[sha256] = content
        near = {"near": [write_file(each) for each in file.near]} if file.near else {}
        return {"name": file.name, "sha256": sha256, **near}

    coder = Coder(write_file, lambda _: InputFile("", b""))
    written = {key: coder.write(key, value) for key, value in entries.items() if key not in lost}
    del written[DATASET]["scheduler"], written[DATASET]["mark"]
    contents = {"kind": _KIND, "version": FILE_VERSION, "name": name, "entries": [*written.items()]}
    _check_size(f"Project “{name}”", files.values())
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_CONTENTS, as_text(contents))
        for sha256, file in files.items():
            large = file.size > zipfile.ZIP64_LIMIT // 2
            with (
                file.open() as source,
                archive.open(f"files/{sha256}", "w", force_zip64=large) as to,
            ):
                shutil.copyfileobj(source, to)
    return [f"version {number} of {model}" for _, model, number in lost]


def read_project(file: InputFile, scratch: Path) -> tuple[str, Project]:
    """Its name, and the project, whose files are unpacked in `scratch` under names of our own."""
    unpacker = Unpacker(scratch, lambda name: bool(_MEMBER.fullmatch(name)))
    members = {member.name: member for member in unpacker.unpack(file)}
    contents = _contents(file.name, members.pop(_CONTENTS, None))
    for name, member in members.items():
        if name != f"files/{member.digest()}":
            raise InputError(file.name, "is damaged: a file in it has been changed", _AGAIN)
    coder = Coder(str, lambda record: _file(record, members))
    place, entries = "", {}
    try:
        for parts, data in contents["entries"]:
            key = key_from(parts)
            place = f"entry {'/'.join(key):.80}"
            entries[key] = coder.read(key, data)
        place = ""
        if DATASET not in entries:
            raise ValueError("it has no data")
        project = project_of(entries)
        check_bounds(project)
        (name,) = key_from([contents["name"]])
    except MISFITS as error:
        cause = f"holds what this Metricscope cannot use ({error!s:.200})"
        fix = "Export it again, or upgrade Metricscope if a newer one made it."
        raise InputError(file.name, cause, fix, place) from error
    for value in entries.values():
        _check_size(file.name, files_in(value))
    project.dataset = replace(project.dataset, scheduler=None)
    return name, project


def _contents(file_name: str, member: InputFile | None) -> Any:
    if member and member.size > MAX_CONTENTS_BYTES:
        cause = f"has settings over the limit of {MAX_CONTENTS_BYTES // 1024**2} MB"
        raise InputError(file_name, cause, "Export a project with fewer files.")
    try:
        contents = json.loads(member.read()) if member else None
    except (ValueError, RecursionError):
        contents = None
    if not isinstance(contents, dict) or contents.get("kind") != _KIND:
        fix = f"Give the {SUFFIX} file that Export made."
        raise InputError(file_name, "is not an exported project", fix)
    if contents.get("version") != FILE_VERSION:
        cause = f"is of version {contents.get('version')!s:.20}, and this reads {FILE_VERSION}"
        raise InputError(file_name, cause, "Upgrade Metricscope to import it.")
    return contents


def _file(record: Any, members: Mapping[str, InputFile], is_neighbour: bool = False) -> InputFile:
    """The record only picks among the members, so nothing in it is ever opened."""
    name, sha256 = key_from([record["name"], record["sha256"]])
    if extra := set(record) - {"name", "sha256", *(() if is_neighbour else ("near",))}:
        raise ValueError(f"a file cannot have a {min(extra)}")
    if (member := members.get(f"files/{sha256}")) is None:
        raise ValueError(f"{name} is not in it")
    near = tuple(_file(each, members, True) for each in record.get("near", ()))
    return KeptFile(name, member.location, near=near, sha256=sha256)


def _check_size(subject: str, files: Iterable[InputFile]) -> None:
    """A file counts each time that it is named, so a small export cannot stand for a huge load."""
    every = [each for file in files for each in (file, *file.near)]
    limits.check_file_count(subject, len(every))
    if (size := sum(file.size for file in every)) > limits.MAX_UNPACKED_BYTES:
        most = limits.gigabytes(limits.MAX_UNPACKED_BYTES)
        cause = f"holds {limits.gigabytes(size)}, over the limit of {most} for an exported project"
        raise InputError(subject, cause, "Move the files yourself, and give them by path.")
