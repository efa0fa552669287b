import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support.check_populations import Label
from tests.support.command import run_command

SOUND = {"Urgent": Label(0.1), "Spam": Label(0.3)}


@dataclass
class Desk:
    """A folder with labelled rows, a decision made on them, and a week of live scores."""

    folder: Path

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, labels=SOUND, rows=3000, seed=0):
        random = np.random.default_rng(seed)
        drawn = {label: each.draw(rows, random) for label, each in labels.items()}
        ids = pd.Index([f"{n:05}" for n in range(rows)], name="id")
        truth = pd.DataFrame({label: pair[0].astype(int) for label, pair in drawn.items()}, ids)
        scores = pd.DataFrame({label: pair[1] for label, pair in drawn.items()}, ids)
        scores["text"] = [f"mail {n} of the {name}" for n in range(rows)]
        truth.to_csv(self / f"{name}_truth.csv")
        scores.to_csv(self / f"{name}.csv")
        return truth, scores

    def run(self, *words, code=0):
        paths = (self / w if str(w).endswith((".csv", ".json")) else w for w in words)
        finished = run_command(*paths)
        assert code is None or finished.code == code, finished.err
        return finished

    def decide(self, *flags, change=None):
        files = ("--truth", "test_truth.csv", "--pred", "test.csv")
        self.run("recommend", *files, *flags, "--out", "decision.json")
        document = json.loads((self / "decision.json").read_text("utf-8"))
        if change:
            change(document)
            (self / "decision.json").write_text(json.dumps(document))
        return document

    def sample(self, truth, *flags):
        """The drawn rows, with their truth filled in."""
        self.run("sample", *self.week, *flags, "--out", "sample.csv")
        rows = pd.read_csv(self / "sample.csv", dtype={"id": str})
        for label in truth.columns.intersection(rows.columns):
            rows[label] = truth[label][rows.id.str.lstrip("'")].to_numpy()
        return rows

    @property
    def week(self):
        return "--decision", "decision.json", "--pred", "week.csv"

    def check(self, rows=None, *flags, **saving):
        """On the week's whole truth, or on these rows."""
        if rows is not None:
            rows.to_csv(self / "labelled.csv", index=False, **saving)
        truth = "week_truth.csv" if rows is None else "labelled.csv"
        finished = self.run("check", *self.week, "--truth", truth, *flags, "--json", code=None)
        assert finished.code in (0, 1), finished.err
        document = json.loads(finished.out)
        (model,) = document["models"].values()
        assert finished.code == (model["verdict"] == "broken")
        checks = {label: entry["check"] for label, entry in model["labels"].items()}
        return {**document, "model": model, "checks": checks}

    def refusal(self, rows):
        rows.to_csv(self / "labelled.csv", index=False)
        return self.run("check", *self.week, "--truth", "labelled.csv", code=2).err


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.write("test")
    return desk
