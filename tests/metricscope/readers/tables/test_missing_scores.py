"""Exports that keep only the high scores, whose gaps hide the model's misses."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics_core.measures import AP
from metricscope.errors import InputError
from metricscope.readers import limits
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.tables import read_live
from tests.support.tables import as_files, read, refusal

NAMES = [f"k{number}" for number in range(8)]


def model(seed=0, rows=300, skill=1.5):
    random = np.random.default_rng(seed)
    truth = random.integers(8, size=rows)
    odds = np.exp(random.normal(size=(rows, 8)) + skill * np.eye(8)[truth])
    scores = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=NAMES).rename_axis("id")
    return pd.Series(np.array(NAMES)[truth], scores.index, name="label"), scores


def top_three(scores):
    return scores.where(scores.rank(axis=1, ascending=False) <= 3)


def above_cut(scores):
    return scores.where(scores > 0.3)


def long(scores):
    return (
        scores.reset_index()
        .melt("id", var_name="label", value_name="score")
        .dropna()
        .to_csv(index=False)
    )


def lists(scores):
    rows = [
        [{"label": label, "score": score} for label, score in row.dropna().items()]
        for _, row in scores.iterrows()
    ]
    return InputFile("m.json", json.dumps(rows).encode())


@pytest.mark.parametrize("skill", [0, 1.5])
@pytest.mark.parametrize("cut", [top_three, above_cut])
@pytest.mark.parametrize("save", [long, pd.DataFrame.to_csv, lists])
def test_it_asks_and_then_counts_the_misses(save, cut, skill):
    truth, scores = model(skill=skill)
    kept = cut(scores)
    question = refusal(save(kept), truth.to_csv()).question
    assert (question.key, question.value) == ("missing-scores:m", None)
    study = read(save(kept), truth.to_csv(), choices={question.key: "rank lowest"})
    for label in NAMES:
        expected = average_precision_score(truth == label, kept[label].fillna(0))
        assert study.value(AP, "m", label) == pytest.approx(expected)


def test_leaving_them_out_is_allowed_with_a_warning():
    truth, scores = model()
    kept = top_three(scores)
    files = {"m": as_files(long(kept))}, as_files(truth.to_csv())
    study = load_study(Inputs(*files, choices={"missing-scores": "leave out"}))
    rows = kept["k0"].notna()
    expected = average_precision_score(truth[rows] == "k0", kept["k0"][rows])
    assert study.value(AP, "m", "k0") == pytest.approx(expected)
    assert sum("recall" in warning for warning in study.warnings) == 1


def test_a_label_that_never_reaches_the_top_still_counts():
    truth, scores = model()
    study = read(long(top_three(scores.assign(k7=0))), truth.to_csv(), missing_scores="rank lowest")
    assert study.value(AP, "m", "k7") == pytest.approx((truth == "k7").mean())


def test_an_export_of_only_the_flagged_rows():
    classes, scores = model(rows=1000, skill=2.5)
    truth, kept = (classes == "k0").astype(int), scores["k0"].rename("score")
    files = kept[kept > 0.4].to_csv(), truth.to_csv()
    assert refusal(*files).question.key == "missing-scores:m"
    study = read(*files, missing_scores="rank lowest")
    expected = average_precision_score(truth, kept.where(kept > 0.4, 0))
    assert study.value(AP, "m", "positive") == pytest.approx(expected)
    assert not [note for note in study.notes if "left out" in note]


def test_items_that_a_top_three_export_never_saw_stay_out():
    truth, scores = model()
    kept = top_three(scores)[:150]
    study = read(long(kept), truth.to_csv(), missing_scores="rank lowest")
    expected = average_precision_score(truth[:150] == "k1", kept["k1"].fillna(0))
    assert study.value(AP, "m", "k1") == pytest.approx(expected)


def test_accidental_gaps_and_partial_runs_are_seldom_questioned():
    questions = 0
    for seed in range(100):
        truth, scores = model(seed, rows=40 + 3 * seed, skill=seed % 4)
        random = np.random.default_rng(seed + 1000)
        kept = scores.mask(random.random(scores.shape) < 0.05)[: len(scores) // (1 + seed % 2)]
        try:
            read(kept.to_csv(), truth.to_csv())
        except InputError:
            questions += 1
    assert questions <= 1


def test_a_word_among_a_long_tables_scores_is_placed():
    pred = "id,label,score / 1,a,0.9 / 1,b,0.1 / 2,b,0.8 / 2,c,oops / 3,a,0.2 / 3,c,0.7"
    assert refusal(pred, "id,label / 3,c / 2,b / 1,a").place == "row 5, column score"


@pytest.mark.parametrize("save", [long, lists])
def test_a_small_file_may_not_become_a_huge_table(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SPREAD_CELLS", 2000)
    monkeypatch.setattr(limits, "MAX_SPREAD", 2)
    truth, scores = model()
    assert "limit of 2,000 cells" in refusal(save(top_three(scores)), truth.to_csv()).cause
    assert len(read(save(scores), truth.to_csv()).ids) == 300


def test_the_answer_reaches_the_models_live_file():
    truth, scores = model()
    kept, choices = top_three(scores), {"missing-scores:m": "rank lowest"}
    study = read(long(kept), truth.to_csv(), choices=choices)
    live = read_live(as_files(long(kept)), study, "m", choices)
    assert sorted(live.scores["k0"]) == sorted(kept["k0"].fillna(0))
