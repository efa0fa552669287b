import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import precision_score, recall_score

from metricscope.check.history import checks_of
from metricscope.project.store import open_project
from metricscope.views.figures.check import measure_figure
from tests.support.check_populations import Label


def spoil(desk, scores, label="Urgent"):
    """The model now flags many rows, and none for a reason."""
    scores[label] = np.random.default_rng(5).random(len(scores))
    scores.to_csv(desk / "week.csv")


@pytest.mark.parametrize(
    ("flags", "measure"),
    [
        (["--cost-fn", "5", "--volume", "1000"], "cost"),
        (["--min-precision", "0.8"], "precision"),
        (["--min-recall", "0.8"], "recall"),
        (["--min-specificity", "0.95"], "specificity"),
        (["--best", "f1"], "f1"),
        (["--max-flagged", "Urgent=100", "--volume", "1000"], "flagged"),
    ],
)
def test_every_goal_is_broken_by_a_spoilt_model_and_not_by_a_sound_one(desk, flags, measure):
    def lower_recall(document):
        if measure == "recall":
            document["models"]["test"]["Urgent"]["threshold"] = 0.4

    desk.decide(*flags, change=lower_recall)
    truth, scores = desk.write("week", seed=1)
    assert desk.check(desk.sample(truth))["model"]["verdict"] != "broken"
    spoil(desk, scores)
    checks = desk.check(desk.sample(truth))["checks"]
    (first, check), (limit,) = next(iter(checks.items())), checks["Urgent"]["limits"]
    assert (first, check["verdict"], limit["measure"]) == ("Urgent", "broken", measure)
    assert checks["Spam"]["verdict"] != "broken"


def test_a_fully_labelled_file_gives_the_plain_figures_beside_the_recorded_ones(desk):
    def ask_less(document):
        document["labels"]["Urgent"]["goal"] = {"kind": "precision", "target": 0.5}

    stored = desk.decide("--cost-fn", "5", "--volume", "600", change=ask_less)["models"]["test"]
    truth, scores = desk.write("week", seed=1)
    result, urgent = desk.check(), stored["Urgent"]
    check, flagged = result["checks"]["Urgent"], scores.Urgent >= urgent["threshold"]
    true, counts = truth.Urgent == 1, urgent["counts"]
    assert check["verdict"] == "holds"
    assert check["precision"] == pytest.approx(precision_score(true, flagged))
    assert check["recall"] == pytest.approx(recall_score(true, flagged))
    assert check["cost"] == pytest.approx(((flagged & ~true) + 5 * (true & ~flagged)).mean() * 600)
    assert check["recorded"]["recall"] == pytest.approx(
        counts["tp"] / (counts["tp"] + counts["fn"])
    )
    limit = result["checks"]["Spam"]["limits"][0]["limit"]
    assert limit == stored["Spam"]["recommended"]["cost_high"]
    assert result["model"]["labels"]["Urgent"]["load"]["act"] == {
        "rows": flagged.sum(),
        "share": pytest.approx(flagged.mean()),
        "decided": pytest.approx((counts["tp"] + counts["fp"]) / 3000),
        "moved": False,
    }
    text = desk.run("check", *desk.week, "--truth", "week_truth.csv").out
    assert "Precision at least 50%" in text


def test_a_cost_is_held_to_the_threshold_in_use_and_not_to_the_recommended_one(desk):
    files = ("--truth", "test_truth.csv", "--pred", "test.csv")
    evaluated = json.loads(desk.run("evaluate", *files, "--threshold", "0.99", "--json").out)

    def move(document):
        entry = document["models"]["test"]["Spam"]
        counts = evaluated["models"]["test"]["labels"]["Spam"]
        entry.update(threshold=0.99, counts={key: counts[key] for key in entry["counts"]})

    stored = desk.decide(change=move)["models"]["test"]["Spam"]
    desk.write("week", seed=1)
    check = desk.check()["checks"]["Spam"]
    assert check["cost_low"] > stored["recommended"]["cost_high"]
    assert check["verdict"] != "broken"
    assert check["recorded"]["cost"] == stored["counts"]["fp"] + stored["counts"]["fn"]


def test_a_band_with_precision_and_recall(desk):
    def promise(document):
        document["format"] = 2
        document["review"] = {"cost": 0.1, "wage": None, "pace": None, "accuracy": 0.9}
        document["review"]["capacity"] = 10
        document["labels"]["Urgent"]["goal"] = {"kind": "precision", "target": 0.8, "recall": 0.85}
        band = {"low": 0.03, "high": 0.8}
        document["models"]["test"]["Urgent"].update(threshold=0.8, review=band)

    cut = desk.decide(change=promise)["models"]["test"]["Spam"]["threshold"]
    truth, scores = desk.write("week", seed=1)
    result, sent = desk.check(), scores.Urgent.between(0.03, 0.8, inclusive="left")
    urgent = result["checks"]["Urgent"]
    assert [each["verdict"] for each in urgent["limits"]] == ["holds", "holds"]
    assert urgent["precision"] == pytest.approx(precision_score(truth.Urgent, scores.Urgent >= 0.8))
    assert urgent["recall"] == pytest.approx(recall_score(truth.Urgent, scores.Urgent >= 0.03))
    for label, threshold, fee in (("Urgent", 0.8, 0.1), ("Spam", cut, 0)):
        wrong = (scores[label] >= threshold) != truth[label]
        cost = (wrong & ~sent).sum() + (0.1 + fee) * sent.sum()
        assert result["checks"][label]["cost"] == pytest.approx(cost)
    team = result["model"]["review"]
    assert (team["load"], team["over_capacity"]) == (pytest.approx(sent.sum()), True)

    truth.loc[truth.index[:200], "Urgent"] = 1
    truth.to_csv(desk / "week_truth.csv")
    limits = desk.check()["checks"]["Urgent"]["limits"]
    assert [each["verdict"] for each in limits] == ["holds", "broken"]


def test_a_recorded_band_is_what_a_check_of_the_same_rows_finds(desk):
    desk.decide("--review", "Urgent=0.03:0.8", "--review-cost", "0.1", "--cost-fn", "9")
    desk.write("week", seed=0)
    result = desk.check()
    assert result["model"]["review"]["share"] == pytest.approx(result["model"]["review"]["decided"])
    for check in result["checks"].values():
        assert check["recorded"]["recall"] == pytest.approx(check["recall"])
        assert check["recorded"]["cost_low"] < check["cost"] < check["recorded"]["cost_high"]


def test_a_single_choice(desk):
    def write(name, skill, seed):
        random = np.random.default_rng(seed)
        truth = pd.DataFrame(np.eye(3, dtype=int)[random.integers(0, 3, 2000)], columns=[*"abc"])
        truth.index = pd.Index([f"r{n}" for n in truth.index], name="id")
        odds = np.exp(2 * random.normal(skill * truth))
        scores = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), truth.index, truth.columns)
        truth.to_csv(desk / f"{name}_truth.csv")
        scores.to_csv(desk / f"{name}.csv")
        return truth, scores

    write("test", 2, 0)
    stored = desk.decide("--single-choice", "--min-precision", "0.95")["single_choice"]
    truth, scores = write("week", 3, 1)
    accepted = scores.max(axis=1) >= stored["models"]["test"]["threshold"]
    right = scores.idxmax(axis=1) == truth.idxmax(axis=1)
    check = desk.check()["model"]["single_choice"]["check"]
    assert (check["verdict"], check["precision"]) == (
        "holds",
        pytest.approx(right[accepted].mean()),
    )
    assert check["cost"] == pytest.approx((accepted & ~right).sum() + (~accepted).sum())

    rows = desk.sample(write("week", 1, 1)[0])
    rows[[*"abc"]] = rows[[*"abc"]].replace({1: "x", 0: None})
    rows.loc[:4, [*"abc"]] = None
    result = desk.check(rows)
    assert (result["model"]["verdict"], result["labelled"], result["blank"]) == ("broken", 295, 5)


def test_a_decision_of_the_first_release_and_labels_that_flag_nothing(desk):
    released = Path(__file__).parents[1] / "decide" / "decision_format_1.json"
    document = json.loads(released.read_text("utf-8")) | {"reading": {"id-column:model": "ref"}}
    truth, scores = desk.write("week", seed=1)
    scores.rename_axis("ref").to_csv(desk / "week.csv")
    for goal, verdict in (("cost", "cannot_tell"), ("precision", "holds"), ("recall", "broken")):
        document["labels"]["Spam"]["goal"] = {"kind": goal, "target": 0.9}
        (desk / "decision.json").write_text(json.dumps(document))
        checks = desk.check(desk.sample(truth, "--size", "1000"))["checks"]
        assert (checks["Spam"]["verdict"], checks["Spam"]["precision"]) == (verdict, None)
        assert checks["Urgent"]["verdict"] == "broken"
    shutil.copy(released, desk / "decision.json")
    assert desk.check(desk.sample(truth))["labelled"] == 300


def test_the_decision_s_reading_applies_and_a_missing_label_is_an_error(desk):
    names = {"Urgent": "p0", "Spam": "p1"}
    desk.write("test")[1].rename(columns=names).to_csv(desk / "test.csv")
    desk.decide("--label-map", "test=p0=Urgent,p1=Spam")
    truth, scores = desk.write("week", seed=1)
    plain = desk.check(rows := desk.sample(truth))["checks"]
    scores.rename(columns=names).to_csv(desk / "week.csv")
    assert desk.check(rows)["checks"] == plain
    assert desk.check()["checks"]["Spam"]["precision"] > 0.8
    scores.drop(columns="Spam").to_csv(desk / "week.csv")
    assert "no scores for Spam" in desk.refusal(rows)


def test_rows_of_one_group_count_as_one(desk):
    desk.decide()
    truth, scores = desk.write("week", rows=300, seed=1)
    scores["thread"] = range(300)
    again = np.repeat(np.arange(300), 10)
    for name, table in (("week", scores), ("week_truth", truth.assign(thread=range(300)))):
        table.iloc[again].reset_index(drop=True).rename_axis("id").to_csv(desk / f"{name}.csv")
    alone, grouped = (
        desk.check(None, "--group", name)["checks"]["Spam"] for name in ("none", "thread")
    )
    widths = [each["recall_high"] - each["recall_low"] for each in (alone, grouped)]
    assert widths[1] > 2.5 * widths[0]


@pytest.mark.parametrize("goal", ["cost", "iou"])
def test_masks(desk, goal):
    def write(name, noise, seed):
        random = np.random.default_rng(seed)
        for folder in ("truth", "maps"):
            (desk / name / folder).mkdir(parents=True)
        for number in range(30):
            mask = np.zeros((40, 40), dtype=bool)
            for row, column in random.integers(0, 5, (6, 2)) * 8:
                mask[row : row + 5, column : column + 5] = True
            scores = np.clip(0.2 + 0.6 * mask + random.normal(0, noise, mask.shape), 0, 1)
            Image.fromarray(mask).save(desk / name / "truth" / f"{number}.png")
            np.save(desk / name / "maps" / f"{number}.npy", scores.astype(np.float32))
        return "--truth", desk / name / "truth", "--pred", desk / name / "maps"

    desk.run("recommend", *write("old", 0.12, 0), "--best", goal, "--out", "decision.json")
    for name, noise, verdict in (("clean", 0.01, "holds"), ("noisy", 0.4, "broken")):
        files = write(name, noise, 1)
        words = ("check", "--decision", "decision.json", *files, "--json")
        result = json.loads(desk.run(*words, code=int(verdict == "broken")).out)
        check = result["models"]["maps"]["labels"]["foreground"]["check"]
        assert (check["verdict"], check["limits"][0]["measure"]) == (verdict, goal)
    refusal = desk.run("sample", *words[1:3], *files[2:], "--out", "sample.csv", code=2)
    assert "only rows can be sampled" in refusal.err


def test_a_project_gives_its_decision_and_keeps_one_check_a_week(desk, monkeypatch):
    monkeypatch.setenv("METRICSCOPE_HOME", str(desk / "home"))
    desk.run("project", "create", "Mail", "--truth", "test_truth.csv", "--pred", "test.csv")
    week = ("--project", "Mail", "--pred", "week.csv")
    scores = desk.write("week", seed=1)[1]
    desk.run("sample", *week, "--out", "sample.csv")
    for _ in range(2):
        desk.run("check", *week, "--truth", "week_truth.csv")
    spoil(desk, scores)
    desk.run("check", *week, "--truth", "week_truth.csv", code=1)
    checks = [*checks_of(open_project("Mail"), "test").values()]
    assert [each.verdicts["Urgent"] == "broken" for each in checks] == [False, True]
    limit, broken, sound = measure_figure(checks, "Urgent", "cost")["data"]
    assert (broken["name"], broken["x"], sound["x"]) == ("Broken", [1], [0])
    assert broken["y"][0] - broken["error_y"]["arrayminus"][0] > limit["y"][-1]


def test_a_capacity_needs_no_truth(desk):
    desk.decide("--max-flagged", "100", "--volume", "1000")
    spoil(desk, desk.write("week", seed=1)[1])
    assert "broken for Urgent" in desk.run("check", *desk.week, code=1).out


def test_damaged_recorded_figures_are_not_known(desk):
    def damage(document):
        document["items"] = "many"
        entry = document["models"]["test"]["Spam"]
        entry.update(counts={"tp": -1, "fp": "3"}, recommended=[1], measured={"cost": 4})

    desk.decide(change=damage)
    desk.write("week", seed=1)
    spam = desk.check()["checks"]["Spam"]
    assert (spam["verdict"], spam["recorded"]["cost"]) == ("cannot_tell", None)


def test_a_cost_with_review_is_no_limit_for_a_decision_without_it(desk):
    def drop_the_bands(document):
        for entry in document["models"]["test"].values():
            del entry["review"], entry["measured"]

    flags = ("--cost-fp", "10", "--cost-fn", "10", "--review-cost", "0.2")
    advised = desk.decide(*flags)["models"]["test"]["Spam"]["recommended"]["cost_high"]
    desk.write("week", seed=1)
    assert desk.check()["checks"]["Spam"]["limits"][0]["limit"] == advised
    desk.decide(*flags, change=drop_the_bands)
    spam = desk.check()["checks"]["Spam"]
    assert spam["cost_low"] > advised
    assert spam["verdict"] != "broken"


def test_the_decision_s_own_data_gets_a_warning(desk):
    desk.decide()
    words = ("--decision", "decision.json", "--pred", "test.csv", "--truth", "test_truth.csv")
    assert "was made on" in json.loads(desk.run("check", *words, "--json").out)["warnings"][0]


def test_the_decided_load_of_the_people_is_at_the_live_rate(desk):
    truth, scores = desk.write("test", {"Urgent": Label(0.3)})
    stored = desk.decide("--prevalence", "0.03", "--cost-fn", "5", "--review-cost", "0.3")
    (entry,), true = stored["models"]["test"].values(), truth.Urgent == 1
    sent = scores.Urgent.between(entry["review"]["low"], entry["review"]["high"], "left")
    expected = 0.03 * sent[true].mean() + 0.97 * sent[~true].mean()
    assert expected != pytest.approx(sent.mean(), rel=0.1)
    desk.write("week", {"Urgent": Label(0.03)}, seed=1)
    model = desk.check()["model"]
    (label,) = model["labels"].values()
    assert model["review"]["decided"] == pytest.approx(expected)
    assert label["load"]["review"]["decided"] == pytest.approx(expected)
