import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from metrics_core.stats import search
from metrics_core.stats.search import mid_ranks, search_slices


def members(codes):
    return sparse.csr_array(np.equal.outer(np.unique(codes), codes).astype(np.float32))


@pytest.fixture(params=["permutations", "bound"])
def either_method(request, monkeypatch):
    if request.param == "bound":
        monkeypatch.setattr(search, "_MOST_WORK", 0)


@given(st.lists(st.sampled_from([0.0, 0.25, 0.5, 3.0, np.nan]), max_size=30))
def test_mid_ranks_equal_scipys(values):
    values = np.array(values, dtype=float)
    expected = (stats.rankdata(values, nan_policy="omit") - 0.5) / np.sum(~np.isnan(values))
    np.testing.assert_allclose(mid_ranks(values), expected)


def test_names_the_series_and_slice_that_run_high(either_method):
    rng, codes = np.random.default_rng(1), np.arange(600) % 6
    series = rng.normal(size=(3, 600))
    series[1, codes == 4] += 1
    series[2, codes == 0] -= 1
    series[1, ::7] = np.nan
    found = search_slices(members(codes), series, 3, alpha=0.05, ranks=True)
    assert [(each.series, each.slice) for each in found] == [(1, 4)]
    both = search_slices(members(codes), series, 3, alpha=0.01, two_sided=True)
    assert {(each.series, each.slice) for each in both} == {(1, 4), (2, 0)}


def test_series_keep_their_numbers_across_blocks(monkeypatch):
    monkeypatch.setattr(search, "_MOST_WORK", 0)
    monkeypatch.setattr(search, "_BLOCK_CELLS", 400)
    codes, series = np.arange(200) % 4, np.zeros((5, 200))
    series[3, codes == 2] = 1
    found = search_slices(members(codes), series, 5, alpha=0.05)
    assert [(each.series, each.slice) for each in found] == [(3, 2)]


def test_p_is_fishers_exact_for_one_slice_of_yes_and_no():
    inside = np.arange(60) < 15
    wrong = np.isin(np.arange(60), [*range(7), *range(20, 28)]).astype(float)
    one_slice = sparse.csr_array(inside[None].astype(np.float32))
    (found,) = search_slices(one_slice, [wrong], 1, alpha=0.5)
    assert found.p == pytest.approx(stats.hypergeom.sf(6, 60, 15, 15), abs=0.015)


def test_one_unit_in_a_hundred_cannot_be_more_significant_than_that():
    values = np.append(np.zeros(99), 1)
    (found,) = search_slices(members(values), [values], 1, alpha=0.05)
    assert 0.003 < found.p < 0.025


def test_false_alarms_are_controlled_over_rare_and_skewed_series(either_method):
    alarms = 0
    for seed in range(120):
        rng = np.random.default_rng(seed)
        codes = np.minimum(rng.geometric(0.35, 150), 9)
        series = [rng.random(150) < 0.02, rng.lognormal(size=150), rng.random(150)]
        series = np.array(series, dtype=float)
        alarms += bool(search_slices(members(codes), series, 3, alpha=0.05, ranks=True))
    assert alarms <= stats.binom.ppf(0.99, 120, 0.05)


def test_constant_and_undefined_series_find_nothing(either_method):
    series = [np.full(40, 0.1), np.full(40, np.nan)]
    assert search_slices(members(np.arange(40) % 2), series, 2, alpha=0.05, ranks=True) == []
