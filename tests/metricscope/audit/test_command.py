import json

import pytest

from metricscope.examples import EXAMPLES
from tests.support.command import run_command


def audited(*words):
    finished = run_command("audit", *words, "--json")
    assert finished.code == 0, finished.err
    return json.loads(finished.out)["models"]


def flagged(model):
    return [each for each in model["findings"] if each["status"] == "flagged"]


@pytest.fixture
def weekday(tmp_path):
    example = EXAMPLES["weekday"].build()
    (scores,), (live,) = example.inputs.predictions.values(), example.live.values()
    words = []
    for flag, (file,) in {
        "--truth": example.inputs.truth,
        "--pred": scores,
        "--live": live,
    }.items():
        (tmp_path / file.name).write_bytes(file.read())
        words += [flag, tmp_path / file.name]
    return words


def test_json_adds_the_rating_and_findings_to_the_figures(weekday):
    (model,) = audited(*weekday).values()
    assert model["map"] > 0.98
    assert model["rating"]["band"] == "Poor"
    assert model["rating"]["factors"]["balance"]["score"] < 10
    assert {each["check"] for each in flagged(model)} == {"shortcut", "drift"}
    assert {"check", "status", "label", "column", "level", "message"} <= set(model["findings"][0])


def test_the_table_ends_with_next_steps(weekday):
    steps = run_command("audit", *weekday).out.partition("Next steps")[2]
    (model,) = audited(*weekday).values()
    assert "Monday" in model["next_steps"][0]
    assert all(step in steps for step in model["next_steps"])


def test_the_floor_is_applied_and_must_be_a_share(weekday):
    (model,) = audited(*weekday, "--floor", 0.999).values()
    assert "floor" in {each["check"] for each in flagged(model)}
    refused = run_command("audit", *weekday, "--floor", 80)
    assert refused.code == 2
    assert "--floor" in refused.err


def test_ecg_diagnoses_follow_age_which_is_no_fault(data):
    folder = data / "ecg"
    files = {"--truth": "truth.csv", "--pred": "model_1.npy", "--meta": "attributes.csv"}
    (model,) = audited(*(f"{flag}={folder / name}" for flag, name in files.items())).values()
    assert flagged(model) == []
    assert ("shortcut", "age") in {(each["check"], each["column"]) for each in model["findings"]}


def test_banking_is_weaker_on_long_messages(data):
    folder = data / "banking"
    (model,) = audited("--truth", folder / "truth.csv", "--pred", folder / "words.csv").values()
    assert [each["column"] for each in flagged(model)] == ["text length"]


def test_nuclei_are_sliced_by_their_photos_and_objects(data):
    folders = {"--truth": "truth", "--pred": "outlines", "--images": "images"}
    words = (f"{flag}={data / 'nuclei' / name}" for flag, name in folders.items())
    columns = {each["column"] for each in flagged(audited(*words)["outlines"])}
    assert "object size" in columns
    assert columns & {"brightness", "contrast"}


def test_detections_are_rated_on_their_f1_at_the_threshold(data):
    truth, found = (data / "voc100" / f"{name}_coco.json" for name in ("truth", "detections"))
    (model,) = audited("--truth", truth, "--pred", found, "--threshold", 0.7).values()
    f1 = [each["f1"] for each in model["labels"].values()]
    assert model["rating"]["factors"]["all_labels"]["score"] == round(100 * sum(f1) / len(f1))


def test_the_rating_follows_the_thresholds_and_says_when_they_hold_it_down(data, tmp_path):
    files = ("--truth", data / "ecg/truth.csv", "--pred", f"m={data / 'ecg/model_1.npy'}")
    everything, half = (audited(*files, f"--threshold={at}")["m"]["rating"] for at in ("-inf", 0.5))
    assert (everything["band"], everything["factors"]["all_labels"]["score"]) == ("Poor", 0)
    assert "1dAVb" in half["factors"]["weakest_labels"]["evidence"]
    assert all("thresholds, not the model" in each["limit"] for each in (everything, half))
    run_command("recommend", *files, "--out", tmp_path / "decision.json")
    tuned = audited(*files, "--decision", tmp_path / "decision.json")["m"]["rating"]
    assert tuned["band"] == "Good"
    assert "thresholds" not in (tuned["limit"] or "")
