"""Synthetic projects. Run as a module, it writes the frozen samples of the present formats."""

import math
import os
import shutil
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from metrics_core.policy import Policy
from metricscope.project.checks import Answer, Checking, Draw, KeptCheck, KeptFigure
from metricscope.project.corrections import correction
from metricscope.project.database import STORE_VERSION
from metricscope.project.display import Display
from metricscope.project.exchange import FILE_VERSION, SUFFIX
from metricscope.project.ledger import Draft
from metricscope.project.project import Dataset, LiveFile, NamedDecision, Project
from metricscope.project.settings import Goal, Review, Settings
from metricscope.project.store import Store
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs

FROZEN = Path(__file__).parents[1] / "metricscope" / "project" / "frozen"
TRUTH = b"id,spam\na,1\nb,1\nc,0\nd,0\n"
FIRST = b"id,spam\na,0.9\nb,0.4\nc,0.6\nd,0.1\n"
SECOND = b"id,spam\na,0.9\nb,0.7\nc,0.3\nd,0.1\n"
LIVE = b"id,spam\nx,0.8\ny,0.2\n"
THEN = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)


def dataset(scores=FIRST):
    return Dataset(Inputs({"m": (InputFile("m.csv", scores),)}, (InputFile("truth.csv", TRUTH),)))


def full_settings():
    review = Review(wage=20, pace=40, accuracy=0.9)
    settings = Settings(volume=400, currency="£", floor=0.5, review=review)
    settings.update_label("spam", cost_fn=25, goal=Goal("precision", 0.9, 0.8), prevalence=0.1)
    settings.policies["m", "spam"] = Policy(math.inf, 0.35)
    return settings


def keep_full_project(store):
    """One of every kind of entry, in three changes."""
    draft = Draft(store.keep("Frozen £", Project(dataset())))
    draft.project.settings, draft.project.display = full_settings(), Display(("f1",), roc=True)
    draft.sync()
    draft.project = draft.project.with_dataset(dataset(SECOND).choosing({"id-column": "id"}))
    draft.sync()
    project, live = draft.project, (InputFile("live.csv", LIVE),)
    project.live_files["m"] = LiveFile(live)
    project.decisions["First"] = NamedDecision(replace(full_settings(), volume=5), "Agreed", THEN)
    draw = Draw(("spam",), {"spam": Policy(-math.inf)}, (1, 0), (0.5, 1.0))
    project.checking["m"] = Checking("k", live, draw=draw)
    project.answers["k", "1"] = Answer(("spam",))
    figure = KeptFigure("spam", "recall", "holds", 0.8, 0.95, 0.9, None)
    project.checks["c"] = KeptCheck(THEN, "m", "live.csv", 2, {"spam": "holds"}, (figure,))
    project.corrections["d", "spam"] = correction(project.dataset.read(), "spam", None, random=True)
    draft.sync()
    return draft.ledger


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["METRICSCOPE_HOME"] = home
        kept = keep_full_project(Store())
        shutil.rmtree(FROZEN / f"store-{STORE_VERSION}", ignore_errors=True)
        shutil.copytree(kept.folder, FROZEN / f"store-{STORE_VERSION}")
        with (FROZEN / f"export-{FILE_VERSION}{SUFFIX}").open("wb") as stream:
            Store().export(kept.id, stream)
