"""Exports whose columns look like something else. The figures are scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.support.command import evaluated, run_command

RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.integers(0, 3, 200)
CHANCES = RANDOM.dirichlet([1, 1, 1], 200) * 0.7 + 0.3 * np.eye(3)[CLASSES]
TRUTH, SCORES = (CLASSES == 0) * 1, CHANCES[:, 0]


@pytest.fixture
def saved(tmp_path):
    def save(columns):
        pd.DataFrame(columns).to_csv(tmp_path / "m.csv", index=False)
        return "--pred", tmp_path / "m.csv"

    return save


def maps(*words):
    return [model["map"] for model in evaluated(*words)["models"].values()]


def mean_ap(classes, scores):
    each = [average_precision_score(classes == k, column) for k, column in enumerate(scores.T)]
    return pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    ("decision", "score"), [("spam", "spam_score"), ("Scored Labels", "Scored Probabilities")]
)
def test_a_decision_named_after_its_score_does_not_displace_the_truth(saved, decision, score):
    files = saved({"label": TRUTH, decision: SCORES > 0.5, score: SCORES})
    asked = run_command("evaluate", *files)
    assert asked.code == 2
    assert "--truth-column" in asked.err
    right = pytest.approx(average_precision_score(TRUTH, SCORES))
    assert maps(*files, "--truth-column", "label") == [right]


def test_one_label_turned_round_among_sound_ones_is_a_warning(saved):
    columns = {name: k == CLASSES for k, name in enumerate("ABC")}
    files = saved(columns | {"A_p": SCORES, "B_p": 1 - CHANCES[:, 1], "C_p": CHANCES[:, 2]})
    (warning,) = evaluated(*files)["warnings"]
    assert "B_p meaning not B" in warning
    assert "A_p" not in warning
    assert maps(*files, "--label-map", "B_p=not B") == [mean_ap(CLASSES, CHANCES)]


@pytest.mark.parametrize("count", [2, 3])
def test_a_top_class_in_other_words_is_asked_about_and_mapped(saved, count):
    ours, theirs = np.array(["cat", "dog", "cow"]), np.array(["chat", "chien", "vache"])
    classes, chances = CLASSES[count > CLASSES], CHANCES[count > CLASSES, :count]
    chances = chances / chances.sum(axis=1, keepdims=True)
    top = chances.argmax(axis=1)
    files = saved({"label": ours[classes], "predicted": theirs[top], "conf": chances.max(axis=1)})
    asked = run_command("evaluate", *files)
    assert asked.code == 2
    assert "--label-map" in asked.err
    answer = ",".join(f"{theirs[k]}={ours[k]}" for k in range(count))
    known = chances if count == 2 else chances * np.eye(count)[top]
    assert maps(*files, "--label-map", answer) == [mean_ap(classes, known)]


def test_a_map_may_call_a_numbered_column_by_its_number(saved):
    columns = {f"score.LABEL_{k}": CHANCES[:, k] for k in range(3)}
    files = saved({"label": np.array(["low", "medium", "high"])[CLASSES], **columns})
    assert maps(*files, "--label-map", "0=low,1=medium,LABEL_2=high") == [mean_ap(CLASSES, CHANCES)]


def test_a_label_with_its_confidence_is_a_question(saved):
    files = saved({"bought": TRUTH, "Label": SCORES > 0.5, "Score": np.maximum(SCORES, 1 - SCORES)})
    asked = run_command("evaluate", *files, "--label-map", "as-read")
    assert (asked.code, "--truth-column" in asked.err) == (2, True)
    right = pytest.approx(average_precision_score(TRUTH, SCORES))
    assert maps(*files, "--truth-column", "bought") == [right]


def test_a_label_that_is_the_models_decision_is_a_warning(saved):
    files = saved({"bought": TRUTH, "Label": SCORES > 0.5, "Score": SCORES})
    warnings = evaluated(*files, "--label-map", "as-read")["warnings"]
    assert any("bought" in warning for warning in warnings)
    right = pytest.approx(average_precision_score(TRUTH, SCORES))
    assert right in maps(*files, "--truth-column", "bought")


def test_a_perfect_model_beside_an_unrelated_column_is_not_doubted(saved):
    files = saved({"member": np.arange(200) % 2, "label": SCORES > 0.5, "score": SCORES})
    assert evaluated(*files)["warnings"] == []


def test_confidence_in_a_decision_may_be_a_percentage(saved):
    sure = 100 * np.maximum(SCORES, 1 - SCORES)
    files = saved({"y_true": TRUTH, "y_pred": SCORES > 0.5, "confidence": sure})
    assert maps(*files) == [pytest.approx(average_precision_score(TRUTH, SCORES))]


def test_ids_from_zero_against_ids_from_one_are_a_warning(saved, tmp_path):
    pd.DataFrame({"id": range(200), "label": TRUTH}).to_csv(tmp_path / "t.csv", index=False)
    files = "--truth", tmp_path / "t.csv", *saved({"id": range(1, 201), "score": SCORES})
    assert any("--id-column" in warning for warning in evaluated(*files)["warnings"])
    right = pytest.approx(average_precision_score(TRUTH, SCORES))
    assert maps(*files, "--id-column", "(none)") == [right]


def test_bigquerys_lists_of_labels_and_probabilities_are_scores(tmp_path):
    names = np.array(["cat", "dog", "cow"])
    lists = [[{"label": names[k], "prob": row[k]} for k in np.argsort(-row)] for row in CHANCES]
    frame = pd.DataFrame({"label": names[CLASSES], "predicted_label_probs": lists})
    frame.to_json(tmp_path / "m.jsonl", orient="records", lines=True)
    assert maps("--pred", tmp_path / "m.jsonl") == [mean_ap(CLASSES, CHANCES)]
