import json

import pytest

from tests.support.command import evaluated, run_command
from tests.support.touching import write_decision, write_discs


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    return write_discs(tmp_path_factory.mktemp("discs"))


@pytest.mark.parametrize(
    ("recipe", "counted", "merged"),
    [
        ("", 5, 3),
        ("--split none", 5, 3),
        ("--split seeds --seed-threshold 0.8", 8, 0),
        ("--seeds centres", 8, 0),
        ("--split shape --split-distance 4", 8, 0),
        ("--split shape --split-distance 40", 5, 3),
    ],
)
def test_eight_discs_in_five_patches(flags, recipe, counted, merged):
    found = evaluated(*flags, *recipe.split())["models"]["outlines"]["labels"]["foreground"]
    assert (found["objects"]["predicted"], found["objects"]["merged"]) == (counted, merged)
    assert found["iou"] == 1


@pytest.mark.parametrize(
    ("recipe", "said"),
    [
        ("--split seeds", "nothing to take its seeds from"),
        ("--seeds nobody", "no model is called nobody"),
        ("--split shape --seed-threshold 0.9", "is for --split seeds, not shape"),
        ("--split-distance 2.5", "a whole number of pixels"),
    ],
)
def test_flags_that_do_not_fit_are_refused(flags, recipe, said):
    finished = run_command("evaluate", *flags, *recipe.split())
    assert finished.code == 2
    assert said in finished.err


def test_a_table_takes_no_recipe(tmp_path):
    (tmp_path / "scored.csv").write_text("truth,score\n1,0.9\n0,0.2\n")
    finished = run_command("evaluate", "--pred", tmp_path / "scored.csv", "--split", "shape")
    assert finished.code == 2
    assert "is for masks" in finished.err


def test_the_table_says_which_recipe_its_counts_are_of(flags):
    printed = run_command("evaluate", *flags, "--seeds", "centres").out
    assert "split by seeds from “centres” at 0.5" in printed


def recipes(path, *flags):
    models = json.loads(write_decision(path, *flags).read_text())["models"]
    return {model: own["foreground"].get("recipe") for model, own in models.items()}


def test_a_flag_changes_only_its_own_part_of_a_recipe(flags, tmp_path):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    before = recipes(first, *flags, "--seeds", "centres", "--seed-threshold", 0.2)
    assert before["centres"] is None
    first.write_text(first.read_text().replace('"min_area": 1', '"min_area": 30'))
    kept, flags = before["outlines"] | {"min_area": 30}, [*flags, "--decision", first]
    for more, changed in [
        (["--split", "seeds", "--seeds", "centres"], {}),
        (["--seed-threshold", 0.3], {"seed_threshold": 0.3}),
        (["--seeds", "centres", "--min-area", 4], {"min_area": 4}),
    ]:
        assert recipes(second, *flags, *more)["outlines"] == kept | changed
