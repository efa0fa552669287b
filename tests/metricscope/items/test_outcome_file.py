import numpy as np
import pandas as pd
import pytest

import metricscope as ms
from tests.support.command import evaluated, run_command
from tests.support.mask_files import blobs, encoded


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "truth.csv").write_text('id,a,b\n007,1,0\n"=x,y",0,\nc,1,1\nd,0,1\n')
    (tmp_path / "m.csv").write_text('id,a,b\n007,0.9,0.1\n"=x,y",0.5,0.3\nc,0.2,\nd,0.1,0.25\n')
    return ["--truth", tmp_path / "truth.csv", "--pred", tmp_path / "m.csv"]


def test_each_judged_row_and_label_has_its_score_and_outcome(rows, tmp_path):
    evaluated(*rows, "--threshold", "b=0.25", "--items", tmp_path / "items.csv")
    table = pd.read_csv(tmp_path / "items.csv", dtype={"id": str})
    assert list(table) == ["id", "model", "label", "score", "outcome"]
    assert table.to_numpy().tolist() == [
        ["007", "m", "a", 0.9, "tp"],
        ["'=x,y", "m", "a", 0.5, "fp"],
        ["c", "m", "a", 0.2, "fn"],
        ["d", "m", "a", 0.1, "tn"],
        ["007", "m", "b", 0.1, "tn"],
        ["d", "m", "b", 0.25, "tp"],
    ]


def test_an_input_is_never_overwritten(rows, tmp_path):
    before = (tmp_path / "truth.csv").read_bytes()
    finished = run_command("evaluate", *rows, "--items", tmp_path / "truth.csv")
    assert (finished.code, "--items" in finished.err) == (2, True)
    assert (tmp_path / "truth.csv").read_bytes() == before


def test_python_takes_it_as_a_keyword(tmp_path):
    ms.evaluate([1, 0], [0.2, 0.1], items=tmp_path / "items.csv")
    assert pd.read_csv(tmp_path / "items.csv")["outcome"].tolist() == ["fn", "tn"]


def test_the_counts_of_images_add_up_to_the_figures(tmp_path):
    rng = np.random.default_rng(0)
    for folder in ("truth", "m"):
        (tmp_path / folder).mkdir()
        for image in range(3):
            mask = (blobs(rng, 5) > 0).astype(np.uint8) * 255
            (tmp_path / folder / f"i{image}.png").write_bytes(encoded(mask))
    files = ["--truth", tmp_path / "truth", "--pred", tmp_path / "m"]
    document = evaluated(*files, "--items", tmp_path / "items.csv")
    objects = document["models"]["m"]["labels"]["foreground"]["objects"]
    totals = pd.read_csv(tmp_path / "items.csv").groupby("outcome")["count"].sum().to_dict()
    assert totals == {"tp": objects["found"], "fp": objects["spurious"], "fn": objects["missed"]}
