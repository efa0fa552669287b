import gc
import io
import weakref

import numpy as np
import pytest

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.project.ledger import Ledger
from metricscope.project.project import Dataset, Project
from metricscope.readers.inputs import Inputs
from metricscope.server import workspaces
from metricscope.server.workspace import Address, Workspace
from metricscope.server.workspaces import Workspaces
from metricscope.ui.working_copy import WorkingCopy
from tests.support.mask_files import encoded

MASK = np.tri(8, dtype=np.uint8)
ROWS = b"label,score\n1,0.9\n0,0.2\n"
MORE_ROWS = ROWS + b"1,0.4\n"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def server(clock, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path_factory.mktemp("home")))
    return Workspaces(clock)


def blank_tab(server, visitor="a"):
    blank = Workspace(Address("data", "blank"), Ledger(Project(Dataset(Inputs({})))))
    return WorkingCopy(server.visitor(visitor), blank, lambda: True)


def new_tab(server, visitor="a", **upload):
    load(work := blank_tab(server, visitor), **upload)
    server.seen(work.visitor, work.workspace)
    return work


def tab_beside(work, visitor=None, is_open=True):
    return WorkingCopy(visitor or work.visitor, work.workspace, lambda: is_open)


def load(work, content=ROWS, name="scores.csv", keep_work=False):
    files = work.keep([(name, io.BytesIO(content))])
    work.load(Dataset(Inputs({"mine": files})), keep_work)


def stored(work):
    return sorted(file.read_bytes() for file in work.visitor.folder.rglob("*") if file.is_file())


def is_freed(reference):
    gc.collect()
    return reference() is None


def threshold(project):
    return project.settings.policy("mine", "positive").threshold


def test_a_replaced_upload_frees_its_memory_and_its_files(server):
    work = new_tab(server)
    first, closed = weakref.ref(work.study), tab_beside(work, is_open=False)
    load(work, MORE_ROWS)
    assert is_freed(first)
    assert stored(work) == [MORE_ROWS]
    assert closed.workspace.erased


def test_new_data_leaves_another_open_tab_on_its_own(server):
    work = new_tab(server)
    other = tab_beside(work)
    load(work, MORE_ROWS)
    other.workspace.rest()
    assert (len(other.study.ids), len(work.study.ids)) == (2, 3)


def test_a_failed_load_changes_nothing(server):
    work = new_tab(server)
    study = work.study
    work.project.settings.volume = 7
    with pytest.raises(InputError):
        load(work, b"\x00\x01", "bad.npy")
    work.tidy()
    assert (work.study, work.project.settings.volume, stored(work)) == (study, 7, [ROWS])


def test_one_tab_does_not_tidy_away_what_another_is_reading(server):
    work = new_tab(server)
    (file,) = work.keep([("more.csv", io.BytesIO(MORE_ROWS))])
    tab_beside(work).tidy()
    assert file.read() == MORE_ROWS


def test_an_uploaded_name_is_never_a_path(server, tmp_path):
    work = new_tab(server, name=f"../../..{tmp_path}/escaped.csv")
    assert stored(work) == [ROWS]
    assert list(tmp_path.iterdir()) == []


def test_only_recent_visitors_hold_memory_and_the_rest_lose_nothing(server, clock):
    first = new_tab(server, "first")
    first.project.settings.set_threshold("mine", "positive", 0.95)
    study = weakref.ref(first.study)
    for visitor in range(workspaces.MOST_IN_MEMORY):
        assert not is_freed(study)
        clock.now += 1
        new_tab(server, str(visitor))
    assert is_freed(study)
    policy = first.project.settings.policy("mine", "positive")
    assert first.study.counts("mine", "positive", policy).fn == 1


def test_abandoned_work_is_deleted(server, clock):
    work = new_tab(server)
    clock.now = workspaces.KEPT_SECONDS
    server.sweep()
    assert stored(work) == [ROWS]
    clock.now += 1
    server.sweep()
    assert not work.visitor.folder.exists()
    assert server.find(server.visitor("a"), work.workspace.address) is None


def test_deleting_removes_cached_counts_even_of_a_study_at_rest(server, tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_CACHE", str(tmp_path))
    work = blank_tab(server)
    truth, model = (work.keep([("a.png", io.BytesIO(encoded(m)))]) for m in (MASK, MASK[::-1]))
    work.load(Dataset(Inputs({"mine": model}, truth)), keep_work=False)
    assert list(tmp_path.glob("sweeps/*"))
    work.workspace.rest()
    server.delete("a")
    assert not list(tmp_path.glob("sweeps/*"))
    assert not work.visitor.folder.exists()


def test_new_data_keeps_the_costs_of_the_same_label_but_not_its_threshold(server):
    work = new_tab(server)
    work.project.settings.update_label("positive", cost_fn=25.0)
    work.project.settings.set_threshold("mine", "positive", 0.9)
    load(work, MORE_ROWS)
    assert (work.project.settings.costs("positive").miss, threshold(work.project)) == (25, 0.5)
    load(work, b"spam,spam_score\n1,0.9\n0,0.2\n")
    assert work.project.settings.costs(work.study.labels[0]).miss == 1


def test_a_study_that_visitors_share_is_never_copied_unless_it_is_read_another_way(server):
    owner, guest = new_tab(server), blank_tab(server, "b")
    shared = owner.project.dataset
    shared.share(owner.study)
    guest.load(shared, keep_work=False)
    guest.workspace.rest()
    assert guest.study is owner.study
    guest.load(shared.choosing({"separator": "comma"}), keep_work=True)
    assert guest.study is not owner.study


def test_new_data_keeps_the_volume_and_currency_though_no_cost_was_edited(server):
    work = new_tab(server)
    work.project.settings.volume, work.project.settings.currency = 7, "€"
    load(work, MORE_ROWS)
    assert (work.project.settings.volume, work.project.settings.currency) == (7, "€")


def test_a_tab_that_is_behind_has_its_old_study_until_it_catches_up(server):
    work = new_tab(server)
    behind = tab_beside(work)
    load(work, MORE_ROWS, keep_work=True)
    study = work.study
    work.sync()
    assert len(behind.study.ids) == 2
    behind.sync()
    assert behind.study is work.study is study


def test_a_links_threshold_is_saved_only_when_it_is_accepted_or_moved(server):
    work = new_tab(server)
    work.try_out("mine", "positive", Policy(0.2))
    work.project.settings.volume = 7
    work.sync()
    assert threshold(work.project) == 0.2
    assert (work.ledger.project().settings.policies, work.offer.decided.threshold) == ({}, 0.5)
    work.accept_offer()
    work.sync()
    assert threshold(work.ledger.project()) == 0.2
    work.try_out("mine", "positive", Policy(0.3))
    work.project.settings.set_threshold("mine", "positive", 0.4)
    assert (work.sync(), work.offer, threshold(work.ledger.project())) == ([], None, 0.4)


def test_every_tab_follows_work_into_its_project_and_visitors_share_its_study(server):
    work = new_tab(server)
    other, unsaved = tab_beside(work), work.workspace.address
    kept = server.keep(work.visitor, work.workspace, "Spam")
    other.project.settings.volume = 7
    for tab in (other, work):
        assert (tab.sync(), tab.workspace) == ([], kept)
    assert (work.project.settings.volume, stored(work)) == (7, [])
    guest = server.visitor("b")
    assert (server.find(work.visitor, unsaved), server.find(guest, unsaved)) == (kept, None)
    assert WorkingCopy(guest, server.find(guest, kept.address), lambda: True).study is work.study
    server.delete("a")
    assert [each.name for each in server.store.list()] == ["Spam"]


def test_todays_process_is_forgotten_when_its_model_goes(server):
    work = new_tab(server, content=b"label,old_score,new_score\n1,0.9,0.8\n0,0.2,0.1\n")
    work.project.settings.today, _ = work.study.models
    work.load(work.project.dataset.choosing({"score-column": "new_score"}), keep_work=True)
    assert (len(work.study.models), work.project.settings.today) == (1, None)
