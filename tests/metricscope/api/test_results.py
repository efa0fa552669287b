"""Keywords, printing, figures and the decision."""

import doctest
import importlib
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import metricscope as ms
from tests.support.command import evaluated, run_command

RANDOM = np.random.default_rng(1)
LABELS = ["Urgent", "<b>Spam</b>"]
TRUTH = pd.DataFrame(RANDOM.random((300, 2)) < 0.3, columns=LABELS)
SCORES = 0.3 * TRUTH + 0.7 * RANDOM.random((300, 2))
Y, P = TRUTH["Urgent"].to_numpy(), SCORES["Urgent"].to_numpy()


@pytest.fixture(scope="module")
def data():
    return ms.load(TRUTH, SCORES, meta={"site": ["north", "south"] * 150}, cost_fp=2)


@pytest.fixture(scope="module")
def advice(data):
    return ms.recommend(data, cost_fn={"Urgent": 9})


def test_importing_loads_nothing_heavy_and_subpackages_hide_no_function():
    code = (
        "import sys, metricscope as ms\n"
        "assert not {'streamlit', 'numba', 'pandas', 'numpy'} & set(sys.modules)\n"
        "ms.evaluate([0, 1], [0.2, 0.7])\n"
        "assert not {'streamlit', 'numba', 'sklearn'} & set(sys.modules)\n"
        "assert 'metricscope.audit' in sys.modules and all(map(callable, (ms.audit, ms.check)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["", ".api.functions", ".api.decision", ".api.checking"])
def test_the_docstrings_examples_run(name):
    results = doctest.testmod(importlib.import_module(f"metricscope{name}"))
    assert results.attempted
    assert not results.failed


def test_keywords_overrule_loaded_data_and_leave_it_as_it_was(data):
    frame = ms.evaluate(data, threshold={None: 0.2, "Urg*": np.float64(0.7)}, cost_fn=3).to_frame()
    assert frame[["threshold", "cost_fp", "cost_fn"]].to_numpy().tolist() == [
        [0.7, 2, 3],
        [0.2, 2, 3],
    ]
    assert ms.evaluate(data).to_frame()["threshold"].tolist() == [0.5, 0.5]
    assert ms.evaluate(data, threshold=np.inf).to_frame()["threshold"].tolist() == [np.inf] * 2
    assert ms.evaluate(data, require="recall>=0.5").passed
    assert not ms.evaluate(data, require=["recall>=0.5", "precision>=0.99"]).passed


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"cost_fm": 1}, TypeError, "Did you mean cost_f"),
        ({"cost_fn": [1, 2]}, TypeError, "dict by label"),
        ({"volume": {"Urgent": 1}}, TypeError, "one value"),
        ({"single_choice": "no"}, TypeError, "True or False"),
        ({"out": TRUTH}, TypeError, "takes a path"),
        ({"group": Y}, TypeError, "column of meta"),
        ({"meta": TRUTH}, TypeError, "load"),
        ({"cost_fn": -1}, ValueError, "^cost_fn: '-1' is not a cost"),
        ({"cost_fn": {"Urgnt": 1}}, ValueError, "^cost_fn: there is no label"),
        ({"min_recall": 95}, ValueError, "^min_recall: "),
        ({"unit": "cows"}, ValueError, "^unit: "),
    ],
)
def test_a_wrong_keyword_is_named(data, options, error, words):
    with pytest.raises(error, match=words):
        ms.recommend(data, **options)


def test_results_print_as_text_and_as_html_in_which_names_stay_text(data, advice, capsys):
    for result in (data, ms.evaluate(data), advice, advice.decision, ms.audit(data)):
        assert "<b>Spam</b>" in repr(result)
        assert "&lt;b&gt;Spam" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
    assert "<table" in advice._repr_html_()
    assert capsys.readouterr().out == ""


def test_figures_are_plotlys_and_mark_the_recommended_threshold(data, advice):
    figures = advice.figures(label="Urgent")
    assert list(figures) == ["cost", "pr", "roc", "rates", "histogram", "calibration"]
    assert figures["cost"].layout.shapes[-1].x0 == advice.to_frame()["threshold"][0]
    assert sum(sum(bars.y) for bars in figures["histogram"].data) == 300
    assert list(ms.audit(data).figures()) == ["tail", "by site"]
    with pytest.raises(ms.InputError, match="Urgent"):
        advice.figure("pr", label="urgnt")


def test_a_decision_saves_loads_and_keeps_index_and_columns(data, advice, tmp_path):
    advice.decision.save(tmp_path / "saved.json")
    ms.recommend(data, cost_fn={"Urgent": 9}, out=tmp_path / "out.json")
    assert (tmp_path / "saved.json").read_bytes() == (tmp_path / "out.json").read_bytes()
    decision = ms.Decision.load(tmp_path / "saved.json")
    assert decision.to_dict() == json.loads((tmp_path / "saved.json").read_text())
    thresholds = advice.to_frame().set_index("label")["threshold"].rename_axis(None)
    new = SCORES.iloc[::-7, ::-1].rename(index=str)
    wanted = new >= thresholds[new.columns]
    pd.testing.assert_frame_equal(decision.apply(new.assign(text="hello")), wanted)
    prefixed = decision.apply(new.add_prefix("prob_"))
    pd.testing.assert_frame_equal(prefixed, wanted.add_prefix("prob_"))
    pd.testing.assert_series_equal(decision.apply(new["Urgent"], "Urgent"), wanted["Urgent"])
    assert (decision.apply(new[LABELS].to_numpy()) == wanted[LABELS].to_numpy()).all()
    assert (decision.apply(new.to_numpy(), list(new.columns)) == wanted.to_numpy()).all()
    assert decision.apply(pl.from_pandas(new)).equals(pl.from_pandas(wanted))
    used = ms.evaluate(data, decision=decision).to_frame()
    assert used["threshold"].tolist() == thresholds.tolist()
    with pytest.raises(ms.InputError, match="no scores for Urgent"):
        decision.apply(new.drop(columns="Urgent"))
    with pytest.raises(ms.InputError, match="missing_scores="):
        decision.apply(new.mask(new > 0.9))


@pytest.mark.parametrize("made_on", [P, np.c_[1 - P, P], pd.Series(P, name="p")])
def test_one_label_takes_one_column_or_two(made_on):
    advice = ms.recommend(Y, made_on)
    wanted = np.greater_equal(P, advice.to_frame()["threshold"].item())
    for new in (P, P.tolist(), np.c_[1 - P, P], pd.Series(P, name="later")):
        assert advice.decision.apply(new).tolist() == wanted.tolist()
    assert advice.decision.apply(0.99) is True
    assert advice.decision.apply([]).shape == (0,)


def test_scores_that_were_turned_round_are_turned_again():
    advice = ms.recommend(Y, 1 - P, label_map={"score": "negative"})
    assert advice.decision.apply([0.01, 0.99]).tolist() == [True, False]


@pytest.mark.parametrize("live", [P**4, {"model": P**4}, {"score": P**4}])
def test_live_scores_reach_the_audit(live):
    findings = ms.audit(Y, P, live=live).to_frame()
    assert "flagged" in findings.query("check == 'drift'")["status"].tolist()


def test_a_band_gives_words(advice):
    document = advice.decision.to_dict()
    document["format"] = 2
    document["models"]["model"]["Urgent"] |= {"threshold": 0.8, "review": {"low": 0.2, "high": 0.8}}
    decision = ms.Decision.load(document)
    assert decision.apply([0.1, 0.2, 0.8], "Urgent").tolist() == ["ignore", "review", "act"]
    assert advice.decision.route([0.01, 0.99], "Urgent").tolist() == ["ignore", "act"]


def test_a_project_stands_in_for_the_data(tmp_path, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(tmp_path / "home"))
    pd.DataFrame({"y": Y, "score": P}).to_parquet(path := tmp_path / "m.parquet")
    assert run_command("project", "create", "mail", "--pred", path, "--cost-fn", 7).code == 0
    wanted = ms.evaluate(path, cost_fn=7, threshold=0.3).to_dict()
    assert ms.evaluate(project="mail", threshold=0.3).to_dict() == wanted
    assert evaluated("--project", "mail", "--threshold", 0.3) == wanted
    assert ms.evaluate(project="mail").to_frame()["threshold"].item() == 0.5
    path.unlink()
    with pytest.raises(ms.InputError, match=r"Moved.*m\.parquet"):
        ms.evaluate(project="mail")
    moved = {"m": pd.DataFrame({"y": Y, "score": P})}
    again = ms.evaluate(pred=moved, project="mail", threshold=0.3)
    assert again.to_dict()["models"] == wanted["models"]


def test_a_check_takes_a_sample_by_its_index_or_loaded_data(data, advice):
    whole = ms.check(TRUTH, SCORES, decision=advice)
    assert ms.check(data, decision=advice.decision).to_frame().equals(whole.to_frame())
    sample = TRUTH.sample(120, random_state=0)
    part = ms.check(sample, SCORES, decision=advice).to_frame().set_index("label")
    flagged = advice.decision.apply(SCORES).loc[sample.index, "Urgent"]
    assert part.loc["Urgent", "labelled"] == 120
    assert part.loc["Urgent", "recall"] == pytest.approx(flagged[sample["Urgent"]].mean(), abs=0.03)
    assert whole.passed
    assert "Urgent" in repr(whole)


def test_a_column_that_could_be_for_either_class_is_refused():
    pair = np.c_[P, 1 - P]
    decision = ms.recommend(np.where(Y, "fraud", "ok"), P).decision
    with pytest.raises(ms.InputError, match="fraud alone"):
        decision.apply(pair)
    with pytest.raises(ms.InputError, match="either class"):
        ms.recommend(~Y, pair, positive_label=0).decision.apply(P)
    both = ms.recommend(np.where(Y, "fraud", "ok"), pair).decision
    wanted = np.greater_equal(P, both.to_frame()["threshold"][0])
    for scores in (pair, P):
        assert np.array_equal(both.apply(scores, "fraud"), wanted)


def test_a_single_choice_accepts_or_defers_a_row():
    classes = RANDOM.integers(0, 3, 600)
    chances = np.exp(2 * np.eye(3)[classes] + RANDOM.normal(size=(600, 3)))
    chances /= chances.sum(axis=1, keepdims=True)
    advice = ms.recommend(classes, chances, single_choice=True, review_cost=0.2)
    accepted = chances.max(axis=1) >= advice.to_frame()["threshold"].item()
    zones = advice.decision.apply(chances)
    assert 0 < accepted.sum() < 600
    assert (zones[~accepted] == "review").all()
    assert np.array_equal(
        (zones == "act").argmax(axis=1)[accepted], chances.argmax(axis=1)[accepted]
    )


def test_goals_reach_whatever_shows_a_recommendation():
    promised = ms.recommend(Y, P, min_recall=0.9).to_frame()
    assert not promised.equals(ms.recommend(Y, P).to_frame())
    assert promised.equals(ms.recommend(ms.load(Y, P, min_recall=0.9)).to_frame())
    assert promised.equals(ms.report(Y, P, min_recall=0.9).to_frame())
    assert (
        ms.show(Y, P, min_recall=0.9)._screen.project.settings.label("positive").goal.target == 0.9
    )
