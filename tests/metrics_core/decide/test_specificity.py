import numpy as np
import pytest
from scipy.special import expit, logit, ndtr
from scipy.stats import binom

from metrics_core import Costs, Counts
from metrics_core.decide.advice import advise
from metrics_core.decide.images import ImageEvidence
from metrics_core.decide.rows import RowEvidence
from tests.support.decide_studies import scored_rows


def promised(evidence, target=0.9):
    return advise(evidence, Costs(), "specificity", target)


def test_it_is_the_lowest_threshold_that_passes_the_binomial_test():
    truth, scores = scored_rows(500)
    advice, negatives = promised(RowEvidence(truth, scores)), scores[~truth]
    passing = [t for t in scores if binom.cdf(np.sum(negatives >= t), len(negatives), 0.1) <= 0.05]
    assert (advice.threshold, advice.guaranteed_range) == (min(passing), (min(passing), np.inf))


def test_too_few_negatives_are_counted():
    advice = promised(RowEvidence(np.arange(100) >= 20, np.arange(100.0)), 0.95)
    assert (advice.status, advice.threshold, advice.needed) == ("not_enough_data", None, 59 - 20)


def draw(random, units, size):
    """Negatives' logits are standard normal, and those of one unit are much alike."""
    truth = random.random((units, size)) < 0.3
    noise = 0.8 * random.normal(size=(units, 1)) + 0.6 * random.normal(size=(units, size))
    return truth, expit(3 * truth + noise)


def as_images(truth, scores, negatives=True):
    grid = np.arange(200) / 200
    flagged = scores[..., None] >= grid
    tp, fp = ((flagged & side[..., None]).sum(axis=1) for side in (truth, ~truth))
    counts = Counts(tp, fp, tp[:, :1] - tp, fp[:, :1] - fp if negatives else None)
    return ImageEvidence(counts, grid, np.arange(len(truth)), detections=not negatives)


EVIDENCE = {
    "rows": lambda random: RowEvidence(*draw(random, 300, 1)),
    "groups": lambda random: RowEvidence(*draw(random, 100, 6), np.arange(600) // 6),
    "pixels": lambda random: as_images(*draw(random, 100, 40)),
}


@pytest.mark.parametrize("kind", EVIDENCE)
def test_the_promise_is_kept(kind):
    random = np.random.default_rng(0)
    thresholds = [promised(EVIDENCE[kind](random)).threshold for _ in range(200)]
    true = ndtr(logit([each for each in thresholds if each is not None]))
    assert len(true) > 190
    assert np.sum(true < 0.9) <= binom.ppf(0.975, 200, 0.05)
    assert np.median(true) < 0.97


def test_detections_have_none_to_promise():
    advice = promised(as_images(*draw(np.random.default_rng(0), 100, 5), negatives=False))
    assert (advice.obstacle, advice.threshold) == ("unmeasurable", None)
