"""Files as other tools write them, and flags as people type them."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from metrics_core.policy import Policy
from metricscope.errors import InputError
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from tests.support.command import evaluated
from tests.support.mask_files import disc, file, guessed, noted, patches, pixels_at, study_of
from tests.support.tables import read, refusal, scores_of, truth_of

SCORES = {"m": {"positive": [0.9, 0.3, 0.6]}}
BOX = "0 0.2 0.2 0.2 0.2"


@pytest.mark.parametrize("names", ["False,True", "p0,p1", "class0,class1"])
def test_of_two_probabilities_the_positive_one_is_the_score(names):
    assert scores_of(read(f"label,{names} / 1,0.1,0.9 / 0,0.7,0.3 / 1,0.4,0.6")) == SCORES


@pytest.mark.parametrize("pred", ["0 / 0.9 / 0.3 / 0.6", "0,1 / 0.1,0.9 / 0.7,0.3 / 0.4,0.6"])
def test_the_0_that_pandas_puts_over_labels_is_not_one_of_them(pred):
    study = read(pred, pd.Series([1, 0, 1]).to_csv(index=False))
    assert truth_of(study) == {"positive": [1, 0, 1]}
    assert scores_of(study) == SCORES


def test_nor_is_its_0_and_1_over_two_labels():
    study = read("0,1 / 0.9,0.2 / 0.1,0.8", pd.DataFrame([[1, 0], [0, 1]]).to_csv(index=False))
    assert truth_of(study) == {"0": [1, 0], "1": [0, 1]}


@pytest.mark.parametrize("pred", ["0.9 / 0.3 / 0.6", "score / 0.9 / 0.3 / 0.6"])
def test_a_missing_row_is_not_mistaken_for_that_0(pred):
    assert "has 3 rows" in refusal(pred, "0 / 1 / 0 / 1").cause


@pytest.mark.parametrize("index", [True, False])
def test_json_that_pandas_split(index):
    frame = pd.DataFrame({"label": [1, 0, 1], "score": [0.9, 0.3, 0.6]})
    assert scores_of(read(file("m.json", frame.to_json(orient="split", index=index)))) == SCORES


def test_tables_of_boxes_are_not_scored_as_labels_unless_asked():
    truth = "id,label,xmin,ymin,xmax,ymax / a,1,0,0,9,9 / b,0,0,0,9,9"
    pred = "id,score,xmin,ymin,xmax,ymax / a,0.9,50,50,60,60 / b,0.1,0,0,9,9"
    error = refusal(pred, truth)
    assert error.question.key == "kind"
    assert "boxes" in error.cause
    assert scores_of(read(pred, truth, kind="labels")) == {"m": {"positive": [0.9, 0.1]}}


@pytest.mark.parametrize(
    ("option", "word", "kind"),
    [
        ("pred-kind", "probability", "scores"),
        ("pred-kind", "Probability map", "scores"),
        ("truth-kind", "instance-ids", "instances"),
        ("truth-kind", "semantic", "classes"),
    ],
)
def test_other_words_for_a_kind(option, word, kind):
    study = study_of([[[0, 1, 1]]], [[[0, 1, 1]]], {option: word})
    assert guessed(study, "pred-kind:m" if option == "pred-kind" else option) == kind


def test_an_array_of_instances_is_a_mask():
    ids = (file("a.npy", np.array([[3, 0], [0, 40]])),)
    assert load_study(Inputs({"m": ids}, ids, choices={"truth-kind": "instances"})).kind == "masks"


def test_a_word_that_could_mean_two_kinds_is_refused():
    with pytest.raises(InputError, match=r"'ids'.*--truth-kind"):
        study_of([[[0, 1, 1]]], [[[0, 1, 1]]], {"truth-kind": "ids"})


def test_a_lone_mask_of_a_few_values_says_that_they_were_read_as_objects():
    mask = [[0, 1, 1, 2, 2]]
    assert noted(study_of([mask], [mask]), "values", "classes")
    assert not noted(study_of([mask], [mask], {"truth-kind": "instances"}), "values", "classes")


def test_photos_among_the_masks_are_photos():
    mask, photo = disc(), np.random.default_rng(0).integers(0, 256, (64, 64, 3))
    study = study_of([file("a_mask.png", mask), file("a.jpg", photo)], [mask])
    assert pixels_at(study) == (mask.sum(), 0, 0, (~mask).sum())
    assert noted(study, "for photos", "a.jpg")


def test_jpeg_masks_of_other_images_stay_masks():
    mask = disc() * 255
    assert len(study_of([file("a.png", mask), file("b.jpg", mask)], [mask, mask]).ids) == 2


def test_a_voc_export_is_read_by_class_and_not_twice():
    export = [
        file("SegmentationClass/a.png", patches(0)),
        file("SegmentationObject/a.png", patches(1, classes=9)),
    ]
    study = study_of(export, export)
    assert (len(study.ids), set(study.labels)) == (1, {"0", "1", "2"})
    assert noted(study, "SegmentationObject")


def test_lone_yolo_files_pair_if_their_names_are_only_roles():
    def load(truth, pred):
        return load_study(Inputs({"m": (file(pred, f"{BOX} 0.9"),)}, (file(truth, BOX),)))

    assert load("gt.txt", "pred.txt").counts("m", "0", Policy(0.5)).tp == 1
    with pytest.raises(InputError, match="none of its images"):
        load("a.txt", "b.txt")


def test_a_names_file_found_beside_the_labels_is_in_the_digests(tmp_path):
    for folder, line in (("truth", BOX), ("pred", f"{BOX} 0.9")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(line)
    (tmp_path / "data.yaml").write_bytes(b"names: [cat]")
    document = evaluated("--truth", tmp_path / "truth", "--pred", tmp_path / "pred")
    assert document["digests"]["names"] == hashlib.sha256(b"names: [cat]").hexdigest()
