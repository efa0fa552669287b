"""Stored decisions with people in the loop. The two files are frozen: never write them again."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metrics_core.policy import Policy
from metricscope.decide.record import read_decision
from metricscope.project.settings import TOP_CLASS, Goal, LabelSettings, Review
from metricscope.readers.sources import collect
from tests.support.command import run_command
from tests.support.single_choice import CLASSES, classified, write_classified

BANDS = Path(__file__).parent / "decision_format_2.json"
CHOICE = Path(__file__).parent / "decision_format_2_choice.json"
LOWS, HIGHS = (0.1527, 0.36, 0.11, 0.0933), (0.33, 0.6, 0.246, 0.21)
ACCEPTED_FROM = 0.8467


def opened(path):
    (file,) = collect([path])
    return read_decision(file).settings()


def applied(decision, folder):
    pred = write_classified(folder)[-1]
    return run_command("apply", "--decision", decision, "--pred", pred, "--out", folder / "o.csv")


def routes(decision, folder):
    assert applied(decision, folder).code == 0
    return pd.read_csv(folder / "o.csv")[list(CLASSES)].to_numpy()


def test_bands_open_whole_and_route(tmp_path):
    settings, scores = opened(BANDS), classified()[1]
    assert (settings.review, settings.volume) == (
        Review(cost=0.5, accuracy=0.99, capacity=300),
        1000,
    )
    assert settings.label("ant").goal == Goal("precision", 0.9, 0.85)
    assert settings.label("bee") == LabelSettings(cost_fp=1, cost_fn=5, prevalence=0.1)
    assert [settings.policy("model", name) for name in CLASSES] == [*map(Policy, HIGHS, LOWS)]
    expected = np.select([scores >= HIGHS, scores >= LOWS], ["act", "review"], "ignore")
    assert routes(BANDS, tmp_path).tolist() == expected.tolist()


def test_a_single_choice_opens_whole_and_routes(tmp_path):
    settings, scores = opened(CHOICE), classified()[1]
    assert (settings.single_choice, settings.review) == (True, Review(cost=1))
    assert settings.label(TOP_CLASS) == LabelSettings(cost_fp=5, goal=Goal("precision", 0.9))
    assert settings.policy("model", TOP_CLASS) == Policy(ACCEPTED_FROM)
    top = scores.max(axis=1, keepdims=True)
    expected = np.select([top < ACCEPTED_FROM, scores == top], ["review", "act"], "ignore")
    assert routes(CHOICE, tmp_path).tolist() == expected.tolist()


@pytest.mark.parametrize("decision", [BANDS, CHOICE])
def test_a_check_finds_the_recorded_figures(decision, tmp_path):
    finished = run_command("check", "--decision", decision, *write_classified(tmp_path), "--json")
    model = json.loads(finished.out)["models"]["model"]
    check = (model.get("single_choice") or model["labels"]["cat"])["check"]
    assert check["precision"] == pytest.approx(check["recorded"]["precision"])
    assert check["recorded"]["cost_low"] < check["cost"] < check["recorded"]["cost_high"]


@pytest.mark.parametrize(
    ("decision", "place", "change"),
    [
        (BANDS, "models > model > bee > review", {"low": 0.7}),
        (BANDS, "models > model > bee > review", {"high": 0.5}),
        (BANDS, "review", {"accuracy": 0.2}),
        (CHOICE, "single_choice > goal", {"target": 90}),
    ],
)
def test_a_fault_is_placed(decision, place, change, tmp_path):
    part = document = json.loads(decision.read_text("utf-8"))
    for key in place.split(" > "):
        part = part[key]
    part.update(change)
    (tmp_path / "d.json").write_text(json.dumps(document))
    finished = applied(tmp_path / "d.json", tmp_path)
    assert finished.code == 2
    assert place in finished.err
