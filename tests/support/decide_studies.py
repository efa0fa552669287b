"""Small synthetic studies for the tests of recommendations."""

import numpy as np
import pandas as pd
from scipy.special import expit

from metricscope.study.labels.study import LabelStudy


def scored_rows(rows=1000, rate=0.2, gap=2.5, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < rate
    return truth, expit(random.normal(size=rows) + gap * (truth - 0.5))


def label_study(truth, scores, groups=None):
    """`truth` is by label, and `scores` by model and then label."""
    rows = len(next(iter(truth.values())))
    return LabelStudy(
        ids=pd.Index([f"row{number}" for number in range(rows)]),
        labels=tuple(truth),
        models=tuple(scores),
        meta=pd.DataFrame({} if groups is None else {"thread": groups}, index=range(rows)),
        group_column=None if groups is None else "thread",
        truth={label: np.asarray(values).astype(np.int8) for label, values in truth.items()},
        scores=scores,
        digests={"truth": "ab", **{f"pred:{model}": "cd" for model in scores}},
    )


def mailbox(models=("model",), labels=("Urgent", "Spam"), rows=600):
    pairs = {label: scored_rows(rows, seed=seed) for seed, label in enumerate(labels)}
    scores = {label: pair[1] for label, pair in pairs.items()}
    truth = {label: pair[0] for label, pair in pairs.items()}
    return label_study(truth, dict.fromkeys(models, scores))
