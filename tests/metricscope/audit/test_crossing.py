"""Curves split by a second column, and the gap to people, on a synthetic stress set."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import metricscope as ms
from metricscope.audit.crossing import cross, gap, stress_pair
from metricscope.audit.slices import sliceable
from metricscope.project.settings import Settings

KINDS, STRENGTHS = ("blur", "noise"), (1, 2, 3, 4)
META = pd.DataFrame(
    product([f"photo {n}" for n in range(150)], KINDS, STRENGTHS),
    columns=["source", "kind", "strength"],
)
TRUTH = np.arange(len(META)) // 8 % 2 == 0


def flags(seed, blinded):
    """Right nine times in ten, but seldom where it is blinded."""
    right = np.random.default_rng(seed).random(len(META)) < np.where(blinded, 0.3, 0.9)
    return np.where(right, TRUTH, ~TRUTH)


FLAGS = {
    "model": flags(0, (META.kind == "blur") & (META.strength >= 3)),
    "people": flags(1, (META.kind == "noise") & (META.strength == 1)),
}


def audited(meta):
    scores = {name: 0.1 + 0.8 * flagged for name, flagged in FLAGS.items()}
    return ms.audit(TRUTH.astype(int), scores, meta=meta)


@pytest.fixture(scope="module")
def audit():
    return audited(META)


def f1_along(model, kind):
    cells = (((META.kind == kind) & (META.strength == each)).to_numpy() for each in STRENGTHS)
    pairs = ((TRUTH[cell], FLAGS[model][cell]) for cell in cells)
    return np.array([2 * np.sum(a & b) / (a.sum() + b.sum()) for a, b in pairs])


def test_a_stress_set_opens_on_strength_split_by_kind(audit):
    assert [each.name for each in stress_pair(audit._study)] == ["strength", "kind"]
    lines = {line.name: line.y for line in audit.figure().data if line.customdata is not None}
    assert list(lines) == list(KINDS)
    for kind in KINDS:
        assert lines[kind] == pytest.approx(f1_along("model", kind), abs=1e-4)


def test_columns_of_those_names_alone_make_no_stress_set():
    assert stress_pair(audited(META.assign(source="one camera"))._study) is None


def test_the_gap_to_people_and_where_the_model_is_behind(audit):
    study = audit._study
    f1 = next(each for each in sliceable(study, None) if each.key == "f1")
    ours, theirs = (
        cross(study, model, Settings(), stress_pair(study), f1, None).curves() for model in FLAGS
    )
    behind = {}
    for one, other in zip(ours, theirs, strict=True):
        distance, levels = gap(one.curve, other.curve)
        kind = one.model
        assert distance == pytest.approx(f1_along("model", kind) - f1_along("people", kind))
        behind[kind] = [STRENGTHS[level] for level in levels]
    assert behind == {"blur": [3, 4], "noise": []}
