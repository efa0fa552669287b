"""A measure that is declared reaches the JSON, bounds, comparison, slices and the glossary."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from metrics_core.measures import EXACT_MATCH, MEASURES
from metricscope.audit.slices import by_slice, sliceable
from metricscope.catalogue import CATALOGUE, json_path
from metricscope.decide.compare import comparable, compare
from metricscope.documents.evaluation import evaluation
from metricscope.glossary import TERMS
from metricscope.items.conditions import conditions_of
from metricscope.project.display import Display
from metricscope.project.settings import LabelSettings, Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from tests.support.command import evaluated, run_command
from tests.support.decide_studies import label_study, mailbox
from tests.support.mask_files import files
from tests.support.measure_oracles import ORACLES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ROOT = Path(__file__).parents[2]
EVERYTHING = Display(comparison=tuple(MEASURES))


def halves(study):
    return conditions_of("half", pd.Series(np.arange(len(study.ids)) % 2).astype(str))[0]


@pytest.mark.parametrize("measure", MEASURES.values(), ids=list(MEASURES))
def test_each_is_explained_and_documented(measure):
    assert TERMS[measure.key] == CATALOGUE[measure].explanation
    if path := json_path(measure):
        assert f"`{path[-1]}`" in (ROOT / "docs" / "command-line.md").read_text("utf-8")


def mask_study(seed, dtype, images=4):
    random = np.random.default_rng(seed)
    truth = random.random((images, 9, 11)) < 0.3
    valid = random.random(truth.shape) < 0.9
    scores = 1 / (1 + np.exp(1 - 2 * truth - random.normal(size=truth.shape)))
    scale = np.iinfo(dtype).max if dtype in (np.uint8, np.uint16) else 1
    stored = (scores * scale).astype(dtype)
    choices = {"kind": "masks", "pred-kind": "scores"}
    truths, valids, maps = (files(list(each), ".npy") for each in (truth, valid, stored))
    study = load_study(Inputs({"m": maps}, truths, valid=valids, choices=choices))
    return study, truth, stored if scale == 1 else stored / scale, valid


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from([np.uint8, np.uint16, np.float32, np.float64]))
def test_pixels_equal_scikit_learn_whole_and_by_slice(seed, dtype):
    study, truth, scores, valid = mask_study(seed, dtype)
    figures = evaluation(study, Settings())["models"]["m"]["labels"]["foreground"]
    assert figures["ap_exact"] == (dtype == np.uint8)
    # Only the two measures of ranking are taken on the grid.
    grid = scores if figures["ap_exact"] else np.floor(scores.astype(float) * 1000)
    odd = valid & (np.arange(len(valid)) % 2 == 1)[:, None, None]
    for key, oracle in ORACLES.items():
        given = grid if key in ("ap", "roc_auc") else scores
        assert figures[key] == pytest.approx(oracle(truth[valid], given[valid]), abs=1e-9), key
        asked = (Settings(unit="pixels"), halves(study), MEASURES[key], "foreground")
        sliced = by_slice(study, "m", *asked).value[1]
        assert sliced == pytest.approx(oracle(truth[odd], given[odd]), abs=1e-9), key


def test_logits_have_no_brier_score_even_where_they_look_like_probabilities():
    study = label_study({"a": [1, 0, 1, 0]}, {"m": {"a": np.array([0.9, -3, 0.2, 4])}})
    figures = evaluation(study, Settings())["models"]["m"]["labels"]["a"]
    assert (figures["brier"], figures["ece"], figures["roc_auc"]) == (None, None, 0.5)
    assert np.isnan(
        by_slice(study, "m", Settings(), halves(study), MEASURES["brier"], "a").value
    ).all()


@given(st.integers(0, 2**32), st.sampled_from([2, 5, 300]))
def test_the_share_wholly_right_is_scikit_learns_subset_accuracy(seed, labels):
    random = np.random.default_rng(seed)
    truth = random.random((labels, 30)) < 0.5
    scores = np.where(random.random(truth.shape) < 0.5 / labels, ~truth, truth) * 0.8
    scores[0, :3] = np.nan
    names = [str(label) for label in range(labels)]
    study = label_study(
        dict(zip(names, truth, strict=True)), {"m": dict(zip(names, scores, strict=True))}
    )
    expected = metrics.accuracy_score(truth.T[3:], scores.T[3:] >= 0.5)
    policies = Settings().policies_of("m", names)
    assert study.model_value(EXACT_MATCH, "m", policies) == pytest.approx(expected)


def test_banking_is_wholly_right_on_under_half_its_rows(data):
    words = ("--truth", data / "banking/truth.csv", "--pred", data / "banking/words.csv")
    model = evaluated(*words)["models"]["words"]
    assert round(model["exact_match"], 2) == 0.46
    assert round(np.mean([each["accuracy"] for each in model["labels"].values()]), 2) == 0.98
    assert run_command("evaluate", *words, "--require", "exact_match>=0.5").code == 1


@pytest.mark.parametrize("key", ORACLES)
def test_each_can_be_required(key, tmp_path):
    (table := tmp_path / "m.csv").write_text("label,score\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n0,0.2\n")
    value = ORACLES[key](np.array([1, 1, 0, 0, 0], bool), np.array([0.9, 0.4, 0.6, 0.1, 0.2]))
    bounds = (f"{key}>={value + step}" for step in (-0.01, 0.01))
    assert [run_command("evaluate", "--pred", table, "--require", b).code for b in bounds] == [0, 1]


@pytest.fixture(params=["rows", "masks", "detections"])
def study(request, data):
    if request.param == "rows":
        return mailbox(models=("a", "b"))
    if request.param == "masks":
        return mask_study(0, np.float32, images=12)[0]
    pred, truth = (collect([data / f"voc100/{n}_coco.json"]) for n in ("detections", "truth"))
    return load_study(Inputs({"m": pred}, truth))


def test_each_is_compared_and_sliced_on_every_kind_that_has_it(study):
    model, label = study.models[0], "person" if "person" in study.labels else study.labels[0]
    for scope in (label, None):
        rankings = compare(study, scope, Settings(LabelSettings(cost_fn=5)), EVERYTHING).rankings
        assert [each.measure for each in rankings[:-1]] == comparable(study, scope)
        for ranking in rankings:
            own = next(each for each in ranking.standings if each.contender.name == model)
            assert ranking.measure.span[0] <= own.value <= ranking.measure.span[1]
        for measure in sliceable(study, scope):
            found = by_slice(study, model, Settings(), halves(study), measure, scope)
            assert ((found.low <= found.value) & (found.value <= found.high)).any(), measure.key
    assert (EXACT_MATCH in comparable(study, None)) == (study.kind == "labels")


def test_a_measure_that_weighs_both_mistakes_is_compared_at_its_own_best_threshold():
    study = mailbox(rows=5000)
    truth, scores = study.pair("model", "Urgent")
    for ranking in compare(
        study, "Urgent", Settings(), Display(comparison=("mcc", "balanced_accuracy"))
    ).rankings[:2]:
        oracle = ORACLES[ranking.measure.key]
        best = max(oracle(truth, scores + shift) for shift in np.linspace(-0.4, 0.4, 17))
        assert ranking.standings[0].value == pytest.approx(best, abs=0.015)


def test_few_tests_of_a_studys_kind_stand_outside_the_studies_and_readers():
    compared = r"(study\.kind|document\[.kind.\]\)?)( ==| !=| in |\])"
    test = re.compile(rf"{compared}|isinstance\([\w.]+, \w+(Study|Scene)\)")
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("metricscope/**/*.py")]
    outside = [
        path for path in sources if not {"study", "readers"} & set(path.relative_to(ROOT).parts)
    ]
    assert 0 < sum(len(test.findall(path.read_text("utf-8"))) for path in outside) < 10
