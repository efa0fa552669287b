import numpy as np
import pytest

from metrics_core import confusion
from metrics_core.decide.evidence import DECK, FOLDS, deal, dealt
from metrics_core.decide.rows import RowEvidence


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("grouped", [False, True])
def test_each_row_is_flagged_at_the_threshold_of_its_fold(dtype, grouped):
    random = np.random.default_rng(0)
    truth, scores = random.random(3000) < 0.2, random.random(3000).round(2).astype(dtype)
    groups, among = random.permutation(3000) % 90, np.arange(4000) % 4 > 0
    if grouped:
        folds = deal(np.bincount(groups, truth) > 0)[groups]
    else:
        order, folds = np.lexsort((scores, ~truth)), np.empty(3000, int)
        folds[order] = deal(truth[order])
    thresholds = random.permutation(np.linspace(0.3, 0.66, FOLDS))
    evidence = RowEvidence(truth, scores, groups if grouped else None, among)
    flagged = evidence.flags(thresholds)
    assert (flagged[among] == (scores >= thresholds.astype(dtype)[folds])).all()
    assert not flagged[~among].any()
    assert evidence.unit_counts(thresholds).total() == confusion(truth, flagged[among])
    for fold in range(FOLDS):
        held = [truth[folds == fold], scores[folds == fold]]
        expected = [confusion(*held, cut).fp for cut in evidence.grid]
        assert evidence.by_fold.fp[fold].tolist() == expected


def test_the_folds_are_those_that_stored_decisions_were_made_with():
    has_positive, random = np.arange(1003) % 7 == 0, np.random.default_rng(0)
    cards, folds = np.arange(1003) % FOLDS, deal(has_positive)
    assert (folds[has_positive] == random.permutation(cards[:144])).all()
    assert (folds[~has_positive] == random.permutation(cards[144:])).all()


def test_very_many_rows_are_dealt_evenly_and_in_no_order():
    for hand in dealt(DECK + 123_457, 3 * DECK + 1):
        assert np.bincount(hand) / len(hand) == pytest.approx(1 / FOLDS, rel=0.02)
        assert np.mean(hand[1:] == hand[:-1]) == pytest.approx(1 / FOLDS, rel=0.02)
