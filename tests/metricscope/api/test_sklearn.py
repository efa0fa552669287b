import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import metricscope as ms
from metricscope.sklearn import ThresholdClassifier

X, Y = make_classification(600, 5, weights=[0.8], class_sep=0.7, random_state=0)


@pytest.mark.filterwarnings("ignore")
def test_it_passes_every_estimator_check():
    results = check_estimator(ThresholdClassifier(LogisticRegression(), cv=2))
    assert sum(each["status"] == "passed" for each in results) > 40


def test_the_threshold_is_recommended_on_held_out_scores():
    held_out = cross_val_predict(LogisticRegression(), X, Y, method="predict_proba")
    advice = ms.recommend(Y, held_out, cost_fn=4)
    model = ThresholdClassifier(LogisticRegression(), cost_fn=4).fit(X, Y)
    assert model.threshold_ == advice.to_frame()["threshold"].item() < 0.5
    scores = LogisticRegression().fit(X, Y).predict_proba(X)[:, 1]
    assert np.array_equal(model.predict(X), scores >= model.threshold_)
    assert repr(pickle.loads(pickle.dumps(model)).advice_) == repr(model.advice_)


def test_in_a_pipeline_with_named_classes_and_no_probabilities():
    names, frame = np.where(Y, "fraud", "ok"), pd.DataFrame(X, columns=list("abcde"))
    step = ThresholdClassifier(LinearSVC(), pos_label="fraud", min_recall=0.8)
    flagged = make_pipeline(StandardScaler(), step).fit(frame, names).predict(frame) == "fraud"
    assert flagged[Y == 1].mean() >= 0.8
    assert flagged[Y == 0].mean() < 0.5


def test_groups_count_as_one_example_and_a_failed_promise_warns():
    model = ThresholdClassifier(LogisticRegression(), min_recall=0.999, cv=GroupKFold(3))
    with pytest.warns(ms.InputWarning):
        model.fit(X, Y, groups=np.arange(600) // 4)
    assert model.advice_.to_dict()["read_as"]["group"] == "group"
    assert np.isfinite(model.threshold_)


def test_the_docstrings_example_runs():
    results = doctest.testmod(ms.sklearn)
    assert results.attempted
    assert not results.failed


def test_two_goals_that_only_a_band_could_keep_are_not_promised():
    goals = {"min_precision": 0.6, "min_recall": 0.9}
    held_out = cross_val_predict(LogisticRegression(), X, Y, method="predict_proba")
    (with_people,) = ms.recommend(Y, held_out, **goals).to_dict()["models"].values()
    assert with_people["review"]["load"] > 0
    with pytest.warns(ms.InputWarning, match="no review band"):
        model = ThresholdClassifier(LogisticRegression(), **goals).fit(X, Y)
    assert model.advice_.to_frame()["status"].item() == "target_not_met"
    assert model.threshold_ == ThresholdClassifier(LogisticRegression()).fit(X, Y).threshold_
