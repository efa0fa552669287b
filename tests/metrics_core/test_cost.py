import numpy as np
import pytest
from hypothesis import given

from metrics_core import Confusion, Costs, confusion, score_sweep
from tests.support.scored_items import scored_items


@given(scored_items())
def test_the_cost_curve_equals_pricing_each_row(items):
    truth, scores = items
    sweep = score_sweep(truth, scores)
    curve = Costs(false_alarm=0.2, miss=5, volume=1000).of(sweep, len(truth))
    for threshold, cost in zip(sweep.thresholds[::97], curve[::97], strict=True):
        prices = np.where(truth, 5, 0.2) * ((scores >= threshold) != truth)
        assert cost == pytest.approx(prices.mean() * 1000)


def test_without_a_volume_it_is_the_cost_on_the_file():
    assert Costs().of(Confusion(9, 2, 3, 86), items=100) == 5


def test_a_label_without_positives_still_pays_for_false_alarms():
    assert Costs(false_alarm=10).of(confusion([0, 0], [0.8, 0.2]), items=2) == 10


def test_the_cost_a_day_of_no_items_is_undefined():
    assert np.isnan(Costs(volume=10).of(Confusion(0, 0, 0, 0), items=0))


@pytest.mark.parametrize("bad", [{"miss": -1}, {"false_alarm": np.nan}, {"volume": 0}])
def test_impossible_costs_are_refused(bad):
    with pytest.raises(ValueError, match="finite number"):
        Costs(**bad)
