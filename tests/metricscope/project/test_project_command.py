import gzip
import json
import os
import shutil
import zipfile

import pytest

from metricscope.project.store import open_project
from metricscope.readers.sources import collect
from tests.support.command import evaluated, run_command
from tests.support.projects import FIRST, SECOND, TRUTH


def succeeds(*words):
    finished = run_command(*words)
    assert finished.code == 0, finished.err
    return finished.out


def write_scores(path, content):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("m.csv", content)
    else:
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


@pytest.fixture(params=["m.csv", "m.zip", "m.csv.gz"])
def scores(request, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "truth.csv").write_bytes(TRUTH)
    write_scores(path := tmp_path / "data" / request.param, FIRST)
    return path


@pytest.fixture
def inputs(store, scores):
    words = ["--truth", scores.parent / "truth.csv", "--pred", f"m={scores}", "--cost-fn", "25"]
    succeeds("project", "create", "Mail", *words)
    return words


def test_a_project_gives_the_same_figures_here_and_after_an_export(store, inputs, scores, tmp_path):
    expected = evaluated(*inputs)
    assert evaluated("--project", "mail", "--threshold", "0.3") != expected
    assert evaluated("--project", "mail") == expected
    assert not list(store.folder.glob("*/files/*"))
    succeeds("project", "export", "Mail", "--out", tmp_path / "sent")
    with zipfile.ZipFile(tmp_path / "sent") as archive:
        assert str(tmp_path) not in archive.read("project.json").decode()
    assert run_command("project", "export", "Mail", "--out", scores).code == 2
    assert run_command("project", "import", tmp_path / "sent").code == 2
    succeeds("project", "delete", "Mail")
    assert scores.exists()
    shutil.rmtree(scores.parent)
    succeeds("project", "import", tmp_path / "sent", "--name", "There")
    assert evaluated("--project", "There") == expected
    (listed,) = json.loads(succeeds("project", "list", "--json"))["projects"]
    assert (listed["name"], listed["problem"]) == ("There", None)


def test_a_moved_file_is_named_and_the_work_goes_on_from_its_new_place(inputs, scores, tmp_path):
    expected = evaluated(*inputs)
    moved = scores.rename(tmp_path / scores.name)
    for words in (["evaluate", "--project"], ["project", "export", "--out", tmp_path / "sent"]):
        finished = run_command(*words, "Mail")
        assert (finished.code, str(scores) in finished.err) == (2, True)
    succeeds("project", "create", "Moved", "--project", "Mail", "--pred", f"m={moved}")
    assert evaluated("--project", "Moved") == expected


def test_a_changed_file_is_refused_until_it_is_accepted(store, inputs, scores):
    os.utime(scores, (1, 1))
    succeeds("evaluate", "--project", "Mail")
    write_scores(scores, SECOND)
    finished = run_command("evaluate", "--project", "Mail")
    assert (finished.code, "Changed" in finished.err, str(scores) in finished.err) == (
        2,
        True,
        True,
    )
    store.open(store.find("Mail")).accept_files()
    assert evaluated("--project", "Mail") == evaluated(*inputs)


def test_a_names_file_beside_the_data_is_watched_and_exported(store, tmp_path):
    for folder, line in (("truth", "0 0.5 0.5 0.2 0.2"), ("pred", "0 0.5 0.5 0.2 0.2 0.9")):
        (tmp_path / "set" / folder).mkdir(parents=True)
        (tmp_path / "set" / folder / "a.txt").write_text(line)
    (tmp_path / "set" / "data.yaml").write_text("names: [lemon]")
    (tmp_path / "set" / "other.yaml").write_text("private: yes")
    words = ["--truth", tmp_path / "set" / "truth", "--pred", tmp_path / "set" / "pred"]
    expected = evaluated(*words)
    assert "lemon" in json.dumps(expected)
    succeeds("project", "create", "Boxes", *words)
    succeeds("project", "export", "Boxes", "--out", tmp_path / "sent")
    with zipfile.ZipFile(tmp_path / "sent") as archive:
        assert len(archive.namelist()) == 4
    (tmp_path / "set" / "data.yaml").write_text("names: [lime]")
    assert "data.yaml" in run_command("evaluate", "--project", "Boxes").err
    shutil.rmtree(tmp_path / "set")
    succeeds("project", "import", tmp_path / "sent", "--name", "There")
    assert evaluated("--project", "There") == expected


@pytest.mark.parametrize("scores", ["m.csv"], indirect=True)
def test_a_goal_is_kept_and_a_name_must_show(inputs):
    succeeds("project", "create", "Sure", "--project", "Mail", "--min-recall", "0.9")
    kept = succeeds("recommend", "--project", "Sure", "--json")
    assert kept == succeeds("recommend", *inputs, "--min-recall", "0.9", "--json")
    assert kept != succeeds("recommend", *inputs, "--json")
    assert run_command("project", "create", "\u200b", "--project", "Mail").code == 2


def test_only_other_content_is_a_new_version(inputs, scores):
    moved = scores.rename(scores.with_name(f"moved-{scores.name}"))
    assert not open_project("Mail", {"pred:m": collect([moved])}).versions
    write_scores(scores, SECOND)
    assert [*open_project("Mail", {"pred:m": collect([scores])}).versions] == [("m", "1")]


@pytest.fixture
def live(inputs, tmp_path):
    (path := tmp_path / "live.csv").write_bytes(SECOND)
    succeeds("project", "create", "Live", "--project", "Mail", "--live", path)
    return path


@pytest.mark.parametrize("scores", ["m.csv"], indirect=True)
def test_no_output_overwrites_a_projects_files(live, scores, tmp_path):
    (new := tmp_path / "new.csv").write_bytes(SECOND)
    commands = (["apply", "--pred", new], ["sample", "--pred", new, "--size", 5], ["recommend"])
    for words in commands:
        for target in (scores, live):
            finished = run_command(*words, "--project", "Live", "--out", target)
            assert (finished.code, "overwritten" in finished.err) == (2, True)
    assert (scores.read_bytes(), live.read_bytes()) == (FIRST, SECOND)


@pytest.mark.parametrize("scores", ["m.csv"], indirect=True)
def test_a_moved_live_file_stops_only_what_reads_it(live, tmp_path):
    moved = live.rename(tmp_path / "moved.csv")
    assert str(live) in run_command("audit", "--project", "Live").err
    succeeds("evaluate", "--project", "Live")
    succeeds("apply", "--project", "Live", "--pred", moved, "--out", tmp_path / "routed.csv")
    succeeds("project", "create", "Mended", "--project", "Live", "--live", moved)
    assert open_project("Mended").live_files["m"].files[0].location == moved


def test_todays_process_may_be_gone_from_a_projects_files(store, tmp_path):
    rows = [f"{n % 2},0.{n % 2 + n % 7}1,0.{n % 2 + n % 5}1" for n in range(60)]
    (table := tmp_path / "t.csv").write_text("\n".join(["truth,old_score,new_score", *rows]))
    old, _ = evaluated("--pred", table)["models"]
    succeeds("project", "create", "Two", "--pred", table, "--today", old)
    succeeds("recommend", "--project", "Two", "--score-column", "new_score")
