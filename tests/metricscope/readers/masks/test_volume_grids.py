"""Volumes that are turned onto one grid, or refused."""

import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from metrics_core.policy import Policy
from metrics_core.recipes import Recipe
from tests.support.mask_files import file, guessed, noted, pixels_at, study_of, tally
from tests.support.volume_files import AFFINE, scan_file
from tests.support.volume_studies import ARRAY, IDS, RIGHT, SCORES, TRUTH, YES, refusal, spacing_of

ORIENTATIONS = [
    codes
    for axes in itertools.permutations(("RL", "AP", "SI"))
    for codes in itertools.product(*axes)
]


def tilted(degrees):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("xz", [degrees, degrees], degrees=True).as_matrix()
    return turn @ AFFINE


@pytest.mark.parametrize("affine", [AFFINE, tilted(20)], ids=["straight", "oblique"])
def test_every_orientation_is_aligned_by_its_header(affine):
    models = {
        "".join(codes): [scan_file(("a.nii", "a.nrrd")[k % 2], SCORES, affine, codes)]
        for k, codes in enumerate(ORIENTATIONS)
    }
    study = study_of([scan_file("a.nrrd", IDS, affine, "ASL")], models)
    assert {pixels_at(study, model=model) for model in models} == {RIGHT}
    assert noted(study, "Turned 1 file of RAS")
    assert not noted(study, "Turned 1 file of ASL")


def test_the_same_bytes_beside_another_orientation_are_counted_afresh():
    scores = scan_file("a.nii", SCORES)
    assert pixels_at(study_of([TRUTH], [scores])) == RIGHT
    assert pixels_at(study_of([scan_file("a.nii.gz", IDS, towards="LAS")], [scores])) == RIGHT


def test_photos_regions_and_seeds_are_aligned_too():
    photo = np.random.default_rng(0).integers(0, 255, IDS.shape, dtype=np.uint8)
    region, joined = np.arange(12) < np.full((6, 9, 1), 5), np.ones(IDS.shape, np.float32) * 0.9
    study = study_of(
        [TRUTH],
        {
            "m": [scan_file("a.nii", joined)],
            "seeds": [scan_file("a.nrrd", SCORES, towards="IRP")],
        },
        images=[scan_file("a.nii", photo, towards="PSL")],
        valid=[scan_file("a.nii", region.astype(np.uint8), towards="LAI")],
    )
    assert pixels_at(study, model="seeds") == tally(IDS[region], SCORES[region] > 0.5)
    for z in range(6):
        np.testing.assert_array_equal(study.slice_photo(0, z), np.dstack([photo[z]] * 3))
    np.testing.assert_array_equal(study.photo(0), study.slice_photo(0, 3))
    recipe = Recipe(split="seeds", seed_threshold=0.5, seeds="seeds")
    pair = study.pixels.pair("m", 0, recipe)
    splitter = pair.splitter("foreground", pair.truth_of("foreground"))
    ids = splitter.objects(Policy(0.5, recipe=recipe)).ids
    assert [len(set(ids[(np.roll(IDS, 1, 2) == k) & region])) for k in (1, 2)] == [1, 1]
    assert ids.max() == 2


def test_a_deep_photo_is_stretched_alike_in_every_slice():
    ramp = np.broadcast_to(np.arange(6, dtype=np.int16)[:, None, None] * 400 - 1000, IDS.shape)
    study = study_of([TRUTH], [ARRAY], images=[scan_file("a.nii", ramp)])
    assert [study.slice_photo(0, z).max() for z in range(6)] == [0, 51, 102, 153, 204, 255]


def test_a_photo_on_another_grid_is_not_shown():
    for photo in (scan_file("a.nii", IDS[1:]), file("a.png", IDS[0])):
        study = study_of([TRUTH], [ARRAY], images=[photo])
        assert (study.photo(0), study.slice_photo(0, 0)) == (None, None)
        assert noted(study, "without their photo", photo.name)


def shifted(by):
    return AFFINE + np.pad([[by]], ((0, 3), (3, 0)))


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (scan_file("b.nii", SCORES[:5]), "shape: 5 × 9 × 12 spaced 2,1,0.5 mm against 6 × 9 × 12"),
        (file("b.npy", SCORES[:, 1:]), "shape: 6 × 8 × 12 against 6 × 9 × 12"),
        (scan_file("b.nii", SCORES[:5], towards="SAR"), "(5 × 9 × 12 once turned)"),
        (scan_file("b.nrrd", SCORES, np.eye(4)), "spacing: 6 × 9 × 12 spaced 1,1,1 mm against 6"),
        (scan_file("b.nii", SCORES, shifted(0.5)), "origin: 6 × 9 × 12 from (10.5, -20, 30) mm"),
        (scan_file("b.nii", SCORES, tilted(5)), "direction: 6 × 9 × 12 against 6 × 9 × 12"),
        (file("b.png", IDS[0]), "is a flat image (9 × 12), where a volume is needed"),
    ],
)
def test_another_grid_is_refused_with_both_shapes(other, words):
    error = refusal([TRUTH], [other], {"resize": "yes"})
    assert (error.file, error.question) == (other.name, None)
    assert words in error.cause


def test_a_header_that_rounds_its_numbers_is_on_the_same_grid():
    assert pixels_at(study_of([TRUTH], [scan_file("a.nii", SCORES, shifted(1e-3))])) == RIGHT


@pytest.mark.parametrize("order", ["zyx", "xyz"])
def test_an_array_beside_a_scan_takes_the_order_that_fits(order):
    def array(values):
        return [file("a.npy", values.T if order == "xyz" else values)]

    study = study_of([TRUTH], array(SCORES), images=array(IDS))
    assert (pixels_at(study), guessed(study, "axis-order:m")) == (RIGHT, order)
    assert noted(study, "No orientation is stated in a.npy")
    np.testing.assert_array_equal(study.slice_photo(0, 1)[..., 0], IDS[1])
    study = study_of(array(IDS), [scan_file("a.nii", SCORES)], YES)
    assert (pixels_at(study), spacing_of(study)) == (RIGHT, ((2, 1, 0.5), "mm"))


def test_where_both_orders_fit_the_user_is_asked():
    truth, scores = [scan_file("a.nii", IDS[..., :6])], [file("a.npy", SCORES[..., :6].T)]
    assert refusal(truth, scores).question.key == "axis-order:m"
    study = study_of(truth, scores, {"axis-order": "xyz"})
    assert pixels_at(study) == tally(IDS[..., :6], SCORES[..., :6] > 0.5)


CUBE = np.random.default_rng(0).integers(0, 255, (6, 9, 6), dtype=np.uint8)


@pytest.mark.parametrize("arrays", ["p", "tp", "mp", "tm", "tmp"])
@pytest.mark.parametrize("order", ["xyz", "zyx"])
def test_a_photo_of_a_cube_lies_as_its_masks_do(arrays, order):
    truth, scores, photo = (
        [file("a.npy", each.T if order == "xyz" else each)]
        if role in arrays
        else [scan_file("a.nii", each)]
        for role, each in zip("tmp", (IDS[..., :6], SCORES[..., :6], CUBE), strict=True)
    )
    study = study_of(truth, scores, YES | {"axis-order": order}, images=photo)
    shown = np.stack([study.slice_photo(0, z)[..., 0] for z in range(6)])
    true = study.pixels.pair("m", 0).truth_of("foreground").pixels
    assert sorted(shown[true]) == sorted(CUBE[IDS[..., :6] > 0])
