"""Every kind of entry survives the store and the exported file, also as releases wrote them."""

import io
import math
import shutil

import pytest

from metrics_core.policy import Policy
from metricscope.examples.loaded import loaded_example
from metricscope.project.display import Display
from metricscope.project.kept import KeptLedger
from metricscope.readers.files import InputFile
from tests.support.projects import (
    FIRST,
    FROZEN,
    LIVE,
    SECOND,
    THEN,
    full_settings,
    keep_full_project,
)


def reopened(store):
    return KeptLedger(keep_full_project(store).folder)


def copied(store):
    original = keep_full_project(store)
    copy = store.copy(original.id, "Copy")
    store.delete(original.id)
    return copy


def imported(store):
    original, stream = keep_full_project(store), io.BytesIO()
    store.export(original.id, stream)
    store.delete(original.id)
    return store.import_(InputFile("sent", stream.getvalue()))


def frozen_store(store):
    shutil.copytree(FROZEN / "store-1", store.folder / ("0" * 12))
    return store.open(store.find("frozen £"))


def frozen_export(store):
    return store.import_(InputFile("sent", FROZEN / "export-1.metricscope"))


@pytest.mark.parametrize("way", [reopened, copied, imported, frozen_store, frozen_export])
def test_the_whole_project_is_there(store, way):
    kept = way(store)
    project = kept.project()
    study = project.dataset.read()
    assert kept.file_problems() == []
    assert project.settings == full_settings()
    assert (project.display, project.choices) == (Display(("f1",), roc=True), {"id-column": "id"})
    assert project.dataset.inputs.predictions["m"][0].read() == SECOND
    assert study.counts("m", "spam", Policy(0.5)).tp == 2
    assert project.live_sample(study, "m").scores["spam"].tolist() == [0.8, 0.2]
    version, decision = project.versions["m", "1"], project.decisions["First"]
    assert (version.files[0].read(), version.settings) == (FIRST, full_settings())
    assert (decision.note, decision.saved, decision.settings.volume) == ("Agreed", THEN, 5)
    assert project.checking["m"].live[0].read() == LIVE
    assert project.checking["m"].draw.policies == {"spam": Policy(-math.inf)}
    assert project.answers["k", "1"].labels == ("spam",)
    assert project.checks["c"].figures[0].low == 0.9
    assert project.study().counts("m", "spam", Policy(0.5)).tn == 1
    assert project.corrections["d", "spam"].random


@pytest.mark.parametrize("way", [reopened, copied, frozen_store])
def test_its_history_can_be_undone_and_checks_stay(store, way):
    kept = way(store)
    for change in kept.history(10):
        kept.undo(change.number)
    project = KeptLedger(kept.folder).project()
    assert project.dataset.inputs.predictions["m"][0].read() == FIRST
    assert (project.settings.volume, project.versions, project.decisions) == (None, {}, {})
    assert list(project.checks) == ["c"]


def test_an_example_is_kept_with_its_live_data(store):
    loaded = loaded_example("weekday")
    project = KeptLedger(store.keep("Example", loaded.project).folder).project()
    (model,) = project.live_files
    assert project.dataset.example == loaded.project.dataset.example
    assert project.settings.costs("Urgent") == loaded.project.settings.costs("Urgent")
    assert project.live_files[model].files[0].read() == loaded.example.live[model][0].read()
