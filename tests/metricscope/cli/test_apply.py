import csv
import gzip
import json

import numpy as np
import pandas as pd
import pytest

from metricscope.cli import Parser, evaluate
from metricscope.cli.inputs import read
from metricscope.decide.record import decision_json
from metricscope.readers import limits
from metricscope.readers.tables import streaming
from tests.support.command import run_command

ROWS = 400


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK_LETTERS", 4000)
    monkeypatch.setattr(streaming, "BLOCK_CELLS", 300)
    monkeypatch.setattr(streaming, "LEAD_ROWS", 30)


def scores(seed):
    rng = np.random.default_rng(seed)
    ids = [f"{number:05}" for number in rng.permutation(ROWS)]
    return pd.DataFrame({"id": ids, "a": rng.random(ROWS).round(2), "b": rng.random(ROWS).round(2)})


def decide(folder, truth, pred, *flags):
    """A decision with the thresholds that the flags set."""
    truth.to_csv(folder / "truth.csv", index=False)
    pred.to_csv(folder / "model.csv", index=False)
    parser = Parser()
    evaluate.add_arguments(parser)
    words = ["--truth", folder / "truth.csv", "--pred", folder / "model.csv", *flags]
    project, study = read(parser.parse_args(map(str, words)))
    (folder / "d.json").write_bytes(decision_json(study, project.settings, project.choices))
    return folder / "d.json"


@pytest.fixture(scope="module")
def decision(tmp_path_factory):
    pred = scores(0)
    truth = pred.assign(a=(pred.a > 0.5).astype(int), b=(pred.b > 0.4).astype(int))
    flags = ("--review", "a=0.3:0.7", "--threshold", "b=0.25")
    return decide(tmp_path_factory.mktemp("decided"), truth, pred, *flags)


def expected(new):
    a = np.select([new.a >= 0.7, new.a >= 0.3], ["act", "review"], "ignore")
    return [
        ["id", "a", "b"],
        *map(list, zip(new.id, a, np.where(new.b >= 0.25, "act", "ignore"), strict=True)),
    ]


def applied(decision, path, *flags):
    out = path.with_name("routes.csv")
    finished = run_command("apply", "--decision", decision, "--pred", path, "--out", out, *flags)
    if finished.code:
        return finished
    with out.open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


def wordy(new):
    return new.assign(text=[f'Dear sir,\n"{n}" café\n' if n % 3 else "é" for n in range(len(new))])


WRITERS = {
    "new.csv": lambda new, path: new.to_csv(path, index=False),
    "turned.csv": lambda new, path: new[["b", "id", "a"]].to_csv(path, index=False),
    "german.csv": lambda new, path: new.to_csv(path, index=False, sep=";", decimal=","),
    "quoted.csv": lambda new, path: wordy(new).to_csv(path, index=False),
    "wide.csv": lambda new, path: wordy(new).to_csv(path, index=False, encoding="utf-16"),
    "western.csv": lambda new, path: wordy(new).to_csv(path, index=False, encoding="cp1252"),
    "mac.csv": lambda new, path: new.to_csv(path, index=False, lineterminator="\r"),
    "new.csv.gz": lambda new, path: new.to_csv(path, index=False),
    "new.zip": lambda new, path: new.to_csv(
        path, index=False, compression={"method": "zip", "archive_name": "new.csv"}
    ),
    "new.parquet": lambda new, path: new.to_parquet(path),
    "new.jsonl": lambda new, path: new.to_json(path, orient="records", lines=True),
    "new.json": lambda new, path: new.to_json(path, orient="records"),
    "new.xlsx": lambda new, path: new.to_excel(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_row_goes_to_its_zone(decision, tmp_path, name):
    new = scores(1)
    WRITERS[name](new, tmp_path / name)
    assert applied(decision, tmp_path / name) == expected(new)


def test_a_long_table_is_read_whole(decision, tmp_path):
    new = scores(1)
    melted = new.melt("id", var_name="label", value_name="score")
    for table in (melted, melted.sort_values("id")):
        table.to_csv(tmp_path / "long.csv", index=False)
        assert sorted(applied(decision, tmp_path / "long.csv")) == sorted(expected(new))


@pytest.mark.parametrize("order", "CF")
def test_an_array_keeps_its_precision_and_numbers_its_rows(decision, tmp_path, order):
    new = scores(1).assign(id=[str(number + 1) for number in range(ROWS)])
    np.save(tmp_path / "new.npy", np.asarray(new[["a", "b"]], np.float32, order=order))
    assert applied(decision, tmp_path / "new.npy") == expected(new)


def test_parts_in_a_folder_follow_one_another(decision, tmp_path):
    new = scores(1)
    (tmp_path / "parts").mkdir()
    for number, start in enumerate(range(0, ROWS, 150)):
        new[start : start + 150].to_parquet(
            tmp_path / "parts" / f"part-{number}.parquet", index=False
        )
    assert applied(decision, tmp_path / "parts") == expected(new)


def test_no_limit_on_size_applies(decision, tmp_path, monkeypatch):
    new = scores(1)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", decision.stat().st_size)
    (tmp_path / "new.csv.gz").write_bytes(gzip.compress(wordy(new).to_csv(index=False).encode(), 0))
    wordy(new).to_csv(tmp_path / "new.csv", index=False)
    for name in ("new.csv", "new.csv.gz"):
        assert (tmp_path / name).stat().st_size > limits.MAX_FILE_BYTES
        assert applied(decision, tmp_path / name) == expected(new)


def test_the_totals_count_a_reviewed_row_once(decision, tmp_path):
    new = scores(1)
    new.to_csv(tmp_path / "new.csv", index=False)
    words = ("--decision", decision, "--pred", tmp_path / "new.csv", "--out", tmp_path / "o.csv")
    totals = json.loads(run_command("apply", *words, "--json").out)
    assert (totals["rows"], totals["reviewed"]) == (ROWS, new.a.between(0.3, 0.7, "left").sum())
    assert totals["labels"]["b"] == {
        "act": sum(new.b >= 0.25),
        "review": 0,
        "ignore": sum(new.b < 0.25),
    }


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda new: new.drop(columns="b"), ["has no scores for b"]),
        (lambda new: new.assign(a=new.a.where(new.index != 350)), ["row 352", "--missing-scores"]),
        (lambda new: new.assign(b=new.b.where(new.index != 350, 42)), ["row 352", "0 to 1"]),
        (lambda new: new.assign(b=new.b.astype(object).where(new.index != 350, "x")), ["row 352"]),
    ],
)
def test_a_fault_is_placed_and_the_old_file_stays(decision, tmp_path, spoil, words):
    spoil(scores(1)).to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "routes.csv").write_text("before")
    finished = applied(decision, tmp_path / "new.csv")
    assert finished.code == 2
    assert all(word in finished.err for word in words), finished.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "routes.csv"]
    assert (tmp_path / "routes.csv").read_text() == "before"


@pytest.mark.parametrize(("rule", "cell"), [("leave out", ""), ("rank lowest", "ignore")])
def test_a_missing_score_follows_the_rule_given(decision, tmp_path, rule, cell):
    new = scores(1)
    new.loc[350, "a"] = np.nan
    new.to_csv(tmp_path / "new.csv", index=False)
    assert applied(decision, tmp_path / "new.csv", "--missing-scores", rule)[351][1] == cell


def test_an_input_is_never_overwritten(decision, tmp_path):
    scores(1).to_csv(tmp_path / "routes.csv", index=False)
    assert "one of the inputs" in applied(decision, tmp_path / "routes.csv").err


def test_ids_stay_as_they_are_unless_they_are_formulas(decision, tmp_path):
    ids = ["007", "-5", "a,b", 'say "x"', "=1+1"]
    scores(1)[:5].assign(id=ids).to_csv(tmp_path / "new.csv", index=False)
    assert [row[0] for row in applied(decision, tmp_path / "new.csv")[1:]] == [*ids[:4], "'=1+1"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [("p_sick", ("--positive-label", "0")), ("score", ("--label-map", "score=not sick"))],
)
def test_a_score_that_was_turned_round_is_turned_again(tmp_path, name, flags):
    pred, new = (scores(seed).drop(columns="b").rename(columns={"a": name}) for seed in (0, 1))
    sick = (pred[name] > 0.5) == (name == "p_sick")
    made = decide(tmp_path, pred[["id"]].assign(sick=sick.astype(int)), pred, *flags)
    new.to_csv(tmp_path / "new.csv", index=False)
    wanted = list(np.where(new[name] <= 0.5, "act", "ignore"))
    assert [row[1] for row in applied(made, tmp_path / "new.csv")[1:]] == wanted

    new.rename(columns={name: "prob"}).to_csv(tmp_path / "new.csv", index=False)
    assert "turned round" in applied(made, tmp_path / "new.csv").err


def test_columns_follow_the_map_that_the_decision_was_made_with(tmp_path):
    pred = scores(0)
    truth = pred.assign(a=(pred.b > 0.5).astype(int), b=(pred.a > 0.5).astype(int))
    made = decide(tmp_path, truth, pred, "--label-map", "a=b,b=a")
    new = scores(1)
    new.to_csv(tmp_path / "new.csv", index=False)
    wanted = list(np.where(new.b >= 0.5, "act", "ignore"))
    assert [row[1] for row in applied(made, tmp_path / "new.csv")[1:]] == wanted

    older = json.loads(made.read_text())
    del older["scoring"]
    made.write_text(json.dumps(older))
    assert [row[1] for row in applied(made, tmp_path / "new.csv")[1:]] == wanted


def test_a_named_class_is_not_taken_for_number_1(tmp_path):
    pred = scores(0).drop(columns="b").rename(columns={"a": "score"})
    truth = pred[["id"]].assign(label=np.where(pred.score > 0.5, "fraud", "ok"))
    made = decide(tmp_path, truth, pred, "--positive-label", "fraud")
    new = scores(1).a
    np.save(tmp_path / "new.npy", np.column_stack([new, 1 - new]))
    assert "nothing says which is fraud" in applied(made, tmp_path / "new.npy").err
    routes = applied(made, tmp_path / "new.npy", "--score-column", "0")
    assert [row[1] == "act" for row in routes[1:]] == list(new >= 0.5)
