import json
import os
import shutil
import signal
from pathlib import Path

import psutil
import pytest

from metricscope.cli.output import printable
from tests.support.command import run_command
from tests.support.server import dashboard

ROWS = "label,score\n" + "1,0.9\n0,0.2\n1,0.4\n0,0.6\n" * 5
BOX = "0 0.5 0.5 0.2 0.2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("set", "true", "found", "temporary"):
        Path(name).mkdir()
    for name in ("mine.csv", "live.csv", "set/part.csv"):
        Path(name).write_text(ROWS)
    Path("true/a.txt").write_text(BOX)
    Path("found/a.txt").write_text(f"{BOX} 0.9")
    Path("classes.txt").write_text("lemon")
    Path("link.csv").symlink_to("mine.csv")
    os.link("mine.csv", "twin.csv")
    shutil.make_archive("set", "zip", "set")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "words",
    [
        "recommend --pred mine.csv --out mine.csv",
        "recommend --pred m=mine.csv --out set/../link.csv",
        "recommend --pred mine.csv --out twin.csv",
        "recommend --pred set --out set/part.csv",
        "recommend --pred set.zip --out set.zip",
        "recommend --truth true --pred found --out classes.txt",
        "report --pred mine.csv --live live.csv --out live.csv",
        "report --pred mine.csv --decision d.json --out d.json",
    ],
)
def test_an_input_is_never_overwritten(words):
    assert run_command("recommend", "--pred", "mine.csv", "--out", "d.json").code == 0
    before, finished = contents(), run_command(*words.split())
    assert (finished.code, contents()) == (2, before)
    assert "inputs" in finished.err


def test_a_decision_is_updated_in_place_through_its_link_and_keeps_its_mode():
    run_command("recommend", "--pred", "mine.csv", "--out", "real.json")
    Path("real.json").chmod(0o640)
    Path("d.json").symlink_to("real.json")
    words = ("--decision", "d.json", "--cost-fn", 7, "--out", "d.json")
    assert run_command("recommend", "--pred", "mine.csv", *words).code == 0
    assert json.loads(Path("real.json").read_text())["labels"]["positive"]["cost_fn"] == 7
    assert (Path("d.json").is_symlink(), Path("real.json").stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize("command", ["recommend", "report"])
def test_a_failed_write_leaves_the_previous_file_whole(command, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    Path("out").write_text("before")
    before = contents()
    monkeypatch.setattr(os, "fsync", full_disk)
    assert (run_command(command, "--pred", "mine.csv", "--out", "out").code, contents()) == (
        2,
        before,
    )


@pytest.mark.parametrize(
    "words", [["--out", "x" * 300], ["--cost-fn", "1e300"], ["--volume", "1e300"]], ids=str
)
def test_absurd_flags_are_bad_input(words):
    assert run_command("recommend", "--pred", "mine.csv", *words).code == 2


@pytest.mark.parametrize("alarm", ["1e100", "1e-300", "5e-324", "0"])
@pytest.mark.parametrize("miss", ["1e100", "1e-300"])
def test_any_costs_that_are_accepted_give_an_answer(alarm, miss):
    words = ("--cost-fp", alarm, "--cost-fn", miss, "--volume", "1e100")
    for files in (("--pred", "mine.csv"), ("--truth", "true", "--pred", "found")):
        assert run_command("recommend", *files, *words).code == 0


def test_control_characters_are_spelt_out_and_joiners_are_left_alone():
    assert printable("a\x1b[2J\x9b\u202e\u2028").isascii()
    assert printable("a\x1b[2J\x9b\u202e\u2028").isprintable()
    assert printable("👩\u200d🔬") == "👩\u200d🔬"


def unpacked():
    return len(list(Path("temporary").rglob("metricscope-*")))


def test_files_go_when_the_terminal_closes_or_at_the_start_after_a_kill(tmp_path):
    opening, env = ("open", "--pred", "set.zip"), {"TMPDIR": str(tmp_path / "temporary")}
    with dashboard(*opening, env=env) as killed, dashboard(*opening, env=env) as closed:
        assert unpacked() == 2
        for server, how in ((closed, signal.SIGHUP), (killed, signal.SIGKILL)):
            process = psutil.Process(server.pid)
            process.send_signal(how)
            process.wait(60)
            assert unpacked() == 1
    with dashboard(env=env):
        assert unpacked() == 0
