"""One project's SQLite file. Rows have checksums, because SQLite's own check reads no values."""

import errno
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from metricscope.errors import InputError

STORE_VERSION = 1
DATABASE = "project.sqlite"
_PATIENCE_SECONDS = 20
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE head (number INTEGER NOT NULL, time TEXT NOT NULL);
    CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER NOT NULL);
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER NOT NULL
    );
    INSERT INTO head VALUES (0, strftime('%Y-%m-%dT%H:%M:%f+00:00'));
    PRAGMA user_version = {STORE_VERSION};
    COMMIT;
"""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Damage(Exception):
    """What was read is not what was written."""


class Newer(Exception):
    """It is whole, but this release does not understand all of it."""


def create(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as database:
        database.executescript(_SCHEMA)


@contextmanager
def transaction(folder: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """Rolled back unless the caller commits. The usual journal also works on a network disk."""
    address = f"{(folder / DATABASE).as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, _PATIENCE_SECONDS, isolation_level=None, uri=True)) as db:
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version != STORE_VERSION:
            raise Newer if version > STORE_VERSION else Damage("it has no version")
        yield db


def head(database: sqlite3.Connection) -> tuple[int, datetime]:
    """The number and time of the latest change."""
    match database.execute("SELECT number, time FROM head").fetchall():
        case [(int(number), str(time))]:
            with suppress(ValueError):
                return number, datetime.fromisoformat(time)
    raise Damage("its latest change is missing")


def check_whole(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise Damage("its tables do not agree")
    entry_texts(database)


def entry_texts(database: sqlite3.Connection) -> dict[str, str]:
    return dict(checked(database.execute("SELECT * FROM entries ORDER BY rowid")))


def with_checksum(key: object, value: str) -> tuple[object, str, int]:
    return key, value, zlib.crc32(f"{key}{value}".encode())


def checked(rows: Iterable[tuple[object, str, int]]) -> Iterator[tuple[str, str]]:
    for key, value, checksum in rows:
        if with_checksum(key, value)[2] != checksum:
            raise Damage("a value does not match its checksum")
        yield str(key), value


@contextmanager
def explained(subject: str, folder: Path) -> Iterator[None]:
    """Turn what goes wrong with the disk or the database into words for the user."""
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError, Damage, Newer) as error:
        raise InputError(subject, *_cause_and_fix(error, folder)) from error


def _cause_and_fix(error: Exception, folder: Path) -> tuple[str, str]:
    code = getattr(error, "sqlite_errorname", "")
    if isinstance(error, Newer):
        return "was saved by a newer Metricscope", "Upgrade Metricscope to open it."
    if code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE") or getattr(error, "errno", 0) in _NO_ROOM:
        cause = "could not be saved, because the disk is full or failing"
        return cause, f"Free some space for {folder}. What was saved before is safe."
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "is held by another program", "Try again in a moment."
    if code.startswith("SQLITE_CANTOPEN") and not folder.exists():
        return "has been deleted", "Open another, or keep this work under a new name."
    is_refusal = code.startswith(("SQLITE_READONLY", "SQLITE_PERM", "SQLITE_IOERR"))
    if is_refusal or isinstance(error, OSError):
        reason = getattr(error, "strerror", None) or error
        return f"cannot be read or saved ({reason})", f"Check the disk and the rights to {folder}."
    return (
        f"is damaged ({error!s:.80})",
        f"Put a backup of {folder} in its place, or delete the project and import an export of it. "
        "No other project is affected.",
    )
