import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import average_precision_score

from metrics_core import Counts
from metrics_core.stats.paired import difference, image_ap, measured_ratio, row_ap
from tests.support.decide_studies import scored_rows


def test_a_rows_pull_on_ap_is_the_slope_of_scikit_learns():
    truth, scores = scored_rows(40)
    scores = scores.round(1)
    measured = row_ap(truth, scores)
    nudged = [
        average_precision_score(truth, scores, sample_weight=w) for w in 1 + 1e-7 * np.eye(40)
    ]
    assert measured.pull == pytest.approx((np.array(nudged) - measured.value) / 1e-7, abs=1e-6)


def test_an_images_pull_is_that_of_its_pixels():
    truth, scores = (part.reshape(6, 50) for part in scored_rows(300))
    scores, grid = scores.round(1), np.arange(11) / 10
    flagged = scores[..., None] >= grid
    tp, fp = ((flagged & side[..., None]).sum(axis=1) for side in (truth, ~truth))
    by_pixel = row_ap(truth.ravel(), scores.ravel()).pull.reshape(6, 50)
    assert image_ap(Counts(tp, fp, tp[:, :1] - tp), grid).pull == pytest.approx(
        by_pixel.sum(axis=1)
    )


def test_a_difference_of_means_is_the_paired_t_interval():
    first, second = np.random.default_rng(0).normal(size=(2, 25))
    gap = difference(*(measured_ratio(x, np.ones(25), 0) for x in (first, second)), np.arange(25))
    assert gap[1:] == pytest.approx(tuple(ttest_rel(first, second).confidence_interval()))


def test_equally_good_models_are_seldom_told_apart():
    random, calls = np.random.default_rng(0), 0
    for _ in range(300):
        truth = random.random(200) < 0.15
        first, second = (row_ap(truth, 2 * truth + random.normal(size=200)) for _ in range(2))
        gap = difference(first, second, np.arange(200))
        calls += gap.low > 0 or gap.high < 0
    assert 2 <= calls <= 22
