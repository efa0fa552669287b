"""Promises and ranges that must not claim more than the data shows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from metrics_core import Costs
from metrics_core.decide.advice import advise
from metrics_core.decide.rows import RowEvidence
from metricscope.decide.recommendation import recommend
from metricscope.decide.totals import totals
from metricscope.project.settings import Goal, LabelSettings, Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from tests.support.command import run_command
from tests.support.decide_studies import label_study, scored_rows
from tests.support.mask_files import files


def aiming_at(kind, target, **more):
    return Settings(LabelSettings(goal=Goal(kind, target), **more))


def test_recall_is_not_promised_where_missing_scores_hide_positives():
    truth, scores = scored_rows(3000)
    study = label_study(
        {"a": truth}, {"all": {"a": scores}, "top": {"a": np.where(scores > 0.7, scores, np.nan)}}
    )
    whole, cut = (recommend(study, m, "a", aiming_at("recall", 0.9)) for m in study.models)
    assert (whole.status, whole.fallback) == ("ok", None)
    assert (cut.obstacle, cut.threshold, cut.guaranteed_range) == ("hidden_positives", None, None)


def test_nor_where_an_image_with_objects_has_no_prediction():
    masks = files([np.tri(6, dtype=bool)] * 70, ".npy")
    study = load_study(Inputs({"all": masks, "some": masks[:-1]}, masks))
    found = [
        recommend(study, m, "foreground", aiming_at("recall", 0.5)).obstacle for m in study.models
    ]
    assert found == [None, "hidden_positives"]


@pytest.mark.parametrize("kind", ["recall", "precision", "specificity"])
def test_a_promise_that_cannot_be_made_falls_back_to_the_lowest_cost(kind, tmp_path):
    truth, scores = scored_rows(300, rate=0.1)
    pd.DataFrame({"label": truth * 1, "score": scores}).to_csv(tmp_path / "m.csv", index=False)

    def decided(*goal):
        words = ("--pred", tmp_path / "m.csv", "--cost-fn", 25, "--out", tmp_path / "d.json")
        printed = json.loads(run_command("recommend", *words, *goal, "--json").out)["models"]["m"]
        stored = json.loads((tmp_path / "d.json").read_text())["models"]["m"]["positive"]
        return printed["labels"]["positive"]["recommended"], stored, printed["totals"]

    plain, by_cost, total = decided()
    refused, exported, refused_total = decided(f"--min-{kind}", 0.999)
    assert exported["threshold"] == by_cost["threshold"] == refused["fallback"]["threshold"] != 0.5
    assert (refused["status"], refused["threshold"], plain["fallback"]) == (
        "not_enough_data",
        None,
        None,
    )
    assert "not promised" in refused["message"]
    assert refused_total["recommended"] == total["recommended"]


def test_a_limit_on_the_flags_has_no_fallback():
    study = label_study({"a": [1, 0] * 50}, {"m": {"a": np.array([0.9, 0.1] * 50)}})
    settings = aiming_at("capacity", 3)
    assert recommend(study, "m", "a", settings).usable.applied is None
    assert totals(study, "m", settings).unadvised == ("a",)


@pytest.mark.parametrize(
    ("costs", "action"), [(Costs(1, 1000), "flag_everything"), (Costs(1000, 1), "flag_nothing")]
)
@pytest.mark.parametrize("groups", [None, np.arange(1000) // 100])
def test_a_range_holds_no_mistake_that_the_action_cannot_make(costs, action, groups):
    truth, scores = scored_rows(1000, rate=0.3, gap=0)
    advice = advise(RowEvidence(truth, scores, groups), costs)
    mistakes = int(np.sum(truth == (action == "flag_nothing")))
    assert (advice.action, advice.cost) == (action, mistakes)
    assert advice.cost_high <= 1000
    if groups is None:
        limits = 1000 * np.array(binomtest(mistakes, 1000).proportion_ci())
        assert [advice.cost_low, advice.cost_high] == pytest.approx(limits)
