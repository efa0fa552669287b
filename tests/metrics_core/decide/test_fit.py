import numpy as np
import pytest
from scipy.special import expit

from metrics_core.decide.evidence import FOLDS
from metrics_core.decide.fit import fits
from metrics_core.decide.rows import RowEvidence


def evidence_of(rows, positives, gap, spread=1.0):
    truth, noise = np.arange(rows) < positives, np.random.default_rng(0).standard_normal(rows)
    return RowEvidence(truth, expit(np.where(truth, gap + spread * noise, noise)))


# These settle at different steps, and with a small gap some lose a term that others keep.
@pytest.mark.parametrize(("gap", "spread"), [(-1, 1), (0.1, 1), (0.5, 3), (2, 1), (9, 1)])
def test_a_fit_does_not_depend_on_those_made_with_it(gap, spread):
    evidence = evidence_of(300, 20, gap, spread)
    for fold in (None, *range(FOLDS)):
        (alone,) = fits([evidence.training(fold)], evidence.scale)
        for name, value in vars(evidence.fit(fold)).items():
            np.testing.assert_allclose(value, getattr(alone, name), rtol=1e-5, atol=1e-7)
        assert (alone.weights[1:] >= 0).all()


def test_calibration_finds_the_odds_of_two_normal_classes():
    odds = np.array([0.2, 1, 5])
    exact = (np.log(odds) + np.log(4) + 2) / 2
    assert evidence_of(100_000, 20_000, gap=2).fit().calibrated(odds) == pytest.approx(
        exact, abs=0.03
    )


def test_only_the_fold_that_holds_the_lone_positive_has_no_fit():
    evidence = evidence_of(100, 1, gap=2)
    lacking = [evidence.fit(fold) is None for fold in range(FOLDS)]
    assert lacking == (evidence.by_fold.tp[:, 0] == 1).tolist()
    assert sum(lacking) == 1
