"""A SHA-256 for each source, which stays the same wherever the files are kept."""

import hashlib
import json
import os
import posixpath
from concurrent.futures import ThreadPoolExecutor

from metricscope.errors import InputError
from metricscope.progress import steps
from metricscope.readers.files import Files, InputFile
from metricscope.readers.inputs import Inputs


def source_digests(inputs: Inputs) -> dict[str, str]:
    """One file's digest is that of its bytes. That of several also covers their names."""
    sources = {name: files for name, files in inputs.sources().items() if files}
    every = [file for files in sources.values() for file in files]
    pool = ThreadPoolExecutor(min(8, os.cpu_count() or 1))
    try:
        found = zip(steps("Fingerprinting the files", every), pool.map(_digest, every), strict=True)
        remaining = iter([digest for _, digest in found])
    finally:
        pool.shutdown(cancel_futures=True)
    return {
        name: _combined(files, [next(remaining) for _ in files]) for name, files in sources.items()
    }


def _digest(file: InputFile) -> str:
    try:
        return file.digest()
    except (InputError, OSError):
        return "unreadable"


def _combined(files: Files, digests: list[str]) -> str:
    if len(files) == 1:
        return digests[0]
    shared = posixpath.commonpath([posixpath.dirname(file.name.lstrip("/")) for file in files])
    names = [file.name.lstrip("/").removeprefix(shared).lstrip("/") for file in files]
    listing = json.dumps(sorted(zip(names, digests, strict=True)))
    return hashlib.sha256(listing.encode()).hexdigest()
