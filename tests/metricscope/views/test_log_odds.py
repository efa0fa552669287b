import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from metricscope.examples.loaded import loaded_example
from metricscope.project.display import Display
from metricscope.views.log_odds import LogOdds
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import cost_chart, histogram_chart, threshold_view
from tests.support.subjects import noisy, subject_of


@pytest.fixture
def urgent():
    loaded = loaded_example("mailbox")
    return Subject(loaded.study, "Trained model", "Urgent", loaded.project.settings)


def test_it_is_the_log_odds_except_at_the_very_ends():
    scores = [0.01, 0.1, 0.5, 0.97]
    assert LogOdds().place(scores) == pytest.approx(logit(scores), abs=0.04)
    assert np.isfinite(LogOdds().place([0, 1])).all()


@pytest.mark.parametrize("threshold", [0.04, 3e-6, 1 - 3e-6])
def test_ticks_and_short_stops_lie_on_both_sides_of_the_recommendation(threshold):
    scale = LogOdds.showing(threshold)
    ticks = [float(tick) for tick in scale.for_slider()["ticks"] if tick not in ("0", "1")]
    assert min(ticks) < threshold < max(ticks)
    stops = scale.round_numbers(24)
    places = scale.place(stops)
    assert np.diff(places).max() < 0.02 * np.ptp(places)
    assert all(stop == round(stop, scale.decades + 2) for stop in stops.tolist())


def test_it_is_chosen_near_an_end_unless_the_user_says_otherwise(urgent):
    middling = noisy()
    assert urgent.advice.threshold < 0.1 < middling.advice.threshold < 0.9
    assert (urgent.log_odds, middling.log_odds) == (LogOdds(), None)
    assert replace(urgent, display=Display(log_odds=False)).log_odds is None
    assert replace(middling, display=Display(log_odds=True)).log_odds == LogOdds()
    logits = subject_of([0, 1, 1], np.array([-3.0, 0.01, 2.0]))
    assert replace(logits, display=Display(log_odds=True)).log_odds is None


def test_the_slider_keeps_its_units_and_its_even_stops(urgent):
    even = replace(urgent, display=Display(log_odds=False))
    plain, stretched = (json.loads(threshold_view(s).json)["sliders"][0] for s in (even, urgent))
    assert (stretched["low"], stretched["high"]) == (0, 1)
    assert set(plain["stops"]) < set(stretched["stops"])
    bars = histogram_chart(urgent).figure["data"]
    assert [sum(trace["y"]) for trace in bars] == [200, 4800]


def test_the_cost_axis_is_scaled_to_the_decision(urgent):
    top = cost_chart(urgent).figure["layout"]["yaxis"]["range"][1]
    low, high = urgent.advice.good_range
    good = urgent.cost[(urgent.stops.values >= low) & (urgent.stops.values <= high)]
    assert good.max() < top < 5 * good.min()
    flawless = subject_of([0, 0, 1, 1], np.array([0.1, 0.2, 0.8, 0.9]))
    assert cost_chart(flawless).figure["layout"]["yaxis"]["range"][1] > 1
