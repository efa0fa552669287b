import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from metrics_core import Confusion, Counts, confusion
from tests.support.scored_items import scored_items


@given(scored_items(), st.sampled_from([0, 0.3, 0.5, 0.7, 1]))
def test_counts_and_rates_equal_scikit_learn(items, threshold):
    truth, scores = items
    flagged = scores >= scores.dtype.type(threshold)
    tn, fp, fn, tp = metrics.confusion_matrix(truth, flagged, labels=[False, True]).ravel()
    result = confusion(truth, scores, threshold)
    assert result == Confusion(tp, fp, fn, tn)
    rates = metrics.precision_recall_fscore_support(
        truth, flagged, average="binary", zero_division=np.nan
    )
    np.testing.assert_allclose([result.precision, result.recall, result.f1], rates[:3])
    assert result.accuracy == pytest.approx(metrics.accuracy_score(truth, flagged))
    if tp + fp + fn:
        assert result.iou == pytest.approx(metrics.jaccard_score(truth, flagged))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_score_passes_the_threshold_it_was_rounded_from(dtype):
    for typed in np.arange(100) / 100:
        assert confusion([1, 0], np.full(2, typed, dtype), typed) == Confusion(1, 1, 0, 0)


def test_predicting_nothing_can_look_accurate():
    result = confusion(np.arange(25) == 0, np.zeros(25))
    assert (result.accuracy, result.recall) == (0.96, 0)
    assert np.isnan(result.precision)


def test_objects_have_no_accuracy():
    assert np.isnan(Confusion(3, 1, 1).accuracy)


def test_counts_are_pooled_before_rates_are_taken():
    hit_and_spurious = Counts(*np.array([[1, 0], [0, 1], [0, 0]]))
    np.testing.assert_array_equal(hit_and_spurious.recall, [1, np.nan])
    assert hit_and_spurious.total().precision == hit_and_spurious.sum().precision == 0.5
