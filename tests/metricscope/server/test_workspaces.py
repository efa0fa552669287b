import gc
import io
import weakref

import numpy as np
import pytest

from metricscope.errors import InputError
from metricscope.project.project import Dataset
from metricscope.readers.inputs import Inputs
from metricscope.server import workspaces
from metricscope.server.workspaces import Workspaces
from tests.support.mask_files import encoded

MASK = np.tri(8, dtype=np.uint8)
ROWS = b"label,score\n1,0.9\n0,0.2\n"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def load(work, content=ROWS, name="scores.csv"):
    files = work.keep([(name, io.BytesIO(content))])
    work.load(Dataset(Inputs({"mine": files})), keep_work=False)


def stored(work):
    return sorted(file.read_bytes() for file in work.folder.rglob("*") if file.is_file())


def is_freed(reference):
    gc.collect()
    return reference() is None


def test_a_replaced_upload_frees_its_memory_and_its_files():
    store = Workspaces()
    work = store.of("a", load)
    first = weakref.ref(work.study)
    load(work, ROWS + b"1,0.4\n")
    assert is_freed(first)
    assert stored(work) == [ROWS + b"1,0.4\n"]


def test_a_failed_load_changes_nothing():
    store = Workspaces()
    work = store.of("a", load)
    study = work.study
    work.project.settings.volume = 7
    with pytest.raises(InputError):
        load(work, b"\x00\x01", "bad.npy")
    work.tidy()
    assert (work.study, work.project.settings.volume, stored(work)) == (study, 7, [ROWS])


def test_an_uploaded_name_is_never_a_path(tmp_path):
    store = Workspaces()
    work = store.of("a", lambda work: load(work, name=f"../../..{tmp_path}/escaped.csv"))
    assert stored(work) == [ROWS]
    assert list(tmp_path.iterdir()) == []


def test_only_recent_visitors_hold_memory_and_the_rest_lose_nothing():
    clock = Clock()
    store = Workspaces(clock)
    first = store.of("first", load)
    first.project.settings.set_threshold("mine", first.study.labels[0], 0.95)
    study = weakref.ref(first.study)
    for visitor in range(workspaces.MOST_IN_MEMORY):
        assert not is_freed(study)
        clock.now += 1
        store.of(str(visitor), load)
    assert is_freed(study)
    back = store.of("first", load)
    assert (
        back.study.counts(
            "mine", back.study.labels[0], back.project.settings.policy("mine", "positive")
        ).fn
        == 1
    )


def test_abandoned_work_is_deleted():
    clock = Clock()
    store = Workspaces(clock)
    work = store.of("a", load)
    clock.now = workspaces.KEPT_SECONDS
    store.sweep()
    assert stored(work) == [ROWS]
    clock.now += 1
    store.sweep()
    assert not work.folder.exists()
    assert store.of("a", load) is not work


def test_deleting_removes_cached_counts_even_of_a_study_at_rest(tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_CACHE", str(tmp_path))

    def load_masks(work):
        truth, model = (work.keep([("a.png", io.BytesIO(encoded(m)))]) for m in (MASK, MASK[::-1]))
        work.load(Dataset(Inputs({"mine": model}, truth)), keep_work=False)

    store = Workspaces()
    work = store.of("a", load_masks)
    assert list(tmp_path.glob("sweeps/*"))
    work.rest()
    store.delete("a")
    assert not list(tmp_path.glob("sweeps/*"))
    assert not work.folder.exists()


def test_new_data_keeps_the_costs_of_the_same_label_but_not_its_threshold():
    store = Workspaces()
    work = store.of("a", load)
    work.project.settings.update_label(work.study.labels[0], cost_fn=25.0)
    work.project.settings.set_threshold("mine", work.study.labels[0], 0.9)
    load(work, ROWS + b"1,0.4\n")
    assert (
        work.project.settings.costs(work.study.labels[0]).miss,
        work.project.settings.policy("mine", "positive").threshold,
    ) == (25, 0.5)
    load(work, b"spam,spam_score\n1,0.9\n0,0.2\n")
    assert work.project.settings.costs(work.study.labels[0]).miss == 1


def test_a_study_that_visitors_share_is_never_copied_unless_it_is_read_another_way():
    store = Workspaces()
    owner = store.of("a", load)
    shared = owner.project.dataset
    shared.share(owner.study)
    guest = store.of("b", lambda work: work.load(shared, keep_work=False))
    guest.rest()
    assert guest.study is owner.study
    guest.load(shared.choosing({"separator": "comma"}), keep_work=True)
    assert guest.study is not owner.study


def test_new_data_keeps_the_volume_and_currency_though_no_cost_was_edited():
    store = Workspaces()
    work = store.of("a", load)
    work.project.settings.volume, work.project.settings.currency = 7, "€"
    load(work, ROWS + b"1,0.4\n")
    assert (work.project.settings.volume, work.project.settings.currency) == (7, "€")
