import io
import json
import threading

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from metrics_core.recipes import Recipe
from metricscope.items.listing import select
from metricscope.items.selection import Selection
from metricscope.items.wording import cost_line, headline
from metricscope.project.settings import Settings
from metricscope.readers.files import InputFile
from metricscope.readers.masks import survey
from metricscope.study.masks import room
from tests.support.mask_files import file, guessed, noted, objects_at, pixels_at, study_of, tally
from tests.support.volume_files import scan_file
from tests.support.volume_studies import ARRAY, IDS, RIGHT, SCORES, TRUTH, YES, refusal, spacing_of


@pytest.mark.parametrize("suffix", [".npy", ".tif"])
def test_a_third_axis_that_no_header_explains_is_asked_about(suffix):
    pair = [file(f"a{suffix}", IDS)], [file(f"a{suffix}", SCORES)]
    error = refusal(*pair)
    assert (error.question.key, error.question.among) == ("volumes", ("yes", "no"))
    assert "6 × 9 × 12" in error.cause
    for choices in (YES, {"spacing": "2,1,1"}, {"connectivity": "6"}):
        study = study_of(*pair, choices)
        assert (pixels_at(study), objects_at(study)[:3]) == (RIGHT, (3, 3, 3))
        assert (study.nouns.item, study.nouns.scored) == ("volume", "voxel")


@pytest.mark.parametrize("depth", [1, 3, 4])
def test_a_spacing_makes_a_volume_of_a_few_slices(depth):
    true, scores = IDS[1 : 1 + depth], SCORES[1 : 1 + depth]
    tagged = {"photometric": "rgb", "planarconfig": "separate"} if depth > 1 else {}
    study = study_of([file("a.tif", true, **tagged)], [file("a.npy", scores)], {"spacing": "2,1,1"})
    assert (study.nouns.item, pixels_at(study)) == ("volume", tally(true, scores > 0.5))


def test_slices_that_are_tagged_as_colours_are_not_taken_for_them_in_silence():
    truth = [file("a.tif", IDS[:3], photometric="rgb", planarconfig="separate")]
    study = study_of(truth, truth)
    assert (study.nouns.item, guessed(study, "volumes")) == ("image", "no")
    assert "3 planes of a.tif" in study.warnings[0]
    assert not study_of(truth, truth, {"volumes": "no"}).warnings
    assert refusal(truth, [file("a.npy", SCORES[:3])]).question.key == "volumes"
    picture = [file("a.tif", np.moveaxis(IDS[:3], 0, -1), photometric="rgb")]
    assert not study_of(picture, picture).warnings


def test_a_tiff_that_names_its_axes_is_read_as_z_y_x():
    truth = file("a.tif", IDS.transpose(1, 2, 0), metadata={"axes": "YXZ"})
    assert pixels_at(study_of([truth], [ARRAY])) == RIGHT


def test_no_makes_each_plane_an_image():
    photos = [file("a.tif", IDS * 80)]
    study = study_of([file("a.npy", IDS)], [ARRAY], {"volumes": "no"}, images=photos)
    assert (list(study.ids), study.nouns.item) == (list("012345"), "image")
    assert (pixels_at(study), objects_at(study)[0]) == (RIGHT, 3 + 4 + 2)
    np.testing.assert_array_equal(study.photo(4)[..., 0], IDS[4] * 80)


def test_a_batch_may_have_a_plane_for_each_class():
    planes = np.stack([k == IDS for k in range(4)]).astype(np.float32) * 0.9
    choices = {"volumes": "no", "truth-kind": "classes"}
    for truth, scores in (
        (file("a.npy", IDS), file("a.npy", planes.swapaxes(0, 1))),
        (TRUTH, scan_file("a.nii", planes, towards="SLA")),
    ):
        assert set(study_of([truth], [scores], choices).class_iou("m").values()) == {1}


def test_batches_that_do_not_fit_are_refused():
    no = {"volumes": "no"}
    assert "has 5 images" in refusal([file("a.npy", IDS)], [file("a.npy", SCORES[:5])], no).cause
    one_hot = file("a.npy", np.eye(5)[IDS[1]])
    assert "classes" in refusal([one_hot], [one_hot], no).cause


def test_a_stack_beside_a_flat_truth_is_still_classes():
    planes = np.stack([IDS[2] == k for k in range(3)]).astype(np.float32) * 0.9
    study = study_of([IDS[2]], [file("a.npy", planes)])
    assert (study.nouns.item, set(study.class_iou("m").values())) == ("image", {1})
    assert "volumes" not in [guess.key for guess in study.guesses]


def test_a_fourth_axis_holds_classes():
    planes = np.stack([k == IDS for k in range(4)]).astype(np.float32) * 0.9
    models = {
        "NIfTI": [scan_file("a.nii", planes, towards="SLA")],
        "NRRD": [scan_file("a.nrrd", planes, towards="PIR")],
        "first": [file("a.npy", planes)],
        "last": [file("a.npy", np.moveaxis(planes, 0, -1))],
        "xyz": [file("a.npy", planes.T)],
        "map": [scan_file("a.nii", IDS, towards="LPS")],
    }
    study = study_of([TRUTH], models, {"truth-kind": "classes"})
    for model in models:
        assert study.class_iou(model) == dict.fromkeys("0123", 1)
    wrong = refusal([TRUTH], models["first"], {"truth-kind": "classes", "class-axis": "last"})
    assert ("4 × 6 × 9 voxels" in wrong.cause, wrong.question) == (True, None)
    within = refusal([TRUTH], [file("a.npy", planes.swapaxes(0, 1))])
    assert "first or the last axis" in within.fix
    assert "several volumes" in refusal(models["NIfTI"], models["NIfTI"]).cause


def test_a_scan_of_one_slice_is_an_image():
    scores = scan_file("a.nrrd", SCORES[1:2], towards="PLS")
    study = study_of([scan_file("a.nii", IDS[1:2])], [scores])
    assert (study.nouns.item, pixels_at(study)) == ("image", tally(IDS[1], SCORES[1] > 0.5))
    assert spacing_of(study) == ((1, 0.5), "mm")


@pytest.mark.parametrize(("connectivity", "reach"), [("6", 1), ("18", 2), ("26", 3), (None, 3)])
def test_objects_join_by_the_connectivity(connectivity, reach):
    specks = np.random.default_rng(0).random(IDS.shape) < 0.12
    choices = YES | ({"connectivity": connectivity} if connectivity else {})
    study = study_of([file("a.npy", specks)], [file("a.npy", specks * 0.9)], choices)
    count = ndimage.label(specks, ndimage.generate_binary_structure(3, reach))[1]
    assert objects_at(study) == (count,) * 4
    (offered,) = (guess for guess in study.rule_guesses() if guess.key == "connectivity")
    assert (offered.value, offered.among) == (connectivity or "26", ("6", "18", "26"))


def test_the_connectivity_must_fit_the_axes():
    assert refusal([TRUTH], [ARRAY], {"connectivity": "8"}).fix == "Give 6, 18 or 26."
    assert refusal([IDS[1]], [IDS[1]], {"connectivity": "26"}).fix == "Give 4 or 8."


def test_the_spacing_is_the_users_or_else_the_headers():
    study = study_of([TRUTH], [ARRAY])
    assert (spacing_of(study), guessed(study, "spacing")) == (((2, 1, 0.5), "mm"), "2,1,0.5 mm")
    assert spacing_of(study_of([TRUTH], [ARRAY], {"spacing": "3,2,1"}))[0] == (3, 2, 1)
    given = {"spacing": "2e3, 500, 500nm"}
    assert spacing_of(study_of([TRUTH], [ARRAY], given)) == ((2, 0.5, 0.5), "µm")
    assert spacing_of(study_of([file("a.npy", IDS)], [ARRAY], YES)) == (None, "voxels")
    assert spacing_of(study_of([IDS[1]], [IDS[1]], {"spacing": "2,3 mm"})) == ((2, 3), "mm")


def test_each_volume_keeps_its_own_spacing_and_mixed_units_are_noted():
    truths, scores = [TRUTH, file("b.npy", IDS)], [ARRAY, file("b.npy", SCORES)]
    study = study_of(truths, scores)
    assert [study.pixels.pair("m", k).spacing for k in (0, 1)] == [(2, 1, 0.5), None]
    assert guessed(study, "spacing") == "header"
    assert noted(study, "different units")


@pytest.mark.parametrize("other", [InputFile("b.nii", b"?" * 400), file("b.npy", IDS[0])])
def test_a_truth_that_is_left_out_says_nothing_of_the_spacing(other):
    scores = [file(f"{name}.npy", SCORES) for name in "abc"]
    study = study_of([TRUTH, other, scan_file("c.nii", IDS)], scores)
    assert (len(study.ids), guessed(study, "spacing")) == (2, "2,1,0.5 mm")
    assert not noted(study, "different units")


@pytest.mark.parametrize(
    ("unit", "spacing"), [("Å", ((2, 1, 0.5), "µm")), ("thou", (None, "voxels"))]
)
def test_lengths_in_several_units_are_converted_or_else_not_used(unit, spacing):
    sizes = {"PhysicalSizeZ": 2, "PhysicalSizeY": 1, "PhysicalSizeX": 5000}
    stated = {"axes": "ZYX", **sizes, "PhysicalSizeXUnit": unit}
    assert spacing_of(study_of([file("a.tif", IDS, ome=True, metadata=stated)], [ARRAY])) == spacing


def test_lists_of_volumes_speak_of_voxels():
    study = study_of([TRUTH], [ARRAY])
    settings = Settings(unit="pixels")
    settings.set_recipe("m", "foreground", Recipe(min_area=2))
    listing = select(study, settings, Selection("m", "foreground", "fn"))
    assert headline(listing) == f"{RIGHT[2]} missed voxels, in 1 volume"
    assert "under 2 voxels" in cost_line(listing)


@pytest.mark.parametrize("text", ["1,1", "0,1,1", "1,nan,1", "1;1;1", "1,1,1 feet", "mm", "1,,1"])
def test_a_spacing_that_cannot_be_is_refused(text):
    error = refusal([TRUTH], [ARRAY], {"spacing": text})
    assert (error.file, error.question.key) == ("--spacing", "spacing")


def test_flat_things_are_not_volumes():
    assert "flat image" in refusal([IDS[1]], [IDS[1]], YES).cause
    assert "flat image" in refusal([IDS[1]], [scan_file("a.nii", SCORES)]).cause
    coco = {
        "images": [{"id": 1, "file_name": "a.png", "width": 12, "height": 9}],
        "categories": [{"id": 1, "name": "cell"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 3, 3]}],
    }
    assert "flat outlines" in refusal([TRUTH], [file("a.json", json.dumps(coco))]).cause


@pytest.mark.parametrize("options", [{"imagej": True}, {"compression": "zlib"}, {"metadata": None}])
def test_a_stack_that_is_cut_short_is_not_taken_for_its_first_slices(options):
    whole = file("a.tif", np.kron(IDS, np.ones((1, 5, 5), np.uint8)), **options).read()
    with tifffile.TiffFile(io.BytesIO(whole)) as tiff:
        end = (
            tiff.pages[-1].dataoffsets[0] if "compression" not in options else tiff.pages[3].offset
        )
    cut = [InputFile("a.tif", whole[:end])]
    for choices in [YES] if "metadata" in options else [YES, {}]:
        assert "cut short" in refusal(cut, cut, choices).cause


def test_one_damaged_volume_loses_no_other():
    cut = InputFile("b.nii", scan_file("b.nii", SCORES).read()[:400])
    study = study_of([TRUTH, scan_file("b.nii.gz", IDS)], [scan_file("a.nii", SCORES), cut])
    assert (list(study.ids), pixels_at(study)) == (["a"], RIGHT)
    assert "b.nii" in study.warnings[0]


def test_a_busy_volume_is_judged_by_some_of_its_slices(monkeypatch):
    monkeypatch.setattr(survey, "_RUNS_EXAMINED", 200)
    noise = np.random.default_rng(0).integers(0, 255, IDS.shape, dtype=np.uint8)
    assert guessed(study_of([TRUTH], [file("a.npy", noise)]), "pred-kind:m") == "scores"


def test_threads_wait_for_room(monkeypatch):
    monkeypatch.setattr(room, "MOST_VOXELS_AT_ONCE", 20)
    entered = {shape: threading.Event() for shape in [(2, 2, 2), (9, 9), (3, 3, 3)]}

    def work(shape):
        with room.room_for(shape):
            entered[shape].set()

    with room.room_for((2, 2, 3)):
        for shape in entered:
            threading.Thread(target=work, args=(shape,), daemon=True).start()
        assert entered[2, 2, 2].wait(30)
        assert entered[9, 9].wait(30)
        assert not entered[3, 3, 3].wait(0.05)
    assert entered[3, 3, 3].wait(30)
