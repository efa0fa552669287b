"""A scrambled model gives the right figure or a question; an honest one is left in peace."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from metricscope.errors import InputError
from tests.support.scored_rows import answered, binary, classes, csv
from tests.support.tables import read, refusal

NAMES = np.array(["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"])


def mean_ap(truth, scores):
    return average_precision_score(np.eye(scores.shape[1])[truth], scores)


def shuffled_order(random, count):
    while ((order := random.permutation(count)) == np.arange(count)).all():
        pass
    return order


def scrambles(seed):
    """The tables, and the right mAP."""
    random = np.random.default_rng(seed)
    rows, count = random.integers(120, 600), random.integers(2, 9)
    truth, scores = binary(seed, rows, random.uniform(1.5, 4), random.uniform(0.15, 0.7))
    right, decoy = average_precision_score(truth, scores), random.integers(2, size=rows)
    yield (csv(label=truth, score=1 - scores),), right
    yield (csv(label=np.where(truth, "spam", "ham"), score=-5 * scores),), right
    yield (np.c_[scores, 1 - scores], truth), right
    yield (csv(is_late=truth, gold=decoy, score=scores),), right
    yield (csv(is_late=truth, expected=decoy, score=1 - scores),), right
    truth, scores = classes(seed, rows, count, random.uniform(2.5, 4))
    right, order, top = mean_ap(truth, scores), shuffled_order(random, count), scores.argmax(1)
    marks = np.eye(count, dtype=int)[truth]
    yield (scores[:, order], csv(label=NAMES[truth])), right
    yield (scores[:, order], marks), right
    yield (1 - scores, marks), right
    if count > 2:
        yield (scores[:, order], truth), right
        yield (csv(**dict(zip(NAMES[order], scores[:, order].T, strict=True))), truth), right
        right = mean_ap(truth, np.eye(count)[top])
        yield (csv(label=truth, predicted=order[top]),), right
        yield (csv(label=truth, predicted=top + 1),), right
        yield (csv(label=NAMES[truth], predicted=[f"LABEL_{n}" for n in order[top]]),), right


@pytest.mark.parametrize("seed", range(12))
def test_a_scrambled_model_is_questioned_and_the_answer_gives_the_right_figure(seed):
    for case, (tables, right) in enumerate(scrambles(seed)):
        study, _ = answered(*tables)
        assert study.mean_average_precision("m") == pytest.approx(right), case
        assert not study.warnings, case


def test_a_decoy_under_any_name_for_the_truth_is_questioned():
    truth, scores = binary()
    decoy = np.random.default_rng(1).integers(2, size=len(truth))
    for name in ("gold", "expected", "observed", "target", "y"):
        question = refusal(csv(label=truth, score=scores, **{name: decoy})).question
        assert {"label", name} <= set(question.among)


def honest(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([8, 15, 30, 60, 150, 500]))
    skill, count = random.choice([0, 0, 0.3, 1, 3]), random.integers(2, 9)
    truth, scores = binary(seed, rows, skill, random.uniform(0.05, 0.7))
    flags = {f"flag_{at}": random.integers(2, size=rows) for at in range(3)}
    yield (csv(gold=truth, score=scores, **flags),)
    truth, scores = classes(seed, rows, count, skill)
    yield (scores, csv(label=NAMES[truth]))
    yield (csv(label=truth, predicted=scores.argmax(1)),)


def test_under_one_honest_model_in_a_hundred_is_questioned():
    doubted = []
    for tables in (tables for seed in range(200) for tables in honest(seed)):
        try:
            doubted.append(bool(read(*tables).warnings))
        except InputError:
            doubted.append(True)
    assert np.mean(doubted) < 0.01
