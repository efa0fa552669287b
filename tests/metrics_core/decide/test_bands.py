import numpy as np
import pytest

from metrics_core.decide.bands import Bands, Ladder, pick_each
from metrics_core.decide.evidence import FOLDS
from metrics_core.decide.picker import Prices, pick_scored
from metrics_core.decide.rationing import Ranking, Search, raked
from metrics_core.decide.rows import RowEvidence
from metrics_core.policy import Zone
from tests.support.decide_studies import scored_rows

SHAPES = {
    "smooth": lambda scores: scores,
    "tied": lambda scores: scores.round(1).astype(np.float32),
    "half": lambda scores: scores.astype(np.float16),
    "logits": lambda scores: 100 * np.log(scores / (1 - scores)),
    "hard": np.round,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("fold", [None, 3])
def test_many_prices_at_once_pick_as_one_at_a_time(shape, fold):
    truth, scores = scored_rows(300, rate=0.1)
    evidence = RowEvidence(truth, SHAPES[shape](scores))
    false_alarm, miss = np.exp(np.random.default_rng(0).normal(0, 3, (2, 60)))
    each = [
        pick_scored(evidence.training(fold), evidence.scale, evidence.fit(fold), Prices(*pair))
        for pair in zip(false_alarm, miss, strict=True)
    ]
    assert pick_each(evidence, fold, false_alarm, miss) == pytest.approx(each)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_band_sends_the_rows_that_are_worth_its_price(shape):
    truth, scores = scored_rows(500)
    scores = SHAPES[shape](scores)
    ladder = Ladder.fit(RowEvidence(truth, scores), Prices(1, 4), (1, 1), 0.97)
    middle = np.full(FOLDS + 1, np.mean(scores, dtype=np.float64))
    bands, loads = Bands(middle, middle, ladder), []
    for price in np.geomspace(1e-4, 5, 40):
        sent = bands.policy(scores, price).zones(scores) == Zone.REVIEW
        assert (sent == (bands.worth(scores) >= price)).all()
        loads.append(sent.sum())
    assert loads == sorted(loads, reverse=True)
    assert loads[0] > loads[-1] == 0


def test_rows_are_reweighted_to_several_live_rates_at_once():
    random = np.random.default_rng(0)
    first = random.random(1000) < 0.3
    second = first ^ (random.random(1000) < 0.2)
    weights = raked(np.full(1000, 2.0), [(first, ~first, 0.1), (second, ~second, 0.3)])
    assert [weights.sum(), weights[first].sum(), weights[second].sum()] == pytest.approx(
        [2000, 200, 600]
    )


def test_the_search_finds_no_saving_in_noise():
    savings, hindsight = [], []
    for seed in range(60):
        random = np.random.default_rng(seed)
        worth = random.random(400)
        search = Search(Ranking(worth, worth, random.normal(0.9, 3, 400)), np.ones(400), 1, None)
        savings.append(search.gains[search.within(None).reviewed].sum())
        hindsight.append(search.gains[np.argsort(-worth)].cumsum().max(initial=0))
    assert np.mean(savings) < np.mean(hindsight) / 3
