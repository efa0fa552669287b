import json

import numpy as np
import pandas as pd
import pytest

from metricscope.cli import main
from tests.support.command import run_command
from tests.support.decide_studies import scored_rows


@pytest.fixture
def run(capsys):
    def command(*words, code=0):
        assert main([str(word) for word in words]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in words else printed.out + printed.err

    return command


@pytest.fixture
def files(tmp_path):
    truth, scores = scored_rows()
    truth[np.argsort(scores)[-3:]] = False
    pd.DataFrame({"a": truth * 1, "b": truth * 1, "rare": 0}).to_csv(
        tmp_path / "truth.csv", index_label="id"
    )
    pd.DataFrame(dict.fromkeys(("a", "b", "rare"), scores)).to_csv(
        tmp_path / "m.csv", index_label="id"
    )
    return "--truth", tmp_path / "truth.csv", "--pred", tmp_path / "m.csv"


def recommended(document, model):
    return {name: each["recommended"] for name, each in document["models"][model]["labels"].items()}


def test_each_label_has_its_goal_and_refusals_say_why(run, files):
    document = run(
        "recommend", *files, "--min-recall", "0.9", "--min-precision", "b=0.95", "--json"
    )
    advice = recommended(document, "m")
    assert [each["status"] for each in advice.values()] == [
        "ok",
        "target_not_met",
        "not_enough_data",
    ]
    assert advice["a"]["guaranteed_range"] == [None, advice["a"]["threshold"]]
    assert advice["b"]["top_negatives"][:3] == [
        str(row) for row in np.argsort(-scored_rows()[1])[:3]
    ]
    assert [advice["rare"][key] for key in ("action", "threshold", "cost")] == [
        "flag_nothing",
        None,
        None,
    ]


def test_the_table_names_the_labels_that_need_care(run, files):
    words = ("recommend", *files, "--volume", "100", "--currency", "£")
    text, advice = run(*words), recommended(run(*words, "--json"), "m")
    assert "a day" in text.splitlines()[1]
    assert advice["rare"]["status"] == "not_enough_data"
    assert f"rare: {advice['rare']['message']}" in text


def test_a_rarer_live_rate_raises_the_threshold(run, files):
    advice = recommended(run("recommend", *files, "--prevalence", "b=0.05", "--json"), "m")
    assert advice["b"]["threshold"] > advice["a"]["threshold"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--min-specificity", "0.9", "--min-precision", "0.9"], "another goal"),
        (["--min-recall", "c=0.9"], "'c'"),
        (["--out", "no/such/folder.json"], "folder.json"),
    ],
)
def test_bad_flags(run, files, flags, message):
    assert message in run("recommend", *files, *flags, code=2)


def test_the_decision_gives_the_same_counts_and_gates_a_pipeline(run, files, tmp_path):
    out = tmp_path / "decision.json"
    advice = recommended(
        run("recommend", *files, "--min-recall", "0.9", "--out", out, "--json"), "m"
    )
    again = run("evaluate", *files, "--decision", out, "--require", "a:recall>=0.9", "--json")
    figures, stored = again["models"]["m"]["labels"]["a"], json.loads(out.read_bytes())
    assert figures["threshold"] == advice["a"]["threshold"]
    assert stored["models"]["m"]["a"]["counts"].items() <= figures.items()
    run("evaluate", *files, "--decision", out, "--require", "rare:recall>=0.9", code=1)


def test_choosing_nuclei_by_iou_costs_the_count(run, data):
    files = "--truth", data / "nuclei/truth", "--pred", data / "nuclei/outlines"
    advice = recommended(run("recommend", *files, "--json"), "outlines")["foreground"]
    by_iou, by_count = advice["by_iou"], advice["by_count"]
    assert advice["threshold"] == by_count["threshold"] > 0.85
    assert by_iou["iou"] >= 0.7383 > by_count["iou"]
    # At 0.9, 1,344 nuclei are missed and 617 objects are spurious.
    assert by_count["missed"] + by_count["spurious"] <= 1961 < by_iou["missed"] + by_iou["spurious"]


def test_detections_are_never_told_to_flag_everything(run, data):
    files = (
        "--truth",
        data / "voc100/truth_coco.json",
        "--pred",
        f"m={data}/voc100/detections_coco.json",
    )
    advice = recommended(run("recommend", *files, "--cost-fn", "20", "--json"), "m")
    assert advice["person"]["status"] == "ok"
    assert advice["cat"]["status"] == "provisional"
    assert all(each["action"] != "flag_everything" for each in advice.values())
    # The file holds no detection that scores under 0.4.
    assert min(each["threshold"] or 1 for each in advice.values()) == 0.4


def test_the_table_names_the_rows_in_the_way_of_precision(run, files):
    top = ", ".join(map(str, np.argsort(-scored_rows()[1])[:3]))
    assert top in run("recommend", *files, "--min-precision", 0.95)


def test_a_promise_of_specificity_is_kept_in_the_decision(tmp_path):
    rows = (f"{int(row >= 150)},{row / 200}" for row in range(200))
    (table := tmp_path / "m.csv").write_text("\n".join(["label,score", *rows]))
    given, decision = ("--pred", table), tmp_path / "decision.json"
    assert run_command("recommend", *given, "--min-specificity", 0.9, "--out", decision).code == 0
    stored = json.loads(decision.read_text())
    assert stored["labels"]["positive"]["goal"] == {"kind": "specificity", "target": 0.9}
    bounds = ("--require", "specificity>0.9", "--require", "specificity<1")
    assert run_command("evaluate", *given, "--decision", decision, *bounds).code == 0


def test_bands_are_recommended_written_and_counted_again(run, files, tmp_path):
    team = (
        "--cost-fn",
        "5",
        "--volume",
        "2000",
        "--review-cost",
        "0.2",
        "--review-capacity",
        "300",
    )
    out = tmp_path / "decision.json"
    document = run("recommend", *files, *team, "--out", out, "--json")
    review, band = document["models"]["m"]["review"], recommended(document, "m")["a"]["review"]
    assert 0.135 < review["share"] <= 0.15
    assert review["cost"] == document["models"]["m"]["totals"]["recommended"]
    assert review["cost"] < review["cost_without"]
    assert recommended(document, "m")["rare"]["review"] is None
    assert json.loads(out.read_text())["models"]["m"]["a"]["review"] == band
    used = run("evaluate", *files, "--decision", out, "--json")["models"]["m"]["review"]
    scores = scored_rows()[1]
    assert used["share"] == ((scores >= band["low"]) & (scores < band["high"])).mean()
    assert f"{band['low']} to {band['high']}" in run("recommend", *files, *team)


def test_a_pattern_gives_a_family_two_goals(run, files):
    flags = ("--min-precision", "*a*=0.5", "--min-recall", "*a*=0.9", "--min-recall", "rare=0.8")
    goals = recommended(run("recommend", *files, *flags, "--json"), "m")
    assert [goals[label]["goal"] for label in ("a", "b", "rare")] == [
        {"kind": "precision", "target": 0.5, "recall": 0.9},
        {"kind": "cost", "target": None},
        {"kind": "recall", "target": 0.8},
    ]


def test_a_limit_for_each_label_shows_the_total(run, files):
    flags = ("--volume", "2000", "--max-flagged", "100", "--max-flagged", "b=300")
    document = run("recommend", *files, *flags, "--threshold", "rare=inf", "--json")
    flagged = 2 * (scored_rows()[1] >= recommended(document, "m")["b"]["threshold"]).sum()
    assert document["models"]["m"]["totals"]["flagged"] == flagged
    assert f"{flagged} rows of the 2,000" in run(
        "recommend", *files, *flags, "--threshold", "rare=inf"
    )


def test_with_a_single_choice_the_precision_is_the_promised_accuracy(run, tmp_path):
    truth, scores = scored_rows()
    pd.DataFrame({"a": truth * 1, "b": ~truth * 1}).to_csv(tmp_path / "t.csv", index_label="id")
    pd.DataFrame({"a": scores, "b": 1 - scores}).to_csv(tmp_path / "m.csv", index_label="id")
    words = ("recommend", "--truth", tmp_path / "t.csv", "--pred", tmp_path / "m.csv")
    words += ("--single-choice", "--review-cost", "0.5")
    out = tmp_path / "decision.json"
    figures = run(*words, "--min-precision", "0.95", "--out", out, "--json")["models"]["m"]
    assert "review" not in figures
    choice = figures["single_choice"]
    assert choice["recommended"]["accuracy"] == 0.95 <= choice["accuracy"]
    stored = json.loads(out.read_text())["single_choice"]["models"]["m"]
    assert stored["threshold"] == choice["threshold"]
    assert "one goal" in run(*words, "--min-recall", "0.9", code=2)
