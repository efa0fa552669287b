"""The rows that stand in the way of a precision target."""

import numpy as np

from metricscope.decide.recommendation import recommend
from metricscope.project.settings import Settings
from metricscope.study.base import Study
from metricscope.study.labels.study import LabelStudy


def top_negatives(
    study: Study, model: str, label: str, settings: Settings, most: int = 10
) -> list[int]:
    """Where precision was refused, the negative rows with the top scores: often wrong labels."""
    if not isinstance(study, LabelStudy) or settings.label(label).goal.kind != "precision":
        return []
    if recommend(study, model, label, settings).obstacle != "unmet":
        return []
    rows = np.flatnonzero(study.known(model, label) & (study.truth[label] == 0))
    order = np.argsort(-study.scores[model][label][rows], kind="stable")
    return [int(row) for row in rows[order[:most]]]
