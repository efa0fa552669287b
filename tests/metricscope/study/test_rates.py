from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest

from metrics_core import Counts
from metrics_core.decide.images import image_rates
from tests.support.decide_studies import label_study, scored_rows

TRUTH, SCORES = scored_rows(400)
CUTS = np.array([0, 0.3, 0.3, 0.7, 2])


def limits(rates):
    names = ("precision_low", "precision_high", "recall_low", "recall_high")
    ends = (*rates.precision.limits(), *rates.recall.limits())
    return SimpleNamespace(**dict(zip(names, ends, strict=True)))


def bands(groups=None):
    study = label_study({"a": TRUTH}, {"m": {"a": SCORES}}, groups)
    return limits(study.rates("m", "a", CUTS, "objects"))


@pytest.mark.parametrize("groups", [None, np.arange(400)])
def test_independent_rows_get_exact_limits(groups):
    found, hits = bands(groups), int(np.sum(SCORES[TRUTH] >= 0.7))
    precision = binomtest(hits, int(np.sum(SCORES >= 0.7))).proportion_ci()
    recall = binomtest(hits, int(TRUTH.sum())).proportion_ci()
    assert (found.precision_low[3], found.precision_high[3]) == pytest.approx(tuple(precision))
    assert (found.recall_low[3], found.recall_high[3]) == pytest.approx(tuple(recall))
    assert np.isnan(found.precision_low[4])
    assert (found.recall_high[0], found.recall_low[4]) == (1, 0)


def test_groups_of_rows_get_the_limits_of_a_full_table_of_groups():
    groups = np.argsort(np.argsort(SCORES)) // 8
    member = (groups == np.arange(50)[:, None]).astype(int)
    flagged = SCORES[:, None] >= CUTS
    tp, fp = (member @ (flagged & side[:, None]) for side in (TRUTH, ~TRUTH))
    table = image_rates(Counts(tp, fp, tp[:, :1] - tp), np.arange(50))
    found = bands(groups)
    np.testing.assert_allclose(
        [found.precision_low, found.precision_high], table.precision.limits()
    )
    np.testing.assert_allclose([found.recall_low, found.recall_high], table.recall.limits())
    assert found.recall_low[3] < bands().recall_low[3] - 0.05
