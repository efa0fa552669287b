import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from metricscope.cli import COMMANDS, output
from metricscope.progress import progress
from tests.support.command import evaluated, run_command

TABLES = ("--truth", "truth.csv", "--pred", "model.csv")
MASKS = ("--truth", "truth", "--pred", "model")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("truth.csv").write_text("id,Urgent,a=b\n1,1,0\n2,1,0\n3,0,0\n4,0,0\n")
    Path("model.csv").write_text("id,Urgent,a=b\n1,0.9,0.1\n2,0.3,0.1\n3,0.5,0.7\n4,0.1,0.1\n")
    for folder, strip in (("truth", [255, 255, 0, 0, 255, 0]), ("model", [255, 0, 255, 0, 0, 0])):
        Path(folder).mkdir()
        Image.fromarray(np.array([strip] * 2, np.uint8)).save(f"{folder}/one.png")


def labels(*words):
    return evaluated(*words)["models"]["model"]["labels"]


def picked(figures, names):
    return [figures[name] for name in names.split()]


def test_the_document_has_the_counts_and_null_for_the_undefined():
    document = evaluated(*TABLES)
    assert picked(document, "format kind items") == [1, "labels", 4]
    model = document["models"]["model"]
    assert picked(model["labels"]["Urgent"], "threshold tp fp fn tn cost") == [0.5, 1, 1, 1, 1, 2]
    assert picked(model["labels"]["a=b"], "ap recall cost") == [None, None, 1]
    assert picked(model, "map miou cost") == [pytest.approx(5 / 6), None, 3]
    assert any("mAP" in note and "a=b" in note for note in document["notes"])


def test_a_named_label_wins_over_a_value_for_all_in_either_order():
    for flags in (["a=b=0.8", "0.3"], ["0.3", "a=b=0.8"]):
        figures = labels(*TABLES, *(f"--threshold={flag}" for flag in flags))
        assert picked(figures["Urgent"], "threshold tp") == [0.3, 2]
        assert picked(figures["a=b"], "threshold fp precision") == [0.8, 0, None]


def test_costs_are_scaled_to_the_volume():
    figures = labels(*TABLES, "--cost-fp", "0.2", "--cost-fn", "Urgent=5", "--volume", "1000")
    assert [each["cost"] for each in figures.values()] == pytest.approx([1300, 50])


def test_the_trivial_thresholds_are_actions():
    figures = labels(*TABLES, "--threshold", "Urgent=inf", "--threshold=-inf")
    assert picked(figures["Urgent"], "threshold action tp") == [None, "flag_nothing", 0]
    assert picked(figures["a=b"], "threshold action fp") == [None, "flag_everything", 4]


def test_masks_count_pixels_and_price_the_chosen_unit():
    figures = labels(*MASKS)["foreground"]
    assert picked(figures, "tp fp fn tn iou cost") == [2, 2, 4, 4, 0.25, 2]
    assert picked(figures["objects"], "true predicted found missed spurious") == [2, 2, 1, 1, 1]
    assert labels(*MASKS, "--unit", "pixels")["foreground"]["cost"] == 6
    assert labels(*MASKS, "--min-area", "3")["foreground"]["objects"]["predicted"] == 0


def test_the_tables_hold_the_same_figures():
    rows = run_command("evaluate", *TABLES, "--currency", "£").out.splitlines()
    urgent = next(row for row in rows if row.startswith("Urgent"))
    assert (
        " ".join(urgent.split()) == "Urgent 0.5 1 1 1 1 50.0% 50.0% 0.500 50.0% 0.833 50.0% £2.00"
    )
    assert "model: mAP 0.833, cost £3.00" in rows
    assert "mIoU 0.250" in run_command("evaluate", *MASKS).out


def test_equals_signs_in_paths_and_columns_are_not_mistaken_for_names():
    Path("lr=0.1.csv").write_text("y,p=1,other\n1,0.9,0.1\n0,0.1,0.9\n")
    models = evaluated(
        *("--pred", "lr=0.1.csv", "--pred", "second=lr=0.1.csv", "--truth-column", "y"),
        *("--score-column", "p=1", "--score-column", "second=other"),
    )["models"]
    assert {name: model["map"] for name, model in models.items()} == {"lr=0.1": 1, "second": 0.5}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--truth", "absent.csv"], "absent.csv"),
        (["--truth", ""], "empty"),
        (["--pred", "model"], "'model'"),
        (["--threshold", "nan"], "'nan'"),
        (["--threshold", "Urgnet=0.5"], "'Urgnet'"),
        (["--threshold", "Urgnet=0.5"], "Urgent, a=b"),
        (["--cost-fp", "-1"], "--cost-fp"),
        (["--volume", "0"], "--volume"),
        (["--require", "recall"], "not a bound"),
        (["--decision", "truth.csv"], "truth.csv"),
        (["--thresh", "0.5"], "--thresh"),
    ],
)
def test_bad_input_exits_2_with_one_line(words, message):
    finished = run_command("evaluate", *TABLES, *words, "--json")
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err


def test_a_failed_bound_exits_1_and_still_prints_the_document():
    assert run_command("evaluate", *TABLES, "--require", "Urgent:recall>=0.5").code == 0
    finished = run_command("evaluate", *TABLES, "--require", "Urgent:recall>=0.95", "--json")
    assert finished.code == 1
    (bound,) = json.loads(finished.out)["requirements"]
    assert picked(bound, "label value passed") == ["Urgent", 0.5, False]
    assert bound["message"] in finished.err


def test_a_decision_is_applied_and_flags_overrule_it():
    costs = ("--cost-fn", "Urgent=5", "--volume", "40")
    assert run_command("recommend", *TABLES, *costs, "--out", "decision.json").code == 0
    decision = json.loads(Path("decision.json").read_text())
    decision["models"]["model"]["Urgent"] |= {"action": "threshold", "threshold": 0.7}
    Path("decision.json").write_text(json.dumps(decision))
    words = (*TABLES, "--decision", "decision.json")
    assert picked(labels(*words)["Urgent"], "threshold fp fn cost") == [0.7, 0, 1, 50]
    changed = labels(*words, "--threshold", "0.5", "--cost-fp", "2")
    assert picked(changed["Urgent"], "threshold fp fn cost") == [0.5, 1, 1, 70]


def test_a_decision_brings_its_reading_options():
    assert run_command("recommend", *MASKS, "--min-area", "3", "--out", "decision.json").code == 0
    words = (*MASKS, "--decision", "decision.json", "--threshold", "0.5")
    assert labels(*words)["foreground"]["objects"]["predicted"] == 0
    assert labels(*words, "--min-area", "1")["foreground"]["objects"]["predicted"] == 2


def test_a_fault_of_our_own_is_neither_a_traceback_nor_a_failed_bound(monkeypatch):
    monkeypatch.delenv("METRICSCOPE_DEBUG", raising=False)
    monkeypatch.setattr("metricscope.project.project.load_study", lambda *_: 1 / 0)
    finished = run_command("evaluate", *TABLES)
    assert (finished.code, finished.err.count("\n")) == (3, 1)
    assert "ZeroDivisionError" in finished.err


def test_an_unknown_command_lists_the_real_ones():
    finished = run_command("evalute")
    assert finished.code == 2
    assert ", ".join(COMMANDS) in finished.err


def test_evaluating_never_imports_streamlit():
    script = (
        "import sys; from metricscope.cli import main;"
        "assert main() == 0; assert 'streamlit' not in sys.modules"
    )
    command = [sys.executable, "-c", script, "evaluate", *TABLES, "--json"]
    assert json.loads(subprocess.check_output(command))["items"] == 4


def test_users_text_cannot_steer_the_terminal_or_misalign_a_table(capsys):
    output.print_table(["Label", "N"], [["\x1b[2J\n", 1], ["緊急", 22]])
    assert capsys.readouterr().out.splitlines()[2:] == ["\\x1b[2J\\n   1", "緊急       22"]


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_the_time_left_on_a_terminal_only(monkeypatch, terminal):
    clock = iter(range(1000))
    monkeypatch.setattr("tqdm.std.time", lambda: next(clock))
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    screen.isatty = lambda: terminal
    with output.terminal_progress():
        for done in range(4):
            progress("Sweeping", done, 4)
    assert bool(screen.getvalue()) == terminal
    assert bool(re.search(r"Sweeping  75%.*3/4, 00:0\d left", screen.getvalue())) == terminal
