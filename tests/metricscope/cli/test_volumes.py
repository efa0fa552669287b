import json
import shutil

import numpy as np
import pytest
import tifffile

import metricscope as ms
from tests.support.command import evaluated, run_command
from tests.support.volume_files import boxes, saved, scan_file

# TP, FP and FN; predicted, found and outlined; HD95, ASSD and NSD. From SciPy.
KNOWN = {
    0.4: [28950, 6901, 12518, 15, 15, 4, 4.2426, 1.2051, 0.8207],
    0.5: [20229, 2975, 21239, 21, 21, 1, 8.2462, 1.9087, 0.6895],
}
IDS = boxes()
SCORES = np.where(np.roll(IDS, 1, axis=2) > 0, 0.9, 0.1).astype(np.float32)


def figures(document):
    (model,) = document["models"].values()
    label = model["labels"]["foreground"]
    return [
        *(label[key] for key in ("tp", "fp", "fn")),
        *(label["objects"][key] for key in ("predicted", "found", "outlined")),
        *(round(label["boundary"][key], 4) for key in ("hd95", "assd", "nsd")),
    ]


@pytest.fixture
def nuclei(data):
    return [data / "formats" / "tiff" / f"{name}3d.tif" for name in ("mask", "scores")]


@pytest.fixture
def scans(tmp_path):
    """Three cases in folders, each role in another orientation."""
    for k in range(3):
        saved(
            tmp_path,
            scan_file(f"truth/case{k}.nii.gz", np.roll(IDS, k, axis=1)),
            scan_file(f"m/case{k}.nrrd", np.roll(SCORES, k, axis=1), towards="LPS"),
            scan_file(f"images/case{k}_0000.nii.gz", SCORES * 500, towards="SAR"),
        )
    flags = {"--truth": "truth", "--pred": "m", "--images": "images"}
    return [word for flag, name in flags.items() for word in (flag, tmp_path / name)]


@pytest.mark.parametrize("threshold", KNOWN)
def test_the_real_volume_gives_its_known_figures(nuclei, threshold):
    given = ("--truth", nuclei[0], "--pred", nuclei[1], "--threshold", threshold, "--boundary")
    assert figures(evaluated(*given, "--spacing", "2,1,1")) == KNOWN[threshold]
    asked = run_command("evaluate", *given)
    assert (asked.code, "--volumes yes" in asked.err) == (2, True)


@pytest.mark.parametrize(
    "stored", [(("t.nii.gz", "RAS"), ("p.nrrd", "SLP")), (("t.nrrd", "AIL"), ("p.nii", "LPS"))]
)
def test_it_gives_them_in_any_orientation(nuclei, tmp_path, stored):
    files = (
        scan_file(name, tifffile.imread(path), np.diag([1.0, 1, 2, 1]), towards)
        for path, (name, towards) in zip(nuclei, stored, strict=True)
    )
    truth, scores = saved(tmp_path, *files)
    assert figures(evaluated("--truth", truth, "--pred", scores, "--boundary")) == KNOWN[0.5]


def test_it_gives_them_from_arrays(nuclei):
    truth, scores = map(tifffile.imread, nuclei)
    for given in ((truth, scores), ([truth], [scores]), (truth[None], {"m": scores[None]})):
        result = ms.evaluate(*given, spacing=(2, 1, 1), boundary=True)
        assert figures(result.to_dict()) == KNOWN[0.5]


def test_an_array_is_a_batch_of_images_unless_it_is_called_a_volume():
    batch = ms.load(IDS, SCORES).study
    assert len(batch.ids) == 6
    assert any("--volumes yes" in note for note in batch.notes)
    assert len(ms.load(IDS, SCORES, volumes=True, images=SCORES).study.ids) == 1
    assert len(ms.load(np.stack([IDS] * 2), np.stack([SCORES] * 2), volumes=True).study.ids) == 2
    with pytest.raises(ms.InputError, match="volumes"):
        ms.load([IDS], [SCORES])


def test_beside_one_volume_a_fourth_axis_holds_classes():
    planes = np.stack([k == IDS for k in range(4)]) * 0.9
    for scores in (planes, np.moveaxis(planes, 0, -1)):
        study = ms.load(IDS, scores, volumes=True, truth_kind="classes").study
        assert study.class_iou("model") == dict.fromkeys("0123", 1)


def test_a_zip_and_a_project_keep_the_volumes_and_the_choices(scans, tmp_path):
    scans[1] = shutil.make_archive(tmp_path / "truth", "zip", tmp_path / "truth")
    given = (*scans, "--spacing", "3,1,1", "--connectivity", "6")
    expected = evaluated(*given, "--boundary")
    assert run_command("project", "create", "scans", *given).code == 0
    assert run_command("project", "export", "scans", "--out", tmp_path / "p.zip").code == 0
    assert run_command("project", "import", tmp_path / "p.zip", "--name", "again").code == 0
    again = evaluated("--project", "again", "--boundary")
    assert (again["models"], again["read_as"]) == (expected["models"], expected["read_as"])
    assert figures(expected) != figures(evaluated(*scans, "--boundary"))


def test_the_other_commands_take_volumes(scans, tmp_path):
    advised = run_command("recommend", *scans, "--out", tmp_path / "decision.json")
    assert advised.code == 0, advised.err
    decided = json.loads((tmp_path / "decision.json").read_text())
    assert 0.1 < decided["models"]["m"]["foreground"]["threshold"] <= 0.9
    assert "volumes" in run_command("audit", *scans).out
    assert run_command("report", *scans, "--out", tmp_path / "r.html").code == 0
    assert "3 volumes" in (tmp_path / "r.html").read_text("utf-8")
    assert run_command("evaluate", *scans, "--items", tmp_path / "items.csv").code == 0
    assert "case2" in (tmp_path / "items.csv").read_text()


def test_perturb_refuses_volumes(scans, nuclei, tmp_path):
    for truth, images in ((scans[1], scans[5]), nuclei):
        refused = run_command(
            "perturb", "--truth", truth, "--images", images, "--out", tmp_path / "s"
        )
        assert (refused.code, "flat" in refused.err) == (2, True)
        assert not (tmp_path / "s").exists()
