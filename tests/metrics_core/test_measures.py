"""Each measure against scikit-learn, on rows and on pixels."""

import numpy as np
import pytest
from hypothesis import given

from metrics_core import Confusion, confusion
from metrics_core.measures import ECE, MCC, MEASURES, ScoreMeasure
from metrics_core.scores import RowScores
from metrics_core.stats.influence import Partition, estimate, measured
from tests.support.measure_oracles import ORACLES
from tests.support.scored_items import scored_items


@pytest.mark.parametrize("key", ORACLES)
@given(items=scored_items())
def test_rows_equal_scikit_learn(key, items):
    (truth, scores), measure = items, MEASURES[key]
    if isinstance(measure, ScoreMeasure):
        found = measure.of(RowScores(truth, scores, np.ones(len(truth), dtype=bool)))
    else:
        found = measure.of(confusion(truth, scores, 0.5))
    assert found == pytest.approx(ORACLES[key](truth, scores), abs=1e-9, nan_ok=True)


def test_mcc_does_not_overflow_on_billions_of_pixels():
    small = Confusion(30, 10, 20, 940)
    large = Confusion(*(np.int64(count * 10**8) for count in vars(small).values()))
    assert MCC.of(large) == pytest.approx(MCC.of(small))


def test_the_calibration_error_of_a_calibrated_model_may_be_zero():
    random = np.random.default_rng(0)
    scores = random.random(200 * 300)
    data = RowScores(random.random(len(scores)) < scores, scores, np.ones(len(scores), dtype=bool))
    levels = Partition(np.arange(len(scores)) // 200, 300)
    found = estimate(ECE, measured(ECE, data, levels), levels)
    assert found.value.mean() > 0.05
    assert np.mean(found.low == 0) >= 0.93
