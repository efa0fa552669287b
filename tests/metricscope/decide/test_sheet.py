import math

import numpy as np
import pytest

from metrics_core.policy import Policy
from metricscope.decide.cost_table import import_costs
from metricscope.decide.editing import team_with
from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.decide.record import decision_csv
from metricscope.decide.sheet import edit, label_sheet
from metricscope.decide.totals import totals
from metricscope.errors import InputError
from metricscope.examples.loaded import loaded_example
from metricscope.project.settings import Goal, LabelSettings, Review, Settings
from metricscope.readers.files import InputFile
from tests.support.decide_studies import mailbox

STUDY = mailbox()


def imported(text, settings):
    return import_costs(InputFile("costs.csv", text.encode()), STUDY.labels, settings)


def spam_row(settings, pending=()):
    return label_sheet(STUDY, "model", settings, pending)[1]


def test_edits_show_in_the_sheet_as_they_were_read():
    settings = Settings()
    edits = {
        "cost_fn": ("£1,200", "1200"),
        "cost_fp": ("0,5", "0.5"),
        "goal": ("Recall at least", "Recall at least"),
        "target": ("57%", "57"),
        "prevalence": ("7", "7"),
        "threshold": ("nothing", "flag nothing"),
    }
    for column, (typed, _) in edits.items():
        edit(STUDY, "model", "Spam", settings, column, typed)
    assert settings.label("Spam") == LabelSettings(Policy(), 0.5, 1200, Goal("recall", 0.57), 0.07)
    assert settings.policy("model", "Spam").threshold == math.inf
    for row in (spam_row(settings), spam_row(settings, pending=["Spam"])):
        assert [row[column].text for column in edits] == [shown for _, shown in edits.values()]
    assert "cost" not in spam_row(settings, pending=["Spam"])


def test_a_refused_promise_shows_its_fallback_in_full_and_says_so():
    settings = Settings(LabelSettings(goal=Goal("recall", 0.9999)))
    cheapest = recommend(STUDY, "model", "Spam", Settings())
    apply_recommendations(STUDY, "model", settings)
    row = spam_row(settings)
    assert float(row["recommended"].full) == float(row["threshold"].full) == cheapest.threshold
    assert row["cost"].order == cheapest.cost
    assert "not promised" in row["status"].text
    assert "not promised" not in spam_row(Settings())["status"].text


@pytest.mark.parametrize(
    ("column", "text", "reason"),
    [
        ("cost_fn", "-1", "not from 0"),
        ("cost_fn", "", "not a number"),
        ("target", "100", "is a percentage"),
        ("target", "0.95", "is a percentage"),
        ("prevalence", "0", "is a percentage"),
        ("threshold", "nan", "not a number"),
        ("threshold", "50", "0 to 1; for 50%, type 0.5"),
    ],
)
def test_a_bad_edit_changes_nothing(column, text, reason):
    settings = Settings(LabelSettings(goal=Goal("recall", 0.9)))
    with pytest.raises(ValueError, match=reason):
        edit(STUDY, "model", "Spam", settings, column, text)
    assert not settings.labels
    assert not settings.policies


def test_totals_and_applying_leave_a_label_without_advice_as_it_is():
    settings = Settings(LabelSettings(cost_fn=3), volume=1200)
    settings.update_label("Spam", goal=Goal("capacity", 0.001))
    apply_recommendations(STUDY, "model", settings)
    assert settings.policy("model", "Spam").threshold == 0.5
    total, advice = totals(STUDY, "model", settings), recommend(STUDY, "model", "Urgent", settings)
    spam, positives = STUDY.counts("model", "Spam", Policy(0.5)), np.sum(list(STUDY.truth.values()))
    assert (
        total.recommended
        == total.current
        == pytest.approx(advice.cost + 2 * (spam.fp + 3 * spam.fn))
    )
    assert (total.nothing, total.everything) == (6 * positives, 2 * (1200 - positives))


def test_costs_are_imported_from_a_table_as_people_save_it():
    settings = Settings()
    notes = imported("Label;Miss;False alarm\nUrgent;£5;£0,20\nSpam;;10\nHam;1;1\n", settings)
    assert [(s.cost_fn, s.cost_fp) for s in settings.labels.values()] == [(5, 0.2), (1, 10)]
    assert notes == [
        "Costs were set for 2 labels.",
        "Not among the loaded labels: Ham.",
        "One cost was blank, and was left as it was, for: Spam.",
    ]


def test_an_exported_csv_can_be_imported():
    study, settings = mailbox(models=("a", "b"), labels=("=x", "007")), Settings()
    content = decision_csv(study, Settings(LabelSettings(cost_fn=7)), {})
    import_costs(InputFile("decision.csv", content), study.labels, settings)
    assert [settings.label(label).cost_fn for label in study.labels] == [7, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,price\nUrgent,1\n", "has the columns label, price"),
        ("label,cost_fn\nHam,1\n", "none of the loaded labels"),
        ("label,cost_fn\nUrgent,2\nSpam,-1\n", "row 3, column cost_fn"),
        ("label,cost_fn\nUrgent,2\nSpam,lots\n", "'lots' is not a number"),
        ("label,cost_fn\nUrgent,2\nUrgent,3\n", "second cost for Urgent"),
    ],
)
def test_a_bad_table_changes_nothing(text, message):
    settings = Settings()
    with pytest.raises(InputError, match=message):
        imported(text, settings)
    assert not settings.labels


def test_thresholds_left_at_a_half_cost_what_a_half_does():
    loaded = loaded_example("mailbox")
    study, settings = loaded.study, loaded.example.settings
    assert recommend(study, "Trained model", "Cards", settings).threshold == 0.5
    total = totals(study, "Trained model", settings)
    assert total.current == total.half


def test_imported_costs_match_either_spelling_of_an_accent_and_name_a_blank():
    settings, table = Settings(), "label,cost_fp,cost_fn\nCafe\u0301,#N/A,5\n".encode()
    notes = import_costs(InputFile("costs.csv", table), ["Caf\u00e9"], settings)
    assert (settings.costs("Caf\u00e9").false_alarm, settings.costs("Caf\u00e9").miss) == (1, 5)
    assert "One cost was blank" in notes[1]


@pytest.mark.parametrize(
    "heading",
    ["cost_fp,cost_miss", "FP cost,False negative cost (€)", "costFP,Cost per miss", "fpcost,miss"],
)
def test_costs_go_by_the_words_of_their_headings(heading):
    settings = Settings()
    notes = imported(f"class,name,{heading},fn,owner\n0,Urgent,2,30,8,Support\n", settings)
    assert (settings.label("Urgent").cost_fp, settings.label("Urgent").cost_fn) == (2, 30)
    assert "These columns were not used: class, fn, owner." in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,cost_fn,cost_miss\nUrgent,2,3\n", "cost_fn, cost_miss could each"),
        ("label,name,cost_fn\nUrgent,Spam,3\n", "label, name could each"),
    ],
)
def test_two_columns_for_one_job_are_not_chosen_between(text, message):
    with pytest.raises(InputError, match=message):
        imported(text, Settings())


@pytest.mark.parametrize("step", [1, -1])
def test_in_a_cost_table_the_narrowest_name_wins_in_any_order(step):
    labels, settings = ["Cards/Lost", "Cards/New", "Cards/Pin", "Loans"], Settings()
    rows = ["*,2,3", "Cards/*,,10", "Cards/Lost,,50", "Tax/*,1,1"][::step]
    table = InputFile("costs.csv", "\n".join(["label,cost_fp,cost_fn", *rows]).encode())
    notes = import_costs(table, labels, settings)
    assert [settings.label(label).cost_fn for label in labels] == [50, 10, 10, 3]
    assert {settings.label(label).cost_fp for label in labels} == {2}
    assert "Not among the loaded labels: Tax/*." in notes


def test_patterns_that_cross_and_disagree_are_refused():
    table = InputFile("costs.csv", b"label,cost_fn\na*,2\n*x,3\n")
    with pytest.raises(InputError, match="second cost for ax"):
        import_costs(table, ["ax", "ay", "bx", "cx"], Settings())


def test_a_second_goal_outlives_a_change_of_the_first():
    settings = Settings()
    for column, text in (("goal", "Precision and recall"), ("recall", "80"), ("target", "70")):
        edit(STUDY, "model", "Spam", settings, column, text)
    assert settings.label("Spam").goal == Goal("precision", 0.7, 0.8)
    assert spam_row(settings)["goal"].text == "Precision and recall"


def test_the_team_is_typed_as_a_price_or_as_a_wage_and_a_pace():
    team = Review(cost=9)
    for field, text in (("wage", "£30"), ("pace", "120"), ("accuracy", "98,5%")):
        team = team_with(team, field, text, "£")
    assert (team.price, team.accuracy) == (0.25, 0.985)
    for field, text in (("accuracy", "0.98"), ("pace", "0"), ("capacity", "-1")):
        with pytest.raises(ValueError, match=r"percentage|too few|not from 0"):
            team_with(team, field, text, "£")
