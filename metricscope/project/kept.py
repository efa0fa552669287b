"""The ledger of a kept project, which is on the disk before it acknowledges a change."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from metricscope.errors import InputError
from metricscope.project import database
from metricscope.project.coding import MISFITS, Coder, as_text
from metricscope.project.entries import ABSENT, DATASET, Edit, Key, project_of
from metricscope.project.kept_files import (
    FileKeeper,
    KeptFile,
    Stamp,
    as_they_are,
    flush_folder,
    problems_of,
    unpack_missing,
)
from metricscope.project.ledger import Change, Ledger
from metricscope.project.naming import name_of
from metricscope.project.project import Dataset, LiveFile, Version, files_in
from metricscope.readers.files import InputFile

NAME, FILES = "name.txt", "files"


def name_in(folder: Path) -> str:
    """It is outside the database, so that a damaged project can still be told by name."""
    with suppress(OSError):
        if name := (folder / NAME).read_text("utf-8", errors="replace").strip():
            return name
    return folder.name


class KeptLedger(Ledger):
    """It notices what other processes have changed. Every method may raise InputError."""

    def __init__(self, folder: Path) -> None:
        super().__init__(project_of({}))
        self.folder, self._number, self._name = folder, -1, name_in(folder)
        self._keeper = FileKeeper(folder / FILES)
        self._coder = Coder(self._write_file, self._read_file)
        self._stamps: dict[Path, Stamp] = {}
        self._open: sqlite3.Connection | None = None
        # These are equal only to themselves, so the same text must give the same object.
        self._known: WeakValueDictionary[str, Any] = WeakValueDictionary()

    @property
    def id(self) -> str:
        """It stays the same when the project is renamed."""
        return self.folder.name

    @property
    def name(self) -> str:
        if self.folder.exists():
            self._name = name_in(self.folder)
        return self._name

    def verify(self) -> None:
        with self._current():
            database.check_whole(self._database)

    def commit(self, edits: Sequence[Edit]) -> list[Edit]:
        """A value that holds files gives way to one whose uploads are in the store."""
        # Copying is slow, so other processes are not kept waiting for it.
        with self._lock, self._explained():
            self.state()
            kept = [replace(edit, after=self._kept(edit.key, edit.after)) for edit in edits]
        return super().commit(kept)

    def fill(self, source: Ledger) -> None:
        """Start a new project from another ledger's state and history."""
        number, entries = source.state()
        changes = source.history(max(number, 0), before=number + 1)
        with self._current(writing=True, is_new=True):
            kept: dict[int, Any] = {}

            def once(key: Key, value: Any) -> Any:
                if id(value) not in kept:
                    kept[id(value)] = self._kept(key, value)
                return kept[id(value)]

            self._put([Edit(key, ABSENT, once(key, value)) for key, value in entries.items()])
            for change in changes:
                # A step whose files are gone could never be undone.
                with suppress(InputError):
                    edits = [
                        Edit(e.key, once(e.key, e.before), once(e.key, e.after))
                        for e in change.edits
                    ]
                    self._log_change(replace(change, edits=tuple(edits)))
            self._database.execute("UPDATE head SET number = ?", (number,))
            self._database.commit()

    def history(self, limit: int, before: int | None = None) -> list[Change]:
        with self._current():
            rows = self._database.execute(
                "SELECT * FROM changes WHERE number < ? ORDER BY number DESC LIMIT ?",
                (self._number + 1 if before is None else before, limit),
            )
            return [self._change(int(n), json.loads(text)) for n, text in database.checked(rows)]

    def file_problems(self) -> list[str]:
        """Which of the files in use have moved, changed or been damaged. Earlier versions aside."""
        held = (value for value in self.state()[1].values() if not isinstance(value, Version))
        return problems_of(file for value in held for file in files_in(value))

    def accept_files(self) -> None:
        """Go on with the files that have changed at their paths, as they are now."""
        edits = []
        for key, value in self.state()[1].items():
            if isinstance(value, Dataset | LiveFile) and problems_of(files_in(value)):
                edits.append(Edit(key, value, value.with_files(as_they_are)))
        self.commit([edit for edit in edits if files_in(edit.before) != files_in(edit.after)])

    @property
    def _database(self) -> sqlite3.Connection:
        assert self._open is not None
        return self._open

    def _explained(self) -> AbstractContextManager[None]:
        return database.explained(f"Project “{self._name}”", self.folder)

    @contextmanager
    def _current(self, writing: bool = False, is_new: bool = False) -> Iterator[None]:
        with self._lock:
            if self._open:
                yield
                return
            try:
                with self._explained(), database.transaction(self.folder, writing) as self._open:
                    if not is_new:
                        self._catch_up()
                    yield
            finally:
                self._open = None

    def _catch_up(self) -> None:
        number, _ = database.head(self._database)
        if number != self._number:
            rows = database.entry_texts(self._database).items()
            texts = {tuple(json.loads(key)): text for key, text in rows}
            if DATASET not in texts:
                raise database.Damage("its data is missing")
            self._entries = {key: self._value(key, text) for key, text in texts.items()}
            self._number = number
            _unpack(self._entries.values())

    def _write(self, edits: Sequence[Edit], change: Change) -> None:
        self._put(edits)
        if change.edits:
            self._log_change(change)
        head = (change.number, change.time.isoformat())
        self._database.execute("UPDATE head SET number = ?, time = ?", head)
        self._database.commit()
        _unpack(edit.after for edit in edits)

    def _put(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            if (text := self._text(edit.key, edit.after)) is None:
                self._database.execute("DELETE FROM entries WHERE key = ?", (as_text(edit.key),))
            else:
                self._database.execute(
                    "INSERT INTO entries VALUES (?, ?, ?) ON CONFLICT (key) "
                    "DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
                    database.with_checksum(as_text(edit.key), text),
                )

    def _log_change(self, change: Change) -> None:
        edits = [
            (e.key, self._text(e.key, e.before), self._text(e.key, e.after)) for e in change.edits
        ]
        text = as_text({"time": change.time.isoformat(), "undoes": change.undoes, "edits": edits})
        row = database.with_checksum(change.number, text)
        self._database.execute("INSERT INTO changes VALUES (?, ?, ?)", row)

    def _change(self, number: int, data: Any) -> Change:
        edits = (
            Edit(tuple(key), self._value(tuple(key), before), self._value(tuple(key), after))
            for key, before, after in data["edits"]
        )
        return Change(number, datetime.fromisoformat(data["time"]), tuple(edits), data["undoes"])

    def _kept(self, key: Key, value: Any) -> Any:
        """The value as it will be read back. Nothing is saved that could not be."""
        self._stamps = {}
        text = self._text(key, value.with_neighbours() if isinstance(value, Dataset) else value)
        if files_in(value):
            flush_folder(self._keeper.folder)
        try:
            return self._value(key, text)
        except database.Newer as error:
            cause = f"cannot be saved ({error.__cause__})"
            raise InputError(name_of(key), cause, "Give it another value.") from error

    def _text(self, key: Key, value: Any) -> str | None:
        return None if value is ABSENT else as_text(self._coder.write(key, value))

    def _value(self, key: Key, text: str | None) -> Any:
        if text is None:
            return ABSENT
        if (value := self._known.get(f"{key[0]}{text}")) is None:
            try:
                value = self._coder.read(key, json.loads(text))
            except MISFITS as error:
                raise database.Newer from error
            if files_in(value):
                # Under the text that this release writes too, which may have more fields.
                for spelling in {text, self._text(key, value)}:
                    value = self._known.setdefault(f"{key[0]}{spelling}", value)
        return value

    def _write_file(self, file: InputFile) -> dict[str, Any]:
        return _record(self._keeper.keep(file, self._stamps))

    def _read_file(self, record: Any) -> KeptFile:
        given = Stamp(*record["given"]) if "given" in record else None
        near = tuple(map(self._read_file, record.get("near", ())))
        return self._keeper.file(record["name"], record["sha256"], given, near)


def _record(file: KeptFile) -> dict[str, Any]:
    given = {"given": list(vars(file.given).values())} if file.given else {}
    near = [_record(each) for each in file.near if isinstance(each, KeptFile)]
    return {"name": file.name, "sha256": file.sha256, **given, **({"near": near} if near else {})}


def _unpack(values: Iterable[object]) -> None:
    unpack_missing(file for value in values for file in files_in(value))
