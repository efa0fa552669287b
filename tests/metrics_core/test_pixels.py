import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import average_precision_score

from metrics_core import Confusion, confusion, pixel_sweep
from metrics_core.pixels import pixel_counts
from tests.support.scored_items import scored_items


@given(scored_items())
def test_counts_equal_thresholding_the_valid_pixels(items):
    truth, scores = items
    valid = np.arange(len(truth)) % 4 != 3
    sweep = pixel_sweep(truth * 40, scores, valid=valid)
    for threshold in [*sweep.thresholds[::37], -np.inf, np.inf]:
        assert sweep.at(threshold) == confusion(truth[valid], scores[valid], threshold)


@pytest.mark.parametrize("shape", [(7, 9), (1025, 1059)])
@pytest.mark.parametrize(("low", "high"), [(0, 200), (1, 256), (0, 256), (300, 500)])
def test_level_counts_of_small_and_large_images(shape, low, high):
    rng = np.random.default_rng(0)
    levels = rng.integers(low, high + 1, shape, np.uint16)
    truth, valid = rng.random((2, *shape)) < 0.7
    counts = pixel_counts(truth, levels, high, valid)
    assert counts.tp.dtype == np.int64
    for stop in (0, low, low + 77, high - 1):
        assert counts.take(stop).total() == confusion(truth[valid], levels[valid] > stop)


def test_ap_is_exact_for_bytes():
    rng = np.random.default_rng(1)
    scores = rng.integers(0, 256, (300, 301), np.uint8)
    truth = rng.random(scores.shape) * 255 < scores
    sweep = pixel_sweep(truth.T, scores.T)
    assert sweep.complete
    assert sweep.at(0.3337) == confusion(truth, scores / 255, 0.3337)
    expected = average_precision_score(truth.ravel(), scores.ravel())
    assert sweep.average_precision == pytest.approx(expected, rel=1e-12)


def test_ap_on_a_grid_is_that_of_the_scores_rounded_down():
    rng = np.random.default_rng(2)
    scores = rng.random(500)
    truth = rng.random(500) < scores
    sweep = pixel_sweep(truth, scores, thresholds=[0.75, 0.25, 0.5, 0.25])
    assert sweep.thresholds.tolist() == [0.25, 0.5, 0.75]
    assert not sweep.complete
    assert sweep.average_precision == pytest.approx(average_precision_score(truth, scores // 0.25))
    assert sweep.at(-np.inf) == confusion(truth, scores, 0)
    with pytest.raises(ValueError, match="sweep again"):
        sweep.at(0.3)


def test_predicting_everything_over_half_truth():
    assert pixel_sweep([[1, 1], [0, 0]], np.ones((2, 2), bool)).at(0.5).iou == 0.5


def test_an_ignored_pixel_counts_nowhere():
    truth = np.array([0, 1, 255])
    assert pixel_sweep(truth, [False, True, True], valid=truth != 255).at(0.5) == Confusion(
        1, 0, 0, 1
    )


def test_empty_pairs_do_not_raise_the_pooled_iou():
    truth = np.zeros((1000, 2, 2), bool)
    truth[0, 0, 0] = True
    assert pixel_sweep(truth, np.zeros(truth.shape)).at(0.5).iou == 0
    assert np.isnan(pixel_sweep(truth[1], np.zeros((2, 2))).at(0.5).iou)


def test_no_valid_pixels():
    sweep = pixel_sweep([1, 0], [np.nan, 3.0], valid=[False, False])
    assert sweep.at(0.5) == Confusion(0, 0, 0, 0)
    assert np.isnan(sweep.average_precision)


@pytest.mark.parametrize("thresholds", [[], [0.5, np.nan]])
def test_unusable_thresholds_are_refused(thresholds):
    with pytest.raises(ValueError, match="one or more numbers"):
        pixel_sweep([1], [0.5], thresholds=thresholds)


def test_swapped_arguments_are_noticed():
    with pytest.raises(ValueError, match="truth holds fractions"):
        pixel_sweep([0.9, 0.2], [1, 0])
