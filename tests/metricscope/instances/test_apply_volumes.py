"""`metricscope apply` on volumes."""

import json
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy import ndimage

import metricscope as ms
from tests.support.command import evaluated, run_command
from tests.support.mask_files import file
from tests.support.touching import write_decision
from tests.support.volume_files import saved, scan_file

# Few greys, so that ties are many, and where they fall depends on how the volume lies.
_noise = ndimage.gaussian_filter(np.random.default_rng(0).random((10, 22, 30)), (1, 2, 3))
SCORES = (np.rint(8 * (_noise - _noise.min()) / np.ptp(_noise)) / 8).astype(np.float32)
TRUTH = ndimage.label(SCORES >= 0.6)[0].astype(np.uint8)
SHAPE = ("--split", "shape", "--split-distance", 3)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(name, values, towards=None):
    if name.endswith(".npy"):
        return saved(Path(), file(name, values.T))[0]
    return saved(Path(), scan_file(name, values, towards=towards))[0]


def apply(*flags):
    return run_command("apply", "--decision", "d.json", *flags, "--out", "out")


def figures(*flags):
    label = next(iter(evaluated(*flags)["models"].values()))["labels"]["foreground"]
    return label["objects"], label["tp"], label["fp"]


def check_loads_back(truth, models, recipe, reading=()):
    write_decision(Path("d.json"), "--truth", truth, *models, *recipe, *reading)
    finished = apply(*models)
    assert finished.code == 0, finished.err
    ((count, name),) = pd.read_csv("out/counts.csv")[["count", "file"]].to_numpy()
    counted = figures("--truth", truth, *models, "--decision", "d.json")
    assert (
        figures("--truth", truth, "--pred", "out", "--pred-kind", "instances", *reading) == counted
    )
    assert (
        count
        == counted[0]["predicted"]
        > figures("--truth", truth, *models, *reading)[0]["predicted"]
    )
    return Path("out", name)


@pytest.mark.parametrize("name", ["m.nii.gz", "m.nrrd", "m.npy"])
def test_the_objects_lie_as_their_scores_did(name):
    truth, scores = stored("t.nii", TRUTH), stored(name, SCORES, "SLP")
    written = check_loads_back(truth, ("--pred", scores), SHAPE)
    assert written.name == name
    if name == "m.nii.gz":
        assert np.array_equal(nibabel.load(written).affine, nibabel.load(scores).affine)
    elif name == "m.nrrd":
        old, new = (nrrd.read_header(str(path)) for path in (scores, written))
        assert all(np.array_equal(old[k], new[k]) for k in ("space directions", "space origin"))
    else:
        assert np.array_equal(np.load(written) > 0, SCORES.T >= 0.5)


@pytest.mark.parametrize(
    ("own", "other"), [("m.nii", "s.nrrd"), ("m.nii", "s.npy"), ("m.npy", "s.nii")]
)
def test_seeds_are_laid_on_the_same_grid(own, other):
    seeds = stored(other, SCORES, "IPR" if other.endswith("nrrd") else None)
    models = ("--pred", stored(own, SCORES), "--pred", seeds)
    check_loads_back(stored("t.nii", TRUTH), models, ("--seeds", "s", "--seed-threshold", 0.7))


def test_the_nuclei_keep_the_spacing_that_was_given(data):
    tiff = data / "formats" / "tiff"
    reading = ("--spacing", "2,1,1", "--connectivity", 6)
    written = check_loads_back(
        tiff / "mask3d.tif", ("--pred", tiff / "scores3d.tif"), SHAPE, reading
    )
    found = ms.Decision.load("d.json").apply(tifffile.imread(tiff / "scores3d.tif"))
    assert np.array_equal(found, tifffile.imread(written))


def test_a_decision_is_for_images_or_for_volumes():
    volume, flat = saved(Path(), file("v.npy", SCORES), file("f.tif", SCORES[0]))
    write_decision(Path("d.json"), "--truth", stored("t.nii", TRUTH), "--pred", volume)
    assert "where a volume is needed" in apply("--pred", flat).err
    truth = saved(Path(), file("t.png", TRUTH[0] > 0))[0]
    write_decision(Path("d.json"), "--truth", truth, "--pred", flat)
    assert "set --volumes no" in apply("--pred", volume).err
    assert "does not hold for volumes" in apply("--pred", volume, "--volumes", "yes").err
    assert apply("--pred", volume, "--volumes", "no").code == 0
    each = [ndimage.label(plane >= 0.5, np.ones((3, 3)))[1] for plane in SCORES]
    assert pd.read_csv("out/counts.csv")["count"].tolist() == each


@pytest.mark.parametrize(
    "change", [{"spacing": [1, 1]}, {"turn": {"order": [0, 0, 1], "flips": [], "arrays": True}}]
)
def test_a_fault_in_the_record_is_placed(change):
    scores = stored("m.nii", SCORES)
    path = write_decision(Path("d.json"), "--truth", stored("t.nii", TRUTH), "--pred", scores)
    document = json.loads(path.read_text())
    document["masks"]["m"] |= change
    path.write_text(json.dumps(document))
    assert "masks > m" in apply("--pred", scores).err
