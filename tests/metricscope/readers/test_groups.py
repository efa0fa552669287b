"""Repeated ids are one unit, and a column that looks like a group is offered."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.stats import norm

from metrics_core import Costs
from metrics_core.decide.advice import advise
from metricscope.readers.files import InputFile
from metricscope.readers.inputs import Inputs
from metricscope.readers.load import load_study
from tests.support.scored_rows import binary, csv
from tests.support.tables import as_files, noted

TRUTH, SCORES = binary(rows=120)
ROWS = np.arange(120)


def load(choices=None, **columns):
    table = csv(**{"label": TRUTH, "score": SCORES} | columns)
    return load_study(Inputs({"m": as_files(table)}, choices=choices or {}))


def test_a_repeated_id_is_one_unit_and_every_row_still_counts():
    study = load(id=ROWS // 4)
    assert study.groups().tolist() == (ROWS // 4).tolist()
    assert (study.item_total("m", "positive"), study.warnings) == (120, ())
    assert noted(study, "120 rows count as 30")
    assert load(id=ROWS).groups() is None
    assert load({"id-column": "(none)"}, id=ROWS // 4).groups() is None
    assert load(store_id=ROWS % 3).groups() is None


def test_groups_that_share_an_id_are_one():
    ids, threads = ["a", "b", "b", "c", "d", "d", None, None], [1, 1, 2, 2, 3, 3, 4, 5]
    columns = {"label": TRUTH[:8], "score": SCORES[:8], "id": ids, "thread": threads}
    assert load({"group": "thread"}, **columns).groups().tolist() == [0, 0, 0, 0, 1, 1, 2, 3]
    assert load({"group": "none"}, **columns).groups().tolist() == [0, 1, 1, 2, 3, 3, 4, 5]


def test_repeating_rows_does_not_break_a_promise_of_recall():
    """A promise of 95% may fail 10 times in 200."""
    promised, broken = 0, {"grouped": 0, "independent": 0}
    for seed in range(200):
        random = np.random.default_rng(seed)
        truth = (random.random(300) < 0.4).astype(int)
        columns = {
            "id": np.arange(300),
            "label": truth,
            "score": 2 * truth + random.normal(size=300),
        }
        columns = {name: np.tile(values, 5) for name, values in columns.items()}
        for how, choices in (("grouped", {}), ("independent", {"id-column": "(none)"})):
            if how == "independent" and seed >= 60:
                continue
            evidence = load(choices, **columns).evidence("m", "positive")
            advice = advise(evidence, Costs(), "recall", 0.9, None)
            promised += how == "grouped" and advice.status == "ok"
            broken[how] += advice.status == "ok" and norm.sf(advice.threshold - 2) < 0.9
    assert promised > 190
    assert broken["grouped"] <= 10
    assert broken["independent"] > 0.1 * 60


@pytest.mark.parametrize("name", ["thread", "PatientID", "source_image", "session no", "order_id"])
def test_a_column_that_looks_like_a_group_is_offered_until_it_is_answered(name):
    columns = {"id": ROWS, "site": ROWS % 2 + 5, name: [f"g{row // 4}" for row in ROWS]}
    study = load(**columns)
    assert study.groups() is None
    assert next(each for each in study.guesses if each.key == "group").among[1] == name
    (warning,) = study.warnings
    assert name in warning
    assert not load({"group": name}, **columns).warnings
    assert not load({"group": "none"}, **columns).warnings


@pytest.mark.parametrize(
    "columns",
    [
        {"patient_age": ROWS // 4},
        {"group": ROWS % 3 + 2},
        {"patient": [f"p{row}" for row in ROWS]},
        {"session": ROWS // 4 + 0.5},
        {"subject": [f"about your order of week {row // 4}" for row in ROWS]},
        {"id": ROWS // 4, "thread": ROWS // 4},
    ],
)
def test_a_name_or_a_shape_alone_is_no_group(columns):
    assert not load(**{"id": ROWS} | columns).warnings


def test_the_metadata_of_images_is_previewed_and_may_hold_a_group():
    stream = io.BytesIO()
    Image.fromarray(np.pad(np.full((2, 2), 255, np.uint8), 2)).save(stream, "PNG")
    masks = tuple(InputFile(f"{name}.png", stream.getvalue()) for name in "abcdef")
    meta = as_files(csv(file=list("abcdef"), patient=[1, 1, 2, 2, 3, 3]), "meta")
    study = load_study(Inputs({"m": masks}, masks, meta=meta))
    assert any("patient" in warning for warning in study.warnings)
    assert study.previews[-1].roles == ("Image name", "Metadata")
