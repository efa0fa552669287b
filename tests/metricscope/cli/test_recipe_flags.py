import pytest

from tests.support.command import evaluated, run_command
from tests.support.touching import write_discs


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
