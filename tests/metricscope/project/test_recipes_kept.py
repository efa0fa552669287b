"""Recipes in projects, their exports and their history."""

import io

import numpy as np
import pytest

from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.decide import earlier
from metricscope.decide.change_words import change_text
from metricscope.project.checks import Checking
from metricscope.project.ledger import Draft
from metricscope.project.project import Dataset, Project
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from tests.support.mask_files import files
from tests.support.touching import CENTRES, discs

KEY = ("outlines", "foreground")
SEEDED = Policy(0.5, recipe=Recipe("seeds", 3, 0.6, "centres"))
TRUTH, OUTLINES, SEEDS = (
    files(each, ".npy") for each in zip(*map(discs, CENTRES.values()), strict=True)
)
BLANK = files([np.full((44, 56), 0.01)] * 3, ".npy")


@pytest.fixture
def project():
    project = Project(Dataset(Inputs({"outlines": OUTLINES, "centres": SEEDS}, TRUTH)))
    project.settings.policies[KEY] = SEEDED
    return project


def with_files(project, model, new):
    return project.with_dataset(project.dataset.with_sources({f"pred:{model}": new}))


def cost(project):
    return earlier.cost_under(project.study(), "outlines", project.settings, project.settings)


def test_an_export_keeps_recipes_and_the_seeds_of_a_check(store, project):
    earlier.save_decision(project, "Seeded", "")
    project.checking["outlines"] = Checking("k", OUTLINES, seeds={"centres": BLANK})
    store.export(store.keep("Discs", project).id, stream := io.BytesIO())
    back = store.import_(InputFile("sent", stream.getvalue()), "Again").project()
    assert back.settings.policy(*KEY) == back.decisions["Seeded"].settings.policy(*KEY) == SEEDED
    assert back.checking["outlines"].seeds["centres"][0].read() == BLANK[0].read()
    assert cost(back) == 0


def test_a_change_of_recipe_is_told_and_undone(store, project):
    draft = Draft(store.keep("Discs", project))

    def told():
        draft.sync()
        return change_text(draft.ledger.history(1)[0])

    draft.project.settings.set_recipe(*KEY, None)
    assert told() == (
        "The objects of outlines for foreground are now not split; they were split by seeds from "
        "“centres” at 0.6, and dropped if under 3 pixels"
    )
    draft.ledger.undo(draft.ledger.number)
    assert store.open(store.find("Discs")).project().settings.policy(*KEY) == SEEDED
    draft.sync()
    draft.project.settings.set_threshold(*KEY, 0.4)
    assert told().endswith("became 0.4, from 0.5")
    draft.project.settings.policies[KEY] = Policy(0.3, recipe=Recipe(min_area=9))
    assert "0.3 (objects are not split, and dropped if under 9 pixels), from 0.4 (obj" in told()


def test_a_change_of_purpose_is_told_and_undone(store, project):
    draft = Draft(store.keep("Discs", project))
    draft.project.settings.purpose = "boundary"
    draft.sync()
    assert change_text(draft.ledger.history(1)[0]) == "What the masks are for became boundary"
    assert store.open(store.find("Discs")).project().settings.purpose == "boundary"
    draft.ledger.undo(draft.ledger.number)
    assert store.open(store.find("Discs")).project().settings.purpose is None


def test_the_seeds_are_those_of_their_models_newest_version(project):
    replaced = with_files(project, "centres", BLANK)
    assert (replaced.settings.policy(*KEY), cost(replaced)) == (SEEDED, 3)
    assert cost(earlier.bring_back(replaced, "centres", 1)) == 0


def test_an_earlier_version_is_priced_with_its_seeds(project):
    replaced = with_files(project, "outlines", BLANK)
    replaced.settings.set_threshold("centres", "foreground", 0.7)
    found = earlier.standings(replaced, replaced.study(), "outlines")
    assert [(each.model, each.cost) for each in found] == [("outlines", 0), ("outlines", 8)]
    assert earlier.bring_back(replaced, "outlines", 1).settings == replaced.settings
