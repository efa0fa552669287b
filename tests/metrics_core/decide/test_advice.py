import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import binom, binomtest
from sklearn.metrics import f1_score, precision_recall_curve

from metrics_core import Costs, Counts, confusion
from metrics_core.decide.advice import advise
from metrics_core.decide.images import ImageEvidence, number_units
from metrics_core.decide.rows import RowEvidence
from tests.support.decide_studies import scored_rows

pytestmark = pytest.mark.filterwarnings("error")
GOALS = [
    ("cost", None),
    ("f1", None),
    ("iou", None),
    ("recall", 0.3),
    ("precision", 0.3),
    ("capacity", 3),
]
EQUAL = Costs()


def advice_for(truth, scores, *goal, costs=EQUAL, groups=None, prevalence=None):
    return advise(RowEvidence(truth, scores, groups), costs, *goal, prevalence=prevalence)


@pytest.mark.parametrize(("miss", "prevalence"), [(1, None), (20, None), (1, 0.02)])
def test_a_large_file_gives_the_bayes_threshold(miss, prevalence):
    truth, scores = scored_rows(100_000, rate=0.2, gap=2.5)
    advice = advice_for(truth, scores, costs=Costs(1, miss), prevalence=prevalence)
    best = -(logit(prevalence or 0.2) + math.log(miss)) / 2.5
    assert logit(advice.threshold) == pytest.approx(best, abs=0.06)
    assert advice.good_range[0] < expit(best) < advice.good_range[1]
    half, double = (logit(other.threshold) for other in advice.alternatives)
    assert half - double == pytest.approx(math.log(4) / 2.5, abs=0.08)


def test_the_reported_cost_is_not_the_flattering_one():
    reported = on_file = 0
    for seed in range(15):
        evidence = RowEvidence(*scored_rows(150, seed=seed))
        reported += advise(evidence, EQUAL).cost
        on_file += EQUAL.of(evidence.sweep, 150).min()
    assert reported > 1.1 * on_file


def test_the_cost_interval_adds_exact_limits_in_quadrature():
    advice = advice_for(*scored_rows(), costs=Costs(2, 7, volume=500))
    parts = [(2, advice.held_out.fp), (7, advice.held_out.fn)]
    limits = [(c, k / 1000, binomtest(k, 1000).proportion_ci()) for c, k in parts]
    cost = 500 * sum(c * p for c, p, _ in limits)
    low = cost - 500 * math.hypot(*(c * (p - ci.low) for c, p, ci in limits))
    high = cost + 500 * math.hypot(*(c * (ci.high - p) for c, p, ci in limits))
    assert (advice.cost, advice.cost_low, advice.cost_high) == pytest.approx((cost, low, high))
    assert advice.baseline == "flag_nothing"
    assert advice.saving == pytest.approx(3.5 * advice.held_out.positives - cost)


def test_the_order_of_the_rows_does_not_matter():
    truth, scores = scored_rows()
    assert advice_for(truth, scores) == advice_for(truth[::-1], scores[::-1])


def test_scores_on_another_scale_are_left_on_it():
    truth, scores = scored_rows(5000)
    threshold = advice_for(truth, 100 + 10 * logit(scores)).threshold
    assert threshold == pytest.approx(100 - 10 * logit(0.2) / 2.5, abs=1)


def test_star_ratings_get_the_cheapest_step():
    stars = np.repeat([1, 2, 3, 4, 5], 4000)
    truth = (
        np.random.default_rng(0).random(len(stars))
        < np.array([0, 0.01, 0.02, 0.4, 0.45, 0.99])[stars]
    )
    assert 4 < advice_for(truth, stars).threshold <= 5


def test_the_statuses():
    truth, scores = scored_rows()
    empty = advice_for(truth & False, scores)
    assert (empty.status, empty.applied, empty.needed) == ("not_enough_data", None, 30)
    few = advice_for(np.arange(100) >= 88, np.linspace(0, 1, 100))
    assert (few.status, few.needed) == ("provisional", 18)
    for miss, action in ((1, "flag_nothing"), (100, "flag_everything")):
        useless = advice_for(*scored_rows(gap=0), costs=Costs(1, miss))
        assert (useless.status, useless.action) == ("do_not_automate", action)
        assert (useless.threshold, useless.saving) == (None, 0)
    assert advice_for(truth, truth ^ (np.arange(1000) < 9)).threshold == 0.5


@pytest.mark.parametrize("rows", [400, 30_000])
def test_recall_uses_the_order_statistic(rows):
    truth, scores = scored_rows(rows)
    positives = np.sort(scores[truth])
    allowed = np.sum(binom.cdf(np.arange(rows), len(positives), 0.05) <= 0.05) - 1
    advice = advice_for(truth, scores, "recall", 0.95)
    assert advice.guaranteed_range == (-math.inf, positives[allowed])
    assert advice.threshold == positives[allowed]


def test_recall_of_95_percent_takes_59_positives():
    scores = np.linspace(0, 1, 200)
    short = advice_for(np.arange(200) < 58, scores[::-1], "recall", 0.95)
    assert (short.status, short.needed) == ("not_enough_data", 1)
    assert advice_for(np.arange(200) < 59, scores[::-1], "recall", 0.95).status == "ok"


@pytest.mark.parametrize("seed", range(8))
def test_precision_walks_down_to_the_first_failure(seed):
    truth, scores = scored_rows(1500, gap=1.5 + seed / 4, seed=seed)
    scores, passed = scores.round(3), []
    for cut in np.unique(scores)[::-1]:
        flagged = truth[scores >= cut]
        if len(flagged) >= 29:
            if binom.cdf(np.sum(~flagged), len(flagged), 0.1) > 0.05:
                break
            passed.append(cut)
    advice = advice_for(truth, scores, "precision", 0.9)
    assert advice.guaranteed_range == ((passed[-1], passed[0]) if passed else None)
    assert advice.status == ("ok" if passed else "target_not_met")


def test_precision_is_not_promised_from_a_sample_richer_than_live_use():
    truth, scores = scored_rows(5000)
    plain, near, rare = (
        advice_for(truth, scores, "precision", 0.9, prevalence=rate)
        for rate in (None, truth.mean() - 0.01, 0.04)
    )
    assert near.threshold > plain.threshold
    assert (rare.status, rare.obstacle) == ("target_not_met", "rarer_live")


def test_copies_of_a_row_are_no_more_evidence_once_grouped():
    truth, scores = scored_rows(150)
    copies, groups = (np.repeat(truth, 10), np.repeat(scores, 10)), np.repeat(np.arange(150), 10)
    assert advice_for(*copies, "recall", 0.95).status == "ok"
    assert advice_for(*copies, "recall", 0.95, groups=groups).status == "not_enough_data"
    alone, grouped = advice_for(*copies), advice_for(*copies, groups=groups)
    assert grouped.cost_high - grouped.cost_low > 2.5 * (alone.cost_high - alone.cost_low)


def test_best_f1_is_near_the_files_best():
    truth, scores = scored_rows(20_000)
    precision, recall, _ = precision_recall_curve(truth, scores)
    found = f1_score(truth, scores >= advice_for(truth, scores, "f1").threshold)
    assert found == pytest.approx(np.max(2 * precision * recall / (precision + recall)), abs=0.003)


def test_capacity_catches_the_most_within_the_limit():
    truth, scores = scored_rows()
    advice = advice_for(truth, scores, "capacity", 10, costs=Costs(volume=200))
    assert confusion(truth, scores, advice.threshold).predicted == 50
    assert advice_for(truth, np.ones(1000), "capacity", 10).status == "target_not_met"


def check_consistent(advice):
    assert (advice.threshold is None) == (advice.action != "threshold")
    assert (advice.applied is None) == (advice.status in ("not_enough_data", "target_not_met"))
    if advice.applied is not None:
        assert 0 <= advice.cost_low <= advice.cost <= advice.cost_high < math.inf
        assert advice.saving_low <= advice.saving <= advice.saving_high
    for ends in filter(None, (advice.good_range, advice.guaranteed_range)):
        assert advice.threshold is None or ends[0] <= advice.threshold <= ends[1]


PRICES = st.builds(Costs, *[st.sampled_from([0, 1e-6, 1, 50])] * 2, st.sampled_from([None, 10]))
SCORES = st.sampled_from([0, 1e-40, 0.5, 1]) | st.floats(0, 1) | st.floats(-1e30, 1e30)


@settings(max_examples=400)
@given(
    st.lists(st.tuples(st.booleans(), SCORES, st.integers(0, 12)), max_size=40),
    st.sampled_from(GOALS),
    PRICES,
    st.booleans(),
    st.sampled_from([None, 0.01, 0.9]),
    st.sampled_from([np.float32, np.float64]),
)
def test_any_rows_get_consistent_advice(rows, goal, costs, grouped, prevalence, dtype):
    truth, scores, groups = np.array(rows, dtype=float).reshape(-1, 3).T
    evidence = RowEvidence(truth, scores.astype(dtype), groups if grouped else None)
    advice = advise(evidence, costs, *goal, prevalence)
    check_consistent(advice)
    if advice.guaranteed_range and advice.threshold is not None:
        assert getattr(evidence.at(advice.threshold), goal[0]) >= goal[1]


@settings(max_examples=200)
@given(st.integers(0, 999), st.sampled_from(GOALS), PRICES, st.booleans(), st.booleans())
def test_any_images_get_consistent_advice(seed, goal, costs, detections, complete):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 14), random.integers(1, 6)
    known = random.random(shape[0]) < 0.8
    tp, fp = (
        random.integers(0, random.integers(1, 5, 2)[:, None, None], (2, *shape)) * known[:, None]
    )
    if detections:
        tp, fp = -np.sort(-tp), -np.sort(-fp)
    counts = Counts(tp, fp, tp.max(axis=1, keepdims=True) - tp)
    grid, units = np.linspace(0, 1, shape[1]), number_units(known, None)
    advice = advise(
        ImageEvidence(counts, grid, units, complete=complete, detections=detections), costs, *goal
    )
    check_consistent(advice)
    assert complete or advice.threshold is None or advice.threshold in grid
