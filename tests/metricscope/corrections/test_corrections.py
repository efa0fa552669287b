import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import metricscope as ms
from metrics_core.policy import Policy
from metricscope.corrections.files import corrections_table, read_corrections, truth_table
from metricscope.corrections.queue import answered, class_of, classed, queue, unanswered
from metricscope.decide.single_choice import is_offered
from metricscope.errors import InputError
from metricscope.exports import csv_bytes
from metricscope.project.corrections import FLATTERS, corrected
from metricscope.project.settings import Settings
from metricscope.readers.files import InputFile
from tests.support.command import evaluated, run_command
from tests.support.single_choice import classified_study, write_classified

ROWS = 400


def rows():
    """A good model, on a truth of which the first twelve rows are wrong."""
    rng = np.random.default_rng(0)
    real = rng.random((ROWS, 2)) < 0.4
    scores = (0.15 + 0.7 * real + rng.normal(0, 0.04, real.shape)).round(3)
    real[:12, 0] ^= True
    ids = pd.Index([f"{number:04}" for number in range(ROWS)], name="id")
    return (pd.DataFrame(each, ids, ["a", "b"]) for each in (real.astype(int), scores))


@pytest.fixture(scope="module")
def study():
    return ms.load(*rows()).study


def read(text, study):
    return read_corrections((InputFile("fixes.csv", text.encode()),), study)


@pytest.mark.parametrize("command", ["evaluate", "recommend", "audit"])
def test_corrections_give_the_figures_of_an_edited_truth(tmp_path, command):
    truth, scores = rows()
    rng, edited, lines = np.random.default_rng(1), truth.astype("Int8"), []
    for row in rng.choice(ROWS, 40, replace=False):
        label, value = rng.choice(["a", "b"]), [0, 1, None][rng.integers(3)]
        edited.loc[truth.index[row], label] = value
        lines.append((truth.index[row], label, value))
    fixes = pd.DataFrame(lines, columns=["id", "label", "truth"])
    fixes.to_csv(tmp_path / "fixes.csv", index=False)
    for name, table in (("truth", truth), ("edited", edited), ("model", scores)):
        table.to_csv(tmp_path / f"{name}.csv")

    def document(name, *flags):
        files = ("--truth", tmp_path / f"{name}.csv", "--pred", tmp_path / "model.csv")
        return json.loads(run_command(command, *files, *flags, "--json").out)

    before, after = document("truth"), document("truth", "--corrections", tmp_path / "fixes.csv")
    assert after["models"] == document("edited")["models"] != before["models"]
    (warning,) = after["warnings"]
    maps = (f"{each['models']['model']['map']:.4f}" for each in (before, after))
    assert "from {} to {}".format(*maps) in warning
    assert FLATTERS in warning


def test_python_takes_a_frame_and_the_report_says_so():
    fixes = pd.DataFrame({"id": ["0000"], "label": ["a"], "truth": [None]})
    with pytest.warns(ms.InputWarning, match="flatters"):
        data = ms.load(*rows(), corrections=fixes)
    assert ms.evaluate(data).to_frame()["items"].tolist() == [ROWS - 1, ROWS]
    assert ms.report(data).html.count(FLATTERS) == 1


@pytest.mark.parametrize("threshold", [0.5, 0.4321])
def test_a_mask_that_is_left_out_is_as_if_it_were_not_there(tmp_path, threshold):
    rng = np.random.default_rng(0)
    for part in ("truth", "model"):
        (tmp_path / "all" / part).mkdir(parents=True)
    for name in "abcd":
        mask = np.kron(rng.random((6, 6)) < 0.3, np.ones((4, 4), bool))
        Image.fromarray(mask).save(tmp_path / "all" / "truth" / f"{name}.png")
        np.save(tmp_path / "all" / "model" / name, 0.4 * mask + 0.6 * rng.random(mask.shape))
    shutil.copytree(tmp_path / "all", tmp_path / "fewer", ignore=shutil.ignore_patterns("b.*"))
    (tmp_path / "fixes.csv").write_text("id,label,truth\nb,,leave out\nc,,keep\n")

    def figures(folder, *flags):
        files = ("--truth", tmp_path / folder / "truth", "--pred", tmp_path / folder / "model")
        return evaluated(*files, "--threshold", threshold, *flags)["models"]["model"]

    assert figures("all", "--corrections", tmp_path / "fixes.csv") == figures("fewer")
    (tmp_path / "fixes.csv").write_text("id,truth\n" + "".join(f"{n},unknown\n" for n in "abcd"))
    assert figures("all", "--corrections", tmp_path / "fixes.csv") == figures("all")


def test_so_is_an_image_of_detections(data):
    truth = json.loads((data / "coco100" / "instances_val2014_100.json").read_text())
    found = json.loads(
        (data / "coco100" / "instances_val2014_fakebbox100_results.json").read_text()
    )
    whole = ms.load(truth, found)
    gone = {image["id"]: image["file_name"] for image in truth["images"][:30]}
    names = [name.removesuffix(".jpg") for name in gone.values()]
    with pytest.warns(ms.InputWarning, match="Left out: 30 images"):
        ours = ms.evaluate(whole, corrections=pd.DataFrame({"id": names, "truth": "leave out"}))
    truth["images"] = truth["images"][30:]
    truth["annotations"] = [each for each in truth["annotations"] if each["image_id"] not in gone]
    theirs = ms.evaluate(truth, [each for each in found if each["image_id"] not in gone])
    pd.testing.assert_frame_equal(ours.to_frame(), theirs.to_frame())
    assert ours.to_dict()["models"]["model"]["coco"] == theirs.to_dict()["models"]["model"]["coco"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("9999,a,1", "row 2, column id: '9999' is the id of no row"),
        ("0001,c,1", "'c' is not a label"),
        ("0001,a,perhaps", "'perhaps' is not a truth"),
        ("0001,a,1\n1,a,0", "row 3, column id: '1' is corrected twice"),
    ],
)
def test_a_fault_is_placed(study, lines, words):
    with pytest.raises(InputError, match=words):
        read(f"id,label,truth\n{lines}\n", study)


def test_a_repeated_id_must_say_which_row():
    table = pd.DataFrame({"id": list("xxyz"), "label": [1, 0, 1, 0], "score": [0.9, 0.8, 0.7, 0.1]})
    repeating = ms.load(table).study
    with pytest.raises(InputError, match="x #1, x #2"):
        read("id,truth\nx,1\n", repeating)
    fixed = corrected(repeating, read("id,truth\nx #2,1\n", repeating))
    assert fixed.counts(fixed.models[0], fixed.labels[0], Policy()).tp == 3


def test_both_exports_load_again(study, tmp_path):
    made = read("id,label,truth\n0001,a,unknown\n0002,b,yes\n0003,b,no\n", study)
    fixed = corrected(study, made)
    exported = InputFile("fixes.csv", csv_bytes(corrections_table(fixed, made)))
    assert read_corrections((exported,), study) == made
    (tmp_path / "truth.csv").write_bytes(csv_bytes(truth_table(fixed)))
    again = ms.load(tmp_path / "truth.csv", list(rows())[1]).study
    assert all(np.array_equal(again.truth[label], fixed.truth[label]) for label in "ab")


def test_they_are_never_made_on_another_truth(study):
    truth, scores = rows()
    other = ms.load(truth.assign(a=truth.a.to_numpy()[::-1]), scores, label_map="as-read").study
    fixed = corrected(other, read("id,label,truth\n0001,a,unknown\n0001,b,unknown\n", study))
    assert [fixed.truth_of(1, label) is None for label in "ab"] == [False, True]
    assert "another truth: 1 correction" in fixed.warnings[-1]


def test_the_queue_holds_every_suspect_and_some_rows_that_the_model_agrees_with(study):
    questions = queue(study, "model", None, Settings())
    assert {each.item for each in questions if not each.random} == set(range(12))
    drawn = [each for each in questions if each.random]
    assert len(drawn) == 5
    assert questions[-5:] != drawn
    for each in drawn:
        flagged = study.scores["model"][each.label][each.item] >= 0.5
        assert flagged == study.truth_of(each.item, each.label)

    made = answered(study, drawn[0], None) | answered(study, questions[0], None)
    fixed = corrected(study, made)
    assert queue(fixed, "model", None, Settings()) == questions
    assert len(unanswered(fixed, questions, made)) == len(questions) - len(made)
    assert "Of 1 random row that it agrees with, 1 had to be changed" in fixed.warnings[-1]


def test_a_row_keeps_exactly_one_class(tmp_path):
    classes = classified_study(write_classified(tmp_path))
    question = queue(classes, "model", None, Settings())[0]
    for chosen in (*classes.labels, None):
        fixed = corrected(classes, classed(classes, question, chosen))
        assert class_of(fixed, question.item) == chosen
        assert is_offered(fixed)
    other = next(name for name in classes.labels if name != class_of(classes, 0))
    doubled = corrected(classes, read(f"id,label,truth\n0,{other},1\n", classes))
    assert "no longer have exactly one class" in doubled.warnings[-1]
