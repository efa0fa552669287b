import numpy as np
import pytest
from scipy import stats

from metrics_core.policy import NOTHING, Policy
from metrics_core.stats.sampling import chances, draw, label_shares
from metrics_core.stats.spot_check import Claim, Finding, Spot, broken

SCORES = np.random.default_rng(0).beta(0.2, 3, 2000)
PRECISION = np.array([[0, 0], [0, 0], [0, 1]]), np.array([[0, 0], [0, 0], [1, 1]])
RECALL = PRECISION[0], np.array([[0, 1], [0, 1], [0, 1]])
NO_BAND = np.array([True, False, True])


def test_the_shares_of_the_labels():
    shares, flagged = label_shares(SCORES, Policy(0.3)), SCORES >= 0.3
    assert shares.sum() == pytest.approx(1)
    assert shares[flagged].sum() == pytest.approx(0.30 + 0.25 * flagged.mean())
    assert shares.min() > 0.25 / len(SCORES)
    assert len(np.unique(shares)) == 5


@pytest.mark.parametrize(
    ("scores", "policy"),
    [
        (SCORES, Policy(NOTHING)),
        (SCORES, Policy(0.6, 0.1)),
        (SCORES, Policy(NOTHING, 0.1)),
        (SCORES * 200 - 50, Policy(-10)),
        (SCORES.round(), Policy(0.5)),
        (np.where(SCORES < 0.01, -np.inf, SCORES), Policy(0.5)),
        (np.where(SCORES < 0.01, np.nan, SCORES), Policy(0.5)),
        (np.zeros(2000), Policy(0.5)),
    ],
)
def test_every_scored_row_has_a_chance(scores, policy):
    chance = chances(label_shares(scores, policy), 600)
    assert chance.sum() == pytest.approx(600)
    assert chance.max() <= 1
    np.testing.assert_array_equal(chance > 0, ~np.isnan(scores))


def test_a_chance_is_how_often_a_row_is_drawn():
    shares = label_shares(SCORES, Policy(0.3))
    chance, times = chances(shares, 400), np.zeros(len(SCORES))
    for seed in range(300):
        times[draw(shares, 400, seed)[0]] += 1 / 300
    for level in np.unique(chance):
        assert times[chance == level].mean() == pytest.approx(level, rel=0.03)


def test_a_larger_draw_holds_a_smaller_one_in_an_order_that_hides_the_scores():
    shares = label_shares(SCORES, Policy(0.3))
    small, large, every = (draw(shares, size)[0] for size in (200, 500, 10**6))
    assert (len(small), len(large), len(every)) == (200, 500, 2000)
    assert set(small) < set(large)
    assert abs(stats.spearmanr(np.arange(500), SCORES[large]).statistic) < 0.1


@pytest.mark.parametrize(("right", "wrong"), [(40, 10), (12, 0), (0, 7)])
def test_equal_weights_give_clopper_and_pearson(right, wrong):
    cells = np.array([[500.0, 20], [0, 0], [wrong, right]])
    spot = Spot.of_counts(cells, np.ones(2), NO_BAND)
    for parts, trials in ((PRECISION, right + wrong), (RECALL, right + 20)):
        exact = stats.binomtest(right, trials).proportion_ci()
        assert spot.find(*parts).estimate == pytest.approx((right / trials, *exact), abs=0.015)


def test_a_zone_with_no_labels_may_hold_anything():
    zones, truth = np.full(50, 2, dtype=np.int8), np.arange(50) < 45
    spot = Spot.of(np.array([900, 0, 100]), NO_BAND, zones, truth, np.ones(50))
    assert spot.find(*PRECISION).value == pytest.approx(0.9)
    value, low, high = spot.find(*RECALL).estimate
    assert np.isnan(value)
    assert (low < 0.1, high) == (True, 1)


def test_holm_s_steps():
    def claim(p):
        return Claim(
            Finding(0, lambda tail, _: (-9, stats.norm.isf(tail))), stats.norm.isf(p), True
        )

    # The bars are 0.025 over 4, 3, 2 and 1.
    assert broken([*map(claim, (0.02, 0.006, 0.5, 0.008))]) == [False, True, False, True]
    assert broken([*map(claim, (0.007, 0.007, 0.007, 0.007))]) == [False] * 4
