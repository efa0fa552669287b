"""What the columns stand for: asked where it is unclear, and settled by the answer."""

import json

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from metricscope.readers import limits
from metricscope.readers.files import InputFile
from metricscope.readers.tables import read_live
from tests.support.scored_rows import answered, binary, classes, csv
from tests.support.tables import as_files, noted, read, refusal, scores_of, truth_of

TRUTH, SCORES = binary()
LATE, DELAYS = binary(1)
CLASS, CHANCES = classes()
MOODS = np.array(["negative", "neutral", "positive"])


def scores(study, label=None):
    return study.scores["m"][label or study.labels[0]]


def guess(study, key):
    return next(each for each in study.guesses if each.key == key)


def live_scores(table, study):
    found = read_live(as_files(table), study, "m").scores
    return {label: values.tolist() for label, values in found.items()}


def test_two_columns_that_could_be_the_truth():
    table = csv(label=TRUTH, score=SCORES, gold=LATE)
    assert refusal(table).question.key == "truth-column:m"
    study = read(table, truth_column="label")
    assert study.mean_average_precision("m") == pytest.approx(
        average_precision_score(TRUTH, SCORES)
    )
    assert not study.warnings
    assert truth_of(read(table, truth_column="gold")) == {"positive": LATE.tolist()}


@pytest.mark.parametrize(
    "others",
    [
        {"gold": TRUTH},
        {"label_name": np.where(TRUTH, "late", "early")},
        {"expected": np.arange(300) * 3 % 211},
        {"y": np.arange(300) * 7 % 197},
        {"alert": (SCORES > 0.5).astype(int), "vip": LATE},
    ],
)
def test_columns_that_are_no_rival_for_the_truth(others):
    study = read(csv(**others, label=TRUTH, score=SCORES))
    assert (truth_of(study), study.warnings) == ({"positive": TRUTH.tolist()}, ())


def test_a_truth_that_names_settle_is_only_warned_of():
    study = read(csv(y_true=LATE, paid=TRUTH, score=SCORES))
    assert truth_of(study) == {"positive": LATE.tolist()}
    assert "with paid as the truth" in study.warnings[0]
    assert not read(csv(y_true=LATE, alert=SCORES > 0.5, score=SCORES)).warnings


def test_two_columns_that_could_be_the_scores():
    table = csv(label=TRUTH, credit_score=(DELAYS * 800).astype(int), bert=SCORES)
    error = refusal(table)
    assert error.question.key == "score-column:m"
    assert "credit_score, bert" in error.cause
    assert scores(read(table, score_column="bert")).tolist() == SCORES.tolist()


def test_a_score_on_another_scale_is_not_passed_over_in_silence():
    study = read(csv(label=TRUTH, score_svm=9 * DELAYS - 4, score_bert=SCORES))
    assert list(study.meta) == ["score_svm"]
    assert noted(study, "score_svm", "--score-column")


def test_the_score_of_the_other_class_is_settled_both_ways():
    table = csv(is_fraud=TRUTH, prob_genuine=(1 - SCORES).round(4))
    question = refusal(table).question
    turned, kept = (read(table, choices={question.key: value}) for value, _ in question.answers)
    assert (scores(turned).tolist(), turned.warnings) == (SCORES.tolist(), ())
    assert live_scores("prob_genuine / 0.9", turned) == {"is_fraud": [0.1]}
    assert scores(kept) == pytest.approx(1 - SCORES)
    assert len(kept.warnings) == 1


def test_a_bad_model_that_is_named_after_its_label_is_evaluated():
    study = read(csv(is_fraud=TRUTH, fraud_prob=1 - SCORES))
    assert scores(study) == pytest.approx(1 - SCORES)
    assert len(study.warnings) == 1
    assert refusal(csv(is_fraud=TRUTH, prob_not_fraud=1 - SCORES)).question.key == "label-map:m"


def test_one_answer_turns_every_model_that_needs_it():
    table = csv(label=TRUTH, score_a=0.9 * (1 - SCORES), score_b=SCORES, score_c=(1 - SCORES) / 2)
    study, questions = answered(table)
    figures = [study.mean_average_precision(model) for model in study.models]
    assert figures == pytest.approx([average_precision_score(TRUTH, SCORES)] * 3)
    assert len(questions) == 1


def test_unnamed_columns_in_another_order():
    tables = CHANCES[:, [2, 0, 1]], csv(label=MOODS[CLASS])
    study, (question,) = answered(*tables)
    assert scores_of(study)["m"] == dict(zip(MOODS, CHANCES.T.tolist(), strict=True))
    live = live_scores(np.array([[0.7, 0.2, 0.1]]), study)
    assert live == {"negative": [0.2], "neutral": [0.1], "positive": [0.7]}
    kept = read(*tables, choices={question.key: question.answers[1][0]})
    assert scores(kept, "negative").tolist() == CHANCES[:, 2].tolist()
    named = read(*tables, names="positive / negative / neutral")
    assert scores_of(named) == scores_of(study)


def test_a_numbered_truth_takes_the_names_of_the_columns_that_fit_it():
    table = csv(label=CLASS, positive=CHANCES[:, 2], negative=CHANCES[:, 0], neutral=CHANCES[:, 1])
    study, (question,) = answered(table)
    assert truth_of(study)["positive"] == (CLASS == 2).tolist()
    assert truth_of(read(table, label_map=question.answers[0][0])) == truth_of(study)


def test_more_numbered_columns_than_labels():
    tables = np.c_[DELAYS, 1 - SCORES, SCORES], np.c_[TRUTH, LATE]
    assert refusal(*tables).question.parts == ("0", "1", "2")
    study = read(*tables, label_map="2=0,0=1")
    assert scores_of(study)["m"] == {"0": SCORES.tolist(), "1": DELAYS.tolist()}


@pytest.mark.parametrize(
    ("truth", "no", "yes"),
    [
        (TRUTH, "LABEL_0", "LABEL_1"),
        (TRUTH, "NEGATIVE", "POSITIVE"),
        (TRUTH, "ham", "spam"),
        (np.where(TRUTH, "spam", "ham"), "LABEL_0", "LABEL_1"),
    ],
)
def test_hugging_face(truth, no, yes):
    every = [[{"label": no, "score": 1 - p}, {"label": yes, "score": p}] for p in SCORES]
    every = [sorted(row, key=lambda each: -each["score"]) for row in every]
    long = [{"id": at} | each for at, row in enumerate(every) for each in row]
    for rows in ([row[0] for row in every], every, long):
        truths = csv(id=range(len(truth)), label=truth)
        study = read(InputFile("m.json", json.dumps(rows).encode()), truths)
        assert study.models == ("m",)
        assert scores(study, study.labels[-1]) == pytest.approx(SCORES)


def test_a_top_label_that_is_always_the_same_or_always_right():
    same = read("label,score / LABEL_0,0.9 / LABEL_0,0.6", "label / 0 / 1")
    right = read("label,score / NEGATIVE,0.9 / POSITIVE,0.6", "label / 0 / 1")
    assert (scores(same).tolist(), scores(right).tolist()) == ([0.1, 0.4], [0.1, 0.6])
    # A model with one output calls it LABEL_0, whatever its score.
    lone = read("label,score / LABEL_0,0.1 / LABEL_0,0.6", "label / 0 / 1")
    assert scores(lone).tolist() == [0.1, 0.6]


def test_a_top_label_in_words_that_do_not_say_which_is_positive():
    tables = "label,score / cat,0.9 / dog,0.6", "label / 0 / 1"
    assert refusal(*tables).question.among == ("cat", "dog")
    assert scores(read(*tables, positive_label="dog")).tolist() == [0.1, 0.6]


def test_class_numbers_against_names_are_a_guess_that_is_warned_of():
    table = csv(label=[f"LABEL_{n}" for n in CHANCES.argmax(1)], score=CHANCES.max(1))
    top = np.where(CHANCES.argmax(1) == 2, CHANCES.max(1), 0).tolist()
    numbered, named = read(table, csv(label=CLASS)), read(table, csv(label=MOODS[CLASS]))
    assert scores(numbered, "2").tolist() == scores(named, "positive").tolist() == top
    assert (len(numbered.warnings), len(named.warnings)) == (0, 1)
    assert not read(table, csv(label=MOODS[CLASS]), label_map="as-read").warnings


@pytest.mark.parametrize("is_apart", [False, True])
def test_scores_whose_names_are_not_the_labels(is_apart):
    truth, pred = {"Fraud": TRUTH, "Late": LATE}, {"p_delay": DELAYS, "p_scam": SCORES}
    tables = (csv(**pred), csv(**truth)) if is_apart else (csv(**truth, **pred),)
    assert refusal(*tables).question.key.startswith("truth-column")
    question = refusal(*tables, truth_column="Fraud, Late").question
    assert (question.key, question.parts) == ("label-map:m", ("p_delay", "p_scam"))
    study = read(*tables, label_map="p_scam=Fraud,p_delay=Late")
    assert scores_of(study) == {"m": {"Fraud": SCORES.tolist(), "Late": DELAYS.tolist()}}
    assert not study.warnings
    assert live_scores("p_scam,p_delay / 0.1,0.2", study) == {"Fraud": [0.1], "Late": [0.2]}
    again = read(*tables, choices={each.key: each.value for each in study.guesses})
    assert scores_of(again) == scores_of(study)


@pytest.mark.parametrize(
    "options",
    [{"label_map": "p_scam=Fraud"}, {"truth_column": "Fraud, Late", "positive_label": "Fraud"}],
)
def test_a_label_with_no_scores_stays(options):
    study = read(csv(Fraud=TRUTH, Late=LATE, p_scam=SCORES), **options)
    assert study.labels == ("Fraud", "Late")
    assert scores(study, "Fraud").tolist() == SCORES.tolist()
    assert "Late" in study.warnings[0]


def test_one_misnamed_column_among_named_ones():
    table = csv(Fraud=TRUTH, Late=LATE, Fraud_score=SCORES, p_delay=DELAYS)
    assert "p_delay=Late" in read(table).warnings[0]
    study = read(table, label_map="p_delay=Late")
    assert scores_of(study) == {"m": {"Fraud": SCORES.tolist(), "Late": DELAYS.tolist()}}


def test_a_map_that_cannot_be_right_is_refused():
    table = "A,B,A_score,B_score / 1,0,0.9,0.2 / 0,1,0.3,0.8"
    assert "both" in refusal(table, label_map="A_score=A,B_score=A").cause
    assert "'C'" in refusal(table, label_map="A_score=C").cause


@pytest.mark.parametrize("length", [15, 16, 17, 60])
def test_a_long_label(length):
    label = " ".join(f"word{chr(97 + at % 26)}" for at in range(length))
    study = read(f"{label},B,{label}_score,B_score / 1,0,0.9,0.2 / 0,1,0.3,0.8")
    assert scores_of(study) == {"m": {label: [0.9, 0.3], "B": [0.2, 0.8]}}


def test_the_positive_class_of_yes_and_no_can_be_changed():
    table = "churned,score / Yes,0.1 / No,0.8 / ,0.5"
    offer = guess(read(table), "positive-label")
    assert (offer.value, offer.among) == ("Yes", ("Yes", "No"))
    study = read(table, positive_label="No")
    assert truth_of(study) == {"not churned": [0, 1, -1]}
    assert scores(study).tolist() == [0.1, 0.8, 0.5]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("churned,churned_prob / Yes,0.9 / No,0.2", [0.1, 0.8]),
        ("churned,prob_0,prob_1 / Yes,0.1,0.9 / No,0.8,0.2", [0.1, 0.8]),
        ("churned,predicted / Yes,Yes / No,No", [0, 1]),
    ],
)
def test_outputs_that_name_their_class_follow_a_change_of_the_positive_class(table, expected):
    study = read(table, positive_label="No")
    assert scores(study).tolist() == expected
    live = " / ".join(row.partition(",")[2] for row in table.split(" / "))
    assert live_scores(live, study) == {"not churned": expected}


@pytest.mark.parametrize("is_apart", [False, True])
def test_probabilities_headed_by_numbers_are_models(is_apart):
    models = {"500": SCORES, "800": SCORES**2, "300": DELAYS}
    study = read(csv(**models), csv(label=TRUTH)) if is_apart else read(csv(label=TRUTH, **models))
    assert scores_of(study) == {name: {"positive": each.tolist()} for name, each in models.items()}


def test_wide_scores_under_a_model_column():
    pred = "id,model,A,B / x,old,0.9,0.2 / y,old,0.3,0.1 / y,new,0.4,0.5 / x,new,0.6,0.7"
    study = read(pred, "id,A,B / x,1,0 / y,0,1")
    assert scores_of(study) == {
        "old": {"A": [0.9, 0.3], "B": [0.2, 0.1]},
        "new": {"A": [0.6, 0.4], "B": [0.7, 0.5]},
    }
    assert study.previews[1].roles[:2] == ("Row id", "Model")


def test_positives_with_no_score_are_counted_and_warned_of():
    truth = "id,A,B / a,1,0 / b,1,0 / c,1,1 / d,0,0 / e,1,0"
    study = read("id,A,B / a,0.9, / b,,0.1 / c,0.7,0.8", truth)
    assert [study.hidden_positives("m", label) for label in "AB"] == [2, 0]
    assert [study.item_total("m", label) for label in "AB"] == [2, 2]
    (warning,) = study.warnings
    assert "A (2)" in warning
    assert not read("label,score / 1,0.9 / 0, / 0,0.1").warnings


@pytest.mark.parametrize(("yes", "no", "label"), [("1", "0", "positive"), ("spam", "ham", "spam")])
def test_positives_that_only_a_later_models_table_holds_are_hidden_too(yes, no, label):
    first = f"id,label,score / a,{yes},0.9 / b,{no},0.2"
    later = first + f" / c,{yes},0.1 / d,{no},0.1"
    study = read({"m": first, "n": later, "o": later})
    assert (study.item_total("m", label), study.hidden_positives("m", label)) == (2, 1)
    assert f"{label} (1)" in study.warnings[0]


def test_much_unknown_truth_is_warned_of():
    rows = " / 1,0.9 / 0,0.1" * 5
    assert not read("label,score / ,0.5" + rows).warnings
    assert len(read("label,score" + " / ,0.5" * 5 + rows).warnings) == 1


def test_a_few_rows_scored_for_the_other_class_are_warned_of_by_its_name():
    table = "is_fraud,prob_genuine / 1,0.1 / 0,0.8"
    assert "prob_genuine" in read(table).warnings[0]
    assert not read(table, label_map="as-read").warnings


def test_a_top_class_among_too_many_is_refused():
    names = [f"c{at % 10_000}" for at in range(50_000)]
    error = refusal(csv(label=names, predicted=names, confidence=0.5))
    assert "limit of 50,000,000 cells" in error.cause


def test_classes_beside_a_full_table_of_scores_are_not_too_many(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SPREAD_CELLS", 1000)
    truth, chances = classes(count=40)
    table = csv(label=truth, predicted=chances.argmax(1))
    assert "limit" in refusal(table).cause
    assert len(read({"m": chances, "n": table}, truth).labels) == 40


def test_previews_and_origins():
    truth = "id,text,site,Urgent / b,call me back now,x,1 / a,see you at lunch,y,0"
    study = read({"words": "id,Urgent / a,0.10 / b,"}, truth)
    first, second = study.previews
    assert first.roles == ("Row id", "Text", "Metadata", "Truth")
    assert second.roles == ("Row id", "Score of words for Urgent")
    assert [row[0] for row in second.rows] == ["a", "b"]
    assert second.rows[1] == ("b", "")
    assert study.origins == {
        "truth": "the column Urgent of truth.csv",
        "pred:words": "the column Urgent of words.csv",
    }
    long = read("id,label,truth,score / x,A,1,0.9 / x,B,0,0.2 / y,A,0,0.3 / y,B,1,0.6")
    assert long.previews[0].roles == ("Row id", "Label", "Truth", "Score of m")
    assert noted(long, "as long")


def test_a_preview_of_a_wide_table_keeps_the_columns_with_a_role():
    extras = {f"x{at}": np.arange(300) + 2 for at in range(50)}
    (preview,) = read(csv(**extras, A=TRUTH, B=LATE, A_score=SCORES, B_score=DELAYS)).previews
    assert (len(preview.columns), len(preview.rows)) == (30, 5)
    assert preview.roles[-4:-1] == ("Truth for A", "Truth for B", "Score of m for A")


@pytest.mark.parametrize("name", ["Survived", "Class"])
@pytest.mark.parametrize("power", [1, 3])
def test_a_label_with_its_confidence_is_not_taken_for_the_truth(name, power):
    chances = SCORES**power
    sure = np.maximum(chances, 1 - chances)
    table = csv(**{name: TRUTH}, Label=(chances > 0.5).astype(int), Score=sure)
    assert refusal(table).question.key == "truth-column:m"
    assert scores(read(table, truth_column=name)) == pytest.approx(chances, abs=1e-4)


def test_a_named_top_class_is_not_taken_for_the_truth():
    table = csv(species=MOODS[CLASS], label=MOODS[CHANCES.argmax(1)], score=CHANCES.max(1))
    assert refusal(table).question.key == "truth-column:m"
    expected = np.where(CHANCES.argmax(1) == 1, CHANCES[:, 1], 0)
    found = scores(read(table, truth_column="species"), "neutral")
    assert found == pytest.approx(expected, abs=1e-4)
