import numpy as np
import pytest

from metrics_core import confusion
from metrics_core.decide.evidence import FOLDS, deal
from metrics_core.decide.rows import RowEvidence


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("grouped", [False, True])
def test_each_fold_is_counted_at_its_own_threshold(dtype, grouped):
    random = np.random.default_rng(0)
    truth, scores = random.random(6000) < 0.2, random.random(6000).round(3).astype(dtype)
    evidence = RowEvidence(truth, scores, random.integers(0, 90, 6000) if grouped else None)
    thresholds = np.array([-np.inf, 0, 0.1, 0.3337, 0.5, 0.7, 0.701, 1, 7, np.inf])
    counts = evidence.fold_counts(thresholds)
    for fold, threshold in enumerate(thresholds):
        only = np.where(np.arange(FOLDS) == fold, -np.inf, np.inf)
        rows = evidence.item_counts(only).predicted == 1
        assert rows.sum() == evidence.fold_items[fold]
        assert counts.take(fold).total() == confusion(truth[rows], scores[rows], threshold)


@pytest.mark.parametrize("grouped", [False, True])
def test_each_row_is_flagged_at_the_threshold_of_its_fold(grouped):
    random = np.random.default_rng(0)
    truth, scores = random.random(3000) < 0.2, random.random(3000).round(2).astype(np.float32)
    groups, among = random.permutation(3000) % 90, np.arange(4000) % 4 > 0
    if grouped:
        folds = deal(np.bincount(groups, truth) > 0)[groups]
    else:
        order, folds = np.lexsort((scores, ~truth)), np.empty(3000, int)
        folds[order] = deal(truth[order])
    thresholds = random.permutation(np.linspace(0.3, 0.66, FOLDS))
    flagged = RowEvidence(truth, scores, groups if grouped else None, among).flags(thresholds)
    assert (flagged[among] == (scores >= thresholds.astype(np.float32)[folds])).all()
    assert not flagged[~among].any()
