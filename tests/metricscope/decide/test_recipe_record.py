"""Recipes in decision files and projects."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from metrics_core import apply_decision
from metrics_core.decide.apply import route
from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from metricscope.decide.record import Decision, decision_csv, decision_json, read_decision
from metricscope.errors import InputError
from metricscope.project.settings import Settings
from metricscope.readers.files import InputFile
from tests.support.command import evaluated
from tests.support.projects import dataset
from tests.support.touching import study_named, write_discs

LABEL = "foreground"
SEEDED = Policy(0.5, recipe=Recipe("seeds", 3, 0.6, "centres"))
BY_SHAPE = Policy(0.1, recipe=Recipe("shape", split_distance=4))


@pytest.fixture(scope="module")
def study():
    return study_named("outlines", "centres")


@pytest.fixture
def settings():
    policies = {("outlines", LABEL): SEEDED, ("centres", LABEL): BY_SHAPE}
    return Settings(policies=policies, purpose="count", tolerance=0.5)


@pytest.fixture
def document(study, settings):
    return json.loads(decision_json(study, settings, {}))


def opened(document):
    return read_decision(InputFile("d.json", json.dumps(document).encode()))


def test_recipes_purpose_and_tolerance_come_back(study, settings, document):
    restored, notes = opened(document).settings_for(study)
    assert (document["format"], restored.policies, notes) == (2, settings.policies, [])
    assert (restored.purpose, restored.tolerance) == ("count", 0.5)
    assert document["models"]["outlines"][LABEL]["counts"]["tp"] == 8


def test_what_needs_no_recipe_stays_format_1(study, settings):
    assert Decision.of(study, replace(settings, policies={}), {}).document["format"] == 1
    left_over = Settings(policies={("m", "spam"): BY_SHAPE})
    of_rows = opened(Decision.of(dataset().read(), left_over, {}).document)
    assert (of_rows.document["format"], of_rows.settings().policy("m", "spam")) == (1, Policy(0.1))


@pytest.mark.parametrize("function", [apply_decision, route])
def test_a_bare_threshold_is_never_applied_in_its_place(document, function):
    with pytest.raises(ValueError, match=r"format 2|recipe"):
        function(document, np.ones((2, 2)), model="outlines")


def test_the_flag_restores_it(document, tmp_path):
    (tmp_path / "d.json").write_text(json.dumps(document))
    flags = write_discs(tmp_path)
    for decided, count in (([], 5), (["--decision", tmp_path / "d.json"], 8)):
        found = evaluated(*flags, *decided)["models"]["outlines"]["labels"][LABEL]
        assert found["objects"]["predicted"] == count


def test_seeds_follow_their_model_to_a_new_name(document):
    decision = replace(opened(document), pairs={"new": "outlines", "dots": "centres"})
    restored, _ = decision.settings_for(study_named("new", "dots"))
    assert restored.policy("new", LABEL).recipe == replace(SEEDED.recipe, seeds="dots")


def test_a_recipe_outlives_the_model_of_its_seeds(study, document):
    alone = study_named("outlines")
    restored, notes = opened(document).settings_for(alone)
    assert any("seeds from centres" in note and "not split" in note for note in notes)
    again, _ = opened(Decision.of(alone, restored, {}).document).settings_for(study)
    assert again.policy("outlines", LABEL) == SEEDED


def test_the_spreadsheet_has_the_recipe(study, settings):
    settings.set_recipe("centres", LABEL, None)
    table = pd.read_csv(io.BytesIO(decision_csv(study, settings, {})), keep_default_na=False)
    columns = ["split", "min_area", "seeds"]
    assert table[columns].to_numpy().tolist() == [["seeds", 3, "centres"], ["none", 1, ""]]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"split": "magic"}, "magic"),
        ({"min_area": 0}, "min_area"),
        ({"min_area": 2.5}, "min_area"),
        ({"seed_threshold": None}, "needs a seed_threshold"),
        ({"split_distance": 5}, "takes no split_distance"),
        ({"fill_holes": True}, "fill_holes"),
    ],
)
def test_a_fault_in_a_recipe_is_placed(document, change, named):
    document["models"]["outlines"][LABEL]["recipe"] |= change
    with pytest.raises(InputError, match=named) as raised:
        opened(document)
    assert f"models > outlines > {LABEL} > recipe" in str(raised.value)


@pytest.mark.parametrize("change", [{"format": 1}, {"kind": "detections"}])
def test_a_recipe_is_refused_where_it_would_be_passed_over(document, change):
    with pytest.raises(InputError, match="recipe needs format 2"):
        opened(document | change)
