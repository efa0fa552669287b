"""On the real data, each function gives its command's JSON, from paths and from memory."""

import json

import numpy as np
import pytest
from PIL import Image
from pyarrow import csv

import metricscope as ms
from tests.support.command import run_command

pytestmark = pytest.mark.filterwarnings("ignore::metricscope.InputWarning")
# The folder, the files by keyword, and the models' files.
SETS = {
    "ecg": ({"truth": "truth.csv", "meta": "attributes.csv"}, ["model_1.npy", "model_2.npy"]),
    "banking": ({"truth": "truth.csv"}, ["words.csv"]),
    "nuclei": ({"truth": "truth"}, ["outlines"]),
    "voc100": ({"truth": "truth_coco.json"}, ["detections_coco.json"]),
    "coco100": (
        {"truth": "instances_val2014_100.json"},
        ["instances_val2014_fakesegm100_results.json"],
    ),
}
FLAGS = ["--cost-fn", 5, "--cost-fp", 0.2, "--volume", 1000]
KEYWORDS = {"cost_fn": 5, "cost_fp": 0.2, "volume": 1000}


def in_memory(path):
    if path.is_dir():
        return {file.stem: np.asarray(Image.open(file)) for file in path.iterdir()}
    if path.suffix == ".csv":
        # Arrow reads each number as its nearest float, as the commands do.
        options = csv.ConvertOptions(column_types={"id": "string"}, strings_can_be_null=True)
        return csv.read_csv(path, convert_options=options).to_pandas()
    return np.load(path) if path.suffix == ".npy" else json.loads(path.read_text())


def without(document, *keys):
    return {key: value for key, value in document.items() if key not in keys}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("recommend", name) for name in SETS if name != "coco100"),
        *(("evaluate", name) for name in ("ecg", "coco100")),
        *(("audit", name) for name in ("ecg", "voc100")),
    ],
)
def test_a_function_gives_its_commands_json(data, command, name):
    """`recommend` and `audit` hold all that `evaluate` gives."""
    roles, models = SETS[name]
    paths = {role: data / name / file for role, file in roles.items()}
    preds = {f"m{number}": data / name / file for number, file in enumerate(models)}
    words = [word for role, path in paths.items() for word in (f"--{role}", path)]
    words += [word for model, path in preds.items() for word in ("--pred", f"{model}={path}")]
    printed = json.loads(run_command(command, *words, *FLAGS, "--json").out)
    function = getattr(ms, command)

    from_paths = function(pred=preds, **paths, **KEYWORDS).to_dict()
    assert without(from_paths, "notes", "warnings") == without(printed, "notes", "warnings")
    assert len(from_paths["notes"]) == len(printed["notes"])

    held = {role: in_memory(path) for role, path in paths.items()}
    held["pred"] = {model: in_memory(path) for model, path in preds.items()}
    from_memory = function(**held, **KEYWORDS).to_dict()
    aside = ("digests", "notes", "warnings", "read_as")
    assert without(from_memory, *aside) == without(printed, *aside)
    assert len(from_memory["warnings"]) == len(printed["warnings"])


def test_check_gives_its_commands_json(data, tmp_path):
    truth, words = (data / "banking" / name for name in ("truth.csv", "words.csv"))
    decision, sheet = tmp_path / "decision.json", tmp_path / "sample.csv"
    # Made on other rows, as a decision is. Each label costs a check, so there are few.
    earlier = in_memory(words).iloc[:1500, :4].assign(pin=in_memory(words)["pin"])
    ms.recommend(truth, earlier, out=decision, **KEYWORDS)
    given = ("--decision", decision, "--pred", words)
    assert run_command("sample", *given, "--size", 300, "--label", "pin", "--out", sheet).code == 0
    drawn, labels = in_memory(sheet), in_memory(truth).set_index("id")["labels"].fillna("")
    drawn["pin"] = [int("pin" in cell.split(";")) for cell in labels[drawn["id"].str.lstrip("'")]]
    drawn.to_csv(sheet, index=False)
    for path in (truth, sheet):
        printed = json.loads(run_command("check", *given, "--truth", path, "--json").out)
        for values in ((path, words), (in_memory(path), in_memory(words))):
            result = ms.check(*values, decision=decision).to_dict()
            assert without(result, "notes") == without(printed, "notes")
