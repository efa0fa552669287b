import numpy as np
import pytest
from hypothesis import given

from metrics_core import Confusion, Sweep, confusion, score_sweep
from metrics_core.sweep import Ordered
from tests.support.scored_items import scored_items


@given(scored_items(min_size=0))
def test_a_look_up_equals_counting_again(items):
    truth, scores = items
    sweep = score_sweep(truth, scores)
    for threshold in [*scores[:8], *(np.arange(-2, 12) / 10), -np.inf, np.inf, 1e300, -1e300]:
        assert sweep.at(threshold) == confusion(truth, scores, threshold)


@given(scored_items())
def test_every_distinct_score_is_a_threshold_and_recall_never_rises(items):
    truth, scores = items
    sweep = score_sweep(truth, scores)
    np.testing.assert_array_equal(sweep.thresholds, sorted(set(scores.tolist())))
    assert sweep.thresholds.dtype == scores.dtype
    assert (np.diff(sweep.tp) <= 0).all()
    assert (sweep.tp + sweep.fp + sweep.fn + sweep.tn == len(truth)).all()
    assert {count.dtype.name for count in (sweep.tp, sweep.fp, sweep.fn, sweep.tn)} == {"int64"}


def test_detections_end_at_the_recall_they_reach():
    sweep = Sweep(*np.array([[1], [0], [2]]), thresholds=np.array([0.8]))
    assert sweep.average_precision == sweep.at(-np.inf).recall == 1 / 3
    assert sweep.at(0.9) == Confusion(0, 0, 3)


def test_a_nan_threshold_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        score_sweep([1], [0.5]).at(np.nan)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("rate", [0, 0.05, 0.3, 1])
def test_the_negatives_are_what_the_positives_leave(dtype, rate):
    random = np.random.default_rng(0)
    truth, scores = random.random(5000) < rate, random.normal(size=5000).round(2).astype(dtype)
    assert Ordered(truth, scores).negative.tolist() == sorted(scores[~truth].tolist())
