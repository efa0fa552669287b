from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core import ObjectCounts, ObjectRules, match_objects, object_sweep
from metrics_core.objects import sweep_levels
from metrics_core.regions import instance_ids
from tests.support.object_oracle import (
    components,
    judged,
    objects_of,
    random_scene,
    rules_with_volumes,
    seeds,
)

RULES = ObjectRules()


def counts(truth, predicted, valid=None, **rules):
    """The counts for a binary prediction, on which the sweep and the hard match must agree."""
    options = {"valid": valid, "rules": ObjectRules(**rules)}
    hard = match_objects(truth, predicted, **options)
    assert object_sweep(truth, np.array(predicted, dtype=float), **options).at(0.5) == hard
    return hard


@settings(max_examples=300)
@given(seeds, rules_with_volumes, st.booleans(), st.booleans())
def test_the_sweep_equals_a_loop_over_thresholds(seed, rules, binary, masked):
    truth, scores = random_scene(seed, rules)
    truth = truth > 0 if binary else truth
    valid = np.random.default_rng(seed).random(truth.shape) < (0.85 if masked else 1)
    sweep = object_sweep(
        truth,
        scores.astype(float),
        thresholds=range(6),
        valid=valid if masked else None,
        rules=rules,
    )
    true = objects_of(truth * valid, rules)
    for threshold in range(6):
        predicted = components((scores >= threshold) & valid, rules)
        assert astuple(sweep.at(threshold)) == judged(true, predicted, rules)


@settings(max_examples=200)
@given(seeds, rules_with_volumes, st.booleans())
def test_hard_masks_equal_the_rules_written_out(seed, rules, binary):
    truth, scores = random_scene(seed, rules)
    predicted = scores > 1 if binary else scores
    expected = judged(objects_of(truth, rules), objects_of(predicted, rules), rules)
    assert astuple(match_objects(truth, predicted, rules=rules)) == expected


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("scene", ["noise", "stripes across stripes"])
def test_many_blobs_over_many_objects(scene, connectivity):
    rng = np.random.default_rng(1)
    rows, columns = np.indices((120, 150))
    truth, scores = 1 + rows // 3 * 50 + columns // 3, rng.integers(0, 256, rows.shape, np.uint8)
    if scene != "noise":
        truth, scores = 1 + columns, np.where(rows % 2, scores // 4, 255 - scores // 4)
    rules = ObjectRules(connectivity)
    sweep = object_sweep(truth, scores, rules=rules)
    for value in range(0, 256, 5):
        assert sweep.at(value / 255) == match_objects(truth, scores >= value, rules=rules)


def test_a_flood_has_no_count_error_but_a_miss_and_a_spurious_object():
    truth = np.pad(np.ones((2, 2), bool), 9)
    result = counts(truth, np.ones_like(truth))
    assert (result.count_error, result.missed, result.spurious) == (0, 1, 1)


def test_a_dot_finds_an_object_without_outlining_it():
    assert counts(np.ones((5, 5), bool), np.pad([[1]], 2)) == ObjectCounts(1, 1, 1, 0)


@pytest.mark.parametrize(("length", "found"), [(10, 1), (11, 0)])
def test_a_claim_takes_a_tenth_of_the_prediction(length, found):
    assert counts([[1] + [0] * (length - 1)], [[1] * length]).found == found


def test_a_tied_claim_goes_to_the_lowest_id():
    predicted = [[1, 0, 1, 1]]
    assert counts([[3, 3, 3, 40]], predicted).found == 1
    assert counts([[40, 40, 40, 3]], predicted).found == 2


@pytest.mark.parametrize("truth", [[[1, 1, 2, 2, 0]], [[2, 2, 1, 1, 1]], [[1, 1, 2, 2, 2]]])
def test_a_blob_over_two_halves_outlines_one_of_them(truth):
    assert counts(truth, [[1, 1, 1, 1, 0]]) == ObjectCounts(2, 1, 1, 1)


def test_two_halves_outline_their_object_once():
    assert counts([[1, 0, 1, 0, 2]], [[1, 0, 1, 0, 0]]) == ObjectCounts(2, 2, 1, 1)
    assert match_objects([[1, 1, 1, 1]], [[5, 5, 6, 6]]) == ObjectCounts(1, 2, 1, 1)


@pytest.mark.parametrize("twentieths", range(10, 20))
def test_an_iou_exactly_at_the_limit_matches(twentieths):
    truth, position = np.ones((1, 20), bool), np.arange(20)[None]
    assert counts(truth, position < twentieths, iou=twentieths / 20).outlined == 1
    assert counts(truth, position < twentieths - 1, iou=twentieths / 20).outlined == 0


@pytest.mark.parametrize(
    ("truth", "objects"),
    [
        ([[3, 40, 0]], 2),
        ([[3, 40, 3]], 2),
        ([[1, 0, 1, 0, 1]], 3),
        ([[255, 0, 255]], 2),
        ([[2.0, 7.0, 0.0]], 2),
        (np.array([[2**31, 2**31 + 2**32, 2**64 - 1, 2**64 - 2]], np.uint64), 4),
    ],
)
def test_ids_are_kept_and_binary_masks_are_split(truth, objects):
    assert counts(truth, np.zeros(np.shape(truth))) == ObjectCounts(objects, 0, 0, 0)


@pytest.mark.parametrize(("connectivity", "objects"), [(8, 1), (4, 2)])
def test_pixels_that_touch_at_a_corner(connectivity, objects):
    assert counts(np.eye(2), np.eye(2), connectivity=connectivity) == ObjectCounts(*[objects] * 4)


def test_the_minimum_area_drops_components_and_keeps_instances():
    assert counts([[1, 1, 0, 1]], [[1, 1, 0, 1]], min_area=2) == ObjectCounts(1, 1, 1, 1)
    assert counts([[1, 1, 0, 2]], [[1, 1, 0, 1]], min_area=2) == ObjectCounts(2, 1, 1, 1)


def test_pixels_that_are_not_valid_may_hold_anything():
    valid = [[True, False, True]]
    sweep = object_sweep([[1, -1, 0]], [[0.9, np.nan, 0.9]], valid=valid)
    assert sweep.at(0.5) == sweep.at(0) == ObjectCounts(1, 2, 1, 1)


def test_the_count_rises_and_falls():
    sweep = object_sweep(np.zeros((1, 5)), [[0.9, 0.4, 0.9, 0, 0.6]])
    assert [sweep.at(t).predicted for t in (0.3, 0.5, 0.7, 0.95)] == [2, 3, 2, 0]
    assert sweep.predicted.dtype == np.int64


@pytest.mark.parametrize(
    ("scores", "last_passed", "next_up"),
    [
        (np.array([[True, False]]), 1, 1.5),
        (np.array([[128, 0]], np.uint8), 128 / 255, 0.502),
        (np.array([[13107, 0]], np.uint16), 0.2, 0.201),
        (np.array([[0.7, 0]], np.float32), 0.7, 0.701),
        (np.array([[0.1, 0]], np.float16), 0.1, 0.101),
        (np.array([[-2.0, -9.0], [-9.0, -9.0]]), -2, np.inf),
    ],
)
def test_a_score_equal_to_the_threshold_passes_in_every_type(scores, last_passed, next_up):
    sweep = object_sweep(scores == scores.max(), scores)
    assert sweep.at(last_passed) == ObjectCounts(1, 1, 1, 1)
    assert sweep.at(next_up) == ObjectCounts(1, 0, 0, 0)


@pytest.mark.parametrize("threshold", [0.3, 0.9, -np.inf])
def test_a_threshold_that_was_not_swept_is_refused(threshold):
    with pytest.raises(ValueError, match="sweep again"):
        object_sweep([[1, 0]], [[0.8, 0.4]], thresholds=[0.5]).at(threshold)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 3)])
def test_empty_images(shape):
    assert counts(np.zeros(shape, int), np.zeros(shape, bool)) == ObjectCounts(0, 0, 0, 0)


def test_layout_makes_no_difference_and_inputs_are_left_alone():
    truth, scores = np.random.default_rng(2).integers(0, 4, (2, 30, 40), np.uint8)
    expected = object_sweep(truth.copy(), scores.copy()).found
    truth.flags.writeable = scores.flags.writeable = False
    for view in (np.asfortranarray, np.transpose, np.fliplr):
        np.testing.assert_array_equal(object_sweep(view(truth), view(scores)).found, expected)


def test_threads_do_not_disturb_each_other():
    pairs = np.random.default_rng(3).integers(0, 200, (8, 2, 100, 100), np.uint8)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda pair: object_sweep(*pair).found, pairs))
    np.testing.assert_array_equal(together, [object_sweep(*pair).found for pair in pairs])


@pytest.mark.parametrize("function", [object_sweep, match_objects])
@pytest.mark.parametrize(
    ("truth", "other", "valid", "message"),
    [
        (np.ones((2, 3)), np.ones((3, 2)), None, r"\(2, 3\) and \w+ \(3, 2\)"),
        (np.ones((2, 2, 3)), np.ones((2, 2, 3)), None, "height, width"),
        ([[0.5]], [[1]], None, "truth holds fractions"),
        ([[-1]], [[1]], None, "truth holds negative"),
        ([[1]], [[np.nan]], None, "NaN"),
        ([[1]], [["a"]], None, "only numbers"),
        ([[1]], [[1]], [True], r"valid \(1,\)"),
    ],
)
def test_bad_input_is_explained(function, truth, other, valid, message):
    with pytest.raises(ValueError, match=message):
        function(truth, other, valid=valid)


@pytest.mark.parametrize(("n", "n_thresholds"), [(1, 3), (2, 2)])
def test_nothing_out_of_range_reaches_the_compiled_loops(n, n_thresholds):
    ids, _ = instance_ids(np.array([[3, 40]]), keep_ids=True, rules=RULES)
    with pytest.raises(ValueError, match="out of range"):
        sweep_levels(ids, n, np.array([[3, 1]], np.uint16), n_thresholds, RULES)


@pytest.mark.parametrize(
    "rule",
    [
        {"connectivity": 5},
        {"min_area": 0},
        {"min_area": 1.5},
        {"min_area": np.nan},
        {"iou": 0.49},
        {"iou": 1},
    ],
)
def test_impossible_rules_are_refused(rule):
    with pytest.raises(ValueError, match="must be"):
        ObjectRules(**rule)
