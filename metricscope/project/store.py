"""The kept projects. Each has a folder and a database of its own, so harm to one stays there."""

import builtins
import os
import re
import secrets
import shutil
import threading
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO
from weakref import WeakValueDictionary

import platformdirs
from filelock import FileLock

from metricscope.errors import InputError
from metricscope.formatting import listed
from metricscope.project import database
from metricscope.project.exchange import read_project, write_project
from metricscope.project.kept import FILES, NAME, KeptLedger, name_in
from metricscope.project.kept_files import flush_folder, problems_of, same_content
from metricscope.project.ledger import Ledger
from metricscope.project.project import Project, files_in
from metricscope.readers.files import Files, InputFile
from metricscope.readers.normal_form import composed

MAX_NAME_LENGTH = 100
_ID = re.compile("[0-9a-f]{12}")
_ABANDONED_SECONDS = 24 * 3600
_ledgers: WeakValueDictionary[Path, KeptLedger] = WeakValueDictionary()
_opening = threading.Lock()
# The size and time at which each database was last found whole. A page lists them on every run.
_whole: dict[Path, tuple[int, int]] = {}


@dataclass(frozen=True)
class Listed:
    """With a `problem`, it cannot be opened, and `changed` is unknown."""

    id: str
    name: str
    changed: datetime | None
    problem: str | None = None


class Store:
    """Several servers and commands may share one. Every method may raise InputError."""

    def __init__(self) -> None:
        home = os.environ.get("METRICSCOPE_HOME") or platformdirs.user_data_dir("metricscope")
        self.folder = Path(os.path.abspath(os.path.expanduser(home))) / "projects"

    def list(self) -> builtins.list[Listed]:
        """By name."""
        return sorted(map(_listed, self._folders()), key=lambda each: each.name.casefold())

    def find(self, name: str) -> str:
        """The id of the project of this name, in any letter case."""
        names = {name_in(folder): folder.name for folder in self._folders()}
        if found := next((id for each, id in names.items() if _same(each, name)), None):
            return found
        fix = f"Use one of: {listed(sorted(names), 20)}." if names else f"{self.folder} holds none."
        raise InputError(f"Project “{name}”", "does not exist", fix)

    def open(self, id: str) -> KeptLedger:
        """All who open a project in one process share its ledger."""
        folder = self._folder(id)
        with _opening:
            ledger = _ledgers[folder] = _ledgers.get(folder) or KeptLedger(folder)
        ledger.verify()
        return ledger

    def keep(self, name: str, work: Ledger | Project) -> KeptLedger:
        """A new project, with a ledger's history. It appears whole or not at all."""
        name, id = self.free_name(name), secrets.token_hex(6)
        with self._workshop(f"Project “{name}”") as folder:
            (folder / FILES).mkdir()
            _write_name(folder, name)
            database.create(folder)
            KeptLedger(folder).fill(work if isinstance(work, Ledger) else Ledger(work))
            with self._naming():
                self.free_name(name)
                folder.rename(self.folder / id)
                flush_folder(self.folder)
        return self.open(id)

    def copy(self, id: str, name: str) -> KeptLedger:
        return self.keep(name, self.open(id))

    def rename(self, id: str, name: str) -> None:
        folder = self._folder(id)
        with database.explained(f"Project “{name_in(folder)}”", folder), self._naming():
            _write_name(folder, self.free_name(name, besides=id))

    def delete(self, id: str) -> None:
        """With its uploads. Files that were given by path stay where they are."""
        folder = self._folder(id)
        with database.explained(f"Project “{name_in(folder)}”", folder):
            # Gone at once, however far the removal gets.
            shutil.rmtree(folder.rename(self.folder / f".old-{id}"), ignore_errors=True)

    def export(self, id: str, stream: BinaryIO) -> builtins.list[str]:
        """Returns the names of earlier versions that were left out, as their files are gone."""
        ledger = self.open(id)
        return write_project(ledger.name, ledger.state()[1], stream)

    def import_(self, file: InputFile, name: str | None = None) -> KeptLedger:
        """Without a `name`, it takes the one in the file."""
        with self._workshop(file.name) as scratch:
            own_name, project = read_project(file, scratch)
            return self.keep(own_name if name is None else name, project)

    def free_name(self, name: str, besides: str = "") -> str:
        """The name as it would be kept, if it is fit for a project and no other has it."""
        name = _tidy(name)
        kinds = {unicodedata.category(each) for each in name}
        is_visible = any(kind[0] in "LNPS" for kind in kinds)
        if len(name) > MAX_NAME_LENGTH or kinds & {"Cc", "Cs"} or not is_visible:
            fix = f"Give it 1 to {MAX_NAME_LENGTH} letters, digits or signs."
            raise InputError("The project’s name", "is empty, too long or not text", fix)
        if any(_same(name_in(each), name) for each in self._folders() if each.name != besides):
            raise InputError(f"Project “{name}”", "already exists", "Choose another name.")
        return name

    def _folders(self) -> builtins.list[Path]:
        with database.explained("The projects’ folder", self.folder):
            found = self.folder.iterdir() if self.folder.exists() else ()
            return [each for each in found if _ID.fullmatch(each.name)]

    def _folder(self, id: str) -> Path:
        if not (_ID.fullmatch(id) and os.path.isdir(self.folder / id)):
            fix = "It may have been deleted, or be kept on another server."
            raise InputError("That project", "does not exist here", fix)
        return self.folder / id

    def _naming(self) -> FileLock:
        return FileLock(self.folder / ".lock")

    @contextmanager
    def _workshop(self, subject: str) -> Iterator[Path]:
        """A folder to work in, which is removed unless it has been renamed."""
        folder = self.folder / f".new-{secrets.token_hex(8)}"
        try:
            with database.explained(subject, self.folder):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._clear_leftovers()
                folder.mkdir()
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _clear_leftovers(self) -> None:
        for folder in (*self.folder.glob(".new-*"), *self.folder.glob(".old-*")):
            with suppress(OSError):
                age = time.time() - folder.stat().st_mtime
                if folder.name.startswith(".old-") or age > _ABANDONED_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)


def open_project(
    name: str, replaced: Mapping[str, Files] | None = None, with_live: bool = True
) -> Project:
    """A copy, if its data is as it was. `replaced` is for `Dataset.with_sources`.

    Live files that will not be read, or may yet be given anew, need not be as they were.
    """
    store = Store()
    project = store.open(store.find(name)).project()
    if replaced:
        earlier = project.versions
        project = project.with_dataset(project.dataset.with_sources(replaced))
        for key in project.versions.keys() - earlier.keys():
            # A file that has only moved is no new version.
            if same_content(project.versions[key].files, replaced[f"pred:{key[0]}"]):
                del project.versions[key]
    check_unchanged(name, [project.dataset, *(project.live_files.values() if with_live else ())])
    return project


def check_unchanged(name: str, values: Iterable[object]) -> None:
    """Stop if a file behind one of these values of a project has moved or changed."""
    if problems := problems_of(file for value in values for file in files_in(value)):
        raise InputError(
            f"Project “{name}”",
            f"its files are not as they were. {' '.join(problems)}",
            "The rest of the work is safe. Put them back, give their new paths as well, "
            "or open the project in the dashboard.",
        )


def paths_of(name: str) -> list[Path]:
    """All that a project keeps or relies on, which no output may overwrite."""
    store = Store()
    kept = store.open(store.find(name))
    files = (each for file in kept.files() for each in (file, *file.near))
    places = (file.packed_in or file.location for file in files)
    return [*kept.folder.iterdir(), *(place for place in places if isinstance(place, Path))]


def _listed(folder: Path) -> Listed:
    name = name_in(folder)
    try:
        with database.explained(f"Project “{name}”", folder), database.transaction(folder) as db:
            status = (folder / database.DATABASE).stat()
            if _whole.get(folder) != (state := (status.st_size, status.st_mtime_ns)):
                database.check_whole(db)
                _whole[folder] = state
            return Listed(folder.name, name, database.head(db)[1])
    except InputError as error:
        return Listed(folder.name, name, None, str(error))


def _write_name(folder: Path, name: str) -> None:
    partial = folder / f".{NAME}"
    with partial.open("w", encoding="utf-8") as stream:
        stream.write(name)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(folder / NAME)
    flush_folder(folder)


def _tidy(name: str) -> str:
    return composed(" ".join(name.split()))


def _same(name: str, other: str) -> bool:
    return _tidy(name).casefold() == _tidy(other).casefold()
