"""What one model fixes and breaks, on real data."""

import pytest
from scipy.stats import binomtest

import metricscope as ms
from metricscope.audit.changes import changes
from metricscope.items.selection import Side
from metricscope.project.settings import Settings


def test_characters_against_words_on_banking(data):
    folder = data / "banking"
    models = {name: folder / f"{name}.csv" for name in ("words", "characters")}
    study = ms.evaluate(folder / "truth.csv", models)._study
    found = changes(study, Settings(), "characters", Side("words"))
    assert (found.overall.fixed, found.overall.broken) == (262, 127)
    tests = 1 + len(found.labels) + len(found.slices)
    assert found.overall.p == pytest.approx(tests * binomtest(127, 389).pvalue, rel=1e-6, abs=0)
