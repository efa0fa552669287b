"""Synthetic truths and models, and the answering of a reader's questions."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from metricscope.errors import InputError
from tests.support.tables import read


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def binary(seed=0, rows=300, skill=2.5, rate=0.3):
    """A truth of 0 and 1, and the probabilities of 1."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < rate).astype(int)
    return truth, expit(skill * (truth - 0.5) + random.normal(size=rows)).round(4)


def classes(seed=0, rows=300, count=3, skill=3.0):
    """Each row's class number, every class among them, and a column of probabilities a class."""
    random = np.random.default_rng(seed)
    truth = random.permutation(np.r_[np.arange(count), random.integers(count, size=rows - count)])
    logits = skill * np.eye(count)[truth] + random.normal(size=(rows, count))
    return truth, softmax(logits, axis=1).round(6)


def answered(*tables, **options):
    """The study after taking the rival that each question offers, and the questions."""
    choices, questions = {}, []
    while True:
        try:
            return read(*tables, choices=choices, **options), questions
        except InputError as error:
            question = error.question
            if question is None or not question.answers or question.key in choices:
                raise
            questions.append(question)
            choices[question.key] = question.answers[0][0]
