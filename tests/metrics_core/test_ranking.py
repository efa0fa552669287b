import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from sklearn.metrics import average_precision_score, precision_recall_curve

from metrics_core import average_precision, confusion, mean_average_precision, pr_curve, score_sweep
from tests.support.scored_items import scored_items


def every_ap(truth, scores):
    curves = pr_curve(truth, scores), score_sweep(truth, scores)
    return [average_precision(truth, scores), *(curve.average_precision for curve in curves)]


@given(scored_items())
def test_ap_and_the_curve_equal_scikit_learn(items):
    truth, scores = items
    assume(truth.any())
    assert every_ap(*items) == pytest.approx([average_precision_score(*items)] * 3, rel=1e-12)
    precision, recall, thresholds = precision_recall_curve(truth, scores)
    curve = pr_curve(truth, scores)
    np.testing.assert_array_equal(curve.thresholds, thresholds)
    np.testing.assert_allclose([curve.precision, curve.recall], [precision[:-1], recall[:-1]])
    assert curve.prevalence == truth.mean()


@pytest.mark.parametrize("truth", [[1, 0], [0, 1]])
def test_tied_scores_cross_together(truth):
    assert every_ap(truth, [0.5, 0.5]) == [0.5] * 3


def test_a_constant_score_earns_only_the_prevalence():
    assert every_ap(np.arange(10_000) == 7, np.full(10_000, 0.3)) == [0.0001] * 3


@pytest.mark.parametrize("size", [0, 3])
def test_ap_is_undefined_without_positives(size):
    assert np.isnan(every_ap(np.zeros(size), np.arange(size))).all()


def test_float64_scores_are_not_rounded_together():
    assert every_ap([0, 1], [0.5, np.nextafter(0.5, 1)]) == [1] * 3


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_map_equals_scikit_learn(layout):
    rng = np.random.default_rng(0)
    scores = rng.random((2100, 19), dtype=np.float32)
    truth = (rng.random(scores.shape) < scores).astype(int)
    result = mean_average_precision(layout(truth), layout(scores))
    expected = average_precision_score(truth, scores, average=None)
    assert result.by_label == pytest.approx(dict(enumerate(expected)))
    assert float(result) == pytest.approx(expected.mean())


def test_map_names_the_labels_it_leaves_out():
    truth, scores = [[1, 0], [0, 0]], [[0.9, 0.8], [0.1, 0.2]]
    result = mean_average_precision(truth, scores, labels=["A", "B"])
    assert (result.value, result.left_out) == (1, ("B",))
    assert np.isnan(result.by_label["B"])
    assert mean_average_precision(truth, scores).left_out == (1,)
    assert np.isnan(mean_average_precision([[0]], [[0.5]]).value)


def test_map_refuses_what_it_cannot_line_up():
    with pytest.raises(ValueError, match=r"\(items, labels\)"):
        mean_average_precision([1, 0], [0.9, 0.1])
    for labels in (["A"], ["A", "A"]):
        with pytest.raises(ValueError, match="2 columns"):
            mean_average_precision([[1, 0]], [[0.9, 0.1]], labels=labels)


def test_map_says_which_label_is_at_fault():
    with pytest.raises(ValueError, match="label 'B': scores hold NaN"):
        mean_average_precision([[1, 0]], [[0.9, np.nan]], labels=["A", "B"])


def test_map_refuses_tables_whose_columns_are_in_different_orders():
    truth = pd.DataFrame({"A": [1, 0], "B": [0, 0]})
    assert mean_average_precision(truth, truth).left_out == ("B",)
    with pytest.raises(ValueError, match="different orders"):
        mean_average_precision(truth, truth[["B", "A"]])


@pytest.mark.parametrize("function", [average_precision, pr_curve, score_sweep, confusion])
@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        ([1, 0], [0.5], r"shape \(2,\) and scores \(1,\)"),
        ([1, 2], [0.5, 0.5], "only 0 and 1"),
        ([1, None], [0.5, 0.5], "only 0 and 1"),
        (["yes", "no"], [0.5, 0.5], "truth must hold only numbers"),
        ([1, 0], [0.5, np.inf], "NaN or infinity"),
        ([1, 0], [0.5, 1j], "scores must hold only numbers"),
        ([1, 0], np.ma.array([0.5, 0.5], mask=[0, 1]), "masked"),
    ],
)
def test_bad_input_is_explained(function, truth, scores, message):
    with pytest.raises(ValueError, match=message):
        function(truth, scores)


def test_half_precision_logits_are_ranked_in_order():
    rng = np.random.default_rng(0)
    truth = rng.random(100_000) < 0.3
    scores = (rng.normal(size=len(truth)) + truth).round().astype(np.float16)
    expected = average_precision_score(truth, scores.astype(float))
    assert every_ap(truth, scores) == pytest.approx([expected] * 3, rel=1e-12)
