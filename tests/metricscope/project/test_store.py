import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from metricscope.errors import InputError
from metricscope.project import database
from metricscope.project.kept import KeptLedger
from metricscope.project.ledger import Draft, Ledger
from metricscope.project.project import Project
from tests.support.projects import FIRST, SECOND, dataset

# Forks a writer for each line of input, so that the imports are paid for once.
WRITERS = """
import os, sys
from metricscope.project.ledger import Draft
from metricscope.project.store import Store
from tests.support.projects import dataset
for id in sys.stdin:
    if os.fork() == 0:
        draft = Draft(Store().open(id.strip()))
        os.write(1, b"%d\\n" % os.getpid())
        while True:
            step = draft.project.settings.volume = draft.number + 1
            draft.project.settings.update_label("spam", cost_fn=step + 1)
            if step % 3 == 0:
                draft.project.dataset = dataset(b"%d" % step)
            assert draft.sync() == []
            os.write(1, b"%d\\n" % step)
    os.wait()
    os.write(1, b"gone\\n")
"""


@pytest.fixture
def kept(store):
    return store.keep("Mail", Project(dataset()))


def set_volume(ledger, volume):
    draft = Draft(ledger)
    draft.project.settings.volume = volume
    return draft.sync()


@contextmanager
def no_file_over(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_every_acknowledged_change_outlives_a_kill(store, kept):
    chance, acknowledged = random.Random(0), []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITERS], **pipes) as writers:
        for _ in range(20):
            print(kept.id, file=writers.stdin, flush=True)
            writer = int(writers.stdout.readline())
            try:
                acknowledged.append(int(writers.stdout.readline()))
                time.sleep(chance.uniform(0, 0.03))
            finally:
                os.kill(writer, signal.SIGKILL)
            acknowledged += map(int, iter(writers.stdout.readline, "gone\n"))
            again = KeptLedger(kept.folder)
            again.verify()
            settings = again.project().settings
            assert settings.volume in (acknowledged[-1], acknowledged[-1] + 1)
            assert settings.label("spam").cost_fn == settings.volume + 1
            assert again.file_problems() == []
    edits = (edit for change in kept.history(10**6) for edit in change.edits)
    assert {edit.after for edit in edits if edit.key[-1] == "volume"} >= set(acknowledged)


def test_writers_with_their_own_connections_lose_no_update(kept):
    def add_ten(_):
        draft, added = Draft(KeptLedger(kept.folder)), 0
        while added < 10:
            draft.project.settings.currency += str(_)
            added += not draft.sync()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(add_ten, range(3)))
    assert sorted(kept.project().settings.currency) == sorted("012" * 10)


def test_another_writers_change_leaves_the_dataset_the_same_object(kept):
    draft = Draft(kept)
    held = draft.project.dataset
    set_volume(KeptLedger(kept.folder), 7)
    assert draft.sync() == []
    assert (draft.project.settings.volume, draft.project.dataset) == (7, held)


def test_unsaved_work_brings_its_history_and_its_uploads_once(store):
    draft = Draft(Ledger(Project(dataset())))
    draft.project = draft.project.with_dataset(dataset(SECOND))
    draft.sync()
    kept = store.keep("Mail", draft.ledger)
    assert len(list((kept.folder / "files").iterdir())) == 3
    assert kept.project().dataset.mark == draft.project.dataset.mark
    kept.undo(1)
    assert kept.project().dataset.inputs.predictions["m"][0].read() == FIRST


def test_a_full_disk_refuses_the_change_and_takes_it_later(store, kept):
    other, draft = store.keep("Other", Project(dataset())), Draft(kept)
    set_volume(kept, 5)
    draft.project.settings.currency = "£" * 50_000
    large = Project(dataset(FIRST * 10_000))
    with no_file_over((kept.folder / database.DATABASE).stat().st_size):
        for attempt in (draft.sync, lambda: store.keep("Large", large)):
            with pytest.raises(InputError, match="disk is full"):
                attempt()
    assert KeptLedger(kept.folder).project().settings.costs("spam").volume == 5
    assert kept.project().settings.currency == ""
    assert {each.name for each in store.folder.iterdir()} == {kept.id, other.id, ".lock"}
    assert draft.sync() == set_volume(other, 1) == []
    assert len(KeptLedger(kept.folder).project().settings.currency) == 50_000


@pytest.mark.parametrize(
    "harm",
    [
        lambda content: b"",
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content[:8192] + bytes(len(content) - 8192),
        lambda content: content.replace(b"1234.0", b"1284.0"),
        lambda content: content.replace(b"1234.0", b"12\xff4.0"),
    ],
)
def test_a_damaged_store_says_so_and_harms_no_other(store, harm):
    other, id = store.keep("Other", Project(dataset())), store.keep("Mail", Project(dataset())).id
    set_volume(KeptLedger(store.folder / id), 1234)
    path = store.folder / id / database.DATABASE
    path.write_bytes(harm(path.read_bytes()))
    with pytest.raises(InputError, match=r"Mail.*is damaged"):
        store.open(id)
    assert [(each.name, bool(each.problem)) for each in store.list()] == [
        ("Mail", True),
        ("Other", False),
    ]
    assert set_volume(other, 1) == []
    store.delete(store.find("Mail"))
    assert len(store.list()) == 1


def test_a_damaged_upload_is_named(kept):
    kept.project().dataset.inputs.truth[0].location.write_bytes(b"id,spam\na,0\n")
    assert kept.file_problems() == ["Damaged in the store: truth.csv."]


@pytest.mark.parametrize(
    ("statement", "values"),
    [
        ("PRAGMA user_version = 2", ()),
        ("INSERT INTO entries VALUES (?, ?, ?)", database.with_checksum('["future"]', "1")),
    ],
)
def test_what_a_newer_release_saved_is_refused_whole(kept, statement, values):
    with closing(sqlite3.connect(kept.folder / database.DATABASE, isolation_level=None)) as db:
        db.execute(statement, values)
    with pytest.raises(InputError, match="newer"):
        KeptLedger(kept.folder).project()


def test_names_are_unique_and_never_paths(store, kept):
    for name in (" mail ", "", "x" * 101, "a\x1bb"):
        with pytest.raises(InputError):
            store.keep(name, Project(dataset()))
    store.rename(kept.id, "../../a/b")
    assert (kept.name, store.find("../../A/B")) == ("../../a/b", kept.id)
    with pytest.raises(InputError, match="does not exist"):
        store.delete("..")


def test_an_edit_to_a_deleted_project_is_refused(store, kept):
    draft = Draft(kept)
    store.delete(kept.id)
    draft.project.settings.volume = 3
    with pytest.raises(InputError, match=r"Mail.*deleted"):
        draft.sync()
    assert [each.name for each in store.folder.iterdir()] == [".lock"]
