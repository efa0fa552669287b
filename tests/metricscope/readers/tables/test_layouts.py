"""Each way of laying out truth and scores gives the same arrays."""

import numpy as np
import pytest

from metrics_core.measures import AP
from metricscope.readers.files import InputFile
from metricscope.readers.templates import templates
from tests.support.tables import noted, read, refusal, scores_of, truth_of

ONE = [0.9, 0.3, 0.6]
ONE_LABEL = [
    ("positive", "label,score / 1,0.9 / 0,0.3 / 1,0.6"),
    ("positive", "Y True,Y Pred / yes,0.9 / no,0.3 / YES,0.6"),
    ("positive", "prob,target / 90%,True / 30%,False / 60%,True"),
    ("positive", "true,pred / 1,0.9 / -1,0.3 / 1,0.6"),
    ("positive", "y,p / 1.0,0.9 / 0.0,0.3 / 1.0,0.6"),
    ("positive", "labels,bert / 1,0.9 / 0,0.3 / 1,0.6"),
    ("positive", ",label,score / 0,1,0.9 / 1,0,0.3 / 2,1,0.6"),
    ("positive", "label,prob_0,prob_1 / 1,0.1,0.9 / 0,0.7,0.3 / 1,0.4,0.6"),
    ("positive", "label,p_yes,p_no / yes,0.9,0.1 / no,0.3,0.7 / yes,0.6,0.4"),
    ("positive", "label,0,1 / 1,0.1,0.9 / 0,0.7,0.3 / 1,0.4,0.6"),
    ("positive", "label,ham,spam / 1,0.1,0.9 / 0,0.7,0.3 / 1,0.4,0.6"),
    ("positive", "label,credit_score,score / 1,640,0.9 / 0,700,0.3 / 1,810,0.6"),
    ("positive", "label,vip,score,model_version / 1,0,0.9,1 / 0,1,0.3,1 / 1,1,0.6,1"),
    ("positive", "label,vip,vip_rate,score / 1,0,0.2,0.9 / 0,1,0.1,0.3 / 1,1,0.1,0.6"),
    ("positive", "1,0.9 / 0,0.3 / 1,0.6"),
    ("positive", "a7,1,0.9 / b8,0,0.3 / c9,1,0.6"),
    ("positive", "label,pred,confidence / 1,1,0.9 / 0,0,0.7 / 1,1,0.6"),
    ("positive", np.array([[1, 0.9], [0, 0.3], [1, 0.6]])),
    ("positive", np.array([[0.1, 0.9], [0.7, 0.3], [0.4, 0.6]]), np.array([1, 0, 1])),
    ("positive", np.array([[0.9], [0.3], [0.6]]), np.array([True, False, True])),
    ("positive", "0 / 0.9 / 0.3 / 0.6", "1 / 0 / 1"),
    ("positive", "score / 0,9 / 0,3 / 0,6", "label / 1 / 0 / 1"),
    ("positive", "id,label / b,0.3 / a,0.9 / c,0.6", "id,label / a,1 / b,0 / c,1"),
    ("positive", "id,label,score / b,0,0.3 / a,1,0.9 / c,1,0.6", "id,label / a,1 / b,0 / c,1"),
    ("positive", "y_true,y_score / 1,0.9 / 0,0.3 / 1,0.6", "label / 1 / 0 / 1"),
    ("positive", "vip,score / 0,0.9 / 1,0.3 / 1,0.6", "vip,label / 0,1 / 1,0 / 1,1"),
    ("is_fraud", "category,is_fraud,score / a,1,0.9 / b,0,0.3 / c,1,0.6"),
    ("fraud", "is_fraud,vip,fraud_prob,fraud_cases / 1,0,0.9,3 / 0,1,0.3,0 / 1,1,0.6,2"),
    ("Urgent", "Urgent,Urgent_score / 1,0.9 / 0,0.3 / 1,0.6"),
    ("Urgent", "true_Urgent,vip,score / 1,1,0.9 / 0,1,0.3 / 1,0,0.6"),
    ("Urgent", "Urgent,score / x,0.9 / ,0.3 / X,0.6"),
    ("spam", "label,score / spam,0.9 / ham,0.3 / Spam,0.6"),
    ("Urgent", "class,score / Urgent,0.9 / Not urgent,0.3 / Urgent,0.6"),
    ("cat", "animal,prob_cat / cat,0.9 / dog,0.3 / cat,0.6"),
    ("malignant", "diagnosis,score / malignant,0.9 / benign,0.3 / malignant,0.6"),
]

A, B = [0.9, 0.3, 0.6], [0.2, 0.1, 0.7]
WIDE = "id,A,B / y,0.3,0.1 / x,0.9,0.2 / z,0.6,0.7"
LONG = "id,label,score / x,A,0.9 / x,B,0.2 / y,B,0.1 / y,A,0.3 / z,A,0.6 / z,B,0.7"
MARKS = "id,A,B / x,1,0 / y,0,0 / z,1,1"
ROWS = " / 1,0,0.9,0.2 / 0,0,0.3,0.1 / 1,1,0.6,0.7"
TWO_LABELS = [
    ("A,B,A_score,B_score" + ROWS,),
    ("A,B,score_A,score_B" + ROWS,),
    ("true_A,true_B,pred_A,pred_B" + ROWS,),
    ("y_true_A,y_true_B,y_prob_A,y_prob_B" + ROWS,),
    ("A (actual),B (actual),a (probability),b (probability)" + ROWS,),
    ("true_A,true_B,A,B" + ROWS,),
    ("A,B,A_score,prob_B" + ROWS,),
    ("A,B,A,B" + ROWS,),
    ("A,B,A.1,B.1" + ROWS,),
    ("Truth,,Score, / A,B,A,B" + ROWS,),
    ("A,B,A_score,B_score" + ROWS, "A,B,A_score,B_score" + ROWS),
    (WIDE, MARKS),
    ("ID,b,a / y,0.1,0.3 / x,0.2,0.9 / z,0.7,0.6", MARKS),
    (np.array([A, B]).T, MARKS),
    ("0,1 / 0.9,0.2 / 0.3,0.1 / 0.6,0.7", MARKS),
    ("A,B / 0.9,0.2 / 0.3,0.1 / 0.6,0.7", np.array([[1, 0], [0, 0], [1, 1]])),
    ('probs / "[0.9, 0.2]" / [0.3 0.1] / "[0.6, 0.7]"', MARKS),
    (LONG, MARKS),
    (LONG, "id,label / x,A / y, / z,B / z,A"),
    (WIDE, "id,label,present / x,A,1 / x,B,0 / y,A,0 / y,B,0 / z,A,1 / z,B,1"),
    ("id,label,truth,score / x,A,1,0.9 / x,B,0,0.2 / y,A,0,0.3 / y,B,0,0.1"
     " / z,A,1,0.6 / z,B,1,0.7",),
    ("labels,A,B / A,0.9,0.2 / ,0.3,0.1 / A;B,0.6,0.7",),
    ("A,B / 0.9,0.2 / 0.3,0.1 / 0.6,0.7", "labels / A /  / A;B"),
    *(
        (WIDE, f'id,tags / x,"{one}" / y,{none} / z,"{both}"')
        for one, none, both in [
            ("A", "", "A; B"),
            ("A", "none", "B,A"),
            ("A", "", "A|B|"),
            ("A", "", "A B"),
            ('[""A""]', "[]", '[""A"", ""B""]'),
            ("['A']", "[]", "['A', 'B']"),
            ("['A']", "[]", "['A' 'B']"),
            ("('A',)", "()", "('A', 'B')"),
            ("{A}", "{}", "{A,B}"),
            ("[1, 0]", '"[0, 0]"', "[1, 1]"),
        ]
    ),
]  # fmt: skip

SCORES = " / 0.7,0.2,0.1 / 0.1,0.3,0.6 / 0.5,0.4,0.1"
MATRIX = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6], [0.5, 0.4, 0.1]])
CLASSES = [
    ("ant,bee,cat" + SCORES, "species / ant / cat / bee"),
    ("p(Ant),p(Bee),p(Cat)" + SCORES, "vip,species / 1,ant / 0,cat / 1,bee"),
    ("prob_0,prob_1,prob_2" + SCORES, "label / ant / cat / bee"),
    ("ant,bee,cat" + SCORES, "label / 0 / 2 / 1"),
    ("ant,bee,cat" + SCORES, "label / 1 / 3 / 2"),
    (MATRIX, np.array(["ant", "cat", "bee"])),
    (MATRIX, np.array([0, 2, 1]), None, "ant / bee / cat"),
    (
        InputFile(
            "m.jsonl",
            b'{"labels": ["ant", "bee", "cat"], "scores": [0.7, 0.2, 0.1]}\n'
            b'{"labels": ["cat", "bee", "ant"], "scores": [0.6, 0.3, 0.1]}\n'
            b'{"labels": ["ant", "bee", "cat"], "scores": [0.5, 0.4, 0.1]}\n',
        ),
        "label / ant / cat / bee",
    ),
]


def read_twice(*tables, **options):
    """Confirming every guess, as the Data page may, changes nothing."""
    study = read(*tables, **options)
    again = read(*tables, choices={guess.key: guess.value for guess in study.guesses})
    assert (truth_of(again), scores_of(again)) == (truth_of(study), scores_of(study))
    return study


@pytest.mark.parametrize("case", ONE_LABEL, ids=lambda case: str(case[1])[:40])
def test_one_label(case):
    label, *tables = case
    study = read_twice(*tables)
    assert truth_of(study) == {label: [1, 0, 1]}
    assert scores_of(study) == {"m": {label: ONE}}


@pytest.mark.parametrize("tables", TWO_LABELS, ids=lambda tables: str(tables[-1])[:50])
def test_two_labels(tables):
    study = read_twice(*tables)
    assert truth_of(study) == {"A": [1, 0, 1], "B": [0, 0, 1]}
    assert scores_of(study) == {"m": {"A": A, "B": B}}
    assert study.meta.columns.empty


@pytest.mark.parametrize("tables", CLASSES, ids=lambda tables: str(tables[1])[:40])
def test_one_true_class(tables):
    study = read_twice(*tables)
    assert truth_of(study) == {"ant": [1, 0, 0], "bee": [0, 0, 1], "cat": [0, 1, 0]}
    assert scores_of(study)["m"] == dict(zip(study.labels, MATRIX.T.tolist(), strict=True))


def test_classes_numbered_from_one_are_not_shifted():
    study = read(MATRIX, np.array([1, 3, 2]))
    assert scores_of(study)["m"] == dict(zip("123", MATRIX.T.tolist(), strict=True))


def test_a_class_that_never_occurs_is_a_label_without_positives():
    for tables in [(MATRIX, np.array([0, 1, 0])), ("a,b,c" + SCORES, "label / a / b / a")]:
        study = read(*tables)
        assert list(truth_of(study).values()) == [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
        assert noted(study, "No item", f" {study.labels[2]}")


@pytest.mark.parametrize(
    ("header", "models"),
    [
        ("label,score_a,score_b,decision", ("score_a", "score_b", "decision")),
        ("label,model_0,model_1,human", ("model_0", "model_1", "human")),
        ("label,bert,xgb,y_pred", ("bert", "xgb", "y_pred")),
        ("label,weight,score,y_pred", ("m", "y_pred")),
        ("label,weight,score,vip", ("m",)),
    ],
)
def test_each_column_of_scores_or_decisions_is_a_model(header, models):
    study = read_twice(header + " / 1,0.9,0.8,1 / 0,0.3,0.4,1 / 1,0.6,0.2,0")
    assert study.models == models
    assert study.is_hard(models[-1]) == (len(models) > 1)


def test_several_models_of_several_labels():
    study = read_twice(
        "A,B,old_A,old_B,new_A,new_B,pred_A,pred_B"
        " / 1,0,0.1,0.2,0.3,0.4,1,1 / 0,1,0.5,0.6,0.7,0.8,0,0"
    )
    assert scores_of(study) == {
        "old": {"A": [0.1, 0.5], "B": [0.2, 0.6]},
        "new": {"A": [0.3, 0.7], "B": [0.4, 0.8]},
        "pred": {"A": [1, 0], "B": [1, 0]},
    }


def test_models_stacked_under_a_model_column():
    study = read_twice("id,model,label,score / a,x,1,0.9 / b,x,0,0.2 / b,y,0,0.4 / a,y,1,0.7")
    assert scores_of(study) == {"x": {"positive": [0.9, 0.2]}, "y": {"positive": [0.7, 0.4]}}


def test_predicted_classes_and_lists_are_hard_models():
    classes = read_twice("actual,predicted / cat,cat / dog,fox / dog, / cat,Dog")
    assert scores_of(classes)["m"] == {
        "cat": [1, 0, None, 0],
        "dog": [0, 0, None, 1],
        "fox": [0, 1, None, 0],
    }
    lists = read_twice("id,labels / x,A|B / y, / z,B", MARKS)
    assert scores_of(lists)["m"] == {"A": [1, 0, 0], "B": [1, 0, 1]}
    numbers = read_twice(np.array([0, 1, 1]), np.array([0, 2, 1]))
    assert scores_of(numbers)["m"] == {"0": [1, 0, 0], "1": [0, 1, 1], "2": [0, 0, 0]}
    assert all(study.is_hard("m") for study in (classes, lists, numbers))


def test_a_predicted_class_beside_a_score_of_one_class():
    study = read_twice("label,score,predicted / spam,0.9,spam / ham,0.2,ham / spam,0.4,ham")
    assert scores_of(study) == {"m": {"spam": [0.9, 0.2, 0.4]}, "predicted": {"spam": [1, 0, 0]}}


def test_a_confidence_in_the_predicted_class():
    study = read_twice("id,label,score / 1,a,0.8 / 2,c,0.6 / 3,a,0.4", "id,label / 1,a / 2,b / 3,c")
    assert scores_of(study)["m"] == {"a": [0.8, 0, 0.4], "b": [0, 0, 0], "c": [0, 0.6, 0]}


def test_two_logits_rank_by_their_difference():
    study = read(np.array([[5.0, 6.5], [9.0, 7.0]]), np.array([1, 0]))
    assert scores_of(study)["m"] == {"positive": [1.5, -2.0]}
    assert noted(study, "1 minus 0")


def test_labels_with_awkward_names_keep_them():
    names = ["NA", "None", "null", "C", "C++", "how", "how_long", "*a, b*", "007", "score", "-1"]
    header = ",".join(f'"{name}"' for name in names)
    rows = [",".join(f"0.{row}{at:02}" for at in range(len(names))) for row in range(len(names))]
    study = read(
        " / ".join([header, *rows]),
        " / ".join(["label", *header.replace('","', '" / "').split(" / ")]),
    )
    assert set(study.labels) == set(names)
    for at, name in enumerate(names):
        assert np.flatnonzero(study.truth[name]).tolist() == [at]
        assert study.scores["m"][name][0] == float(f"0.0{at:02}")


def test_na_that_no_model_knows_is_unknown():
    study = read("label,score / spam,0.9 / NA,0.5 / ham,0.1")
    assert truth_of(study) == {"spam": [1, -1, 0]}


def test_a_model_that_lacks_a_label():
    study = read({"m": WIDE, "n": "id,A / x,0.5 / y,0.4 / z,0.3"}, MARKS)
    assert scores_of(study)["n"] == {"A": [0.5, 0.4, 0.3], "B": [None] * 3}
    assert noted(study, "n has no scores", "B")
    assert study.mean_average_precision("n") == study.value(AP, "n", "A")


def test_labels_on_one_side_only_are_noted():
    study = read("A,B,A_long / 0.9,0.2,0.5 / 0.3,0.1,0.4", "A,B,C / 1,0,1 / 0,1,0")
    assert (study.labels, study.models, list(study.meta)) == (("A", "B"), ("m",), ["C"])
    assert noted(study, "truth lacks", "A_long")
    assert noted(study, "metadata", "C")


@pytest.mark.parametrize(
    ("table", "key", "answer", "label"),
    [
        ("fraud,vip,score / 1,0,0.9 / 0,1,0.3", "truth-column:m", "fraud", "fraud"),
        ("label,target,score / 1,0,0.9 / 0,1,0.3", "truth-column:m", "label", "positive"),
        ("label,score / cat,0.9 / dog,0.3", "positive-label", "cat", "cat"),
        ("label,score / 2,0.9 / 1,0.3", "positive-label", "2", "2"),
        ("label,score,pred / a,0.9,a / b,0.1,b / c,0.2,b", "positive-label", "a", "a"),
        ("label,age,margin / 1,31,9 / 0,45,3", "score-column:m", "margin", "positive"),
    ],
)
def test_an_ambiguity_asks_and_the_answer_settles_it(table, key, answer, label):
    question = refusal(table).question
    assert (question.key, question.value) == (key, None)
    assert answer in question.among
    assert truth_of(read(table, choices={key: answer}))[label][:2] == [1, 0]


def test_choices_overrule_guesses():
    table = "label,vip,score,a,b / 1,0,0.9,3,4 / 0,1,0.3,5,6"
    study = read(table, truth_column="VIP", score_column="a, b")
    assert truth_of(study) == {"vip": [0, 1]}
    assert scores_of(study) == {"a": {"vip": [3, 5]}, "b": {"vip": [4, 6]}}
    error = refusal(table, score_column="nope")
    assert error.question.key == "score-column:m"
    assert "'nope'" in error.cause


@pytest.mark.parametrize(
    ("tables", "where", "keyword"),
    [
        (("label,score / 1,0.9 / 0,high / 1,0.2",), ("m.csv", "row 3, column score"), "'high'"),
        (
            ("label,score / 1,0.9 / 0,0.1 / maybe,0.2 / 1,0.5",),
            ("m.csv", "row 4, column label"),
            "'maybe'",
        ),
        ((WIDE, "id,A,B / x,1,0 / y,0,2 / z,1,1"), ("truth.csv", "row 3, column B"), "'2'"),
        (("label / 1 / 0", "score / 0.9 / 0.2"), ("truth.csv", "row 2, column score"), "swapped"),
        ((MATRIX, MARKS), ("truth.csv", ""), "--truth-column"),
        ((MATRIX, np.array([[1, 0], [0, 0], [1, 1]])), ("m.npy", ""), "3 numbered"),
        (("label,score / 1, / 0,",), ("m.csv", ""), "no scores"),
        (("label,score / ,0.5 / ,0.2",), ("m.csv", ""), "blank"),
        (("label,score",), ("m.csv", ""), "no rows"),
    ],
)
def test_faults_are_named(tables, where, keyword):
    error = refusal(*tables)
    assert (error.file, error.place) == where
    assert keyword in str(error)


def test_scores_for_the_wrong_class_are_pointed_out():
    assert noted(read("label,prob_0 / 1,0.1 / 0,0.8"), "other class")


@pytest.mark.parametrize("name", templates()["Tables"])
def test_templates_load_without_a_warning(name):
    study = read(InputFile(name, templates()["Tables"][name]))
    assert study.ids[0] == "001"
    assert set(study.meta) <= {"text", "received"}
    assert all(0.5 <= study.mean_average_precision(model) <= 1 for model in study.models)
    assert all("lists no label" in note or "as long" in note for note in study.notes)


def test_a_long_table_is_told_from_one_with_repeated_customers():
    rows = " / 1,a,1,0.9 / 1,b,0,0.1 / 2,a,0,0.7 / 2,b,1,0.3"
    assert read("id,diagnosis,actual,score" + rows).labels == ("a", "b")
    purchases = read("customer_id,category,label,score" + rows + " / 3,c,0,0.2 / 3,a,0,0.1")
    assert (purchases.labels, len(purchases.ids)) == (("positive",), 6)


def test_a_comma_inside_a_class_name_does_not_make_a_list():
    table = 'label,bert / "Food, drink","Food, drink" / Other,"Food, drink"'
    assert read(table).labels == ("Food, drink", "Other")
    assert read(table, truth_kind="lists", score_column="bert").labels == ("Food", "Other", "drink")


def test_a_measurement_beside_class_probabilities_is_not_a_class():
    study = read("label,a,b,visibility / a,0.9,0.1,0.5 / b,0.2,0.8,0.7")
    assert (study.labels, list(study.meta)) == (("a", "b"), ["visibility"])


def test_a_column_of_spoilt_scores_is_not_passed_over():
    error = refusal("id,A,B / x,0.9,0.2 pts / y,0.3,0.1 pts / z,0.6,0.7 pts", MARKS)
    assert error.place == "row 2, column B"
    assert "'0.2 pts'" in error.cause


def test_two_unnamed_columns_that_do_not_add_up_are_not_taken_for_two_classes():
    assert refusal(np.array([A, B]).T, "A / 1 / 0 / 1").question.key == "score-column:m"


def test_spellings_of_a_label_in_a_long_table_are_one_label():
    study = read("id,label,truth,score / 1,Spam,1,0.9 / 1,Ad,0,0.1 / 2,SPAM,0,0.2 / 2,Ad,1,0.7")
    assert truth_of(study) == {"Spam": [1, 0], "Ad": [0, 1]}
    assert noted(study, "SPAM as Spam")


def test_the_truth_written_twice_is_not_a_perfect_model():
    study = read("label,A,B,A_score,B_score,pred / A,1,0,0.9,0.1,A / B,0,1,0.6,0.4,A")
    assert study.models == ("m", "pred")
