"""`metricscope apply` on masks."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import metricscope as ms
from tests.support.command import evaluated, run_command
from tests.support.mask_files import encoded, patches
from tests.support.touching import CENTRES, discs, write_decision, write_discs

# Never write it again: it stands for the files that users have kept.
FROZEN = Path(__file__).parents[1] / "decide" / "decision_format_2_recipe.json"
SEEDED = ("--pred", "outlines", "--pred", "centres")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_discs(tmp_path)


def decided(*flags, truth="truth", pred="outlines"):
    return write_decision(Path("d.json"), "--truth", truth, "--pred", pred, *flags)


def applied(decision, *flags, out="out"):
    finished = run_command("apply", "--decision", decision, *flags, "--out", out, "--json")
    assert finished.code == 0, finished.err
    table = pd.read_csv(Path(out, "counts.csv"), dtype={"id": str, "label": str})
    return table, json.loads(finished.out)


def refused(decision, *flags, out="out"):
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    finished = run_command("apply", "--decision", decision, *flags, "--out", out)
    assert finished.code == 2
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before
    return finished.err


def save(folder, images, suffix=".png"):
    for name, pixels in images.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name + suffix).write_bytes(encoded(pixels, suffix))
    return folder


def mask(path):
    return np.asarray(Image.open(path))


def are_same_objects(ids, others):
    pairs = np.unique(np.stack([ids.ravel(), others.ravel()]), axis=1)
    one_to_one = pairs.shape[1] == len(np.unique(ids)) == len(np.unique(others))
    return one_to_one and np.array_equal(ids > 0, others > 0)


def test_the_first_model_is_the_one_that_is_meant():
    totals = applied(FROZEN, *SEEDED[2:], *SEEDED[:2])[1]
    assert totals["model"] == "centres"
    assert "outlines were not used" in totals["warnings"][0]


def test_a_frozen_recipe_parts_the_discs():
    table, totals = applied(FROZEN, *SEEDED)
    assert table[["id", "count"]].to_numpy().tolist() == [["a", 3], ["b", 3], ["c", 2]]
    for name, centres in CENTRES.items():
        assert are_same_objects(mask(f"out/{name}.png"), discs(centres)[0])
    pixels = [np.count_nonzero(mask(Path("out", file))) for file in table["file"]]
    assert table["pixels"].tolist() == pixels
    assert totals["labels"] == {"foreground": {"objects": 8, "pixels": sum(pixels)}}
    assert (totals["model"], totals["warnings"], totals["notes"]) == ("outlines", [], [])


@pytest.mark.parametrize("older", [False, True])
def test_with_no_recipe_objects_are_the_components(older):
    scores = np.random.default_rng(0).random((30, 40)).astype(np.float32)
    decision = decided("--threshold", 0.6, "--connectivity", 4, "--min-area", 3)
    document = json.loads(decision.read_text())
    assert document["format"] == 1
    if older:
        del document["masks"]
        decision.write_text(json.dumps(document))
    applied(decision, "--pred", save("new", {"x": scores}, ".npy"))
    ids = ndimage.label(scores >= np.float32(0.6))[0]
    assert are_same_objects(np.load("out/x.npy"), ids * (np.bincount(ids.ravel()) >= 3)[ids])


@pytest.mark.parametrize(
    "recipe",
    [("--seeds", "centres", "--seed-threshold", 0.2, "--min-area", 5), ("--split", "shape")],
)
def test_the_nuclei_are_the_objects_that_were_counted(data, recipe):
    truth, outlines, centres = (data / "nuclei" / name for name in ("truth", "outlines", "centres"))
    some = Path(shutil.copytree(truth, "some", ignore=lambda _, names: sorted(names)[16:]))
    models = ("--pred", outlines, "--pred", centres)
    decision = write_decision(Path("d.json"), "--truth", some, *models, *recipe)
    table, _ = applied(decision, *models)
    before = evaluated("--truth", some, *models, "--decision", decision)["models"]["outlines"]
    after = evaluated("--truth", some, "--pred", "out", *recipe[4:])
    old, new = (each["labels"]["foreground"] for each in (before, after["models"]["out"]))
    assert [new[key] for key in ("objects", "tp", "fp")] == [
        old[k] for k in ("objects", "tp", "fp")
    ]
    assert (len(table), table["count"][:16].sum()) == (65, old["objects"]["predicted"])


def test_any_number_of_objects_is_kept():
    dots = np.zeros((520, 520), np.uint8)
    dots[::2, ::2] = 255
    table, _ = applied(decided(), "--pred", save("new", {"many": dots, "none": dots * 0}))
    assert table[["count", "file"]].to_numpy().tolist() == [[260**2, "many.tif"], [0, "none.png"]]
    assert len(np.unique(tifffile.imread("out/many.tif"))) == 260**2 + 1


def test_scores_are_turned_round_again():
    save("dark", {name: 255 - mask(f"outlines/{name}.png") for name in CENTRES})
    decision = decided("--invert", "dark=yes", "--split", "shape", pred="dark")
    assert applied(decision, "--pred", "new=dark")[0]["count"].tolist() == [3, 3, 2]


def test_each_class_has_a_folder_inside_the_output():
    maps = {name: patches(seed) for seed, name in enumerate("xyz")}
    planes = {name: np.eye(3, dtype=np.float32)[each] * 0.9 for name, each in maps.items()}
    Path("names.json").write_text(json.dumps(["counts.csv", "../up", "=Cat"]))
    files = {"truth": save("classes", maps), "pred": save("planes", planes, ".npy")}
    table, _ = applied(decided("--names", "names.json", **files), "--pred", "planes")
    assert {path.name for path in Path("out").iterdir()} == {
        *("counts.csv", "counts.csv (2)", "_._up", "_Cat")
    }
    assert set(table["label"]) == {"counts.csv", "../up", "'=Cat"}
    expected = ndimage.label(maps["y"] == 1, np.ones((3, 3)))[0]
    assert are_same_objects(np.load("out/_._up/y.npy"), expected)


def test_no_two_images_share_a_file():
    image = mask("outlines/a.png")
    names = ["1/007", "2/007", "1/A", "1/a", "1/x_y", "1_x/y"]
    table, _ = applied(decided(), "--pred", save("new", dict.fromkeys(names, image)))
    assert sorted(table["id"]) == sorted(names)
    assert len({path.name.casefold() for path in Path("out").glob("*.png")}) == len(names)


def test_seeds_are_needed_for_every_image():
    assert "by seeds from centres, whose masks were not given" in refused(FROZEN, *SEEDED[:2])
    save("centres", {"b": np.zeros((5, 5), np.uint8)})
    assert "b.png" in refused(FROZEN, *SEEDED)
    Path("centres/b.png").unlink()
    assert "no seeds for 1 image: b.png" in refused(FROZEN, *SEEDED)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not a picture", "is not an image"),
        (encoded(np.linspace(-4, 4, 64).reshape(8, 8), ".npy"), "from -4 to 4"),
        (encoded(np.arange(192, dtype=np.uint8).reshape(8, 8, 3)), "in colour"),
    ],
    ids=["damaged", "logits", "a photo"],
)
def test_one_bad_file_leaves_no_output(content, cause):
    decision = decided()
    save("outlines", {f"more{k}": mask("outlines/a.png") for k in range(30)})
    Path("outlines/more28.png").write_bytes(content)
    assert cause in refused(decision, "--pred", "outlines")


@pytest.mark.parametrize("out", ["outlines", "outlines/new", "truth", "d.json"])
def test_nothing_is_written_over_or_among_other_files(out):
    assert "--out" in refused(decided(), "--pred", "outlines", out=out)


def test_masks_of_another_kind_are_doubted_until_the_user_says():
    decision = decided()
    assert "look like instances" in applied(decision, "--pred", "truth")[1]["warnings"][0]
    table, totals = applied(decision, "--pred", "truth", "--pred-kind", "instances", out="again")
    assert (table["count"].tolist(), totals["warnings"]) == ([3, 3, 2], [])


def test_python_gives_objects_in_the_container_that_it_was_given():
    decision = ms.Decision.load(FROZEN)
    truth, outlines, centres = zip(*map(discs, CENTRES.values()), strict=True)
    for pack, first in [
        (lambda each: each[0], lambda found: found),
        (list, lambda found: found[0]),
        (np.stack, lambda found: found[0]),
        (lambda each: dict(zip((9, 1, 5), each, strict=True)), lambda found: found[9]),
    ]:
        found = decision.apply({"outlines": pack(outlines), "centres": pack(centres)})
        assert type(found) is type(pack(truth))
        assert are_same_objects(first(found), truth[0])
    from_files = decision.objects({"outlines": "outlines", "centres": "centres"})
    assert are_same_objects(from_files["b"], truth[1])
    assert decision.to_frame()["seeds"][0] == "centres"
    with pytest.raises(ms.InputError, match=r"seeds from centres.*pred=\{NAME"):
        decision.apply(outlines[0], model="outlines")
    with pytest.raises(ms.InputError, match="has a recipe"):
        decision.route(outlines[0], model="outlines")


def test_a_check_counts_with_the_recipe():
    words = ("check", "--decision", FROZEN, "--truth", "truth", "--json")
    found = json.loads(run_command(*words, *SEEDED).out)
    check = found["models"]["outlines"]["labels"]["foreground"]["check"]
    assert (check["cost"], check["recall"], check["recorded"]["cost"]) == (0, 1, 0)
    both = {name: name for name in ("outlines", "centres")}
    with pytest.warns(ms.InputWarning, match="prove little"):
        assert ms.check("truth", both, decision=FROZEN).to_dict()["models"] == found["models"]
    assert "whose masks were not given" in run_command(*words, *SEEDED[:2]).err
    Path("centres/b.png").unlink()
    assert "lacks 1 image: those are not split" in run_command(*words, *SEEDED).out
    sample = run_command("sample", *words[1:3], *SEEDED, "--out", "sample.csv")
    assert "only rows can be sampled" in sample.err


def test_a_check_never_takes_the_bare_thresholds_cost_for_the_recipes():
    advised = json.loads(decided().read_text())["models"]["outlines"]["foreground"]["recommended"]
    decision = decided("--threshold", advised["threshold"], "--min-area", 1, "--split", "shape")
    document = json.loads(decision.read_text())
    entry = document["models"]["outlines"]["foreground"]
    entry["recommended"] = advised | {"cost": 70, "cost_low": 60, "cost_high": 80}
    decision.write_text(json.dumps(document))
    finished = run_command(
        "check", "--decision", decision, "--truth", "truth", *SEEDED[:2], "--json"
    )
    check = json.loads(finished.out)["models"]["outlines"]["labels"]["foreground"]["check"]
    assert check["recorded"]["cost"] == entry["counts"]["fp"] + entry["counts"]["fn"]


@pytest.mark.parametrize("stating", ["truth", "outlines"])
def test_flat_masks_are_split_at_the_spacing_that_they_were_counted_at(stating):
    oblong = {"imagej": True, "resolution": (1, 1 / 4), "metadata": {"unit": "um"}}
    ids, scores, _ = discs([(12, 20), (25, 20)])
    for source, pixels in {"truth": ids, "outlines": scores.astype(np.float32)}.items():
        Path(f"tiff-{source}").mkdir()
        tifffile.imwrite(f"tiff-{source}/a.tif", pixels, **(oblong if source == stating else {}))
    files, recipe = {"truth": "tiff-truth", "pred": "tiff-outlines"}, {"split_distance": 20}
    counted = ms.evaluate(*files.values(), **recipe).to_dict()["models"].popitem()[1]
    predicted = counted["labels"]["foreground"]["objects"]["predicted"]
    table, _ = applied(decided("--split-distance", 20, **files), "--pred", "tiff-outlines")
    assert table["count"].sum() == predicted == (2 if stating == "truth" else 1)


def test_a_project_is_applied_without_working_out_advice(monkeypatch):
    inputs = ("--truth", "truth", "--pred", "outlines", "--split-distance", 5)
    assert run_command("project", "create", "Applied discs", *inputs).code == 0
    monkeypatch.delattr("metricscope.decide.decision_document.recommend")
    ran = run_command("apply", "--project", "Applied discs", "--pred", "outlines", "--out", "out")
    assert ran.code == 0, ran.err
    assert pd.read_csv("out/counts.csv")["count"].tolist() == [*map(len, CENTRES.values())]
