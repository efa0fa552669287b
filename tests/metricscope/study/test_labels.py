import numpy as np
from sklearn.metrics import confusion_matrix

from metrics_core.policy import Policy
from metricscope.study.labels.study import NO_CLASS
from tests.support.tables import read


def test_class_confusion_equals_scikit_learn():
    random = np.random.default_rng(0)
    actual, scores = random.integers(4, size=300), random.random((300, 4)).round(1)
    found = read(scores, actual).class_confusion("m")
    assert found.classes == ("0", "1", "2", "3")
    assert found.counts.tolist() == confusion_matrix(actual, scores.argmax(axis=1)).tolist()


def test_class_confusion_leaves_out_unknown_and_unscored_rows():
    study = read("class,a,b / a,0.9,0.1 / ,0.2,0.8 / b,, / b,0.6,0.4")
    assert study.class_confusion("m").counts.tolist() == [[1, 0], [1, 0]]


def test_a_decision_for_no_class_is_not_given_to_the_first():
    found = read("class,pred_a,pred_b / a,0,0 / b,0,1").class_confusion("m")
    assert found.classes == ("a", "b", NO_CLASS)
    assert found.counts.tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]


def test_no_class_confusion_unless_each_row_has_one_class():
    for table in (
        "labels,a,b / a;b,0.9,0.1 / b,0.2,0.8",
        "labels,a,b / ,0.9,0.1 / b,0.2,0.8 / a,0.5,0.4",
        "label,score / 1,0.9 / 1,0.2",
    ):
        assert read(table).class_confusion("m") is None


def test_item_counts_add_up_to_the_sweep_without_the_unknown_rows():
    study = read("label,score / 1,0.9 / ,0.8 / 0, / 0,0.6 / 1,0.1")
    items = study.item_counts("m", "positive", Policy(0.6))
    assert (items.tp + items.fp + items.fn + items.tn).tolist() == [1, 0, 0, 1, 1]
    assert (
        items.total()
        == study.sweep("m", "positive").at(0.6)
        == study.counts("m", "positive", Policy(0.6))
    )
