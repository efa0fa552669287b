import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from metrics_core.stats.bins import bin_starts
from metrics_core.stats.drift import level_gap, score_gap
from metrics_core.stats.tail import breaking_level, worst_mean


@given(st.lists(st.floats(-1e6, 1e6) | st.sampled_from([0.0, np.nan]), max_size=200))
def test_bins_hold_every_value_and_none_is_empty(values):
    values = np.array(values, dtype=float)
    starts, finite = bin_starts(values), values[np.isfinite(values)]
    assert set(np.searchsorted(starts, finite, "right") - 1) == set(range(len(starts)))


def test_one_outlier_in_ten_thousand_gets_its_own_bin():
    values = np.append(np.linspace(800, 1200, 9999), 30)
    assert bin_starts(values)[:2].tolist() == [30, 800]


def test_a_common_value_does_not_swallow_its_neighbours():
    values = np.append(np.zeros(5000), np.arange(1, 21))
    assert bin_starts(values)[:2].tolist() == [0, 1]


def test_level_gap_equals_scipys_chi_square():
    first, second = np.array([50, 30, 20]), np.array([60, 80, 60])
    gap = level_gap(first, second)
    assert gap.p == pytest.approx(stats.chi2_contingency([first, second]).pvalue)
    assert gap.distance == pytest.approx(0.2)


def test_rare_levels_are_pooled_and_tiny_samples_are_not_tested():
    assert level_gap(np.array([99, 1, 0]), np.array([9990, 0, 10])).p > 0.05
    assert level_gap(np.array([3, 2]), np.array([500, 0])) is None


def test_score_gap_equals_scipys_kolmogorov_smirnov():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=3000), rng.normal(0.07, size=4000)
    gap, expected = score_gap(np.append(first, np.nan), second), stats.ks_2samp(first, second)
    assert gap.distance == pytest.approx(expected.statistic)
    assert gap.p == pytest.approx(expected.pvalue, rel=0.1)


def test_the_same_scores_in_another_precision_have_not_shifted():
    scores = np.repeat([0.1, 0.7], 100)
    assert score_gap(scores.astype(np.float32), scores).distance == 0


def test_worst_mean_takes_at_least_one_and_skips_undefined():
    values = np.append(np.arange(100.0), np.nan)
    assert (worst_mean(values, 0.05), worst_mean(values, 0.001)) == (2, 0)
    assert np.isnan(worst_mean(np.array([np.nan]), 0.05))


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ([0.1, 0.4, 0.9, 0.9], (1, False)),
        ([0.9, 0.9, np.nan, 0.4, 0.1], (3, True)),
        ([0.9, 0.2, 0.9], None),
        ([0.4, 0.9, 0.1], (2, True)),
        ([0.1, 0.2], None),
    ],
)
def test_a_break_is_a_fall_that_lasts_to_one_end(curve, expected):
    assert breaking_level(np.array(curve), 0.5) == expected
