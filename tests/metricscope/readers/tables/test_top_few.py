"""Each row's likeliest labels, in numbered pairs of columns."""

import numpy as np
import pytest

from tests.support.scored_rows import classes, csv
from tests.support.tables import read, refusal

CLASS, CHANCES = classes()
NAMES = np.array(["cat", "dog", "fox"])
ORDER, SORTED = np.argsort(-CHANCES), -np.sort(-CHANCES)


def table(ranks, label="label_{}", score="score_{}"):
    columns = {"y_true": NAMES[CLASS]}
    for rank in range(ranks):
        columns[label.format(rank + 1)] = NAMES[ORDER[:, rank]]
        columns[score.format(rank + 1)] = SORTED[:, rank]
    return csv(**columns)


@pytest.mark.parametrize("names", [(), ("top{}_class", "top{}_prob")])
def test_every_rank_gives_every_score(names):
    study = read(table(3, *names))
    found = np.column_stack([study.scores["m"][name] for name in NAMES])
    assert found == pytest.approx(CHANCES, abs=1e-4)


def test_the_labels_below_the_top_two_rank_lowest():
    assert refusal(table(2)).question.key.startswith("missing-scores")
    found = read(table(2), missing_scores="rank lowest").scores["m"]["dog"]
    kept = ORDER[:, 2] != 1
    assert found[kept] == pytest.approx(CHANCES[kept, 1], abs=1e-4)
    assert found[~kept].max() < found[kept].min()


def test_numbered_models_are_not_ranks():
    said, sure = NAMES[ORDER[:, 0]], SORTED[:, 0]
    models = csv(y_true=NAMES[CLASS], pred_1=said, score_1=sure, pred_2=said, score_2=sure - 0.01)
    study = read(models, pred_kind="classes")
    assert len(study.models) == 2
    assert not refusal(models).question.key.startswith("missing-scores")
