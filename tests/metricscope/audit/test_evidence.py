import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from metrics_core.measures import IOU, MEASURES
from metricscope.audit.slices import by_slice, degradation
from metricscope.audit.tail import long_tail
from metricscope.items.conditions import conditions_of
from metricscope.items.properties import conditions
from metricscope.project.settings import LabelSettings, Settings
from tests.support.audit_populations import MODEL, Miles, Rows, label_study

ORACLES = {
    "f1": lambda truth, scores: metrics.f1_score(truth, scores >= 0.5),
    "recall": lambda truth, scores: metrics.recall_score(truth, scores >= 0.5),
    "precision": lambda truth, scores: metrics.precision_score(truth, scores >= 0.5),
    "accuracy": lambda truth, scores: metrics.accuracy_score(truth, scores >= 0.5),
    "ap": metrics.average_precision_score,
    "cost": lambda truth, scores: np.mean(np.where(truth, 5, 1) * (truth != (scores >= 0.5))),
}


def named(study, name):
    return next(each for each in conditions(study) if each.name == name)


@pytest.mark.parametrize("measure", ORACLES)
def test_slices_equal_scikit_learn_on_their_rows(measure):
    study, _ = Rows(3000).draw(0)
    site, settings = named(study, "site"), Settings(default=LabelSettings(cost_fn=5))
    truth, scores = study.pair(MODEL, "common")
    rows = [(study.meta["site"] == level).to_numpy() for level in site.levels]
    found = by_slice(study, MODEL, settings, site, MEASURES[measure], "common")
    assert found.value == pytest.approx([ORACLES[measure](truth[r], scores[r]) for r in rows])
    assert (
        (found.low <= found.value) & (found.value <= found.high) & (found.low < found.high)
    ).any()
    assert found.high[0] - found.low[0] < found.high[4] - found.low[4]


def test_iou_over_all_labels_is_the_mean_of_each_labels_pooled_iou():
    study, _ = Miles().draw(0)
    road, town = named(study, "road"), (study.meta["road"] == "town").to_numpy()
    expected = np.mean([counts.take(town).total().iou for counts in study.pixels.values()])
    found = by_slice(study, MODEL, Settings(), road, IOU, None)
    assert found.value[road.levels.index("town")] == pytest.approx(expected)


def test_a_curve_breaks_at_the_floor_if_one_is_set():
    study, _ = Miles(foggy=5, kept=0.85).draw(0)
    visibility = named(study, "visibility")

    def curve(floor):
        return degradation(study, MODEL, Settings(floor=floor), visibility, IOU, "truck")

    assert curve(None).breaks_at is None
    foggiest = study.meta["visibility"][study.meta["mile"] > 95].max()
    assert visibility.spans[curve(0.82).breaks_at][1] == f"{foggiest:.3g}"


def test_the_long_tail_of_rows_is_scikit_learns_f1_by_sample():
    study, _ = Rows().draw(0)
    truth, scores = (np.array([*part.values()]).T for part in (study.truth, study.scores[MODEL]))
    tail = long_tail(study, MODEL, Settings())
    expected = metrics.f1_score(truth, scores >= 0.5, average="samples", zero_division=1)
    assert (tail.mean, tail.histogram.sum(), tail.worst_1) == (pytest.approx(expected), 1000, 0)


def test_the_worst_rows_are_those_it_was_surest_of():
    study, _ = Rows().draw(0)
    truth, scores = study.pair(MODEL, "common")
    worst = long_tail(study, MODEL, Settings(), "common").items[0]
    assert worst.item == np.abs(truth - scores).argmax()
    assert (worst.missed if truth[worst.item] else worst.wrongly_flagged) == ("common",)


def test_nine_of_ten_has_one_interval_on_trust_and_on_threshold():
    scores = np.array([0.9] * 9 + [0.1] * 11)
    meta = pd.DataFrame({"site": ["a"] * 10 + ["b"] * 10})
    study = label_study({"x": np.arange(20) < 10}, {"x": scores}, meta)
    sliced = by_slice(study, MODEL, Settings(), named(study, "site"), MEASURES["recall"], "x")
    band = study.rates(MODEL, "x", [0.5], "objects").recall.limits()
    exact = pytest.approx(tuple(binomtest(9, 10).proportion_ci()))
    assert (sliced.low[0], sliced.high[0]) == exact
    assert (band[0][0], band[1][0]) == exact


def test_slices_of_images_have_the_limits_of_the_threshold_pages_bands():
    study, _ = Miles().draw(0)
    (whole,) = conditions_of("all", pd.Series(["same"] * len(study.ids)))
    sliced = by_slice(study, MODEL, Settings(), whole, MEASURES["recall"], "truck")
    band = study.rates(MODEL, "truck", [0.5], "pixels").recall.limits()
    np.testing.assert_allclose([sliced.low, sliced.high], band)


@pytest.mark.parametrize(
    ("f1", "level"),
    [
        ([85, 80, 42, 33, 32, 28], 2),
        ([28, 32, 33, 42, 80, 85], 3),
        ([85, 84, 83, 85, 82, 80], None),
        ([80, 85, 85, 85, 85, 40], 5),
    ],
)
def test_a_break_is_measured_from_the_best_end(f1, level):
    caught = np.concatenate([np.arange(100) < each for each in f1])
    truth = np.repeat([True, False], len(caught))
    meta = pd.DataFrame({"severity": np.tile(np.repeat(np.arange(6), 100), 2)})
    study = label_study({"a": truth}, {"a": np.r_[caught, ~caught] * 0.9}, meta)
    found = degradation(study, MODEL, Settings(), named(study, "severity"), MEASURES["f1"], "a")
    assert found.curve.value == pytest.approx(np.array(f1) / 100)
    assert found.breaks_at == level
