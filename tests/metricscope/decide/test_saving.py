"""Savings are against what is done now, and comparisons are under the goals."""

import json
import re

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import norm

from metrics_core.policy import Policy
from metricscope.decide.compare import compare
from metricscope.decide.recommendation import apply_everywhere, recommend
from metricscope.decide.record import decision_json, read_decision
from metricscope.decide.saving import saving
from metricscope.decide.story import advice_text, departures
from metricscope.decide.totals import totals
from metricscope.project.settings import Goal, LabelSettings, Settings
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from metricscope.readers.sources import collect
from tests.support.command import run_command
from tests.support.decide_studies import label_study, mailbox, scored_rows
from tests.support.mask_files import file


@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_the_total_saving_is_the_cost_in_use_less_the_recommended_cost(prevalence):
    study, settings = (
        mailbox(),
        Settings(LabelSettings(cost_fn=7, prevalence=prevalence), volume=90),
    )
    total = totals(study, "model", settings)
    saved = saving(study, "model", study.labels, settings)
    assert saved.value == pytest.approx(total.current - total.recommended)
    assert saved.low < saved.value < saved.high


def test_the_range_covers_the_true_saving():
    def true_cost(threshold):
        cut = logit(threshold)
        return 1000 * (0.8 * norm.sf(cut + 1.25) + 0.2 * 4 * norm.cdf(cut - 1.25))

    covered, settings = [], Settings(LabelSettings(policy=Policy(0.75), cost_fn=4))
    for seed in range(60):
        truth, scores = scored_rows(seed=seed)
        study = label_study({"a": truth}, {"m": {"a": scores}})
        saved = saving(study, "m", ["a"], settings)
        real = true_cost(0.75) - true_cost(recommend(study, "m", "a", settings).applied)
        covered.append(saved.low <= real <= saved.high)
    assert np.mean(covered) >= 0.9


def test_labels_that_go_wrong_together_widen_the_range():
    truth, scores = scored_rows()
    study = label_study(dict.fromkeys("abcd", truth), {"m": dict.fromkeys("abcd", scores)})
    one, four = (saving(study, "m", labels, Settings()) for labels in ("a", "abcd"))
    assert four.high - four.low == pytest.approx(4 * (one.high - one.low), rel=0.02)


def people_and_model():
    truth, scores = scored_rows()
    answers = (truth ^ (np.arange(1000) % 5 == 0)).astype(float)
    answers[600:] = np.nan
    return label_study({"a": truth}, {"m": {"a": scores}, "people": {"a": answers}}), truth, scores


def test_todays_process_is_priced_on_the_rows_that_both_have():
    study, *_ = people_and_model()
    settings = Settings(today="people")
    saved = saving(study, "m", ["a"], settings)
    held_out = study.evidence("m", "a").item_counts(
        np.array(recommend(study, "m", "a", settings).by_fold)
    )
    assert (saved.items, saved.value) == (600, 120 - (held_out.fp + held_out.fn)[:600].sum())
    assert "today's process, people" in advice_text(study, "m", "a", settings)
    decision = read_decision(file("decision.json", decision_json(study, settings, {})))
    assert decision.settings_for(study)[0].today == "people"


def test_applying_reaches_every_model_but_todays_and_what_is_left_is_named():
    study = mailbox(models=("new", "other", "old"))
    settings = Settings(LabelSettings(cost_fn=9), today="old")
    settings.update_label("Spam", goal=Goal("capacity", 0.001))
    assert sum("not at the recommended" in note for note in departures(study, settings)) == 2
    apply_everywhere(study, settings)
    assert set(settings.policies) == {("new", "Urgent"), ("other", "Urgent")}
    notes = departures(study, settings)
    assert [(note.split()[0], "Spam" in note) for note in notes] == [
        ("new", True),
        ("other", True),
        ("old", False),
    ]
    assert saving(study, "new", study.labels, Settings(**vars(settings) | {"today": None})).in_place


def test_a_loss_is_never_written_as_a_negative_saving():
    truth, scores = scored_rows(60)
    study = label_study({"a": truth}, {"m": {"a": scores}})
    assert saving(study, "m", ["a"], Settings()).low < 0
    assert not re.search(r"[-−]\d", advice_text(study, "m", "a", Settings()))


def test_a_model_that_cannot_meet_the_goal_is_not_the_cheapest():
    truth, scores = scored_rows(gap=3)
    sharp = scored_rows(gap=6)[1]
    sharp[np.flatnonzero(truth)[0]] = np.nan
    study = label_study({"a": truth}, {"sharp": {"a": sharp}, "blunt": {"a": scores}})
    for goal, leader in ((Goal(), "sharp"), (Goal("recall", 0.9), "blunt")):
        by_cost = compare(study, "a", Settings(LabelSettings(goal=goal))).rankings[-1]
        assert by_cost.standings[0].contender.name == leader


@pytest.fixture
def banking(data):
    models = (f"--pred={data / 'banking' / name}.csv" for name in ("words", "characters"))
    return ["--truth", data / "banking/truth.csv", *models]


def test_banking_saves_little_against_the_threshold_in_use(banking):
    document = json.loads(run_command("recommend", *banking, "--json").out)
    account = document["models"]["words"]["labels"]["account"]["recommended"]
    assert (account["saving"], account["against_today"]["saving"]) == (213, 2)
    assert "213" not in account["message"]
    assert run_command("recommend", *banking, "--today", "nobody").code == 2


def test_banking_is_compared_at_the_costs_that_its_labels_are_recommended_at(data):
    folder, label = data / "banking", "less_lower_before"
    models = {name: collect([folder / f"{name}.csv"]) for name in ("words", "characters")}
    study = load_study(Inputs(models, truth=collect([folder / "truth.csv"])))
    settings = Settings(LabelSettings(goal=Goal("recall", 0.95)), volume=1000)
    standings = compare(study, label, settings).rankings[-1].standings[:2]
    assert [(each.contender.name, round(each.value)) for each in standings] == [
        ("words", 412),
        ("characters", 663),
    ]
    assert standings[0].value == pytest.approx(recommend(study, "words", label, settings).cost)
