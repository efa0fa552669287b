import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from metrics_core import apply_decision
from metrics_core.decide.apply import route
from metrics_core.decide.rows import RowEvidence
from metrics_core.decide.single_choice import accept
from metrics_core.policy import EVERYTHING, Policy, Zone
from metricscope.decide.record import Decision
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.views.single_choice import Choosing, choice_view
from tests.support.command import evaluated, run_command
from tests.support.single_choice import CLASSES, classified, classified_study, write_classified


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_classified(tmp_path_factory.mktemp("classes"))


def test_the_counts_are_those_of_the_top_class(files):
    actual, scores = classified()
    flags = ("--single-choice", "--threshold", 0.6, "--cost-fp", 5, "--review-cost", 1)
    figures = evaluated(*files, *flags, "--reviewer-accuracy", 0.9)["models"]["model"][
        "single_choice"
    ]
    accepted, top = scores.max(axis=1) >= 0.6, scores.argmax(axis=1)
    wrong = int((accepted & (top != actual)).sum())
    assert (figures["accepted"], figures["deferred"]) == (accepted.sum(), (~accepted).sum())
    assert (figures["right"], figures["wrong"]) == (accepted.sum() - wrong, wrong)
    assert figures["cost"] == pytest.approx(5 * wrong + 1.5 * (~accepted).sum())
    oracle = confusion_matrix(actual[accepted], top[accepted])
    assert figures["class_confusion"]["counts"] == oracle.tolist()


def test_it_is_refused_where_a_row_has_several_labels(tmp_path):
    table = pd.DataFrame(
        {"a": [1, 1, 0], "b": [1, 0, 1], "a_score": 0.6, "b_score": [0.1, 0.2, 0.7]}
    )
    table.to_csv(tmp_path / "rows.csv", index=False)
    finished = run_command("evaluate", "--pred", tmp_path / "rows.csv", "--single-choice")
    assert finished.code == 2
    assert "exactly one" in finished.err


def calibrated(seed, rows=1000):
    """The top score is the chance that the class is right."""
    rng = np.random.default_rng(seed)
    score = 1 - 0.7 * rng.random(rows) ** 3
    return rng.random(rows) < score, score


def test_the_cheapest_threshold_is_where_a_wrong_class_costs_as_much_as_a_deferral():
    best = accept(RowEvidence(*calibrated(0, 50_000)), 5, 1, None, np.inf)
    assert best.threshold == pytest.approx(1 - 1 / 5, abs=0.02)


def test_nothing_is_deferred_if_that_costs_as_much_as_a_mistake():
    assert accept(RowEvidence(*calibrated(0)), 1, 1, None, np.inf).threshold == EVERYTHING


@pytest.mark.parametrize("room", [0, 1, 50])
def test_deferrals_fit_the_capacity(room):
    right, score = calibrated(0)
    best = accept(RowEvidence(right, score), 50, 1, None, room)
    assert (score < best.threshold).sum() == room
    assert best.rationed
    assert not accept(RowEvidence(right, score), 2, 1, None, 999).rationed


def test_promises_and_ranges_hold_on_new_rows():
    _, population = calibrated(999, 200_000)
    broken = covered = 0
    for seed in range(100):
        best = accept(RowEvidence(*calibrated(seed)), 5, 1, 0.9, np.inf)
        assert best.refused is None
        taken = population >= best.threshold
        broken += population[taken].mean() < 0.9
        cost = 1000 * np.where(taken, 5 * (1 - population), 1).mean()
        covered += best.cost.low <= cost <= best.cost.high
    assert broken <= 5
    assert covered >= 94


def test_the_decision_routes_as_it_was_counted(files, tmp_path):
    flags = ("--single-choice", "--min-precision", 0.9, "--out", tmp_path / "d.json", "--json")
    advised = json.loads(run_command("recommend", *files, *flags).out)["models"]["model"]
    figures = advised["single_choice"]
    assert figures["deferred"] > 0
    assert figures["right"] / figures["accepted"] >= 0.9
    again = evaluated(*files, "--decision", tmp_path / "d.json")["models"]["model"]["single_choice"]
    assert again.items() <= figures.items()

    words = ("--decision", tmp_path / "d.json", "--pred", files[-1], "--out", tmp_path / "o.csv")
    assert run_command("apply", *words).code == 0
    routes = pd.read_csv(tmp_path / "o.csv").drop(columns="id")
    assert (routes == "act").sum(axis=1).value_counts()[1] == figures["accepted"]
    assert (routes == "review").all(axis=1).sum() == figures["deferred"]

    document, scores = json.loads((tmp_path / "d.json").read_text()), classified()[1]
    backwards = route(document, pd.DataFrame(scores, columns=CLASSES)[list(CLASSES[::-1])])
    assert np.array_equal(backwards[:, ::-1] == Zone.ACT, routes == "act")
    with pytest.raises(ValueError, match="format 2"):
        apply_decision(document, scores)


def test_the_view_has_the_exact_classes_at_every_stop(files):
    actual, scores = classified()
    settings = Settings(single_choice=True, policies={("model", TOP_CLASS): Policy(0.4321)})
    study = classified_study(files)
    view = json.loads(choice_view(Choosing(study, "model", settings)).json)
    matrix, stops = view["rows"][-1][0], [float(stop) for stop in view["sliders"][0]["stops"]]
    assert 0.4321 in stops
    for place, stop in list(enumerate(stops))[::7]:
        taken = scores.max(axis=1) >= stop
        oracle = np.zeros((len(CLASSES),) * 2, dtype=int)
        np.add.at(oracle, (actual[taken], scores.argmax(axis=1)[taken]), 1)
        shown = [
            [
                int(cell["text"][np.searchsorted(cell["from"], place, "right") - 1] or 0)
                if cell
                else 0
                for cell in row
            ]
            for row in matrix["cells"]
        ]
        assert shown == oracle.tolist()
    assert Decision.of(study, settings, {}).settings().policy("model", TOP_CLASS) == Policy(0.4321)


@pytest.mark.parametrize(
    ("flags", "said"),
    [([], False), (["--cost-fp", "bee=50"], True), (["--prevalence", "bee=0.5"], True)],
)
def test_what_is_set_for_one_class_is_not_dropped_in_silence(files, flags, said):
    finished = run_command("recommend", *files, "--single-choice", "--cost-fp", 5, *flags)
    assert ("for bee play no part" in finished.out) == ("play no part" in finished.out) == said
