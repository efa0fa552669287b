import pytest
from hypothesis import given
from hypothesis import strategies as st

from metricscope.audit.rating import WEIGHTS, Factor, band, rate


def rated(**scores):
    return rate([Factor(key, key, score, "") for key, score in scores.items()])


@pytest.mark.parametrize(
    ("scores", "name"),
    [((0, 49), "Poor"), ((50, 69), "Average"), ((70, 89), "Good"), ((90, 100), "Excellent")],
)
def test_bands(scores, name):
    assert {band(score) for score in scores} == {name}


def test_the_score_is_the_weighted_mean_of_what_was_tested():
    rating = rated(all_labels=80, worst_condition=70, coverage=100, balance=None)
    assert (rating.score, rating.limit) == ((3 * 80 + 2 * 70 + 100) // 6, None)


def test_an_untested_factor_bars_excellent_but_a_dropped_one_does_not():
    assert rated(all_labels=100, balance=None).score == 89
    assert rated(all_labels=100).band == "Excellent"


@given(st.fixed_dictionaries({key: st.integers(0, 100) for key in WEIGHTS}))
def test_a_poor_factor_rules_out_good_and_a_better_factor_never_hurts(scores):
    rating = rated(**scores)
    assert min(scores.values()) <= rating.score <= min(scores.values()) + 20
    assert all(rated(**scores | {key: 100}).score >= rating.score for key in scores)
