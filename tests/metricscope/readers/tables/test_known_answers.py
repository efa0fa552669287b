import math

import pytest

from metrics_core.measures import AP
from metrics_core.policy import Policy
from metricscope.readers.files import InputFile
from tests.support.tables import noted, read


def files(folder, *names):
    return [InputFile(name, folder / name) for name in names]


def test_ecg(data):
    first, second, truth, meta = files(
        data / "ecg", "model_1.npy", "model_2.npy", "truth.csv", "attributes.csv"
    )
    study = read({"1": first, "2": second}, truth, meta)
    assert study.mean_average_precision("1") == pytest.approx(0.944134, abs=5e-7)
    assert study.mean_average_precision("2") == pytest.approx(0.945515, abs=5e-7)
    thresholds = dict(zip(study.labels, [0.124, 0.07, 0.05, 0.278, 0.390, 0.174], strict=True))
    f1 = [round(study.counts("1", name, Policy(at)).f1, 3) for name, at in thresholds.items()]
    assert f1 == [0.897, 0.944, 1.0, 0.882, 0.870, 0.960]
    assert study.meta.iloc[0].tolist() == [34, "M"]


def test_banking(data):
    words, characters, truth = files(data / "banking", "words.csv", "characters.csv", "truth.csv")
    study = read({"words": words, "characters": characters}, truth)
    assert (len(study.ids), len(study.labels), study.text_column) == (2071, 48, "text")
    for model, mean, totals in [
        ("words", 0.908155, [3106, 186, 1556]),
        ("characters", 0.914810, [3416, 213, 1246]),
    ]:
        counts = [study.counts(model, label, Policy(0.5)) for label in study.labels]
        assert study.mean_average_precision(model) == pytest.approx(mean, abs=5e-7)
        assert [sum(getattr(each, n) for each in counts) for n in ("tp", "fp", "fn")] == totals


@pytest.mark.parametrize("rows", ["1,0.5 / 0,0.5", "0,0.5 / 1,0.5"])
def test_a_tie_crosses_together(rows):
    study = read(f"label,score / {rows}")
    counts = study.counts("m", "positive", Policy(0.5))
    assert (study.value(AP, "m", "positive"), counts.tp, counts.fp) == (0.5, 1, 1)


def test_a_constant_score_has_the_ap_of_chance():
    study = read("label,score / 1,0.5" + " / 0,0.5" * 9999)
    assert study.value(AP, "m", "positive") == pytest.approx(0.0001)


def test_a_label_without_positives_is_left_out_of_the_mean_but_still_errs():
    study = read("A,B,A_score,B_score / 1,0,0.9,0.8 / 0,0,0.1,0.2")
    assert study.mean_average_precision("m") == 1
    assert math.isnan(study.value(AP, "m", "B"))
    assert noted(study, "No item", " B")
    assert study.counts("m", "B", Policy(0.5)).fp == 1


def test_predicting_nothing():
    counts = read("label,score / 1,0" + " / 0,0" * 24).counts("m", "positive", Policy(0.5))
    assert (counts.accuracy, counts.recall) == (0.96, 0)
    assert math.isnan(counts.precision)


def test_a_blank_truth_cell_is_left_out_for_that_label_only():
    study = read("A,B,A_score,B_score / 1,,0.9,0.8 / 0,1,0.1,0.7")
    assert [study.item_total("m", label) for label in "AB"] == [2, 1]
    assert study.counts("m", "B", Policy(0.5)).fp == 0
    assert noted(study, "1 blank", "B (1)")


def test_a_score_passes_the_threshold_that_is_written_the_same():
    assert read("label,score / 1,0.3 / 1,30%").counts("m", "positive", Policy(0.3)).tp == 2
