import numpy as np
import pandas as pd

from metricscope.readers.files import InputFile
from tests.support.tables import noted, read, refusal, scores_of, truth_of

TRUTH = "id,label / a,1 / b,0 / c,1"


def scores(study):
    return scores_of(study)["m"]["positive"]


def test_unmatched_ids_are_listed_and_nothing_shifts():
    study = read("id,score / c,0.6 / d,0.1 / a,0.9", TRUTH)
    assert scores(study) == [0.9, None, 0.6]
    assert noted(study, "no row", ": b.")
    assert noted(study, "truth lacks", ": d.")
    assert not noted(study, "missing score")


def test_an_absent_row_is_not_a_prediction_of_no_labels():
    study = read("id,labels / a,A;B / c,", "id,labels / a,A / b,B / c,B")
    assert scores_of(study)["m"]["B"] == [1, None, 0]


def test_ids_are_text():
    study = read("id,score / 7,0.1 / 007,0.9 / NA,0.5", "id,label / 007,1 / NA,1 / 7,0")
    assert (study.ids.tolist(), scores(study)) == (["007", "NA", "7"], [0.9, 0.5, 0.1])


def test_zeros_stripped_from_one_file():
    study = read("id,score / 120,0.2 / 8.0,0.1 / 7,0.9", "id,label / 007,1 / 008,0 / 120,0")
    assert (study.ids.tolist(), scores(study)) == (["007", "008", "120"], [0.9, 0.1, 0.2])
    assert noted(study, "2 ids matched", "7 for 007")


def test_a_stripped_id_that_could_be_either_of_two_is_not_matched():
    study = read("id,score / 7,0.9 / 8,0.5", "id,label / 007,1 / 07,0 / 8,1")
    assert scores(study) == [None, None, 0.5]


def test_duplicates_count_once_if_they_agree_and_not_at_all_if_not():
    study = read("id,score / a,0.9 / b,0.1 / a,0.9 / b,0.2 / c,0.6", TRUTH + " / c,1")
    assert scores(study) == [0.9, None, 0.6]
    assert noted(study, "m.csv", "duplicate", "identical", ": a.")
    assert noted(study, "m.csv", "duplicate", "disagree", ": b.")
    assert noted(study, "truth.csv", "duplicate", ": c.")


def test_duplicates_in_a_single_table_all_count():
    study = read("id,label,score / a,1,0.9 / a,0,0.2 / b,0,0.1")
    assert scores(study) == [0.9, 0.2, 0.1]
    assert noted(study, "1 duplicate id", ": a.")


def test_a_repeated_customer_id_stays_as_metadata():
    study = read("customer_id,label,score / 1,1,0.9 / 1,0,0.2 / 2,0,0.1")
    assert study.meta["customer_id"].tolist() == ["1", "1", "2"]


def test_rows_without_an_id_are_not_joined_to_each_other():
    study = read("id,score / ,0.5 / a,0.9", "id,label / a,1 / ,0")
    assert scores(study) == [0.9, None]
    assert noted(study, "m.csv", "1 row", "no id")


def test_ids_under_other_names_are_found():
    for ours, theirs in [("case", "case"), ("email_id", "ID"), ("ref", "ticket"), ("text", "text")]:
        study = read(f"{theirs},score / 12,0.2 / 11,0.9", f"{ours},label / 11,1 / 12,0")
        assert scores(study) == [0.9, 0.2]


def test_a_fresh_pandas_index_is_not_an_id():
    truth = ",label / 2,1 / 40,0 / 0,1"
    assert scores(read(",score / 0,0.9 / 1,0.2 / 2,0.6", truth)) == [0.9, 0.2, 0.6]
    assert scores(read(",score / 0,0.6 / 2,0.9 / 40,0.2", truth)) == [0.9, 0.2, 0.6]


def test_a_shuffled_index_beside_a_fresh_one_asks():
    tables = ",score / 0,0.9 / 1,0.2 / 2,0.6", ",label / 2,1 / 0,0 / 1,1"
    assert refusal(*tables).question.key == "id-column:m"
    assert scores(read(*tables, id_column="(none)")) == [0.9, 0.2, 0.6]
    assert scores(read(*tables, id_column="(index)")) == [0.6, 0.9, 0.2]


def test_tables_that_cannot_be_joined():
    short = refusal(np.array([0.1, 0.2]), TRUTH)
    assert short.file == "m.npy"
    assert all(part in short.cause for part in ("2 rows", "truth.csv", "3"))
    strangers = refusal("id,score / x,0.1 / y,0.2 / z,0.3", TRUTH)
    assert (strangers.file, strangers.place) == ("m.csv", "column id")
    assert "x, y, z" in strangers.cause


def test_a_second_copy_of_the_truth_exposes_rows_out_of_order():
    models = {"m": "label,score / 1,0.9 / 0,0.2", "n": "label,score / 0,0.3 / 1,0.8"}
    error = refusal(models)
    assert (error.file, error.place) == ("n.csv", "row 2")
    assert "order" in error.fix


def test_a_blank_line_in_a_single_column_is_a_blank_cell():
    study = read("score / 0.9 / 0.5 /  / 0.1", "label / 1 /  / 1 / 0")
    assert (truth_of(study)["positive"], scores(study)) == ([1, -1, 1, 0], [0.9, 0.5, None, 0.1])


def test_metadata_joins_by_id_or_by_a_shared_column():
    table = "id,patient_id,label,score / a,p1,1,0.9 / b,p2,0,0.2 / c,p1,0,0.1"
    assert read(table, meta="id,age / c,3 / a,1 / b,2").meta["age"].tolist() == [1, 2, 3]
    study = read(table, meta="patient_id,age / p2,70 / p1,30")
    assert (study.ids.tolist(), study.meta["age"].tolist()) == (["a", "b", "c"], [30, 70, 30])


def test_parts_of_one_table():
    parts = (
        InputFile("1.csv", b"id,score\nc,0.6\n"),
        InputFile("2.csv", b"score,id\n0.9,a\n0.2,b\n"),
        InputFile("LICENSE", b"Free to use"),
    )
    assert scores(read(parts, TRUTH)) == [0.9, 0.2, 0.6]
    other = InputFile("3.csv", b"id,label\na,1\n")
    assert "other columns" in str(refusal((*parts, other), TRUTH))


def test_missing_scores_are_counted_and_listed():
    table = "id,label,score / a,1,0.9 / b,1, / c,0,#N/A / d,0,0.1"
    study = read(table)
    assert scores(study) == [0.9, None, None, 0.1]
    assert noted(study, "2 missing scores", "b, c")
    assert scores(read(table, missing_scores="rank lowest")) == [0.9, 0, 0, 0.1]


def test_infinite_scores_keep_their_rank_unless_the_rest_are_probabilities():
    study = read("label,score / 1,inf / 1,2.5 / 0,-3 / 0,-Infinity")
    assert scores(study) == [3.5, 2.5, -3, -4]
    assert noted(study, "2 infinite scores")
    assert scores(read("label,score / 1,inf / 1,0.5 / 0,0.1")) == [None, 0.5, 0.1]


def test_ids_that_pandas_keeps_as_a_range_in_parquet():
    frame = pd.DataFrame({"score": [0.1, 0.9]}, index=pd.RangeIndex(5, 7, name="id"))
    study = read(InputFile("m.parquet", frame.to_parquet()), "id,label / 6,1 / 5,0")
    assert scores(study) == [0.9, 0.1]
