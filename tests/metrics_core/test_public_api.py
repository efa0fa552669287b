import doctest
from pathlib import Path

import pytest

import metrics_core

MANUAL = Path(__file__).parents[2] / "docs" / "python-api.md"
# A released name must keep working for ever, so this list only grows, and only on purpose.
PUBLIC = {
    "Confusion",
    "Costs",
    "Counts",
    "MeanAveragePrecision",
    "ObjectCounts",
    "ObjectRules",
    "ObjectSweep",
    "PRCurve",
    "Sweep",
    "apply_decision",
    "average_precision",
    "confusion",
    "match_objects",
    "mean_average_precision",
    "object_sweep",
    "pixel_sweep",
    "pr_curve",
    "score_sweep",
}


def test_the_public_names_are_pinned():
    assert set(metrics_core.__all__) == PUBLIC


@pytest.mark.parametrize("name", metrics_core.__all__)
def test_each_public_name_is_documented(name):
    rows = MANUAL.read_text(encoding="utf-8").splitlines()
    assert any(row.startswith((f"| `{name}`", f"| `{name}(")) for row in rows)
    assert getattr(metrics_core, name).__doc__.strip().endswith(".")


def test_the_examples_in_the_manual_run():
    outcome = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed
