"""Measurements on disk, one file each, named by a digest of all that went into them."""

import contextlib
import hashlib
import os
import tempfile
import threading
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import platformdirs

from metricscope.errors import InputError
from metricscope.study.masks.measure import Measurement
from metricscope.study.masks.pair import Rubric
from metricscope.study.masks.source import Profile

# Raise it whenever the same files and rubric would give other counts or another profile, or an
# entry is laid out differently. tests/metricscope/study/test_sweep_version.py says when.
SWEEP_VERSION = 4
DEFAULT_MEGABYTES = 1024
_BLOCK = 4096
_STORED_ROW = np.dtype("<i4")


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def entry_key(contents: Sequence[str], rubric: Rubric | None) -> str:
    """Starts with the model's files' digest, so that all that came from them can be found.

    The other `contents` are those of the models that give it seeds.
    """
    return f"{contents[0]}-{digest_of(SWEEP_VERSION, rubric and rubric.key, *contents[1:])}"


class SweepCache:
    """A cache that cannot be read or written only makes the work slower."""

    def __init__(self) -> None:
        root = os.environ.get("METRICSCOPE_CACHE") or platformdirs.user_cache_dir("metricscope")
        self.folder = Path(root) / "sweeps"
        self.limit = _limit()
        self._written = 0
        self._lock = threading.Lock()

    def get(self, key: str) -> Measurement | None:
        path = self.folder / key
        try:
            found = _decode(key, path.read_bytes()) if self.limit else None
        except (OSError, ValueError, TypeError, KeyError, zlib.error):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return found

    def put(self, key: str, measurement: Measurement) -> None:
        if not self.limit:
            return
        data = _encode(key, measurement)
        with contextlib.suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, partial = tempfile.mkstemp(suffix=".partial", dir=self.folder)
            with os.fdopen(handle, "wb") as stream:
                stream.write(data)
            os.replace(partial, self.folder / key)
        with self._lock:
            self._written += max(len(data), _BLOCK)
        if self._written > self.limit // 10:
            self.trim()

    def trim(self) -> None:
        """After writing, remove the least recently used entries that are over the limit."""
        with self._lock:
            if not self._written:
                return
            self._written, entries = 0, []
            for path in self.folder.glob("*"):
                with contextlib.suppress(OSError):
                    status = path.stat()
                    entries.append((status.st_mtime_ns, max(status.st_size, _BLOCK), path.name))
            entries.sort(reverse=True)
            kept = np.searchsorted(np.cumsum([size for _, size, _ in entries]), self.limit, "right")
            _remove(self.folder / name for _, _, name in entries[kept:])

    def forget(self, contents: set[str]) -> None:
        """Remove the entries of these files, under any settings."""
        _remove(path for path in self.folder.glob("*") if path.name.split("-")[0] in contents)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()


def _limit() -> int:
    given = os.environ.get("METRICSCOPE_CACHE_MB") or DEFAULT_MEGABYTES
    try:
        return max(0, int(float(given) * 1024**2))
    except (ValueError, OverflowError) as error:
        fix = "Give the cache's size in megabytes, or 0 for no cache."
        raise InputError("METRICSCOPE_CACHE_MB", f"{given!r} is not a number", fix) from error


def _encode(key: str, measurement: Measurement) -> bytes:
    """A line of JSON, then the rows. zlib's checksum shows any damage."""
    header = {**vars(measurement), "key": key, "rows": list(measurement.rows)}
    rows = (row.astype(_STORED_ROW).tobytes() for row in measurement.rows.values())
    return zlib.compress(b"".join([orjson.dumps(header), b"\n", *rows]), 1)


def _decode(key: str, data: bytes) -> Measurement:
    line, _, body = zlib.decompress(data).partition(b"\n")
    header = orjson.loads(line)
    if header["key"] != key:
        raise ValueError("the entry belongs to another key")
    labels = header["rows"]
    rows = np.frombuffer(body, _STORED_ROW).reshape(len(labels), -1 if labels else 0)
    return Measurement(
        truth=_profile(header["truth"]),
        prediction=_profile(header["prediction"]),
        shape=tuple(header["shape"]),
        resized=header["resized"],
        rows=dict(zip(labels, rows, strict=True)),
        confusion=[tuple(cell) for cell in header["confusion"]],
    )


def _profile(fields: dict[str, Any] | None) -> Profile | None:
    if fields is None:
        return None
    frozen: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
    return Profile(**frozen)
