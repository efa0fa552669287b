import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics_core import confusion, score_sweep
from metricscope.views.stops import fine_stops, middle_least, round_stops, shortest, stop_text


@st.composite
def scored(draw):
    width = draw(st.sampled_from([16, 32, 64]))
    low, high = draw(st.sampled_from([(0, 1), (-50, 50), (0, 2**-10), (1024, 2048)]))
    scores = draw(st.lists(st.floats(low, high, width=width), min_size=1, max_size=40))
    truth = draw(st.lists(st.booleans(), min_size=len(scores), max_size=len(scores)))
    return np.array(truth), np.array(scores, dtype=f"float{width}")


@given(scored())
def test_a_short_decimal_gives_the_counts_of_the_score_it_stands_for(case):
    truth, scores = case
    distinct = np.unique(scores)
    for score, short in zip(
        distinct, shortest(distinct, True, np.arange(len(distinct))), strict=True
    ):
        assert confusion(truth, scores, float(stop_text(short))) == confusion(truth, scores, score)


@given(scored())
def test_a_small_file_has_a_stop_for_every_point_of_its_curve(case):
    truth, scores = case
    sweep = score_sweep(truth, scores)
    stops = fine_stops(sweep)
    assert stops.low <= float(scores.min()) <= float(scores.max()) <= stops.high
    assert (np.diff(stops.values) > 0).all()
    assert set(sweep.lookup(stops.values).predicted) >= set(sweep.predicted)


def test_short_decimals_are_short():
    scores = np.array([0.1, 0.23456, 0.23999, 0.7], dtype=np.float32)
    assert shortest(scores, True, np.arange(4)).tolist() == [0.1, 0.2, 0.239, 0.7]


def test_a_large_file_is_thinned_but_stays_dense_at_both_ends():
    rng = np.random.default_rng(0)
    scores = 1 / (1 + np.exp(-rng.normal(0, 6, 200_000)))
    stops = fine_stops(score_sweep(rng.random(200_000) < scores, scores)).values
    assert len(stops) < 3000
    assert min(np.sum(stops < 0.001), np.sum(stops > 0.999)) > 100
    assert {0.04, 0.5, 0.98} <= set(stops)


def test_the_slider_takes_the_range_of_logits():
    stops = round_stops(score_sweep([0, 1], [-7.3, 11.9]), 201)
    assert (stops.low, stops.high) == (-7.3, 11.9)


@pytest.mark.parametrize("value", [math.inf, -math.inf, 1e-300, 0.1 + 0.2, 1.0])
def test_stops_survive_as_text(value):
    assert float(stop_text(value)) == value


def test_a_tie_is_settled_in_its_middle():
    assert middle_least(np.array([3, 1, 1, 1, np.nan, 2])) == 2
