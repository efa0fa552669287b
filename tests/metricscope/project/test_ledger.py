import math

import pytest

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.project.display import Display
from metricscope.project.entries import entries_of, project_of, type_at
from metricscope.project.ledger import Draft, Ledger
from metricscope.project.project import Dataset, Project
from metricscope.project.settings import Goal, LabelSettings, Settings
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs


def dataset(content=b"truth,score\n1,0.9\n0,0.2\n"):
    return Dataset(Inputs({"m": (InputFile("m.csv", content),)}))


@pytest.fixture
def drafts():
    ledger = Ledger(Project(dataset()))
    return Draft(ledger), Draft(ledger)


def test_a_project_is_rebuilt_from_its_entries():
    settings = Settings(default=LabelSettings(cost_fn=5), volume=10, currency="£")
    settings.update_label("a", cost_fn=1.0, goal=Goal("recall", 0.9))
    settings.set_threshold("m", "a", math.inf)
    project = Project(dataset(), settings, display=Display(roc=True))
    entries = entries_of(project)
    assert vars(project_of(entries)) == vars(project)
    assert type_at(("settings", "policies", "m", "a")) is Policy
    assert type_at(("settings", "labels", "a", "goal")) is Goal


@pytest.mark.parametrize(
    "key",
    [
        (),
        ("settings",),
        ("dataset", "x"),
        ("settings", "labels", "a"),
        ("settings", "policies", "m"),
    ],
)
def test_a_key_that_names_no_entry_has_no_type(key):
    with pytest.raises(KeyError):
        type_at(key)


def test_edits_to_two_costs_of_one_label_merge(drafts):
    first, second = drafts
    held = first.project.settings
    held.update_label("a", cost_fp=2)
    second.project.settings.update_label("a", cost_fn=3)
    assert first.sync() == second.sync() == []
    assert first.is_behind
    first.sync()
    assert held.label("a") == second.project.settings.label("a") == LabelSettings(Policy(), 2, 3)


def test_a_stale_edit_is_refused_by_name_and_the_rest_is_made(drafts):
    first, second = drafts
    first.project.settings.update_label("a", cost_fn=2)
    first.project.settings.currency = second.project.settings.currency = "£"
    second.project.settings.update_label("a", cost_fn=3)
    second.project.settings.volume = 7
    first.sync()
    assert second.sync() == ["the cost of a miss for a"]
    assert second.project.settings.costs("a").miss == 2
    assert first.ledger.project().settings.volume == 7


def test_edits_that_came_with_stale_data_are_refused_with_it(drafts):
    first, second = drafts
    first.project.dataset = dataset(b"1")
    second.project.dataset, second.project.settings.volume = dataset(b"2"), 7
    first.sync()
    assert len(second.sync()) == 2
    assert second.project.dataset is first.project.dataset
    assert second.project.settings.volume is None


def test_a_change_is_undone_unless_a_later_one_changed_the_same_thing(drafts):
    draft, ledger = drafts[0], drafts[0].ledger
    for field, value in (("volume", 1), ("volume", 2), ("currency", "£")):
        setattr(draft.project.settings, field, value)
        draft.sync()
    with pytest.raises(InputError, match="later"):
        ledger.undo(1)
    ledger.undo(2)
    ledger.undo(1)
    assert ledger.project().settings == Settings(currency="£")
    assert [(c.number, c.undoes) for c in ledger.history(3)] == [(5, 1), (4, 2), (3, None)]


def test_replacing_a_models_files_keeps_the_old_ones():
    first = Project(dataset(b"1"))
    third = first.with_dataset(dataset(b"2")).with_dataset(dataset(b"3"))
    assert {key: old.files[0].read() for key, old in third.versions.items()} == {
        ("m", "1"): b"1",
        ("m", "2"): b"2",
    }
    assert not first.with_dataset(first.dataset.choosing({"kind": "labels"})).versions
