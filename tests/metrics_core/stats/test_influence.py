from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_rel
from sklearn.metrics import average_precision_score

from metrics_core import Counts
from metrics_core.confusion import ItemCounts
from metrics_core.measures import AP, COST, COUNT_BIAS, MEASURES, RECALL, Needs, ScoreMeasure
from metrics_core.scores import ImageScores, RowScores
from metrics_core.stats.influence import Partition, Pool, difference, estimate, measured
from metrics_core.stats.intervals import cluster_cost
from tests.support.decide_studies import scored_rows

OF_ROWS = [each for each in MEASURES.values() if each.better and each.needs in Needs.NEGATIVES]
OF_SCORES = [each for each in OF_ROWS if isinstance(each, ScoreMeasure)]


def keys(measure):
    return measure.key


def whole(items):
    return Partition(np.zeros(items, dtype=np.int64))


def data_for(measure, truth, scores):
    known = np.ones(len(truth), dtype=bool)
    if isinstance(measure, ScoreMeasure):
        return RowScores(truth, scores, known)
    return ItemCounts.of_rows(truth, scores >= 0.5, known)


def of_rows(measure, truth, scores):
    return measured(measure, data_for(measure, truth, scores), whole(len(truth)))


def counted(tp, fp, fn):
    return ItemCounts(*map(np.asarray, (tp, fp, fn)), known=np.ones(len(tp), dtype=bool))


def limits(measure, data, levels, units=None):
    return estimate(measure, measured(measure, data, levels), levels, units)


def test_a_rows_pull_on_ap_is_the_slope_of_scikit_learns():
    truth, scores = scored_rows(40)
    scores = scores.round(1)
    found = of_rows(AP, truth, scores)
    nudged = [
        average_precision_score(truth, scores, sample_weight=w) for w in 1 + 1e-7 * np.eye(40)
    ]
    assert found.pull == pytest.approx((np.array(nudged) - found.value) / 1e-7, abs=1e-6)


@pytest.mark.parametrize("measure", OF_ROWS, ids=keys)
def test_a_rows_pull_is_what_one_more_like_it_changes(measure):
    truth, scores = scored_rows(40, rate=0.4, gap=1)
    scores, copies = scores.round(1), 500
    found = of_rows(measure, truth, scores)
    rows = (np.append(np.arange(40).repeat(copies), row) for row in range(40))
    moved = [of_rows(measure, truth[each], scores[each]).value[0] for each in rows]
    assert found.pull == pytest.approx((moved - found.value) * copies, abs=1e-4)


@pytest.mark.parametrize("measure", OF_SCORES, ids=keys)
def test_an_images_pull_is_that_of_its_pixels(measure):
    truth, scores = (part.reshape(6, 50) for part in scored_rows(300))
    scores, grid = scores.round(1), np.arange(11) / 10
    flagged = scores[..., None] >= grid
    tp, fp = ((flagged & side[..., None]).sum(axis=1) for side in (truth, ~truth))
    counts = Counts(tp, fp, tp[:, :1] - tp, fp[:, :1] - fp)
    by_image = measured(measure, ImageScores(np.ones(6, bool), lambda: (counts, grid)), whole(6))
    by_pixel = of_rows(measure, truth.ravel(), scores.ravel())
    assert by_image.value == pytest.approx(by_pixel.value)
    assert by_image.pull == pytest.approx(by_pixel.pull.reshape(6, 50).sum(axis=1))


def test_a_difference_of_means_is_the_paired_t_interval():
    first, second = np.random.default_rng(0).normal(size=(2, 25))
    means = (measured(COUNT_BIAS, counted(0 * x, x, 0 * x), whole(25)) for x in (first, second))
    gap = difference(*(replace(each, step=np.zeros(1)) for each in means), np.arange(25))
    assert gap[1:] == pytest.approx(tuple(ttest_rel(first, second).confidence_interval()))


@pytest.mark.parametrize("measure", OF_ROWS, ids=keys)
def test_equally_good_models_are_seldom_told_apart(measure):
    random, calls = np.random.default_rng(0), 0
    for _ in range(300):
        truth = random.random(200) < 0.15
        logits = 2 * truth - 1 + random.normal(size=(2, 200))
        first, second = (of_rows(measure, truth, 1 / (1 + np.exp(-each))) for each in logits)
        gap = difference(first, second, np.arange(200))
        calls += gap.low > 0 or gap.high < 0
    assert 2 <= calls <= 22


@pytest.mark.parametrize(("right", "size"), [(0, 5), (3, 10), (9, 10), (40, 40)])
def test_a_share_of_rows_has_the_exact_binomial_interval(right, size):
    hit = (np.arange(size) < right).astype(int)
    found = limits(RECALL, counted(hit, 0 * hit, 1 - hit), whole(size))
    expected = tuple(binomtest(right, size).proportion_ci())
    assert (found.low[0], found.high[0]) == pytest.approx(expected, abs=1e-6)


def test_an_amount_has_the_limits_of_a_recommendations_cost():
    alarms = np.random.default_rng(0).poisson(3, 12)
    found = limits(COST, counted(0 * alarms, alarms, 0 * alarms), whole(12))
    expected = cluster_cost(alarms.astype(float), np.ones(12), 1)
    assert np.ravel(found) * 12 == pytest.approx(expected)


def test_empty_and_single_unit_levels_have_no_interval():
    counts = counted([900, 5, 5], [0, 0, 0], [100, 0, 0])
    found = limits(RECALL, counts, Partition(np.array([0, 2, 2]), 3))
    np.testing.assert_array_equal(found.value, [0.9, np.nan, 1])
    assert np.isnan(found.low[:2]).all()
    assert found.low[2] < 0.5


def coverage(measure, truth, scores, runs, units=None):
    """Each run is a level. All the runs together stand for the population."""
    levels = Partition(np.arange(len(truth)) // (len(truth) // runs), runs)
    found = limits(measure, data_for(measure, truth, scores), levels, units)
    true, given = of_rows(measure, truth, scores).value, ~np.isnan(found.low)
    assert given.mean() > 0.8
    assert np.nanmedian(found.high - found.low) < 0.8
    return np.mean(((found.low <= true) & (true <= found.high))[given])


@pytest.mark.parametrize("measure", OF_ROWS, ids=keys)
@pytest.mark.parametrize(("rows", "rate", "gap"), [(60, 0.3, 2), (500, 0.05, 4), (500, 0.3, 1)])
def test_intervals_cover(measure, rows, rate, gap):
    assert coverage(measure, *scored_rows(rows * 400, rate, gap), runs=400) >= 0.93


@pytest.mark.parametrize("measure", OF_ROWS, ids=keys)
def test_intervals_cover_when_rows_come_in_groups_and_only_if_told(measure):
    random, units = np.random.default_rng(0), np.arange(300 * 40).repeat(10)
    truth = (random.random(300 * 40) < 0.4)[units]
    noise = 0.9 * random.normal(size=300 * 40)[units] + 0.4 * random.normal(size=len(units))
    scores = 1 / (1 + np.exp(1 - 2 * truth - noise))
    assert coverage(measure, truth, scores, 300, units) >= 0.93
    assert coverage(measure, truth, scores, 300) < 0.9


def test_a_mean_over_labels_covers_and_skips_a_label_with_no_examples():
    levels = Partition(np.arange(100 * 300) // 100, 300)
    pool, aps = Pool(AP, levels), []
    for seed, rate in enumerate((0.1, 0.3, 0)):
        truth, scores = scored_rows(100 * 300, rate, 2, seed)
        pool.add(data_for(AP, truth, scores))
        aps += [average_precision_score(truth, scores)] if rate else []
    found = estimate(AP, pool.measured(), levels)
    assert np.mean((found.low <= np.mean(aps)) & (np.mean(aps) <= found.high)) >= 0.93
