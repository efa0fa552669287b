from itertools import combinations_with_replacement

import numpy as np
import pytest

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.handles import handles
from metricscope.project.settings import Review, Settings
from tests.support.bands import workload_at
from tests.support.decide_studies import label_study, scored_rows

STOPS = np.array([EVERYTHING, 0.1, 0.3, 0.35, 0.7, 1, NOTHING])


@pytest.mark.parametrize(("volume", "dtype"), [(None, np.float64), (900, np.float32)])
def test_two_look_ups_give_the_workload_at_every_pair_of_stops(volume, dtype):
    random, truth, scores = np.random.default_rng(0), {}, {}
    for seed, label in enumerate("abc"):
        actual, values = scored_rows(200, seed=seed)
        truth[label] = np.where(random.random(200) < 0.1, -1, actual)
        scores[label] = np.where(random.random(200) < 0.1, np.nan, values.round(1)).astype(dtype)
    study = label_study(truth, {"m": scores})
    settings = Settings(volume=volume, review=Review(cost=0.3, accuracy=0.9))
    settings.policies = {("m", "a"): Policy(0.6, 0.2), ("m", "b"): Policy(0.7, 0.4)}
    settings.update_label("a", cost_fp=2, cost_fn=7)
    settings.update_label("c", cost_fp=3)

    found, costs = handles(study, "m", "a", settings, STOPS), []
    for low, high in combinations_with_replacement(range(len(STOPS)), 2):
        whole = workload_at(study, "m", "a", settings, STOPS[low], STOPS[high])
        own = whole.labels["a"]
        assert (found.ignore[low], found.act[high]) == (own.ignore, own.act)
        for source, names in (
            (own, ("review", "false_alarms", "misses")),
            (whole, ("load", "mistakes_cost", "cost")),
        ):
            for name in names:
                split = getattr(found, name)
                assert split.low[low] + split.high[high] == pytest.approx(getattr(source, name))
        costs.append(whole.cost)
    assert found.cost.least() == pytest.approx(min(costs))
