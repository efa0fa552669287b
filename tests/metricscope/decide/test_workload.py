import numpy as np
import pytest

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.workload import workload
from metricscope.project.settings import Review, Settings
from tests.support.decide_studies import label_study, scored_rows

BANDS = {"a": Policy(0.7, 0.3), "b": Policy(NOTHING, 0.8), "c": Policy(0.1, EVERYTHING)}


def with_gaps(seed):
    random, truth, scores = np.random.default_rng(seed), {}, {}
    for place, label in enumerate("abcd"):
        actual, values = scored_rows(200, seed=seed + place)
        truth[label] = np.where(random.random(200) < 0.1, -1, actual)
        scores[label] = np.where(random.random(200) < 0.1, np.nan, values.round(1))
        scores[label][0] = np.nan
    return label_study(truth, {"m": scores})


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_are_those_of_following_each_row(seed):
    study = with_gaps(seed)
    settings = Settings(volume=1000, review=Review(wage=20, pace=40, accuracy=0.9, capacity=100))
    settings.policies = {("m", label): policy for label, policy in BANDS.items()}
    settings.update_label("a", cost_fp=2, cost_fn=7)
    scores, reviewed, mistakes = study.scores["m"], 0, 0.0
    for row in range(200):
        seen = any(band.review <= scores[n][row] < band.threshold for n, band in BANDS.items())
        reviewed += seen
        for label in study.labels:
            true, score = study.truth[label][row], scores[label][row]
            if true >= 0 and not np.isnan(score):
                wrong = 0.1 if seen else (score >= settings.policy("m", label).threshold) != true
                price = settings.label(label).cost_fn if true else settings.label(label).cost_fp
                mistakes += wrong * price * 1000 / study.item_total("m", label)

    found = workload(study, "m", settings)
    assert (found.rows, found.share) == (reviewed, reviewed / 199)
    assert found.rows < sum(each.review for each in found.labels.values())
    assert found.hours == pytest.approx(1000 * reviewed / 199 / 40)
    assert found.mistakes_cost == pytest.approx(mistakes)
    assert found.cost == pytest.approx(mistakes + 0.5 * 1000 * reviewed / 199)
    assert sum(each.cost for each in found.labels.values()) == pytest.approx(found.cost)
    assert found.over_capacity
    a = found.labels["a"]
    assert (a.act, a.ignore) == ((scores["a"] >= 0.7).sum(), (scores["a"] < 0.3).sum())
