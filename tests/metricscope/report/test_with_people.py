"""With a band or a single choice, the report and Present say what the JSON says."""

import base64
import html
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.recommendation import apply_recommendations
from metricscope.examples.loaded import loaded_example
from metricscope.formatting import money, percent, threshold_text
from metricscope.project.settings import Goal, Review, Settings
from metricscope.stories import story
from metricscope.views.alone import alone_note
from metricscope.views.mistakes import mistaken_rows
from metricscope.views.presentation import Briefing, others_note, pitch, review_advice, whole_pitch
from metricscope.views.subject import Subject
from metricscope.views.threshold_view import plain_view, threshold_view
from tests.support.command import run_command
from tests.support.single_choice import classified_study, write_classified
from tests.support.subjects import noisy, subject_of

ROWS = Path(__file__).parents[2] / "released" / "inputs" / "rows"
JARGON = re.compile(r"precision|recall|\bAP\b|F1|threshold", re.IGNORECASE)


def decided(tmp_path, *given):
    """The model's entry from recommend and from evaluate, and the report, once it is applied."""
    decision, report = tmp_path / "decision.json", tmp_path / "report.html"
    entries = [
        next(iter(json.loads(run_command(*words, *given, "--json").out)["models"].values()))
        for words in (("recommend", "--out", decision), ("evaluate", "--decision", decision))
    ]
    run_command("report", *given, "--decision", decision, "--out", report)
    return *entries, html.unescape(report.read_text("utf-8"))


def test_the_report_gives_the_bands_and_costs_of_the_json(tmp_path):
    given = ["--truth", ROWS / "truth.csv", "--pred", ROWS / "old.csv", "--cost-fn", 3]
    advised, used, report = decided(tmp_path, *given, "--review-cost", 0.3, "--volume", 500)
    assert f"<strong>{money(advised['totals']['recommended'])}</strong>" in report
    assert f"send {round(used['review']['load']):,} rows a day" in report
    assert "judges the model alone" in report
    table = pd.read_csv(io.BytesIO(base64.b64decode(re.search(r'csv;base64,(.+?)"', report)[1])))
    assert table["band"].equals(table["recommended_band"])
    assert table["band"].notna().any()
    assert table["missed_after_review"].sum() == used["review"]["misses"] < table["missed"].sum()
    assert table["false_alarms_after_review"].sum() == used["review"]["false_alarms"]
    for label, text in zip(table["label"], table["band"], strict=True):
        band = advised["labels"][label]["recommended"]["review"] or {}
        assert all(threshold_text(end) in text for end in band.values() if end is not None)
        assert not band or f"review {text}" in report


def test_the_report_and_present_give_the_single_choice_of_the_json(tmp_path):
    flags = write_classified(tmp_path)
    advised, used, report = decided(tmp_path, *flags, "--single-choice", "--cost-fp", 5)
    advice = advised["single_choice"]["recommended"]
    assert f'"lead">{advice["message"]}<' in report
    assert re.findall("<strong>(.+?)</strong>", report)[:2] == [
        money(advice["cost"]),
        money(used["single_choice"]["cost"]),
    ]
    assert "if nothing is flagged" not in report
    assert "judges the model alone" in report

    settings = Settings(single_choice=True)
    settings.update_label("(top class)", cost_fp=5)
    said = " ".join(whole_pitch(classified_study(flags), "model", settings))
    assert percent(advice["held_out"]["accuracy"]) in said
    assert not JARGON.search(said)


def test_the_reports_notes_name_no_flag(tmp_path):
    rows = pd.read_csv(ROWS / "truth.csv")
    rows["seen"] = [f"{n % 12 + 1:02}/{n % 11 + 1:02}/2025" for n in range(len(rows))]
    rows.to_csv(tmp_path / "truth.csv", index=False)
    given = ["--truth", tmp_path / "truth.csv", "--pred", ROWS / "old.csv"]
    assert "--date-order" in run_command("evaluate", *given, "--json").out
    run_command("report", *given, "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "day first or month first" in report
    assert "--date-order" not in report
    assert "--group" not in report


def test_present_words_a_band_without_jargon():
    loaded = loaded_example("mailbox")
    study, project, model = loaded.study, loaded.project.copy(), "Trained model"
    settings = project.settings
    settings.review = Review(cost=0.05, capacity=200)
    subject = Subject(study, model, "Urgent", settings)
    band, briefing = subject.advice.policy, Briefing.of(study, model, project)
    assert [float(n) for n in re.findall(r"0\.\d+", pitch(subject).action)] == pytest.approx(
        [band.threshold, band.review], rel=0.01
    )
    assert briefing.alone
    assert not alone_note(study, model, settings)
    said = [*whole_pitch(study, model, settings), review_advice(study, model, settings)]
    view = json.loads(plain_view(subject, band).json)
    texts = re.findall(r'"(?:name|title|text|help)": "(.*?)"', json.dumps(view))
    assert not JARGON.search(" ".join([*said, *pitch(subject), briefing.rating, *texts]))


def test_a_band_that_never_acts_is_not_called_useless():
    random = np.random.default_rng(0)
    scores = random.random(600).round(1)
    subject = subject_of(random.random(600) < scores / 2, scores, review=Review(cost=0.15))
    assert subject.advice.policy.threshold == NOTHING != subject.advice.policy.low
    assert pitch(subject).action.startswith("Have a person check")


def test_a_reviewed_row_is_not_quoted_as_a_mistake():
    subject = subject_of([1, 1, 0, 0], [0.1, 0.4, 0.6, 0.9])
    subject.settings.policies["m", subject.label] = Policy(0.8, 0.3)
    assert [rows.tolist() for rows in mistaken_rows(subject, 5)] == [[3], [0]]


def test_a_view_follows_the_other_labels_bands_but_not_its_own():
    loaded = loaded_example("mailbox")
    settings, model = loaded.project.copy().settings, "Trained model"
    settings.review, seen = Review(cost=0.05), []
    for label, low in (("Urgent", 0.5), ("Urgent", 0.2), ("Cards", 0.2)):
        settings.set_review(model, label, low)
        seen.append(Subject(loaded.study, model, "Urgent", settings).view_key)
    assert seen[0] == seen[1] != seen[2]
    subject = Subject(loaded.study, model, "Urgent", settings)
    assert " 5 " in others_note(subject)
    apply_recommendations(loaded.study, model, settings)
    assert not others_note(subject)


def test_a_yes_no_model_with_a_band_has_figures_and_no_slider():
    subject = subject_of([1, 1, 0, 0], np.array([1, 0, 0, 1], np.uint8))
    subject.settings.policies["m", subject.label] = Policy(0.5, EVERYTHING)
    view = json.loads(threshold_view(subject).json)
    assert view["sliders"][0]["fixed"]
    assert view["sliders"][0]["stops"] == ["-Infinity", "0.5"]
    assert view["sums"]["load"]["low"][0] + view["sums"]["load"]["high"][1] == 2


def test_each_handle_warns_where_it_breaks_its_goal():
    subject = noisy(2000, review=Review(cost=5))
    subject.settings.update_label(subject.label, goal=Goal("precision", 0.95, 0.97))
    apply_recommendations(subject.study, "m", subject.settings)
    upper, lower = json.loads(threshold_view(subject).json)["sliders"]
    high, low = subject.stops.values.searchsorted(subject.positions)
    assert low < high
    assert not upper["warnings"][high]
    assert not lower["warnings"][low]
    assert upper["warnings"][low]
    assert lower["warnings"][high]


def test_review_pays_in_the_mailbox_story():
    step, settings = story("mailbox")[-1], loaded_example("mailbox").project.copy().settings
    before, _, after = map(float, re.findall(r"£(\d+\.\d+)", step.text))
    view, (high, low) = step.exhibit(settings)
    spec = json.loads(view.json)
    stops, cost = [float(each) for each in spec["sliders"][0]["stops"]], spec["sums"]["cost"]
    marks = [mark["from"] for mark in spec["sliders"][0]["marks"]]
    shown = [
        cost["low"][stops.index(i)] + cost["high"][stops.index(j)] for i, j in ((low, high), marks)
    ]
    assert shown == pytest.approx([before, after], abs=0.005)
    assert after < before
